//! Decides which write goes next, so that none waits for a stranger.
//!
//! A few writes run at once, each holding a turn. Two rules keep those that wait for a lock from holding
//! them all. Writes that name the same row queue among themselves first. And a write that has run into a
//! lock gives up its turn, and from then on shares only a few with others like it.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit},
    time::{Instant, timeout_at},
};

use crate::error::{Error, Result};

const TURNS: usize = 8;
/// One holds the row's lock, and the next is ready for it.
const TURNS_FOR_ONE_ROW: usize = 2;
const TURNS_FOR_THE_BLOCKED: usize = 2;
const WAIT_FOR_A_TURN: Duration = Duration::from_secs(10);
/// Less than the default `--answer-timeout`, so that the caller hears that nothing was written.
const WAIT_IN_ALL: Duration = Duration::from_secs(25);

/// The row that a write locks first. Writes with equal keys queue among themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LockKey {
    /// A table's name, and the id of a row there.
    Row(&'static str, i64),
    /// It only adds rows, or locks none that others want.
    None,
}

pub struct WriteQueue {
    count: usize,
    all: Semaphore,
    blocked: Semaphore,
    by_row: Mutex<HashMap<LockKey, Weak<Semaphore>>>,
}

/// One write's place at the head of its row's queue.
pub(super) struct QueuedWrite<'a> {
    queue: &'a WriteQueue,
    _of_row: Option<OwnedSemaphorePermit>,
    gives_up: Instant,
    is_blocked: bool,
}

impl WriteQueue {
    pub fn new(has_one_writer: bool) -> Self {
        // A queue here is fairer than SQLite's busy handler.
        let count = if has_one_writer { 1 } else { TURNS };
        Self {
            count,
            all: Semaphore::new(count),
            blocked: Semaphore::new(TURNS_FOR_THE_BLOCKED),
            by_row: Mutex::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub async fn queue_for(&self, row: LockKey) -> Result<QueuedWrite<'_>> {
        let gives_up = Instant::now() + WAIT_IN_ALL;
        let of_row = match row {
            LockKey::None => None,
            _ => Some(until(gives_up, self.queue_of(row).acquire_owned()).await?),
        };
        Ok(QueuedWrite { queue: self, _of_row: of_row, gives_up, is_blocked: false })
    }

    fn queue_of(&self, row: LockKey) -> Arc<Semaphore> {
        let mut by_row = self.by_row.lock();
        by_row.get(&row).and_then(Weak::upgrade).unwrap_or_else(|| {
            if by_row.len() == by_row.capacity() {
                by_row.retain(|_, queue| queue.strong_count() > 0);
            }
            let queue = Arc::new(Semaphore::new(TURNS_FOR_ONE_ROW));
            by_row.insert(row, Arc::downgrade(&queue));
            queue
        })
    }
}

impl<'a> QueuedWrite<'a> {
    pub async fn turn(&self) -> Result<[Option<SemaphorePermit<'a>>; 2]> {
        let WriteQueue { all, blocked, .. } = self.queue;
        if self.gives_up <= Instant::now() {
            return Err(Error::BUSY);
        }
        let among_blocked = if self.is_blocked {
            Some(until(self.gives_up, blocked.acquire()).await?)
        } else {
            None
        };
        let turn =
            until(self.gives_up.min(Instant::now() + WAIT_FOR_A_TURN), all.acquire()).await?;
        Ok([Some(turn), among_blocked])
    }

    pub fn note_blocked(&mut self) {
        self.is_blocked = true;
    }
}

async fn until<T, E>(deadline: Instant, permit: impl Future<Output = Result<T, E>>) -> Result<T> {
    timeout_at(deadline, permit).await.ok().and_then(Result::ok).ok_or(Error::BUSY)
}
