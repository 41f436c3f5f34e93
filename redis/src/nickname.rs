//! Stands in for the identity of a Redis that shows none.
//!
//! Such a Redis can go back in time behind a proxy that keeps every socket open, and no reply gives that
//! away. What can be done is to notice afterwards. A Redis only ever loses its latest commands, so a
//! counter that is raised after some commands is lost if any of them is. Whoever finds their counter
//! short gives the Redis a new random nickname, and all who knew the old one start afresh.

use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use redis::FromRedisValue;
use tokio::sync::Mutex;

use crate::{Call, Error, script};

const LIFETIME_MILLISECONDS: u64 = 60_000;
const ANY: &str = "*";
/// Callers keep what they would need to repeat a command for this long, so no shorter gap can hide a loss.
const LONGEST_GAP: Duration = Duration::from_secs(1);

/// What a beacon needs of its link.
pub(crate) trait Shards {
    fn count(&self) -> u64;
    async fn call<T: FromRedisValue>(&self, call: Call) -> Result<T, Error>;
}

/// One link's counter, of which each shard has a copy since shards fail over one at a time.
pub(crate) struct Beacon {
    prefix: String,
    id: u64,
    count: Mutex<u64>,
    confirmed: parking_lot::Mutex<Instant>,
}

impl Beacon {
    pub fn new(prefix: &str) -> Self {
        let (count, confirmed) = (Mutex::new(0), Instant::now().into());
        Self { prefix: prefix.to_owned(), id: rand::random(), count, confirmed }
    }

    pub fn was_just_confirmed(&self) -> bool {
        self.confirmed.lock().elapsed() < LONGEST_GAP
    }

    /// Nobody can vouch for the time without a link. So a nickname is taken up only if it has just
    /// replaced `former`; an instance that has started or been away takes up none.
    pub async fn nickname(
        &self,
        link: &impl Shards,
        former: Option<&str>,
    ) -> Result<String, Error> {
        let call = script!("nickname.lua", &[format!("{}:nickname", self.prefix)])
            .arg(format!("{:016x}", rand::random::<u64>()))
            .arg(former.unwrap_or(ANY))
            .arg(LIFETIME_MILLISECONDS);
        link.call(call).await
    }

    pub async fn is_unbroken(&self, link: &impl Shards, known_as: &str) -> Result<bool, Error> {
        let mut expected = self.count.lock().await;
        *expected += 1;
        let started = Instant::now();
        let raise = |shard| {
            let key = [format!("{}:{{{shard}}}:beacon:{:x}", self.prefix, self.id)];
            link.call::<u64>(script!("beacon.lua", &key).arg(LIFETIME_MILLISECONDS))
        };
        let counts = try_join_all((0..link.count()).map(raise));
        let (counts, nickname) = tokio::try_join!(counts, self.nickname(link, Some("")))?;
        let holds = counts.iter().all(|count| *count == *expected) && nickname == known_as;
        if holds {
            *self.confirmed.lock() = started;
        }
        Ok(holds)
    }
}
