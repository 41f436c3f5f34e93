//! Carrying bytes between a proxy's clients and its server.

use std::collections::HashMap;
use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use memchr::memmem;
use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

use super::gate::{Gates, Hold, Side};

const CHUNK: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Flow {
    Open,
    Silent,
    Cut,
}

#[derive(Clone, Copy, Debug)]
struct Route {
    port: u16,
    flow: Flow,
    /// A connection ends when this moves on, so even a cut that was restored at once closes it.
    generation: u64,
    /// A connection goes silent for good when this moves on.
    abandonments: u64,
}

/// What a proxy shares with its connections.
#[derive(Debug)]
pub(super) struct Link {
    pub gates: Gates,
    /// Requests with these bytes wait for so long.
    pub delay: Mutex<Option<(Vec<u8>, Duration)>>,
    /// These bytes are overwritten in every reply.
    pub disguise: Mutex<Option<Vec<u8>>>,
    route: watch::Sender<Route>,
    /// What each connection's client sent. They are kept apart so that no needle spans two.
    transcripts: Mutex<Option<HashMap<u64, Vec<u8>>>>,
}

impl Link {
    pub(super) fn new(port: u16) -> Self {
        Self {
            gates: Gates::default(),
            route: watch::Sender::new(Route {
                port,
                flow: Flow::Open,
                generation: 0,
                abandonments: 0,
            }),
            delay: Mutex::new(None),
            disguise: Mutex::new(None),
            transcripts: Mutex::new(Some(HashMap::new())),
        }
    }

    pub(super) fn set_flow(&self, flow: Flow) {
        self.route.send_modify(|route| {
            route.flow = flow;
            route.generation += u64::from(flow == Flow::Cut);
        });
    }

    pub(super) fn redirect(&self, port: u16) {
        self.route.send_modify(|route| {
            route.port = port;
            route.generation += 1;
        });
    }

    pub(super) fn move_address(&self, port: u16) {
        self.route.send_modify(|route| route.port = port);
    }

    pub(super) fn abandon_connections(&self) {
        self.route.send_modify(|route| route.abandonments += 1);
    }

    pub(super) fn stop_recording(&self) {
        *self.transcripts.lock() = None;
    }

    pub(super) fn count(&self, needle: &[u8]) -> usize {
        let transcripts = self.transcripts.lock();
        let transcripts = transcripts.as_ref().expect("this proxy is unrecorded");
        transcripts.values().map(|sent| memmem::find_iter(sent, needle).count()).sum()
    }

    /// Accepts clients. Cancelling this closes all their connections.
    pub(super) async fn serve(self: Arc<Self>, listener: TcpListener) {
        let mut connections = JoinSet::new();
        for id in 0.. {
            let (client, _) = listener.accept().await.expect("the proxy accepts a client");
            let route = *self.route.borrow();
            if route.flow != Flow::Cut {
                let link = self.clone();
                connections.spawn(Connection { link, id, route }.run(client));
            }
            while connections.try_join_next().is_some() {}
        }
    }
}

struct Connection {
    link: Arc<Link>,
    id: u64,
    /// As it was when the client connected.
    route: Route,
}

impl Connection {
    async fn run(self, client: TcpStream) {
        tokio::select! {
            () = self.until(|now| now.generation != self.route.generation) => {}
            // A failure shows as the closing of both sockets.
            _ = self.relay(client) => {}
        }
    }

    async fn relay(&self, mut client: TcpStream) -> io::Result<()> {
        self.open().await;
        let mut server = TcpStream::connect((Ipv4Addr::LOCALHOST, self.route.port)).await?;
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        let (from_client, mut to_client) = client.split();
        let (from_server, mut to_server) = server.split();
        let (hold_reply, held_replies) = mpsc::unbounded_channel();

        // Each direction ends by itself: a held request still arrives after its sender has left.
        let requests = async {
            let _ = self.requests(from_client, &mut to_server, hold_reply).await;
            self.open().await;
            to_server.shutdown().await
        };
        let replies = async {
            let _ = self.replies(from_server, &mut to_client, held_replies).await;
            self.open().await;
            to_client.shutdown().await
        };
        let (requests, replies) = tokio::join!(requests, replies);
        requests.and(replies)
    }

    async fn requests(
        &self,
        mut client: ReadHalf<'_>,
        server: &mut WriteHalf<'_>,
        hold_reply: mpsc::UnboundedSender<Hold>,
    ) -> io::Result<()> {
        let mut chunk = Vec::with_capacity(CHUNK);
        while client.read_buf(&mut chunk).await? > 0 {
            if let Some(transcripts) = &mut *self.link.transcripts.lock() {
                transcripts.entry(self.id).or_default().extend(&chunk);
            }
            if let Some(hold) = self.link.gates.take(Side::Request, &chunk) {
                hold.wait().await;
            }
            let delay = self.link.delay.lock().clone();
            if let Some((_, delay)) =
                delay.filter(|(needle, _)| memmem::find(&chunk, needle).is_some())
            {
                tokio::time::sleep(delay).await;
            }
            self.open().await;
            if let Some(hold) = self.link.gates.take(Side::Reply, &chunk) {
                let _ = hold_reply.send(hold);
            }
            server.write_all(&chunk).await?;
            chunk.clear();
        }
        Ok(())
    }

    async fn replies(
        &self,
        mut server: ReadHalf<'_>,
        client: &mut WriteHalf<'_>,
        mut holds: mpsc::UnboundedReceiver<Hold>,
    ) -> io::Result<()> {
        let mut chunk = Vec::with_capacity(CHUNK);
        while server.read_buf(&mut chunk).await? > 0 {
            while let Ok(hold) = holds.try_recv() {
                hold.wait().await;
            }
            self.open().await;
            if let Some(needle) = &*self.link.disguise.lock() {
                while let Some(at) = memmem::find(&chunk, needle) {
                    chunk[at..at + needle.len()].fill(b'x');
                }
            }
            client.write_all(&chunk).await?;
            chunk.clear();
        }
        Ok(())
    }

    /// Waits until bytes may pass, which after a cut is never.
    async fn open(&self) {
        let era = |route: &Route| (route.generation, route.abandonments);
        self.until(|now| now.flow == Flow::Open && era(now) == era(&self.route)).await;
    }

    async fn until(&self, condition: impl FnMut(&Route) -> bool) {
        let mut route = self.link.route.subscribe();
        route.wait_for(condition).await.expect("the link is alive");
    }
}
