//! Ends what a change has made stale.

use super::{RedisResult, Space, Store, Subject, window};

impl Store {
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
