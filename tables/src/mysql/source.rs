//! Tells the drain what the binary log holds.
//!
//! A drain asks where the log ends, waits for the stream to get there, and reports the changes up to that.
//!
//! Invariant: a change is reported only after a later write of Freshet's own has committed. Commits show in the
//! log's order, so by then every session sees it. Reporting it on arrival would not do:
//!
//! 1. A transaction is in the log, and waits for a replica's receipt before it shows.
//! 2. A drain clears its row, and a reader stores the old one again.
//! 3. The commit shows, and nothing more is logged.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use freshet_cache::{
    guest::{Backlog, Change, Epoch, Owner, Report, Source},
    sql::Sql,
};
use freshet_host::{Failure, failure_of_query};
use parking_lot::Mutex;
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr, prelude::async_trait::async_trait};
use tokio::time::timeout;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    address,
    layout::Layout,
    position::Position,
    server,
    server::{Inspection, Session, site_of},
    stream::{Start, Stream},
};
use crate::{
    follow::{BEING_READ, OF_ANOTHER_FILE, Plan, Site, SourceSettings, Vetting},
    own_names::INTERNAL_SCHEMA,
    structure::Structure,
};

/// A lease is over by then.
const PATIENCE: Duration = Duration::from_secs(1);
/// Some statements show a moment after later commits do, as `XA COMMIT` may, and a restore that is not logged
/// fills a table after it has made it. So whatever stands for everything does so again after this.
const SECOND_THOUGHTS: Duration = Duration::from_millis(600);
/// Claiming the site and finding new definitions are each followed by another try.
const TRIES: usize = 4;

const BEHIND: &str = "the binary log is being written faster than it is read";
const COMMITS_WAIT: &str =
    "commits are waiting, as they do for a backup's lock or a replica's receipt";
const NOT_LOGGED: &str =
    "Freshet's sessions are kept out of the binary log; leave sql_log_bin on for its user";

pub struct BinaryLog {
    plan: Plan,
    site: Site,
    settings: SourceSettings,
    vetting: Vetting,
    layout: Mutex<Option<Arc<Layout>>>,
    definitions: Arc<AtomicU64>,
    state: tokio::sync::Mutex<State>,
}

#[derive(Default)]
struct State {
    /// As last seen. Instances that do not cache still share their rate limits by it.
    incarnation: Option<u64>,
    epoch: Option<i64>,
    inspection: Option<Inspection>,
    stream: Option<Stream>,
    reported: Option<Reported>,
    /// All up to here is known to show.
    visible: Option<Position>,
    /// From when on everything counts as changed, whatever the log says.
    doubted_from: Option<Instant>,
}

/// The latest report.
struct Reported {
    end: Position,
    made: Instant,
    /// The log itself has said that anything may have changed.
    is_everything: bool,
}

/// The site's row, and the server that it was read on.
struct SiteRow {
    server: String,
    epoch: Epoch,
    fingerprint: String,
}

impl SiteRow {
    fn incarnation(&self) -> u64 {
        xxh3_64(self.server.as_bytes())
    }
}

/// Why a try has given no backlog.
enum Setback {
    Unfollowed(String),
    NotPrimary,
    Again,
    Failed(DbErr),
}

impl From<sqlx::Error> for Setback {
    fn from(error: sqlx::Error) -> Self {
        Self::Failed(failure_of_query(error))
    }
}

impl From<&str> for Setback {
    fn from(reason: &str) -> Self {
        Self::Unfollowed(reason.to_owned())
    }
}

impl BinaryLog {
    pub async fn new(
        plan: Plan,
        vetting: Vetting,
        settings: SourceSettings,
    ) -> Result<Self, DbErr> {
        let (site, (layout, definitions, state)) =
            (site_of(settings.db.pool()).await?, Default::default());
        Ok(Self { plan, site, settings, vetting, layout, definitions, state })
    }

