//! One epoch's keys, and how a batch of them is sent.

use std::{collections::BTreeMap, fmt::Write, sync::Arc};

use freshet_redis::{Call, Link};
use futures_util::{StreamExt, TryStreamExt, stream::iter};
use redis::FromRedisValue;

use super::{Space, Subject, homes::Generations};
use crate::Catalog;

pub(crate) type RedisResult<T> = Result<T, freshet_redis::Error>;

/// Keeps each script short, for Redis serves nobody else meanwhile.
pub(super) const KEYS_PER_CALL: usize = 512;

const CALLS_IN_FLIGHT: usize = 64;

/// One epoch's keys, in the Redis that the epoch names.
pub(crate) struct Store {
    pub link: Link,
    pub epoch: i64,
    /// The database server that they may be filled from.
    pub server: String,
    pub(super) catalog: Arc<Catalog>,
    pub(super) prefix: String,
    /// A guest's keys depend on these too.
    pub(super) generations: Option<Generations>,
}

impl Store {
    pub fn new(catalog: Arc<Catalog>, link: Link, epoch: i64, server: String) -> Self {
        let prefix = format!("{}:{epoch:x}:", catalog.application);
        Self { prefix, catalog, link, epoch, server, generations: None }
    }

    /// Redis takes the first braces as the hash tag, so those in a user's text cannot move a key.
    pub(super) fn key(&self, shard: u64, subject: &Subject) -> Vec<u8> {
        // A table's name may have any characters, and no declaration's has a dot.
        let name = match subject.space {
            Space::Versions(_) => ".versions",
            Space::Selected(_) => ".selected",
            space => space.name(&self.catalog),
        };
        let mut key =
            String::with_capacity(self.prefix.len() + name.len() + subject.key.len() + 32);
        key.extend([&self.prefix, "{", itoa::Buffer::new().format(shard), "}:", name]);
        if let Space::Watch { watch: number, .. } | Space::Versions(number) = subject.space {
            let _ = write!(key, ".{number}");
        }
        if let Some(generation) = self.generations.as_ref().and_then(|it| it.of(subject.space)) {
            key.extend(["@", generation]);
        }
        key.push(':');
        let mut key = key.into_bytes();
        key.extend_from_slice(&subject.key);
        key
    }

    /// Makes as few calls as the hash tags allow, all at once, and gives a reply for each item.
    pub(super) async fn each<'a, T: Sync, R: FromRedisValue + Send>(
        &self,
        items: &'a [T],
        subject: impl Fn(&T) -> &Subject,
        call: impl Fn(&[Vec<u8>], &mut dyn Iterator<Item = &'a T>) -> Call,
    ) -> RedisResult<Vec<R>> {
        let mut shards = BTreeMap::<_, Vec<usize>>::new();
        for (index, item) in items.iter().enumerate() {
            shards.entry(self.link.shard(subject(item).digest())).or_default().push(index);
        }
        let mut calls = Vec::new();
        for (shard, indices) in &shards {
            for indices in indices.chunks(KEYS_PER_CALL) {
                let keys: Vec<_> =
                    indices.iter().map(|&index| self.key(*shard, subject(&items[index]))).collect();
                let call = call(&keys, &mut indices.iter().map(|&index| &items[index]));
                calls.push(self.link.send::<Vec<R>>(call));
            }
        }
        let replies: Vec<Vec<R>> = iter(calls).buffered(CALLS_IN_FLIGHT).try_collect().await?;
        let mut replies: Vec<_> =
            shards.into_values().flatten().zip(replies.into_iter().flatten()).collect();
        replies.sort_unstable_by_key(|(index, _)| *index);
        Ok(replies.into_iter().map(|(_, reply)| reply).collect())
    }
}
