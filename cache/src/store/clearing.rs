//! Ends what a change has made stale.

use freshet_redis::{Call, script};

use super::{RedisResult, Space, Store, Subject, versions, window, window::Mark};
use crate::source::Mask;

pub(crate) type Clearing = (Subject, Ending);

/// How much of a key ends.
pub(crate) enum Ending {
    Whole,
    /// These members of a list may have moved.
    Marks(Vec<Mark>),
    Versions(Mask),
}

impl Store {
    /// A key that does not exist stays so.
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
        clearings.fold(script!("clear.lua", keys).arg(step), |call, (subject, ending)| {
            let most = match subject.space {
                Space::List(index) => window::most_marks(&self.catalog.lists[index]),
                _ => 0,
            };
            match ending {
                Ending::Marks(marks) if marks.len() <= most => {
                    let call = call.arg(most).arg(marks.len());
                    marks.iter().fold(call, |call, mark| call.arg(mark.member(nonce)))
                }
                Ending::Versions(ended) => {
                    let fields = versions::numbers(*ended);
                    fields.clone().fold(call.arg(0).arg(fields.count()), Call::arg)
                }
                _ => call.arg(most).arg(0),
            }
        })
    }
}
