//! Reads the binary log as a replica does, and holds its changes until they are cleared.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use freshet_cache::guest::{Change, LONGEST_BACKLOG};
use freshet_host::Failure;
use futures_util::{FutureExt, StreamExt};
use mysql_async::{
    BinlogStreamRequest, Conn, Opts,
    binlog::{EventType, events::RotateEvent},
    prelude::Queryable,
};
use parking_lot::Mutex;
use tokio::{sync::watch, time::timeout};
use tokio_util::task::AbortOnDropHandle;

use super::{
    events::{Decoder, Finding, HEARTBEAT_V2},
    layout::Layout,
    position::Position,
    server,
    server::NO_REPLICATION,
};

const HEARTBEAT: Duration = Duration::from_secs(1);
const LONGEST_SILENCE: Duration = Duration::from_secs(4);
/// The server says this of a log that it no longer has.
const PURGED: u16 = 1236;

/// It begins at the log's end, so its first finding is that anything may have changed.
pub struct Stream {
    /// As [`server::identity`] gives it.
    pub server: String,
    pub layout: Arc<Layout>,
    pub opened: Instant,
    /// The latest end of the log that was waited for.
    pub awaited: Position,
    /// It has got there at least once.
    pub has_been_read: bool,
    progress: watch::Receiver<Progress>,
    pending: Arc<Mutex<Pending>>,
    _task: AbortOnDropHandle<()>,
}

/// The place up to which all changes are pending, or why the stream has ended.
type Progress = Result<Option<Position>, String>;

/// In the log's order, each with the end of its event. `None` stands for everything.
type Pending = Vec<(Position, Option<Change>)>;

/// Where a stream is to begin.
pub struct Start {
    pub options: Opts,
    pub server: String,
    pub file_name: String,
    pub position: Position,
}

struct Reader {
    layout: Arc<Layout>,
    progress: watch::Sender<Progress>,
    pending: Arc<Mutex<Pending>>,
    definitions: Arc<AtomicU64>,
}

impl Stream {
    /// `definitions` counts each time that the tables' definitions may have changed.
    pub fn open(start: Start, layout: Arc<Layout>, definitions: Arc<AtomicU64>) -> Self {
        let ((sender, progress), pending) = (watch::channel(Ok(None)), Arc::<Mutex<_>>::default());
        let reader = Reader {
            layout: layout.clone(),
            progress: sender,
            pending: pending.clone(),
            definitions,
        };
        let (server, awaited) = (start.server.clone(), start.position);
        let task = tokio::spawn(async move {
            let reason = reader.read(start).await.unwrap_or_else(|error| explain(&error));
            reader.progress.send_modify(|progress| *progress = Err(reason));
        });
        let (opened, _task) = (Instant::now(), AbortOnDropHandle::new(task));
        Self { server, layout, opened, awaited, has_been_read: false, progress, pending, _task }
    }

    /// Why it has ended, if it has.
    pub fn ending(&self) -> Option<String> {
        let has_crashed = self.progress.has_changed().is_err();
        let reason = self.progress.borrow().clone().err();
        reason.or_else(|| has_crashed.then(|| broken("an event makes no sense")))
    }

    pub fn position(&self) -> Option<Position> {
        self.progress.borrow().as_ref().ok().copied().flatten()
    }

    /// Waits until all changes up to `end` are pending. The error says why they never will be.
    pub async fn reach(&mut self, end: Position) -> Result<(), String> {
        let is_over = |it: &Progress| it.as_ref().map_or(true, |reached| *reached >= Some(end));
        self.awaited = end;
        let _ = self.progress.wait_for(is_over).await;
        self.ending().map_or(Ok(()), Err).inspect(|()| self.has_been_read = true)
    }

    /// `None` stands for everything.
    pub fn changes_until(&self, end: Position) -> Option<Vec<Change>> {
        let pending = self.pending.lock();
        pending.iter().take_while(|(at, _)| *at <= end).map(|(_, change)| change.clone()).collect()
    }

    pub fn forget_until(&self, end: Position) {
        self.pending.lock().retain(|(at, _)| *at > end);
    }
}

