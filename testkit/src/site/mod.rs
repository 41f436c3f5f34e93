//! The real `freshet` binary, driven from outside.

mod client;
mod server;

use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

pub use self::client::Client;
pub use self::server::Server;
use crate::os::{Folder, Process};
use crate::{Database, Engine, Redis};

/// A database and a Redis, on which to run any number of instances and commands.
///
/// The addresses reach the binary as `FRESHET_*` variables, so any flag overrides them.
#[derive(Debug)]
pub struct Site {
    binary: PathBuf,
    variables: Vec<(OsString, Option<OsString>)>,
    backing: Arc<Backing>,
}

/// What an instance runs on. Each [`Server`] keeps it alive.
#[derive(Debug)]
struct Backing {
    database: Database,
    redis: Redis,
    folder: Folder,
}

impl Site {
    /// Starts an empty database and an empty Redis for the program at `binary`.
    pub async fn start(binary: &str, engine: Engine) -> Self {
        let (database, redis) = tokio::join!(Database::start(engine), Redis::start());
        Self::new(binary, database, redis)
    }

    /// Uses a database and a Redis that the test has set up.
    pub fn new(binary: &str, database: Database, redis: Redis) -> Self {
        Self {
            binary: path::absolute(binary).expect("the binary's path"),
            variables: Vec::new(),
            backing: Arc::new(Backing { database, redis, folder: Folder::new() }),
        }
    }

    /// Sets an environment variable for every later instance and command.
    #[must_use]
    pub fn with_env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), Some(value.into())));
        self
    }

    /// Leaves out a variable, such as one of the addresses.
    #[must_use]
    pub fn without_env(mut self, name: &str) -> Self {
        self.variables.push((name.into(), None));
        self
    }

    /// Its database.
    pub fn database(&self) -> &Database {
        &self.backing.database
    }

    /// Its Redis.
    pub fn redis(&self) -> &Redis {
        &self.backing.redis
    }

    /// The temporary working directory of its instances and commands.
    pub fn folder(&self) -> &Path {
        self.backing.folder.path()
    }

    /// Starts `freshet serve` with `flags`, and waits until it is ready. Unless they say otherwise,
    /// it has a free port and no rate limit.
    pub async fn serve(&self, flags: &[&str]) -> Server {
        let server = self.launch(flags).await;
        server.ready().await;
        server
    }

    /// Like [`serve`](Self::serve), but waits only until it answers.
    pub async fn launch(&self, flags: &[&str]) -> Server {
        let process = Process::spawn(self.command().arg("serve").args(flags));
        Server::attach(process, self.backing.clone()).await
    }

    /// Runs another command, such as `["import", path]`, to its end. It may fail.
    pub async fn run(&self, arguments: &[&str]) -> Output {
        Process::run(self.command().args(arguments)).await
    }

    /// Runs a command that must succeed, and returns what it printed.
    pub async fn stdout(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments).await;
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{arguments:?} failed: {complaint}");
        String::from_utf8(output.stdout).expect("the output is UTF-8")
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.binary);
        // A developer's own settings must not leak into a test.
        for (name, _) in env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"FRESHET_") {
                command.env_remove(name);
            }
        }
        command
            .current_dir(self.folder())
            .env("FRESHET_DATABASE_URL", self.database().url())
            .env("FRESHET_REDIS_URL", self.redis().url())
            .env("FRESHET_LISTEN", "127.0.0.1:0")
            .env("FRESHET_RATE_LIMIT", "off");
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}
