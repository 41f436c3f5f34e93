//! A server from its start to its end.

use std::sync::Arc;

use anyhow::Result;
use freshet_cache::{Cache, Options, Redis};
use freshet_graphql::{Backend, Schema, Server, Settings};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};

use super::private_redis::PrivateRedis;
use crate::{
    database::{Database, DatabaseUrl},
    jobs::Jobs,
    jwt::Verifier,
};

/// A port, a database and a Redis, ready for a server.
pub struct Host {
    /// Migrated, and with the connections of a server.
    pub db: Arc<Database>,
    /// Where that is.
    pub url: DatabaseUrl,
    /// `None` if the server runs without one.
    pub redis: Option<Redis>,
    /// `None` unless there is an outside provider.
    pub verifier: Option<Arc<Verifier>>,
    /// They run until the server has stopped.
    pub jobs: Jobs,
    /// How much the process may keep. The cache and the responses leave a sixteenth to the backend.
    pub memo_bytes: usize,
    /// How many reads may run SQL at once.
    pub readers: usize,
    /// How many fields of mutations one user may send in a minute.
    pub rate_write: u32,
    /// What is printed once the server listens.
    pub banner: String,
    /// The command that installs what the cache needs, for messages to advise.
    pub migrating_command: String,
    pub(super) settings: Settings,
    pub(super) listener: TcpListener,
    pub(super) metrics_listener: Option<TcpListener>,
    pub(super) private_redis: Option<PrivateRedis>,
}

impl Host {
    /// Those of the server's cache.
    pub fn options(&self) -> Options {
        let options = Options::default().installing_command(&self.migrating_command);
        let options = options.sql_concurrency(self.readers).copy_bytes(self.memo_bytes / 2);
        self.redis.iter().cloned().fold(options, Options::redis)
    }

    /// A server with the flags' settings.
    pub fn server<B: Backend>(&self, schema: Schema<B>, backend: B, cache: Cache) -> Server<B> {
        let server = Server::new(schema, backend, cache, self.settings.clone());
        server.redis(self.redis.clone()).memo_bytes(self.memo_bytes / 16 * 7)
    }

    /// Serves until a signal comes. Then it stops the jobs and runs `last`, while Redis is still there.
    pub async fn serve<B: Backend>(
        self,
        server: Server<B>,
        last: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let shutdown = termination()?;
        println!("{}", self.banner);
        let server = self.metrics_listener.into_iter().fold(server, Server::metrics_on);
        server.serve(self.listener, shutdown).await;
        self.jobs.stop().await;
        let outcome = last.await;
        if let Some(private) = self.private_redis {
            private.stop().await;
        }
        outcome
    }
}

fn termination() -> Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
