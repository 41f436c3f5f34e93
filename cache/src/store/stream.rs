//! The epoch's capped stream, on which drains announce what they have cleared.
//!
//! An entry is a nonce and then four bytes of each subject's digest. Ids alone cannot show that no
//! entry was missed, because a stream that is flushed and made again may reuse them.

use freshet_redis::{Call, script};

use super::{LIFETIME, RedisResult, Store, jittered};

const NONCE_BYTES: usize = 8;
const ENTRIES_KEPT: usize = 2048;
const DIGESTS_PER_ENTRY: usize = 4096;

/// The name and the value of an entry's one field.
type Field = (Vec<u8>, Vec<u8>);

/// The last entry that an instance has seen.
pub(crate) struct Bookmark {
    id: String,
    nonce: [u8; NONCE_BYTES],
}

impl Store {
    fn stream_key(&self) -> [String; 1] {
        [format!("{}{{0}}:announced", self.prefix)]
    }

    pub async fn announce(&self, digests: &[u32]) -> RedisResult<()> {
        for digests in digests.chunks(DIGESTS_PER_ENTRY) {
            self.append(digests).await?;
        }
        Ok(())
    }

    /// Marks the stream's present end.
    pub async fn bookmark(&self) -> RedisResult<Bookmark> {
        self.append(&[]).await
    }

    async fn append(&self, digests: &[u32]) -> RedisResult<Bookmark> {
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let entry: Vec<u8> = nonce
            .into_iter()
            .chain(digests.iter().flat_map(|digest| digest.to_be_bytes()))
            .collect();
        let call = script!("announce.lua", &self.stream_key())
            .arg(ENTRIES_KEPT)
            .arg(entry)
            .arg(jittered(LIFETIME));
        Ok(Bookmark { id: self.link.send(call).await?, nonce })
    }

    /// Returns what was announced after the bookmark, and moves it. `None` if its entry is gone, as
    /// later ones may be too.
    pub async fn announced_since(&self, bookmark: &mut Bookmark) -> RedisResult<Option<Vec<u32>>> {
        let call = Call::command("XRANGE", &self.stream_key()).arg(&bookmark.id).arg("+");
        let entries: Vec<(String, Field)> = self.link.send(call).await?;
        let mut entries = entries.into_iter().map(|(id, (_field, entry))| (id, entry));
        if !entries.next().is_some_and(|(_, entry)| entry.starts_with(&bookmark.nonce)) {
            return Ok(None);
        }
        let mut digests = Vec::new();
        for (id, entry) in entries {
            let Some((nonce, announced)) = entry.split_first_chunk() else { return Ok(None) };
            digests.extend(announced.as_chunks().0.iter().copied().map(u32::from_be_bytes));
            *bookmark = Bookmark { id, nonce: *nonce };
        }
        Ok(Some(digests))
    }

    /// Proves that Redis answers, and is still the one that the epoch names.
    pub async fn probe(&self) -> RedisResult<()> {
        self.link.send(Call::command("EXISTS", &self.stream_key())).await
    }
}
