//! One running instance.

use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;

use super::{Backing, Client};
use crate::os::Process;
use crate::wait::PATIENCE;

/// How many of its last log lines an instance adds to a failed test's output.
const LOG_TAIL: usize = 40;

/// Well below the server's own, so that no request meets a connection as it is being closed.
const IDLE_LIMIT: Duration = Duration::from_secs(2);

/// A running `freshet serve`, which is killed when this is dropped.
#[derive(Debug)]
pub struct Server {
    process: Process,
    url: String,
    http: reqwest::Client,
    _backing: Arc<Backing>,
}

impl Server {
    /// The password of everyone who came through [`sign_up`](Self::sign_up).
    pub const PASSWORD: &str = "correct horse battery";

    pub(super) async fn attach(process: Process, backing: Arc<Backing>) -> Self {
        let announced = || async { find_url(&process.stdout()) };
        let server = Self {
            url: process.wait_for("print its address", announced).await,
            http: reqwest::Client::builder()
                .no_proxy()
                .timeout(PATIENCE)
                .pool_idle_timeout(IDLE_LIMIT)
                .build()
                .expect("an HTTP client"),
            process,
            _backing: backing,
        };
        let live = || async { server.get("/health/live").await.ok() };
        server.process.wait_for("answer", live).await;
        server
    }

    /// Waits until it is ready.
    pub async fn ready(&self) {
        let ready = || async { self.is_ready().await.then_some(()) };
        self.process.wait_for("become ready", ready).await;
    }

    /// Waits until it is not ready, for a reason that has `words` in it.
    pub async fn unready(&self, words: &str) {
        let says_so = || async {
            let response = self.http.get(format!("{}/health/ready", self.url)).send().await.ok()?;
            (response.status() == 503 && response.text().await.ok()?.contains(words)).then_some(())
        };
        self.process.wait_for(&format!("be unready with `{words}`"), says_so).await;
    }

    /// What it has written to standard output.
    pub fn banner(&self) -> String {
        self.process.stdout()
    }

    /// Its address without a path: `http://127.0.0.1:PORT`.
    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// A caller without a token.
    pub fn anonymous(&self) -> Client {
        Client::new(self.http.clone(), &self.url, None)
    }

    /// A caller with a bearer token.
    pub fn client(&self, token: impl AsRef<str>) -> Client {
        Client::new(self.http.clone(), &self.url, Some(token.as_ref()))
    }

    /// Signs up a member, whose name is also `handle`, and returns them signed in.
    pub async fn sign_up(&self, handle: &str) -> Client {
        let mutation = "mutation($input: SignUpInput!) { signUp(input: $input) { token } }";
        let input = json!({ "handle": handle, "name": handle, "password": Self::PASSWORD });
        let data = self.anonymous().data(mutation, json!({ "input": input })).await;
        self.client(data["signUp"]["token"].as_str().expect("a token"))
    }

    /// Whether `/health/ready` answers 200.
    pub async fn is_ready(&self) -> bool {
        self.get("/health/ready").await.is_ok()
    }

    /// The value of a series, spelt as `/metrics` spells it: `name` or `name{label="value"}`.
    ///
    /// A series with labels appears only when it is first counted, so a missing one is 0. A missing
    /// one without labels is a panic.
    pub async fn metric(&self, series: &str) -> f64 {
        let page = self.get("/metrics").await.expect("the metrics");
        let value = page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        match value {
            Some(value) => value.parse().expect("a metric is a number"),
            None if series.contains('{') => 0.0,
            None => panic!("there is no metric {series} in:\n{page}"),
        }
    }

    /// All that it has written to standard error.
    pub fn logs(&self) -> String {
        self.process.stderr()
    }

    /// Its process's id, to measure what it uses.
    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    /// Sends `SIGTERM`, and does not wait.
    pub fn terminate(&self) {
        self.process.signal(Signal::TERM);
    }

    /// Sends `SIGHUP`, and does not wait.
    pub fn hang_up(&self) {
        self.process.signal(Signal::HUP);
    }

    /// Ends it with `SIGKILL`.
    pub fn kill(&self) {
        self.process.kill();
    }

    /// Freezes it with `SIGSTOP`.
    pub fn pause(&self) {
        self.process.pause();
    }

    /// Undoes [`pause`](Self::pause).
    pub fn resume(&self) {
        self.process.signal(Signal::CONT);
    }

    /// Waits for its end.
    pub async fn exited(&self) -> ExitStatus {
        let status = || async { self.process.status() };
        self.process.wait_for("exit", status).await
    }

    async fn get(&self, path: &str) -> reqwest::Result<String> {
        let response = self.http.get(format!("{}{path}", self.url)).send().await?;
        response.error_for_status()?.text().await
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let logs = self.logs();
            let lines: Vec<_> = logs.lines().collect();
            let tail = lines[lines.len().saturating_sub(LOG_TAIL)..].join("\n");
            eprintln!("--- the log of {} ends:\n{tail}", self.url);
        }
    }
}

/// Finds nothing until a character follows the port, as the line may be half written.
fn find_url(stdout: &str) -> Option<String> {
    const START: &str = "http://127.0.0.1:";
    let (_, rest) = stdout.split_once(START)?;
    let (port, _) = rest.split_once(|c: char| !c.is_ascii_digit())?;
    Some(format!("{START}{port}"))
}
