//! What a run saw, fault by fault.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

/// How many findings are printed in full. One mistake tends to cause thousands.
const MOST_FINDINGS: usize = 8;

/// The phase between faults.
pub const CALM: &str = "no fault";

#[derive(Clone)]
pub struct Report {
    /// For how long after Redis has gone back in time a read may be stale. The promise allows nothing.
    pub grace: Duration,
    pub redis_went_back: Option<Instant>,
    /// How many reads made use of that, and how long afterwards the latest began.
    excused: (u64, Duration),
    start: Instant,
    phase: &'static str,
    tallies: BTreeMap<&'static str, Tally>,
    findings: Vec<String>,
}

#[derive(Clone, Default)]
struct Tally {
    times: u64,
    reads: Requests,
    writes: Requests,
    stale: u64,
    failed: u64,
    /// The longest that any instance went without the cache after the fault had ended.
    recovery: Duration,
}

#[derive(Clone, Default)]
struct Requests {
    count: u64,
    /// Only of those on a healthy instance, with the database up.
    longest: Duration,
}

impl Requests {
    fn add(&mut self, healthy_for: Option<Duration>) {
        self.count += 1;
        self.longest = self.longest.max(healthy_for.unwrap_or_default());
    }
}

impl Report {
    pub fn new() -> Self {
        Self {
            grace: Duration::ZERO,
            redis_went_back: None,
            excused: Default::default(),
            start: Instant::now(),
            phase: CALM,
            tallies: BTreeMap::new(),
            findings: Vec::new(),
        }
    }

    /// Counts all that ends from now on under `phase`.
    pub fn enter(&mut self, phase: &'static str) {
        self.phase = phase;
        self.tally().times += 1;
    }

    pub fn read(&mut self, healthy_for: Option<Duration>) {
        self.tally().reads.add(healthy_for);
    }

    pub fn write(&mut self, healthy_for: Option<Duration>) {
        self.tally().writes.add(healthy_for);
    }

    pub fn recovered(&mut self, after: Duration) {
        let tally = self.tally();
        tally.recovery = tally.recovery.max(after);
    }

    pub fn stale(&mut self, finding: fmt::Arguments) {
        self.tally().stale += 1;
        self.note("STALE", finding);
    }

    pub fn excuses_read_begun_at(&mut self, began: Instant) -> bool {
        let after = self.redis_went_back.map(|then| began - then).filter(|it| *it < self.grace);
        after
            .inspect(|after| self.excused = (self.excused.0 + 1, self.excused.1.max(*after)))
            .is_some()
    }

    pub fn failed(&mut self, finding: fmt::Arguments) {
        self.tally().failed += 1;
        self.note("FAILED", finding);
    }

    pub fn reads(&self) -> u64 {
        self.sum(|tally| tally.reads.count)
    }

    pub fn writes(&self) -> u64 {
        self.sum(|tally| tally.writes.count)
    }

    pub fn is_clean(&self) -> bool {
        self.findings.is_empty()
    }

    fn note(&mut self, kind: &str, finding: fmt::Arguments) {
        if self.findings.len() < MOST_FINDINGS {
            let (when, phase) = (self.start.elapsed(), self.phase);
            self.findings.push(format!("{kind} at {when:.3?} ({phase}): {finding}"));
        }
    }

    fn tally(&mut self) -> &mut Tally {
        self.tallies.entry(self.phase).or_default()
    }

    fn sum(&self, figure: impl Fn(&Tally) -> u64) -> u64 {
        self.tallies.values().map(figure).sum()
    }
}

/// A Markdown table, then the totals and the findings.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "| phase | times | reads | writes | stale | failed | longest read | longest write \
             | cache back after |\n| --- |{}",
            " ---: |".repeat(8),
        )?;
        for (phase, Tally { times, reads, writes, stale, failed, recovery }) in &self.tallies {
            write!(
                f,
                "| {phase} | {times} | {} | {} | {stale} | {failed} |",
                reads.count, writes.count
            )?;
            for time in [reads.longest, writes.longest, *recovery] {
                write!(f, " {:.2} s |", time.as_secs_f64())?;
            }
            writeln!(f)?;
        }
        writeln!(
            f,
            "\n{} checked reads and {} answered writes in {:.0?}: {} stale, {} failed",
            self.reads(),
            self.writes(),
            self.start.elapsed(),
            self.sum(|tally| tally.stale),
            self.sum(|tally| tally.failed),
        )?;
        if !self.grace.is_zero() {
            let (reads, latest) = self.excused;
            writeln!(
                f,
                "{reads} reads were stale just after a failover, the latest by {latest:.2?}"
            )?;
        }
        self.findings.iter().try_for_each(|finding| writeln!(f, "\n{finding}"))
    }
}
