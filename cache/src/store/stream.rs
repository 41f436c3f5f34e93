//! The epoch's capped stream, on which drains announce what they have cleared.
//!
//! An entry's one field is named by the ids of the changes that have been cleared. Its value is a nonce
//! and then four bytes of each subject's digest. The stream's own ids cannot show that no entry was
//! missed, because a stream that is flushed and made again may reuse them.

use freshet_redis::Call;

use super::{LIFETIME, RedisResult, Store, clearing::Clearing, jittered, keys::KEYS_PER_CALL};

/// The hash tag of the stream, and of the keys that a script changes with it.
pub(super) const SHARD: u64 = 0;
const NONCE_BYTES: usize = 8;
const ENTRIES_KEPT: usize = 2048;
const DIGESTS_PER_ENTRY: usize = 4096;
/// Changes that go unnamed are only cleared again.
const CHANGES_PER_ENTRY: usize = 512;

/// The name and the value of an entry's one field.
type Field = (Vec<u8>, Vec<u8>);

/// The last entry that an instance has seen.
pub(crate) struct Bookmark {
    id: String,
    nonce: [u8; NONCE_BYTES],
}

/// What drains have done since a bookmark.
#[derive(Default)]
pub(crate) struct Announced {
    pub digests: Vec<u32>,
    pub changes: Vec<i64>,
}

/// A new nonce, and an entry's value.
pub(super) fn entry(digests: &[u32]) -> ([u8; NONCE_BYTES], Vec<u8>) {
    let nonce: [u8; NONCE_BYTES] = rand::random();
    let digests = digests.iter().flat_map(|digest| digest.to_be_bytes());
    (nonce, nonce.into_iter().chain(digests).collect())
}

impl Store {
    pub(super) fn stream_key(&self) -> [String; 1] {
        [format!("{}{{{SHARD}}}:announced", self.prefix)]
    }

    /// Clears, and only then announces, in one script if that can hold all the keys. The other way round, an
    /// instance could drop its copy, read the old value from Redis again, and keep that.
    ///
    /// The changes are named in the last entry, for only then is all of their work done.
    pub async fn clear_and_announce(
        &self,
        mut clearings: &[Clearing],
        digests: &[u32],
        changes: &[i64],
    ) -> RedisResult<()> {
        let is_beside_the_stream = |(it, _): &Clearing| self.link.shard(it.digest()) == SHARD;
        if clearings.len() > KEYS_PER_CALL || !clearings.iter().all(is_beside_the_stream) {
            self.clear(std::mem::take(&mut clearings)).await?;
        }
        let mut chunks = digests.chunks(DIGESTS_PER_ENTRY);
        let last = chunks.next_back().unwrap_or_default();
        for digests in chunks {
            self.append(&[], digests, &[]).await?;
        }
        let changes = &changes[..changes.len().min(CHANGES_PER_ENTRY)];
        self.append(clearings, last, changes).await.map(drop)
    }

    /// Marks the stream's present end.
    pub async fn bookmark(&self) -> RedisResult<Bookmark> {
        self.append(&[], &[], &[]).await
    }

    async fn append(
        &self,
        clearings: &[Clearing],
        digests: &[u32],
        changes: &[i64],
    ) -> RedisResult<Bookmark> {
        let (nonce, entry) = entry(digests);
        let keys = clearings.iter().map(|(subject, _)| self.key(SHARD, subject));
        let keys: Vec<_> = keys.chain(self.stream_key().map(String::into_bytes)).collect();
        let call = self
            .clearing("announce", &keys, clearings.iter())
            .arg(ENTRIES_KEPT)
            .arg(changes.iter().flat_map(|id| id.to_be_bytes()).collect::<Vec<_>>())
            .arg(entry)
            .arg(jittered(LIFETIME));
        Ok(Bookmark { id: self.link.send(call).await?, nonce })
    }

    /// Returns what was announced after the bookmark, and moves it. `None` if its entry is gone, as
    /// later ones may be too.
    pub async fn announced_since(&self, bookmark: &mut Bookmark) -> RedisResult<Option<Announced>> {
        let call = Call::command("XRANGE", &self.stream_key()).arg(&bookmark.id).arg("+");
        let mut entries = self.link.send::<Vec<(String, Field)>>(call).await?.into_iter();
        if !entries.next().is_some_and(|(_, (_, entry))| entry.starts_with(&bookmark.nonce)) {
            return Ok(None);
        }
        let mut announced = Announced::default();
        for (id, (changes, entry)) in entries {
            let Some((nonce, digests)) = entry.split_first_chunk() else { return Ok(None) };
            announced.digests.extend(digests.as_chunks().0.iter().copied().map(u32::from_be_bytes));
            announced.changes.extend(changes.as_chunks().0.iter().copied().map(i64::from_be_bytes));
            *bookmark = Bookmark { id, nonce: *nonce };
        }
        Ok(Some(announced))
    }

    /// Proves that Redis answers, and is still the one that the epoch names.
    pub async fn probe(&self) -> RedisResult<()> {
        self.link.send(Call::command("EXISTS", &self.stream_key())).await
    }
}