impl Reader {
    /// Gives the reason why it has ended.
    async fn read(&self, start: Start) -> mysql_async::Result<String> {
        let Start { options, server, file_name, mut position } = start;
        let opening = async {
            let mut connection = Conn::new(options).await?;
            let answering =
                connection.query_first(format!("SELECT {}", server::identity())).await?;
            // With capability 4, MariaDB sends its own events in place of rewriting them.
            let period = HEARTBEAT.as_nanos();
            let wishes =
                format!("SET @master_heartbeat_period = {period}, @mariadb_slave_capability = 4");
            connection.query_drop(wishes).await?;
            // The server disconnects any other replica that has the same id.
            let request = BinlogStreamRequest::new(rand::random_range(1 << 31..u32::MAX));
            let request = request.with_filename(file_name.as_bytes()).with_pos(position.offset);
            let mut stream = connection.get_binlog_stream(request).await?;
            // The first event only repeats where it begins.
            stream.next().await.transpose()?;
            Ok::<_, mysql_async::Error>((answering == Some(Some(server))).then_some(stream))
        };
        let mut stream = match timeout(LONGEST_SILENCE, opening).await {
            Ok(Ok(Some(stream))) => stream,
            Ok(Ok(None)) => return Ok(broken("another server sends it")),
            Ok(Err(error)) => return Err(error),
            Err(_) => return Ok(broken("the server does not answer")),
        };
        self.add(position, vec![Finding::Definitions]);

        let mut decoder = Decoder::new(self.layout.clone(), position);
        loop {
            // The events of a compressed transaction all end where it does, and none has to be waited for.
            let event = match stream.next().now_or_never() {
                Some(event) => event,
                None => {
                    self.publish(position);
                    let Ok(event) = timeout(LONGEST_SILENCE, stream.next()).await else {
                        return Ok(broken("the server has gone silent"));
                    };
                    event
                }
            };
            let Some(event) = event.transpose()? else {
                return Ok(broken("the server has ended it"));
            };
            let (kind, end) = (event.header().event_type_raw(), event.header().log_pos());
            if kind == EventType::ROTATE_EVENT as u8 {
                let rotation: RotateEvent<'_> = event.read_event()?;
                let Some(next) = Position::new(&rotation.name(), rotation.position()) else {
                    return Ok(broken("a file's name has no number"));
                };
                position = next;
            } else if kind != EventType::HEARTBEAT_EVENT as u8 && kind != HEARTBEAT_V2 {
                if end != 0 && end != position.offset as u32 {
                    self.publish(position);
                    position = position.moved_to(end);
                }
                self.add(position, decoder.decode(&event, position, &stream));
            }
        }
    }

    fn publish(&self, position: Position) {
        self.progress.send_modify(|progress| *progress = Ok(Some(position)));
    }

    fn add(&self, position: Position, findings: Vec<Finding>) {
        let mut pending = self.pending.lock();
        for finding in findings {
            if matches!(finding, Finding::Definitions) {
                self.definitions.fetch_add(1, Relaxed);
            }
            pending
                .push((position, if let Finding::Change(it) = finding { Some(it) } else { None }));
        }
        // A drain that is under way may end anywhere between the two.
        if pending.len() > LONGEST_BACKLOG {
            let (earliest, _) = pending[0];
            *pending = vec![(earliest, None), (position, None)];
        }
    }
}

fn explain(error: &mysql_async::Error) -> String {
    match error {
        mysql_async::Error::Server(refusal) if refusal.code == PURGED => format!(
            "the binary log has been purged or reset ahead of this server ({}); keep it for longer, \
             with binlog_expire_logs_seconds",
            refusal.message
        ),
        mysql_async::Error::Server(refusal)
            if Failure::of_mysql_number(refusal.code) == Failure::Denied =>
        {
            NO_REPLICATION.to_owned()
        }
        _ => broken(&error.to_string()),
    }
}

fn broken(cause: &str) -> String {
    format!(
        "the binary log cannot be read ({cause}); if that lasts, a proxy may be in the way, so give the \
         database's own address"
    )
}
