//! Holds what has been announced, so that a copy in the process can be checked in nanoseconds.
//!
//! Each read of the stream that brings news is a *round*. Subjects hash to slots, and a slot holds the
//! last round that announced one of them. Subjects that share a slot only cost each other a reload.

use std::sync::atomic::{
    AtomicU64,
    Ordering::{Acquire, Release},
};

use crate::store::Subject;

const SLOTS: usize = 1 << 19;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot(u32);

impl Slot {
    pub fn of(subject: &Subject) -> Self {
        Self::of_digest(subject.digest() as u32)
    }

    pub fn of_digest(digest: u32) -> Self {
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

    pub fn note(&self, round: u64, digests: &[u32]) {
        for Slot(slot) in digests.iter().copied().map(Slot::of_digest) {
            self.last_round[slot as usize].store(round, Release);
        }
    }

    /// Anything may have been announced before this round.
    pub fn note_gap(&self, round: u64) {
        self.followed_since.store(round, Release);
    }

    pub fn none_since(&self, round: u64, slots: &[Slot]) -> bool {
        round >= self.followed_since.load(Acquire)
            && slots.iter().all(|slot| self.last_round[slot.0 as usize].load(Acquire) <= round)
    }
}
