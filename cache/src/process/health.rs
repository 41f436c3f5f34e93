//! What the drain has last seen of the database, for health checks.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::lease::LEASE;

/// A drain may spend three seconds on an absent Redis before it asks the database again.
const LONGEST_SILENCE: Duration = Duration::from_secs(5);

pub(crate) const SILENT: &str = "the database does not answer";

#[derive(Default)]
pub(crate) struct Health(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    first_answer: Option<Instant>,
    last_answer: Option<Instant>,
    problem: Option<&'static str>,
    incarnation: Option<u64>,
}

impl Health {
    /// For a cache that takes over from one that was ready.
    pub fn started() -> Self {
        let now = Instant::now();
        let (first_answer, last_answer) = (now.checked_sub(LEASE), Some(now));
        Self(Mutex::new(Seen { first_answer, last_answer, ..Seen::default() }))
    }

    pub fn note_primary(&self) {
        let mut seen = self.0.lock();
        (seen.last_answer, seen.problem) = (Some(Instant::now()), None);
        seen.first_answer = seen.first_answer.or(seen.last_answer);
    }

    pub fn note_problem(&self, problem: &'static str) {
        self.0.lock().problem = Some(problem);
    }

    pub fn note_incarnation(&self, incarnation: u64) {
        self.0.lock().incarnation = Some(incarnation);
    }

    pub fn incarnation(&self) -> Option<u64> {
        self.0.lock().incarnation
    }

    /// Why the instance should get no requests.
    pub fn problem(&self) -> Option<&'static str> {
        let seen = self.0.lock();
        seen.problem.or(match seen.first_answer.zip(seen.last_answer) {
            Some((_, last)) if last.elapsed() > LONGEST_SILENCE => Some(SILENT),
            Some((first, _)) if first.elapsed() >= LEASE => None,
            // Until its first lease is over, each write would wait for that.
            _ => Some("starting"),
        })
    }
}
