//! Long work, done in short steps that hold up no other write.
//!
//! The database records what is left to do, in the transaction of each step. So if an instance dies, any other
//! finds the work and goes on.

use freshet_cache::{Cache, LEASE};

use crate::{database::Database, error::Result};

/// What a step leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Progress {
    /// There may be more to do.
    Unfinished,
    /// It was the last.
    Done,
}

/// One piece of long work. [`Jobs::resume`](crate::Jobs::resume) finishes those that nobody else does.
pub trait Resumable: Sized + Send + Sync + 'static {
    /// The work that is recorded, and that no instance is known to be doing.
    fn waiting(db: &Database) -> impl Future<Output = Result<Vec<Self>>> + Send;

    /// Does a little, through [`Database::step`]. Two instances may do this at once.
    fn step(&self, db: &Database) -> impl Future<Output = Result<Progress>> + Send;

    /// Takes the remaining steps, and returns once every instance shows them.
    fn finish(&self, db: &Database, cache: &Cache) -> impl Future<Output = Result<()>> + Send {
        in_steps(cache, || self.step(db))
    }
}

impl Progress {
    /// For a step that knows whether it was the last.
    pub fn done_if(is_done: bool) -> Self {
        if is_done { Self::Done } else { Self::Unfinished }
    }
}

/// Repeats `step` until it is done, and returns once every instance shows that, also after a failure.
pub async fn in_steps<F: Future<Output = Result<Progress>>>(
    cache: &Cache,
    step: impl Fn() -> F,
) -> Result<()> {
    loop {
        let outcome = step().await;
        let is_over = !matches!(outcome, Ok(Progress::Unfinished));
        // Between steps this keeps the change log short. While drains fail it would only add a second to each.
        if is_over || cache.status().drain_lag < LEASE {
            cache.settle().await;
        }
        if is_over {
            return outcome.map(drop);
        }
    }
}
