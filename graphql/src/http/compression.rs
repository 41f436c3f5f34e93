//! Compresses replies, and a remembered one only once.
//!
//! Invariant: a compressed copy is found only by the [`Variant`] of a reply that has already been made for this
//! caller, and a variant stands for one sequence of bytes. Keeping it under its request would not do:
//!
//! 1. A viewer is given the front page with a true flag, and its copy is kept.
//! 2. Another viewer sends the same request, or a like patches the page.
//! 3. The copy is sent, with the first viewer's flag or with the old count.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;

use super::encoding::Encoding;
use crate::{bounded::Bounded, execute::Variant};

/// Headers aside, a reply this short would only grow.
const SHORTEST: usize = 32;
/// A longer one would hold up a thread's other requests for a millisecond or more.
const LONGEST_IN_PLACE: usize = 256 << 10;
const TYPICAL_BYTES: usize = 3000;

pub(super) struct Compression {
    copies: Bounded<(Variant, Encoding), Bytes>,
    runs: AtomicU64,
}

impl Compression {
    /// Keeps compressed copies of up to `bytes` in all.
    pub fn new(bytes: usize) -> Self {
        Self { copies: Bounded::of(bytes, TYPICAL_BYTES), runs: AtomicU64::new(0) }
    }

    /// How many replies it has compressed, not counting those that had a copy.
    pub fn runs(&self) -> u64 {
        self.runs.load(Relaxed)
    }

    /// `None` if `json` is better sent as it is.
    pub async fn compress(
        &self,
        json: &Bytes,
        variant: Option<Variant>,
        encoding: Encoding,
    ) -> Option<Bytes> {
        let key = variant.map(|variant| (variant, encoding));
        if let Some(copy) = key.as_ref().and_then(|key| self.copies.get(key)) {
            return Some(copy);
        }
        let compressed = match json.len() {
            ..SHORTEST => return None,
            SHORTEST..LONGEST_IN_PLACE => encoding.compress(json),
            _ => {
                let json = json.clone();
                tokio::task::spawn_blocking(move || encoding.compress(&json)).await.ok()?
            }
        };
        self.runs.fetch_add(1, Relaxed);
        let compressed =
            compressed.inspect_err(|error| tracing::warn!(%error, "could not compress")).ok()?;
        let Some((variant, _)) = key else { return Some(compressed.into()) };
        // Copied, since its spare room would not be counted.
        let (copy, key_bytes) = (Bytes::copy_from_slice(&compressed), variant.heap_bytes());
        self.copies.insert((variant, encoding), copy.clone(), key_bytes + copy.len());
        Some(copy)
    }
}
