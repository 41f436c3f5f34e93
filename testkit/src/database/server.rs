//! The life of a database server, whichever its engine.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;
use rustix::process::Signal;
use tokio::net::TcpStream;

use crate::os::{Folder, Port, Process};

/// How to run a server on an initialised data folder.
#[derive(Debug)]
pub(super) struct Recipe {
    pub command: Mutex<Command>,
    /// The signal that ends it without a checkpoint.
    pub crash: Signal,
    /// The start of its URLs, such as `mysql://root`.
    pub scheme_and_user: &'static str,
    /// A database that always exists.
    pub system_database: &'static str,
    pub port: Port,
    pub _folder: Folder,
}

impl Recipe {
    fn spawn(&self) -> Arc<Process> {
        Arc::new(Process::spawn_ended_by(self.crash, &mut self.command.lock()))
    }
}

/// A running server. It holds no connection, as tests that share it each have their own runtime.
#[derive(Debug)]
pub(super) struct DatabaseServer {
    process: Mutex<Arc<Process>>,
    databases: AtomicU32,
    recipe: Recipe,
}

impl DatabaseServer {
    pub(super) async fn start(recipe: Recipe) -> Self {
        let server =
            Self { process: Mutex::new(recipe.spawn()), databases: AtomicU32::new(0), recipe };
        server.ready().await;
        server
    }

    /// Creates a database and returns its URL.
    pub(super) async fn create_database(&self) -> String {
        let name = format!("test_{}", self.databases.fetch_add(1, Ordering::Relaxed));
        let system = self.system_url();
        super::execute(&system, &format!("CREATE DATABASE {name}")).await;
        self.url(&name)
    }

    pub(super) fn process_id(&self) -> u32 {
        self.process.lock().id()
    }

    pub(super) fn kill(&self) {
        self.process.lock().kill();
    }

    pub(super) async fn restart(&self) {
        self.kill();
        *self.process.lock() = self.recipe.spawn();
        self.ready().await;
    }

    async fn ready(&self) {
        let process = self.process.lock().clone();
        let system = self.system_url();
        let probe = || async {
            // A pool retries a refused connection for long, which would hide a failed start.
            TcpStream::connect(self.address()).await.ok()?;
            super::connect(&system).await.ok()?.close().await.ok()
        };
        process.wait_for("accept connections", probe).await;
    }

    fn address(&self) -> String {
        format!("127.0.0.1:{}", self.recipe.port)
    }

    pub(super) fn system_url(&self) -> String {
        self.url(self.recipe.system_database)
    }

    pub(super) fn url(&self, database: &str) -> String {
        let (start, address) = (self.recipe.scheme_and_user, self.address());
        format!("{start}@{address}/{database}")
    }
}
