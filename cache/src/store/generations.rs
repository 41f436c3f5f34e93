//! The generations of a guest's tables, by which a change that names no rows is cleared.
//!
//! Each key has the generation of its table in its name, so ending that abandons them all. One hash holds the
//! generations. An instance keeps them until the stream says that they have changed.
//!
//! Invariant: the script that changes the hash, or makes it anew after an eviction, also says so on the
//! stream. Saying it afterwards would not do:
//!
//! 1. One drain ends a table's generation.
//! 2. Another reads the new one, clears a row there, and its writer answers.
//! 3. A request finds nothing of that on the stream, and reads the row in the old generation.

use std::{collections::HashMap, sync::Arc, time::Duration};

use freshet_redis::{Call, script};

use super::{
    LIFETIME, RedisResult, Space, Store, Subject,
    homes::{Generations, Homes},
    new_token, stream,
};

/// The generation of each table that has none of its own.
const OF_ALL: &str = "all";

/// What is announced when any row of this table may have changed.
pub(crate) fn table_digest(table: usize) -> u32 {
    Subject { space: Space::Results(usize::MAX >> 2), key: table.to_be_bytes()[..].into() }.digest()
        as u32
}

/// What is announced when the hash has changed.
pub(crate) const CHANGED: u32 = 0;

impl Store {
    /// The same epoch's keys, in the present generations.
    pub async fn in_present_generations(&self, homes: &Arc<Homes>) -> RedisResult<Self> {
        self.read_generations(homes, false, &[]).await
    }

    /// The same for a drain, which first ends the generations of `tables`.
    pub async fn after_ending(&self, homes: &Arc<Homes>, tables: &[usize]) -> RedisResult<Self> {
        self.read_generations(homes, true, tables).await
    }

    /// How long ago any instance drained in this epoch, which each drain shows by renewing the hash.
    pub async fn time_since_a_drain(&self) -> RedisResult<Duration> {
        let left: i64 = self.link.send(Call::command("PTTL", &[self.generations_key()])).await?;
        Ok(LIFETIME.saturating_sub(Duration::from_millis(left.try_into().unwrap_or(0))))
    }

    fn generations_key(&self) -> String {
        format!("{}{{{}}}:generations", self.prefix, stream::SHARD)
    }

    async fn read_generations(
        &self,
        homes: &Arc<Homes>,
        is_drain: bool,
        ending: &[usize],
    ) -> RedisResult<Self> {
        let ([stream], (_, entry)) = (self.stream_key(), stream::entry(&[CHANGED]));
        let call = script!("generations.lua", &[self.generations_key(), stream])
            .arg(new_token())
            .arg(entry)
            .arg(LIFETIME.as_millis() as u64)
            .arg(is_drain);
        let call = ending.iter().fold(call, Call::arg);
        let mut hash: HashMap<String, String> = self.link.send(call).await?;

        let of_all = hash.remove(OF_ALL).unwrap_or_default();
        let by_table = hash.into_iter().filter_map(|(table, it)| Some((table.parse().ok()?, it)));
        let generations =
            Generations { homes: homes.clone(), of_all, by_table: by_table.collect() };
        let (catalog, link) = (self.catalog.clone(), self.link.clone());
        let store = Self::new(catalog, link, self.epoch, self.server.clone());
        Ok(Self { generations: Some(generations), ..store })
    }
}
