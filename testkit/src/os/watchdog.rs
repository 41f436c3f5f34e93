//! Cleaning up after a test process that runs no destructors.
//!
//! Statics are never dropped, and a killed process drops nothing. But the kernel closes its pipes,
//! so a shell that reads from one learns of the end however it came.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::Pid;

/// A shell that runs a script if the test process ends while this value exists.
#[derive(Debug)]
pub(super) struct Watchdog(Child);

impl Watchdog {
    /// Arms `script`, which gets `argument` as `$1`.
    pub(super) fn arm(script: &str, argument: impl AsRef<OsStr>) -> Self {
        // A group of its own keeps Ctrl-C away from it. The kernel hangs up on an orphaned group
        // that has a paused member, which must not end it either.
        let shell = Command::new("sh")
            .arg("-c")
            .arg(format!("trap '' HUP; read -r _; {script}"))
            .arg("watchdog")
            .arg(argument)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("the tests need `sh`");
        Self(shell)
    }

    /// The process group that it leads. No other group can get this id while the value exists.
    pub(super) fn group(&self) -> Pid {
        Pid::from_child(&self.0)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
