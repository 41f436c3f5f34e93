//! A TCP proxy that breaks a link or holds one message on it.

mod gate;
mod link;

use std::net::Ipv4Addr;
use std::sync::Arc;

use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use url::Url;

pub use self::gate::Gate;
use self::gate::Side;
use self::link::{Flow, Link};

/// Stands between clients and one loopback server, be it Redis or a database.
///
/// Needles are matched against raw bytes. A database driver sends a statement's text only when it
/// prepares it, once for each connection, so a bound value often makes the better needle.
#[derive(Debug)]
pub struct Proxy {
    url: Url,
    link: Arc<Link>,
    task: JoinHandle<()>,
}

impl Proxy {
    /// Starts a proxy to the server that `url` names.
    pub async fn to(url: impl AsRef<str>) -> Self {
        let (mut url, target) = parse(url.as_ref());
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.expect("a loopback port");
        let port = listener.local_addr().expect("the proxy's address").port();
        url.set_port(Some(port)).expect("the URL had a port");
        let link = Arc::new(Link::new(target));
        let task = tokio::spawn(link.clone().serve(listener));
        Self { url, link, task }
    }

    /// Stops keeping what clients send, which under load would fill the memory.
    /// [`count`](Self::count) then panics.
    #[must_use]
    pub fn unrecorded(self) -> Self {
        self.link.stop_recording();
        self
    }

    /// The same URL, through the proxy.
    pub fn url(&self) -> String {
        self.url.to_string()
    }

    /// Closes every connection, and each new one at once, as when the server is dead.
    pub fn cut(&self) {
        self.link.set_flow(Flow::Cut);
    }

    /// Passes nothing and closes nothing, as when the network drops packets. What is sent meanwhile
    /// arrives after [`restore`](Self::restore), even if its sender has given up.
    pub fn silence(&self) {
        self.link.set_flow(Flow::Silent);
    }

    /// Ends a [`cut`](Self::cut) or a [`silence`](Self::silence).
    pub fn restore(&self) {
        self.link.set_flow(Flow::Open);
    }

    /// Closes every connection and sends new ones to `url`, as when an address fails over.
    pub fn redirect(&self, url: impl AsRef<str>) {
        self.link.redirect(parse(url.as_ref()).1);
    }

    /// Sends new connections to `url` and leaves the open ones where they are, as when a name moves.
    pub fn move_address(&self, url: impl AsRef<str>) {
        self.link.move_address(parse(url.as_ref()).1);
    }

    /// Makes the open connections silent for good, and closes neither end. New ones work.
    pub fn abandon_connections(&self) {
        self.link.abandon_connections();
    }

    /// Holds each chunk from a client that contains `needle` for a while, in place of any earlier delay.
    pub fn delay(&self, needle: &[u8], by: std::time::Duration) {
        *self.link.delay.lock() = (!by.is_zero()).then(|| (needle.to_vec(), by));
    }

    /// Overwrites `needle` in all that the server sends, to stand in for one that does not say it.
    #[must_use]
    pub fn hiding(self, needle: &[u8]) -> Self {
        *self.link.disguise.lock() = Some(needle.to_vec());
        self
    }

    /// How often `needle` occurs in all that clients have sent.
    pub fn count(&self, needle: &[u8]) -> usize {
        self.link.count(needle)
    }

    /// Holds the next chunk from a client that contains `needle`, before it reaches the server.
    /// Only that connection stalls.
    pub fn hold_request(&self, needle: &[u8]) -> Gate {
        self.link.gates.arm(Side::Request, needle)
    }

    /// Lets the next chunk that contains `needle` through, and holds what the server sends next on
    /// that connection. Only that connection stalls.
    pub fn hold_reply(&self, needle: &[u8]) -> Gate {
        self.link.gates.arm(Side::Reply, needle)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

fn parse(url: &str) -> (Url, u16) {
    Url::parse(url)
        .ok()
        .filter(|url| url.host_str() == Some("127.0.0.1"))
        .and_then(|url| url.port().map(|port| (url, port)))
        .unwrap_or_else(|| panic!("a proxy needs a URL with 127.0.0.1 and a port, not {url}"))
}
