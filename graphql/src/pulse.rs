//! Wakes whatever watches rows: live queries, subscriptions, and sockets whose token may be revoked.
//!
//! They all share one loader for each beat, so their number adds nothing to Redis or the database.

use std::time::Duration;

use freshet_cache::{Cache, Loader};
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};

const POLL: Duration = Duration::from_millis(50);
/// Tokens and periods end with no write to tell of it, and without Redis no write is told of.
const LONGEST_SILENCE: Duration = Duration::from_millis(250);

/// A loader, which shows every write that had settled when it began.
#[derive(Clone)]
pub(crate) struct Beat {
    pub loader: Loader,
    pub began: Instant,
}

impl Beat {
    pub async fn now(cache: &Cache) -> Self {
        let began = Instant::now();
        Self { loader: cache.watching_loader().await, began }
    }
}

#[derive(Default)]
pub(crate) struct Pulse(watch::Sender<Option<Beat>>);

/// Gives beats that are later than itself, and only the latest to one who was busy.
pub(crate) struct Listener {
    beats: watch::Receiver<Option<Beat>>,
    since: Instant,
}

impl Pulse {
    pub fn listen(&self) -> Listener {
        Listener { beats: self.0.subscribe(), since: Instant::now() }
    }

    pub async fn run(&self, cache: &Cache) {
        loop {
            sleep(POLL).await;
            if self.0.receiver_count() == 0 {
                self.0.send_replace(None);
                continue;
            }
            let beat = Beat::now(cache).await;
            let is_news = self.0.borrow().as_ref().is_none_or(|last| {
                last.loader.round() != beat.loader.round()
                    || beat.began - last.began >= LONGEST_SILENCE
            });
            if is_news {
                self.0.send_replace(Some(beat));
            }
        }
    }
}

impl Listener {
    pub async fn next(&mut self) -> Beat {
        while self.beats.changed().await.is_ok() {
            if let Some(beat) = self.latest() {
                return beat;
            }
        }
        std::future::pending().await
    }

    pub fn latest(&mut self) -> Option<Beat> {
        self.beats.borrow_and_update().clone().filter(|beat| beat.began >= self.since)
    }
}
