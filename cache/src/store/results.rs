//! Sorted sets, which hold the rows that a selection has given: a page of positions, or a summary's groups.
//!
//! All results share a fixed number of keys, and each replaces whatever its key held. Nothing clears one. Its first
//! member names the selection, and has a checksum of the rows and of the versions that stood *before* they were
//! selected. So it needs no guard against a write:
//!
//! 1. A reader reads the versions, and selects the old rows.
//! 2. A write commits, and its drain ends a version.
//! 3. The reader stores the old rows. The next one finds a new version, which that checksum does not match.

use freshet_redis::script;
use xxhash_rust::xxh3::Xxh3Default;

use super::{LIFETIME, RedisResult, Space, Store, Subject, jittered};
use crate::encoding::Encoded;

const KEYS: u32 = 1 << 15;
/// Look-ups are small and many, such as each user's memberships. They have keys of their own, where no flood of filters
/// replaces them.
const LOOKUP_KEYS: u32 = 1 << 18;
/// A larger result is kept only in the process.
const MOST_BYTES: usize = 16 << 10;
/// What Redis adds to each member, at the least. With it, no result has more members than Lua can pass at once.
const MEMBER_BYTES: usize = 8;
const RANK_BYTES: usize = size_of::<u16>();

/// Says which result is wanted, and as of when.
#[derive(Clone)]
pub(crate) struct Label {
    pub digest: [u8; 32],
    pub is_lookup: bool,
    pub versions: Vec<u8>,
}

/// The key that a selection's result is kept in.
pub(crate) fn subject_of([first, second, third, ..]: [u8; 32], is_lookup: bool) -> Subject {
    let hash = u32::from_be_bytes([0, first, second, third]);
    let number = if is_lookup { KEYS + hash % LOOKUP_KEYS } else { hash % KEYS };
    Subject { space: Space::Selected(0), key: number.to_be_bytes()[..].into() }
}

impl Label {
    /// The rows in a sorted set, if it is whole and has this label.
    pub fn rows_in(&self, members: &[Vec<u8>]) -> Option<Vec<Encoded>> {
        let mut members = members.iter().map(|member| member.get(RANK_BYTES..));
        let header = members.next()?.filter(|it| it.starts_with(&self.digest))?;
        let rows: Vec<_> = members.map(|row| row.map(Encoded::from)).collect::<Option<_>>()?;
        (header == self.header(&rows)).then_some(rows)
    }

    fn header(&self, rows: &[Encoded]) -> Vec<u8> {
        let mut checksum = Xxh3Default::new();
        checksum.update(&self.versions);
        rows.iter().for_each(|row| checksum.update(row));
        [&self.digest[..], &checksum.digest128().to_be_bytes()].concat()
    }
}

impl Store {
    /// Gives each sorted set's members.
    pub async fn read_results(&self, subjects: &[Subject]) -> RedisResult<Vec<Vec<Vec<u8>>>> {
        self.each(subjects, |subject| subject, |keys, _| script!("results.lua", keys)).await
    }

    pub async fn keep_results(&self, results: &[(&Label, &[Encoded])]) -> RedisResult<()> {
        let fits = |rows: &[Encoded]| {
            rows.iter().map(|row| MEMBER_BYTES + row.len()).sum::<usize>() <= MOST_BYTES
        };
        let kept = results.iter().filter(|(_, rows)| fits(rows));
        let kept: Vec<_> = kept
            .map(|(label, rows)| (subject_of(label.digest, label.is_lookup), *label, *rows))
            .collect();
        let keeping = self.each::<_, bool>(
            &kept,
            |(subject, ..)| subject,
            |keys, kept| {
                kept.fold(script!("results.lua", keys), |call, (_, label, rows)| {
                    let header = label.header(rows);
                    let members = [&header[..]].into_iter().chain(rows.iter().map(|row| &row[..]));
                    let call = call.arg(jittered(LIFETIME)).arg(1 + rows.len());
                    (0_u16..).zip(members).fold(call, |call, (rank, member)| {
                        call.arg([&rank.to_be_bytes(), member].concat())
                    })
                })
            },
        );
        keeping.await.map(drop)
    }
}