    async fn backlog(&self, state: &mut State, most: usize) -> Result<Backlog, Setback> {
        let db = self.settings.db.pool();
        let mut session = Session(db.connection().get_mysql_connection_pool().acquire().await?);
        let site_row = self.site_row(&mut session).await;
        state.incarnation = site_row.as_ref().ok().map(SiteRow::incarnation).or(state.incarnation);

        if site_row.is_ok() && !self.site.has_claimed() {
            self.claim().await?;
        }
        let (inspection, definitions) =
            self.vet(state, &mut session, site_row.as_ref().ok()).await?;
        let ((file_name, end), site_row) = (session.log_end(&inspection).await??, site_row?);
        if site_row.fingerprint != self.plan.fingerprint {
            state.stream = None;
            return Err(if self.site.has_claimed() {
                OF_ANOTHER_FILE.into()
            } else {
                self.not_installed()
            });
        }

        let stream = self.stream(state, &mut session, &site_row.server, (file_name, end)).await?;
        let before = stream.position();
        let Ok(reached) = timeout(PATIENCE, stream.reach(end)).await else {
            // One that does not move may be in a log that has been replaced.
            state.stream.take_if(|it| before.is_some() && it.position() == before);
            return Err(BEHIND.into());
        };
        reached.map_err(Setback::Unfollowed)?;
        if self.definitions.load(Relaxed) != definitions {
            return Err(Setback::Again);
        }
        let changes = stream.changes_until(end).filter(|it| it.len() <= most);
        self.conclude(state, session, site_row, end, changes).await
    }

    /// A user who may not write the site's row goes on without it.
    async fn claim(&self) -> Result<(), Setback> {
        match self.site.claim(&self.settings, &self.plan).await {
            Ok(()) => Err(Setback::Again),
            Err(error) if Failure::of(&error).is_missing_or_denied() => Ok(()),
            Err(error) => Err(Setback::Failed(error)),
        }
    }

    /// Fails unless the log can be followed and the tables still fit. Also gives the count of their definitions.
    async fn vet(
        &self,
        state: &mut State,
        session: &mut Session,
        site_row: Option<&SiteRow>,
    ) -> Result<(Inspection, u64), Setback> {
        let has_log = state.stream.as_ref().is_some_and(|it| it.ending().is_none());
        let inspection =
            session.inspect(state.inspection.clone(), &self.plan.labels, has_log).await?;
        // The log may have nothing of a table that has been made anew.
        let former = state.inspection.replace(inspection.clone());
        if inspection.obstacle.is_some()
            || former.is_some_and(|it| it.definitions != inspection.definitions)
        {
            state.stream = None;
        }
        // Whoever resets the cache may have changed the tables without the log.
        if let Some(SiteRow { epoch, .. }) = site_row
            && state.epoch.replace(epoch.id).is_some_and(|former| former != epoch.id)
        {
            self.definitions.fetch_add(1, Relaxed);
        }
        let definitions = self.definitions.load(Relaxed);
        let objection =
            self.vetting.objection(inspection.definitions.wrapping_add(definitions)).await;
        if let Some(reason) = inspection.obstacle.or(objection.as_deref()) {
            return Err(reason.into());
        }
        Ok((inspection, definitions))
    }

    /// The epoch is read after the changes show, so that any later one is filled with them.
    async fn conclude(
        &self,
        state: &mut State,
        mut session: Session,
        mut site_row: SiteRow,
        end: Position,
        changes: Option<Vec<Change>>,
    ) -> Result<Backlog, Setback> {
        let now = Instant::now();
        state.reported = Some(Reported { end, made: now, is_everything: changes.is_none() });
        let changes = changes.filter(|_| state.doubted_from.is_none_or(|from| now < from));
        if changes.as_ref().is_none_or(|it| !it.is_empty()) && state.visible < Some(end) {
            let sql = format!("UPDATE {} SET mark = mark + 1 WHERE id = 2", self.site.table);
            match timeout(PATIENCE, session.ask(&sql)).await {
                Ok(Ok(_)) => state.visible = Some(end),
                Ok(Err(error)) => return Err(self.explain(error)),
                Err(_) => {
                    drop(session.0.detach());
                    return Err(COMMITS_WAIT.into());
                }
            }
            site_row = self.site_row(&mut session).await?;
        }
        if site_row.fingerprint != self.plan.fingerprint {
            return Err(OF_ANOTHER_FILE.into());
        }
        let incarnation = site_row.incarnation();
        let server = site_row.server.rsplit_once('@').map_or("", |(name, _)| name).to_owned();
        Ok(Backlog { server, incarnation, epoch: site_row.epoch, changes })
    }

    async fn site_row(&self, session: &mut Session) -> Result<SiteRow, Setback> {
        let sql = format!(
            "SELECT {}, epoch, identity, fingerprint, @@sql_log_bin + 0 FROM {} WHERE id = 1",
            server::identity(),
            self.site.table
        );
        let row = session.ask(&sql).await.map_err(|error| self.explain(error))?.pop();
        let Some(Ok([server, epoch, identity, fingerprint, is_logged])) =
            row.map(<[_; 5]>::try_from)
        else {
            return Err(self.not_installed());
        };
        let epoch = Epoch { id: epoch.parse().unwrap_or_default(), identity };
        match (server.is_empty(), is_logged == "1") {
            (true, _) => Err(Setback::NotPrimary),
            (_, false) => Err(NOT_LOGGED.into()),
            _ => Ok(SiteRow { server, epoch, fingerprint }),
        }
    }

