//! Hashes, which hold the versions of a table's columns and of its set of rows.
//!
//! A version is a random token that readers place and the drain deletes. The whole table has a hash, and so has each
//! value of each anchor. Values share a fixed number of hashes, so that made-up ones cannot fill Redis. Those that
//! share one only cost each other a query, and not even that in the process, since each is announced by itself.

use freshet_redis::script;
use xxhash_rust::xxh3::xxh3_64;

use super::{RedisResult, Space, Store, Subject, jittered, lifetime_in, new_token};
use crate::{encoding::Encoded, source::Mask};

/// Among the bits of a table's columns, that of its set of rows. Every result depends on it.
pub(crate) const ROWS: Mask = 1 << (Mask::BITS - 1);

/// The rows of a table, or those that have one value in an anchor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    /// A place among the catalog's versioned tables.
    pub table: usize,
    /// A place among that table's anchors, and the value.
    pub anchor: Option<(usize, Encoded)>,
}

impl Scope {
    /// Its hash.
    pub fn subject(&self) -> Subject {
        let mut key = Encoded::new();
        if let Some((anchor, value)) = &self.anchor {
            key.extend(
                [*anchor as u16, xxh3_64(value) as u16].into_iter().flat_map(u16::to_be_bytes),
            );
        }
        Subject { space: Space::Versions(self.table), key }
    }

    /// What is announced for each of these versions when it ends.
    pub fn announcements(&self, versions: Mask) -> impl Iterator<Item = Subject> {
        numbers(versions).map(|number| {
            let mut key = Encoded::from_slice(&[number]);
            if let Some((anchor, value)) = &self.anchor {
                key.extend_from_slice(&(*anchor as u16).to_be_bytes());
                key.extend_from_slice(value);
            }
            Subject { space: Space::Versions(self.table), key }
        })
    }
}

/// The fields of a hash that hold these versions.
pub(super) fn numbers(versions: Mask) -> impl Iterator<Item = u8> + Clone {
    (0..Mask::BITS as u8).filter(move |number| versions >> number & 1 != 0)
}

impl Store {
    /// Places those of the wanted versions that are missing, and gives those of each hash as one string.
    pub async fn versions(&self, wanted: &[(Subject, Mask)]) -> RedisResult<Vec<Vec<u8>>> {
        let versions = self.each(
            wanted,
            |(subject, _)| subject,
            |keys, wanted| {
                wanted.fold(
                    script!("versions.lua", keys).arg(new_token()),
                    |call, (subject, versions)| {
                        let call = call.arg(jittered(lifetime_in(&self.catalog, subject.space)));
                        call.arg(Vec::from_iter(numbers(*versions)))
                    },
                )
            },
        );
        versions.await
    }
}
