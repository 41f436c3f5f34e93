//! Follows the stream of announcements, so that a copy in the process can be checked in nanoseconds.
//!
//! Each read of the stream that brings news is a *round*. Subjects hash to slots, and a slot holds the
//! last round that announced one of them. Subjects that share a slot only cost each other a reload.

use std::sync::{
    Arc,
    atomic::{
        AtomicU64,
        Ordering::{Acquire, Release},
    },
};

use crate::{
    engine::Engine,
    rounds::Rounds,
    store::{RedisResult, Store, Subject, stream::Bookmark},
};

const SLOTS: usize = 1 << 19;

/// How far an instance had followed the stream when a request began.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub epoch: i64,
    pub round: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot(u32);

impl Slot {
    pub fn of(subject: &Subject) -> Self {
        Self::of_digest(subject.digest() as u32)
    }

    fn of_digest(digest: u32) -> Self {
        Self(digest % SLOTS as u32)
    }
}

pub(crate) struct Announcements {
    last_round: Box<[AtomicU64]>,
    /// Announcements before this round may have been missed.
    followed_since: AtomicU64,
}

impl Announcements {
    pub fn new() -> Self {
        Self {
            last_round: (0..SLOTS).map(|_| AtomicU64::new(0)).collect(),
            followed_since: AtomicU64::new(0),
        }
    }

    pub fn none_since(&self, round: u64, slots: &[Slot]) -> bool {
        round >= self.followed_since.load(Acquire)
            && slots.iter().all(|slot| self.last_round[slot.0 as usize].load(Acquire) <= round)
    }
}

struct Follower<'a> {
    announcements: &'a Announcements,
    round: u64,
    place: Option<(i64, Bookmark)>,
}

/// Reads the stream once for all the requests that are waiting, and tells them the position reached.
pub(crate) async fn follow(engine: Arc<Engine>, mut readers: Rounds<Option<Position>>) {
    let mut follower = Follower { announcements: &engine.announcements, round: 0, place: None };
    loop {
        readers.wanted().await;
        readers.begin();
        let position = match engine.lease.store() {
            Some(store) => follower.catch_up(&store).await.ok(),
            None => None,
        };
        readers.finish(&position);
    }
}

impl Follower<'_> {
    async fn catch_up(&mut self, store: &Store) -> RedisResult<Position> {
        let announced = match &mut self.place {
            Some((epoch, bookmark)) if *epoch == store.epoch => {
                store.announced_since(bookmark).await?
            }
            _ => None,
        };
        match announced {
            Some(digests) if digests.is_empty() => {}
            Some(digests) => {
                self.round += 1;
                for Slot(slot) in digests.into_iter().map(Slot::of_digest) {
                    self.announcements.last_round[slot as usize].store(self.round, Release);
                }
            }
            None => {
                self.place = None;
                self.place = Some((store.epoch, store.bookmark().await?));
                self.round += 1;
                self.announcements.followed_since.store(self.round, Release);
            }
        }
        Ok(Position { epoch: store.epoch, round: self.round })
    }
}