    /// The one that there is, unless it is of another server, another layout or a log that has been reset.
    async fn stream<'a>(
        &self,
        state: &'a mut State,
        session: &mut Session,
        server: &str,
        (file_name, position): (String, Position),
    ) -> Result<&'a mut Stream, Setback> {
        let layout = self.layout.lock().clone().ok_or(BEING_READ)?;
        if let Some(stream) = state.stream.take() {
            let is_in_place = (&*stream.server, &stream.layout) == (server, &layout)
                && stream.awaited <= position;
            // One that has ended at once is kept for a while, to give its reason.
            match stream.ending().filter(|_| stream.opened.elapsed() > PATIENCE) {
                Some(reason) if stream.has_been_read => {
                    tracing::warn!("the cache starts empty: {reason}")
                }
                None if is_in_place => return Ok(state.stream.insert(stream)),
                _ => {}
            }
        }
        let options = address::options(self.settings.url.expose(), session.has_tls().await?);
        let options = options.ok_or("--database-url does not lead to the binary log")?;
        let start = Start { options, server: server.to_owned(), file_name, position };
        (state.visible, state.reported) = (None, None);
        Ok(state.stream.insert(Stream::open(start, layout, self.definitions.clone())))
    }

    fn explain(&self, error: sqlx::Error) -> Setback {
        match failure_of_query(error) {
            error if Failure::of(&error).is_missing_or_denied() => self.not_installed(),
            error if Failure::of(&error) == Failure::Locked => COMMITS_WAIT.into(),
            error => Setback::Failed(error),
        }
    }

    fn not_installed(&self) -> Setback {
        Setback::Unfollowed(format!(
            "the table {} is missing or closed to this user; grant it CREATE, SELECT, INSERT and UPDATE on \
             {INTERNAL_SCHEMA}.*, and run `{}`",
            self.site.table, self.settings.migrating_command
        ))
    }

    async fn adopt(&self, now: Structure) -> Result<Option<String>, DbErr> {
        let sql = "SELECT CAST(CONCAT(@@lower_case_table_names, DATABASE()) AS CHAR)";
        let answer = Sql::text(sql).all::<String>(self.settings.db.pool()).await?.concat();
        let (folding, database) = answer.split_at_checked(1).unwrap_or_default();
        let layout = Layout::new(&self.plan, &now, database, folding != "0");
        Ok(layout.map(|layout| *self.layout.lock() = Some(Arc::new(layout))).err())
    }
}

impl State {
    fn forget_reported(&mut self) {
        let Some(Reported { end, made, is_everything }) = self.reported.take() else { return };
        self.stream.iter().for_each(|stream| stream.forget_until(end));
        self.doubted_from.take_if(|from| *from <= made);
        if is_everything {
            self.doubted_from = Some(made + SECOND_THOUGHTS);
        }
    }
}

#[async_trait]
impl Source for BinaryLog {
    async fn report(&self, most: usize, _: Option<&DatabaseTransaction>) -> Result<Report, DbErr> {
        let (mut state, mut reason) = (self.state.lock().await, BEING_READ.to_owned());
        for _ in 0..TRIES {
            match self.backlog(&mut state, most).await {
                Ok(backlog) => return Ok(Report::Backlog(backlog)),
                Err(Setback::Again) => {}
                Err(Setback::NotPrimary) => return Ok(Report::NotPrimary),
                Err(Setback::Failed(error)) => return Err(error),
                Err(Setback::Unfollowed(cause)) => {
                    reason = cause;
                    break;
                }
            }
        }
        Ok(Report::Unfollowed { incarnation: state.incarnation, reason })
    }

    /// Each instance has a stream of its own, so none needs a grace.
    fn note_cleared(&self, _: i64, _: &[i64], _: Option<Duration>) {
        if let Ok(mut state) = self.state.try_lock() {
            state.forget_reported();
        }
    }

    async fn begin_epoch(&self, ending: i64, new_owner: Option<Owner<'_>>) -> Result<(), DbErr> {
        let mut state = self.state.lock().await;
        self.settings
            .db
            .pool()
            .execute_unprepared(&self.site.ending(ending, new_owner, ""))
            .await?;
        state.forget_reported();
        Ok(())
    }

    async fn tend(&self) {
        self.vetting.run(|now| self.adopt(now)).await;
    }
}
