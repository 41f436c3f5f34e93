//! What Redis holds: the names of keys, and the formats and scripts of their values.
//!
//! Each step of the protocol is one command or script, so it is atomic.

pub(crate) mod cell;
pub(crate) mod generations;
pub(crate) mod stream;
pub(crate) mod window;

use std::{collections::BTreeMap, fmt::Write, sync::Arc, time::Duration};

use freshet_redis::{Call, Link};
use futures_util::{StreamExt, TryStreamExt, stream::iter};
use redis::FromRedisValue;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Catalog, encoding::Encoded};

pub(crate) type RedisResult<T> = Result<T, freshet_redis::Error>;

/// Keeps each script short, for Redis serves nobody else meanwhile.
const KEYS_PER_CALL: usize = 512;
const CALLS_IN_FLIGHT: usize = 64;

pub(crate) const LIFETIME: Duration = Duration::from_secs(3600);
/// Also the life of a fill token, so the longest that a query may take and still be stored.
pub(crate) const SHORT_LIFETIME: Duration = Duration::from_secs(30);

/// Milliseconds within a fifth of `lifetime`, so that keys filled together do not expire together.
pub(crate) fn jittered(lifetime: Duration) -> u64 {
    lifetime.mul_f64(rand::random_range(0.8..1.2)).as_millis() as u64
}

/// A value that is never used twice: the right to fill a key, or the version of what it holds.
pub(crate) fn new_token() -> String {
    format!("t{:016x}", rand::random::<u64>())
}

/// A declaration, by its place in the catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Space {
    Rows(usize),
    List(usize),
    /// The versions of one thing that a function reads.
    Watch {
        function: usize,
        watch: usize,
    },
    Results(usize),
}

/// One cached thing, in any epoch.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Subject {
    pub space: Space,
    pub key: Encoded,
}

impl Space {
    pub fn name(self, catalog: &Catalog) -> &str {
        match self {
            Self::Rows(index) => &catalog.rows[index].name,
            Self::List(index) => &catalog.lists[index].name,
            Self::Watch { function, .. } | Self::Results(function) => {
                &catalog.functions[function].name
            }
        }
    }
}

impl Subject {
    /// The same on every instance that has the same declarations.
    pub fn digest(&self) -> u64 {
        let seed = match self.space {
            Space::Rows(index) => index << 2,
            Space::List(index) => index << 2 | 1,
            Space::Watch { function, watch } => (function << 8 | watch) << 2 | 2,
            Space::Results(index) => index << 2 | 3,
        };
        xxh3_64_with_seed(&self.key, seed as u64)
    }
}

/// One epoch's keys, in the Redis that the epoch names.
pub(crate) struct Store {
    pub link: Link,
    pub epoch: i64,
    /// The database server that they may be filled from.
    pub server: String,
    catalog: Arc<Catalog>,
    prefix: String,
    /// A guest's keys depend on these too.
    generations: Option<generations::Generations>,
}

impl Store {
    pub fn new(catalog: Arc<Catalog>, link: Link, epoch: i64, server: String) -> Self {
        let prefix = format!("{}:{epoch:x}:", catalog.application);
        Self { prefix, catalog, link, epoch, server, generations: None }
    }

    /// Redis takes the first braces as the hash tag, so those in a user's text cannot move a key.
    fn key(&self, shard: u64, subject: &Subject) -> Vec<u8> {
        let name = subject.space.name(&self.catalog);
        let mut key =
            String::with_capacity(self.prefix.len() + name.len() + subject.key.len() + 32);
        let _ = write!(key, "{}{{{shard}}}:{name}", self.prefix);
        if let Space::Watch { watch, .. } = subject.space {
            let _ = write!(key, ".{watch}");
        }
        if let Some(generation) = self.generations.as_ref().and_then(|it| it.of(subject.space)) {
            let _ = write!(key, "@{generation}");
        }
        key.push(':');
        let mut key = key.into_bytes();
        key.extend_from_slice(&subject.key);
        key
    }

    /// Makes as few calls as the hash tags allow, all at once, and gives a reply for each item.
    async fn each<'a, T: Sync, R: FromRedisValue + Send>(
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

    /// Deletes each subject that has no marks, and marks the others where they exist.
    pub async fn clear(&self, subjects: &[(Subject, Vec<window::Mark>)]) -> RedisResult<()> {
        let nonce = rand::random::<[u8; window::NONCE_BYTES]>();
        let cleared = self.each::<_, bool>(
            subjects,
            |(subject, _)| subject,
            |keys, subjects| {
                subjects.fold(
                    freshet_redis::script!("clear.lua", keys),
                    |call, (subject, marks)| {
                        let most = match subject.space {
                            Space::List(index) => window::most_marks(&self.catalog.lists[index]),
                            _ => 0,
                        };
                        let marks = if marks.len() > most { &[] } else { &marks[..] };
                        marks.iter().fold(call.arg(most).arg(marks.len()), |call, mark| {
                            call.arg(mark.member(nonce))
                        })
                    },
                )
            },
        );
        cleared.await.map(drop)
    }
}
