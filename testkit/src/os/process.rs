//! Child processes that cannot outlive the test process.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::Duration;

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

use super::watchdog::Watchdog;
use crate::wait::Backoff;

/// A child that ends, with its own children, when it is dropped or the test process ends.
#[derive(Debug)]
pub(crate) struct Process {
    name: String,
    child: Mutex<Child>,
    fatal: Signal,
    stdout: Capture,
    stderr: Capture,
    watchdog: Watchdog,
}

impl Process {
    pub(crate) fn spawn(command: &mut Command) -> Self {
        Self::spawn_ended_by(Signal::KILL, command)
    }

    /// Spawns a program that would leave something behind if it got `SIGKILL` in place of `fatal`.
    pub(crate) fn spawn_ended_by(fatal: Signal, command: &mut Command) -> Self {
        let name = command.get_program().to_string_lossy().into_owned();
        // The child joins the watchdog's group, so it is never unwatched, and the watchdog needs
        // no process id, which might have passed to a stranger by the time it is used.
        let watchdog = Watchdog::arm(r#"trap '' "$1"; kill "-$1" 0"#, fatal.as_raw().to_string());
        let (stdout, stderr) = (Capture::new(), Capture::new());
        let child = command
            .process_group(watchdog.group().as_raw_pid())
            .stdin(Stdio::null())
            .stdout(stdout.sink())
            .stderr(stderr.sink())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {name}: {error}"));
        Self { name, child: Mutex::new(child), fatal, stdout, stderr, watchdog }
    }

    /// Runs `command` to its end, however long that takes.
    pub(crate) async fn run(command: &mut Command) -> Output {
        let process = Self::spawn(command);
        loop {
            if let Some(status) = process.status() {
                return Output {
                    status,
                    stdout: process.stdout.bytes(),
                    stderr: process.stderr.bytes(),
                };
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    /// Runs a command that must succeed, and returns what it printed.
    pub(crate) async fn succeed(command: &mut Command) -> String {
        let output = Self::run(command).await;
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{command:?} failed:\n{complaint}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.lock().id()
    }

    /// Polls `probe` until it yields. If the process ends first, panics with what it printed.
    pub(crate) async fn wait_for<T, F>(&self, what: &str, mut probe: impl FnMut() -> F) -> T
    where
        F: Future<Output = Option<T>>,
    {
        let mut backoff = Backoff::new();
        loop {
            let status = self.status();
            if let Some(found) = probe().await {
                return found;
            }
            let reason = match status {
                Some(status) => format!("it ended with {status}"),
                None if backoff.pause().await => continue,
                None => "it took too long".to_owned(),
            };
            let (name, stdout, stderr) = (&self.name, self.stdout(), self.stderr());
            panic!("waited in vain for {name} to {what}: {reason}\n{stdout}{stderr}");
        }
    }

    /// How the process ended, if it has.
    pub(crate) fn status(&self) -> Option<ExitStatus> {
        self.child.lock().try_wait().expect("a child's status")
    }

    /// Sends `signal`, unless the process has ended.
    pub(crate) fn signal(&self, signal: Signal) {
        self.if_running(|pid| rustix::process::kill_process(pid, signal));
    }

    /// Returns once the process has stopped running.
    pub(crate) fn pause(&self) {
        self.signal(Signal::STOP);
        let stopped = WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        self.if_running(|pid| rustix::process::waitid(WaitId::Pid(pid), stopped).map(drop));
    }

    /// Returns once the process is dead. Its children are left to notice that, as in a crash.
    pub(crate) fn kill(&self) {
        self.signal(self.fatal);
        self.child.lock().wait().expect("a child's status");
    }

    pub(crate) fn stdout(&self) -> String {
        String::from_utf8_lossy(&self.stdout.bytes()).into_owned()
    }

    pub(crate) fn stderr(&self) -> String {
        String::from_utf8_lossy(&self.stderr.bytes()).into_owned()
    }

    /// The lock keeps the child from being reaped, so the id is still its own during `action`.
    fn if_running(&self, action: impl FnOnce(Pid) -> rustix::io::Result<()>) {
        let mut child = self.child.lock();
        if let Ok(None) = child.try_wait() {
            action(Pid::from_child(&child))
                .unwrap_or_else(|error| panic!("cannot signal {}: {error}", self.name));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        let _ = rustix::process::kill_process_group(self.watchdog.group(), Signal::KILL);
    }
}

/// An unnamed file that takes a child's output. Unlike a pipe, it never blocks the writer.
#[derive(Debug)]
struct Capture(File);

impl Capture {
    fn new() -> Self {
        Self(tempfile::tempfile().expect("a temporary file"))
    }

    fn sink(&self) -> File {
        self.0.try_clone().expect("a file descriptor")
    }

    /// Reads by position, because the child shares the file's cursor.
    fn bytes(&self) -> Vec<u8> {
        let length = self.0.metadata().expect("the output's length").len();
        let mut bytes = vec![0; length as usize];
        self.0.read_exact_at(&mut bytes, 0).expect("the output");
        bytes
    }
}
