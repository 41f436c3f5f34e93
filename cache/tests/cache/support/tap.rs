//! Watches the statements of one connection pool.
//!
//! SeaORM reports a statement once the database has answered it and before its caller goes on, which
//! is just where a slow reader or a stalled drain stands. Unlike a proxy, this works on SQLite too.

use std::sync::{Arc, mpsc};

use freshet_testkit::eventually;
use parking_lot::Mutex;
use sea_orm::DatabaseConnection;

/// Part of each statement that selects rows.
pub const ROWS: &str = "freshet_key_0";
/// Part of each statement that selects or counts a list's members.
pub const LISTS: &str = " AS term";
/// Part of the statement with which a drain reads the epoch and the log.
pub const LOG: &str = "redis_identity, fingerprint FROM";
/// Part of the statement that deletes drained changes.
pub const SWEEP: &str = "DELETE ";

#[derive(Clone, Default)]
pub struct Tap(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    statements: Vec<String>,
    armed: Vec<(&'static str, mpsc::Receiver<()>)>,
}

/// Holds one caller until it is released or dropped.
pub struct Hold {
    tap: Tap,
    needle: &'static str,
    _open: mpsc::Sender<()>,
}

impl Tap {
    pub fn on(db: &mut DatabaseConnection) -> Self {
        let tap = Self::default();
        let watcher = tap.clone();
        db.set_metric_callback(move |info| watcher.observe(&info.statement.sql));
        tap
    }

    fn observe(&self, sql: &str) {
        let mut state = self.0.lock();
        state.statements.push(sql.to_owned());
        if let Some(at) = state.armed.iter().position(|(needle, _)| sql.contains(needle)) {
            let (_, release) = state.armed.remove(at);
            drop(state);
            let _ = tokio::task::block_in_place(|| release.recv());
        }
    }

    pub fn count(&self, needle: &str) -> usize {
        self.0.lock().statements.iter().filter(|sql| sql.contains(needle)).count()
    }

    pub fn latest(&self, needle: &str) -> String {
        self.0.lock().statements.iter().rfind(|sql| sql.contains(needle)).unwrap().clone()
    }

    /// How many statements have selected rows or lists.
    pub fn reads(&self) -> usize {
        self.count(ROWS) + self.count(LISTS)
    }

    /// Holds whoever next gets the answer to a statement with `needle`.
    pub fn hold_after(&self, needle: &'static str) -> Hold {
        let (open, release) = mpsc::channel();
        self.0.lock().armed.push((needle, release));
        Hold { tap: self.clone(), needle, _open: open }
    }
}

impl Hold {
    /// Waits until every hold with this needle has caught its caller.
    pub async fn reached(self) -> Self {
        let is_armed = || self.tap.0.lock().armed.iter().any(|(needle, _)| *needle == self.needle);
        eventually(&format!("a statement has `{}`", self.needle), || async { !is_armed() }).await;
        self
    }

    /// Lets the caller go on as far as its next such statement.
    pub async fn step(self) -> Self {
        let next = self.tap.hold_after(self.needle);
        self.release();
        next.reached().await
    }

    pub fn release(self) {}
}
