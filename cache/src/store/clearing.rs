//! Ends what a change has made stale.

use freshet_redis::{Call, script};

use super::{RedisResult, Space, Store, Subject, window, window::Mark};

/// A subject, and the marks for it. Without any it is deleted.
pub(crate) type Clearing = (Subject, Vec<Mark>);

impl Store {
    /// Deletes each subject that has no marks, and marks the others where they exist.
    pub async fn clear(&self, clearings: &[Clearing]) -> RedisResult<()> {
        let call = |keys: &[_], all: &mut dyn Iterator<Item = _>| self.clearing("clear", keys, all);
        self.each::<_, bool>(clearings, |(subject, _)| subject, call).await.map(drop)
    }

    /// A call of `clear.lua`, up to the last of the marks.
    pub(super) fn clearing<'a>(
        &self,
        step: &str,
        keys: &[Vec<u8>],
        clearings: impl Iterator<Item = &'a Clearing>,
    ) -> Call {
        let nonce = rand::random::<[u8; window::NONCE_BYTES]>();
        clearings.fold(script!("clear.lua", keys).arg(step), |call, (subject, marks)| {
            let most = match subject.space {
                Space::List(index) => window::most_marks(&self.catalog.lists[index]),
                _ => 0,
            };
            let marks = if marks.len() > most { &[] } else { &marks[..] };
            let call = call.arg(most).arg(marks.len());
            marks.iter().fold(call, |call, mark| call.arg(mark.member(nonce)))
        })
    }
}
