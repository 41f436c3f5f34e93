//! One Redis process.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use parking_lot::Mutex;
use redis::{AsyncConnectionConfig, Cmd, FromRedisValue, InfoDict, RedisResult};
use rustix::process::Signal;
use url::Url;

use super::security::{Security, escape};
use crate::os::{Folder, Port, Process, program};
use crate::wait::{PATIENCE, eventually};

/// The test's own commands take the Unix socket, so they need no TLS.
const CONFIGURATION: &str = "
    bind 127.0.0.1
    unixsocket control.sock
    save \"\"
    repl-diskless-sync-delay 0
";

/// A Redis server that one test has to itself.
#[derive(Debug)]
pub struct Redis {
    process: Mutex<Arc<Process>>,
    role: Role,
    security: Security,
    port: Port,
    folder: Folder,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Store,
    Sentinel,
}

/// All that a [`Redis`] held at one moment.
#[derive(Debug)]
pub struct Snapshot(Vec<u8>);

impl Redis {
    /// Starts an empty server.
    pub async fn start() -> Self {
        Self::configured("").await
    }

    /// Starts an empty server with further lines of `redis.conf`.
    pub async fn configured(lines: &str) -> Self {
        Self::launch(Role::Store, &Security::default(), lines).await
    }

    /// Starts an empty server that asks for a password, TLS or both.
    pub async fn secured(security: &Security) -> Self {
        Self::launch(Role::Store, security, "").await
    }

    pub(super) async fn launch(role: Role, security: &Security, lines: &str) -> Self {
        let (folder, port) = (Folder::new(), Port::reserve());
        let configuration = [CONFIGURATION, &security.configuration(&port), lines].concat();
        fs::write(folder.path().join("redis.conf"), configuration).expect("a configuration file");
        let redis = Self {
            process: Mutex::new(spawn(role, folder.path())),
            role,
            security: security.clone(),
            port,
            folder,
        };
        redis.ready().await;
        redis
    }

    /// Its address, with the password if it has one.
    pub fn url(&self) -> String {
        self.security.url("", &[self.address()])
    }

    /// Runs one command on a new connection, and panics if it fails.
    pub async fn command<T: FromRedisValue>(&self, words: &[&str]) -> T {
        self.query(Cmd::new().arg(words))
            .await
            .unwrap_or_else(|error| panic!("{words:?} failed on {}: {error}", self.address()))
    }

    /// One field of `INFO`, such as `evicted_keys`.
    pub async fn info<T: FromRedisValue>(&self, field: &str) -> Option<T> {
        self.command::<InfoDict>(&["INFO", "ALL"]).await.get(field)
    }

    /// Ends it with `SIGKILL`.
    pub fn kill(&self) {
        self.process.lock().kill();
    }

    /// Freezes it: connections stay open, and nothing is answered.
    pub fn pause(&self) {
        self.process.lock().pause();
    }

    /// Undoes [`pause`](Self::pause). The commands sent meanwhile now run.
    pub fn resume(&self) {
        self.process.lock().signal(Signal::CONT);
    }

    /// Kills it if it is running, and starts it empty on the same port.
    pub async fn restart(&self) {
        self.kill();
        let _ = fs::remove_file(self.dump());
        self.respawn().await;
    }

    /// Copies what it holds now.
    pub async fn snapshot(&self) -> Snapshot {
        self.command::<()>(&["SAVE"]).await;
        Snapshot(fs::read(self.dump()).expect("the saved snapshot"))
    }

    /// Like [`restart`](Self::restart), but it comes back holding `snapshot`.
    pub async fn restart_from(&self, snapshot: &Snapshot) {
        self.kill();
        fs::write(self.dump(), &snapshot.0).expect("a snapshot file");
        self.respawn().await;
    }

    /// Makes it a replica of the Redis at `url`, and waits until it has that one's data.
    /// Through a [`Proxy`](crate::Proxy) it can be made to lag.
    pub async fn replicate(&self, url: impl AsRef<str>) {
        let url = Url::parse(url.as_ref()).expect("a Redis URL");
        let port = url.port().expect("a URL with a port").to_string();
        self.command::<()>(&["REPLICAOF", "127.0.0.1", &port]).await;
        self.synchronised().await;
    }

    /// Makes a replica a primary, with whatever it has received.
    pub async fn promote(&self) {
        self.command::<()>(&["REPLICAOF", "NO", "ONE"]).await;
    }

    pub(super) async fn synchronised(&self) {
        eventually("the replica has its primary's data", || async {
            self.info::<String>("master_link_status").await.as_deref() == Some("up")
        })
        .await;
    }

    /// Whether it is running, and not as a replica.
    pub(super) async fn is_primary(&self) -> bool {
        self.is_running() && self.info::<String>("role").await.as_deref() == Some("master")
    }

    pub(super) fn is_running(&self) -> bool {
        self.process.lock().status().is_none()
    }

    pub(super) fn port(&self) -> String {
        self.port.to_string()
    }

    pub(super) fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub(super) async fn query<T: FromRedisValue>(&self, command: &Cmd) -> RedisResult<T> {
        let socket = self.folder.path().join("control.sock");
        let mut url = format!("unix://{}", socket.display());
        if let Some(password) = self.security.password {
            url += &format!("?pass={}", escape(password));
        }
        let patient = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(PATIENCE))
            .set_response_timeout(Some(PATIENCE));
        let mut connection = redis::Client::open(url)?
            .get_multiplexed_async_connection_with_config(&patient)
            .await?;
        command.query_async(&mut connection).await
    }

    async fn respawn(&self) {
        *self.process.lock() = spawn(self.role, self.folder.path());
        self.ready().await;
    }

    async fn ready(&self) {
        let process = self.process.lock().clone();
        let ping = || async { self.query::<()>(&redis::cmd("PING")).await.ok() };
        process.wait_for("answer PING", ping).await;
    }

    fn dump(&self) -> PathBuf {
        self.folder.path().join("dump.rdb")
    }
}

fn spawn(role: Role, folder: &Path) -> Arc<Process> {
    let program = program::chosen_by("FRESHET_TEST_REDIS")
        .unwrap_or_else(|| program::find("redis-server", "redis-server"));
    let mut command = Command::new(program);
    command.current_dir(folder).arg("redis.conf");
    if role == Role::Sentinel {
        command.arg("--sentinel");
    }
    Arc::new(Process::spawn(&mut command))
}
