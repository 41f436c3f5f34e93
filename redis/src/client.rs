//! The handle that outlasts links.

use std::{fmt, sync::Arc};

use parking_lot::RwLock;

use crate::{Error, Link, target::Target};

/// Where a Redis is, and the current link to it. Clones share that link.
#[derive(Clone)]
pub struct Redis(Arc<Shared>);

struct Shared {
    target: Arc<Target>,
    /// The prefix of the keys that stand in for an identity, if that is allowed.
    nickname_prefix: Option<String>,
    link: RwLock<Option<Link>>,
}

impl Redis {
    /// Reads a URL, without connecting.
    ///
    /// | form | for |
    /// | --- | --- |
    /// | `redis://[user:password@]host[:port][/db]` | one server |
    /// | `redis+unix:///path` | one server on a Unix socket |
    /// | `redis+sentinel://[user:password@]host:port,…/service[/db][?sentinel_password=…]` | Sentinel |
    /// | `redis+cluster://[user:password@]host:port,…` | Cluster |
    ///
    /// `rediss` in place of `redis` turns on TLS.
    pub fn open(url: &str) -> Result<Self, Error> {
        Ok(Self::new(Arc::new(Target::parse(url)?), None))
    }

    /// Also uses a Redis that shows no replication id. For up to a second after such a one has failed
    /// over, reads may be stale. A few keys that start with `prefix` and a colon keep it that short.
    #[must_use]
    pub fn trusting_unidentified(&self, prefix: &str) -> Self {
        Self::new(self.0.target.clone(), Some(prefix.to_owned()))
    }

    fn new(target: Arc<Target>, nickname_prefix: Option<String>) -> Self {
        Self(Arc::new(Shared { target, nickname_prefix, link: RwLock::default() }))
    }

    /// The URL without its credentials, fit for logs.
    pub fn address(&self) -> &str {
        &self.0.target.address
    }

    /// The link, if it is up. Requests use this, so that they never wait for a connection.
    pub fn link(&self) -> Option<Link> {
        self.0.link.read().clone().filter(|link| !link.is_broken())
    }

    /// The link if it is up, or else a new one.
    pub async fn connect(&self) -> Result<Link, Error> {
        if let Some(link) = self.link() {
            return Ok(link);
        }
        let former = self.0.link.read().clone();
        let link = Link::open(&self.0.target, self.0.nickname_prefix.as_deref(), former).await?;
        *self.0.link.write() = Some(link.clone());
        Ok(link)
    }
}

impl fmt::Debug for Redis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Redis").field(&self.address()).finish()
    }
}
