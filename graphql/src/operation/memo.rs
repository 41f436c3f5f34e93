//! Keeps finished responses for as long as nothing that they read has changed.
//!
//! Signed-in viewers see the same pages but for a few Booleans. A response is kept with those left
//! open, and serves everyone, unless one of its resolvers has asked who the viewer is.
//!
//! One that was made by criteria serves those who get the same outcomes. A request can then have several responses:
//! the first, one for each way to differ from that, and for whoever fits neither, their own. Each is checked against
//! the viewer wherever it is found, so its place decides only how well it is shared.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
    time::SystemTime,
};

use freshet_cache::{Loader, Memo, Reads, Remembered};
use quick_cache::Equivalent;

use super::parameters::Source;
use crate::{Backend, context::criterion::Judgements, execute::Response, services::Reader};

/// A query's response, and what decides who may be given it again.
pub(super) struct Answer<B: Backend> {
    pub response: Response<B>,
    /// What its patches were read from. The memo watches only the rest.
    pub patch_reads: Option<Reads>,
    /// What its fields that are read anew were read from. Only a live query watches these, so a
    /// response that has any is not kept.
    pub later_reads: Vec<Option<Arc<Reads>>>,
    pub cost: usize,
    pub is_private: bool,
    pub judgements: Judgements<B>,
    pub expires: Option<SystemTime>,
}

impl<B: Backend> Answer<B> {
    /// Whether its patches are as `loader` would read them. They are dated by the loader that read them,
    /// and not by the moment when they were kept:
    ///
    /// 1. A request reads a count for its patch, slowly.
    /// 2. A like answers, and a second request patches the new count in.
    /// 3. The first request keeps its response, in place of the second's.
    pub fn is_current(&self, loader: &Loader) -> bool {
        self.patch_reads.as_ref().is_some_and(|reads| loader.agrees_with(reads))
    }

    pub fn is_for_everyone(&self) -> bool {
        !self.is_private && self.judgements.is_empty()
    }

    pub fn can_be_kept(&self) -> bool {
        !self.response.has_errors && self.later_reads.is_empty() && !has_passed(self.expires)
    }
}

pub(super) struct Answers<B: Backend>(Memo<Key<B::Viewer>, Arc<Answer<B>>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Audience<V> {
    Everyone,
    /// Those who differ in this way from the viewer of that one.
    Alike(u64),
    /// `None` is whoever is not signed in.
    Only(Option<V>),
}

/// A request is known by its very bytes, so that a repeated one is not even parsed.
#[derive(PartialEq, Eq)]
struct Key<V> {
    audience: Audience<V>,
    is_query_string: bool,
    request: Box<[u8]>,
}

#[derive(Hash, PartialEq)]
struct Lookup<'a, V>(Audience<&'a V>, bool, &'a [u8]);

impl<V> Audience<V> {
    fn map<'a, W>(&'a self, convert: impl FnOnce(&'a V) -> W) -> Audience<W> {
        match self {
            Self::Everyone => Audience::Everyone,
            Self::Alike(difference) => Audience::Alike(*difference),
            Self::Only(viewer) => Audience::Only(viewer.as_ref().map(convert)),
        }
    }
}

impl<V> Key<V> {
    fn lookup(&self) -> Lookup<'_, V> {
        Lookup(self.audience.map(|it| it), self.is_query_string, &self.request)
    }
}

impl<V: Hash> Hash for Key<V> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.lookup().hash(state);
    }
}

impl<V: PartialEq> Equivalent<Key<V>> for Lookup<'_, V> {
    fn equivalent(&self, key: &Key<V>) -> bool {
        *self == key.lookup()
    }
}

pub(super) fn has_passed(end: Option<SystemTime>) -> bool {
    end.is_some_and(|end| end <= SystemTime::now())
}

impl<B: Backend> Answers<B> {
    pub fn new(bytes: usize) -> Self {
        Self(Memo::new(bytes))
    }

    /// The response that this reader may be given.
    pub async fn get(
        &self,
        backend: &B,
        reader: &Reader<B>,
        source: Source<'_>,
    ) -> Option<Remembered<Arc<Answer<B>>>> {
        let (_, found) = self.find(backend, reader, source).await;
        found
    }

    /// Also gives the place that their response has, or should get.
    async fn find<'r>(
        &self,
        backend: &B,
        reader: &'r Reader<B>,
        source: Source<'_>,
    ) -> (Audience<&'r B::Viewer>, Option<Remembered<Arc<Answer<B>>>>) {
        let own = Audience::Only(reader.viewer.as_ref());
        let (mut audience, mut vacant) = (Audience::Everyone, None);
        loop {
            let found = self
                .0
                .peek(&reader.loader, &Lookup(audience, source.is_query_string(), source.bytes()));
            let next = match found.filter(|it| !has_passed(it.expires)) {
                Some(found) => match found.judgements.first_difference(backend, reader).await {
                    None => return (audience, Some(found)),
                    Some(difference) if matches!(audience, Audience::Everyone) => {
                        Audience::Alike(difference)
                    }
                    Some(_) => own,
                },
                None => {
                    vacant.get_or_insert(audience);
                    own
                }
            };
            if matches!(audience, Audience::Only(_)) {
                return (vacant.unwrap_or(own), None);
            }
            audience = next;
        }
    }

    /// `recording` has read all that the answer was made from.
    pub async fn keep(
        &self,
        backend: &B,
        reader: &Reader<B>,
        recording: &Loader,
        source: Source<'_>,
        answer: &Arc<Answer<B>>,
    ) {
        if !answer.can_be_kept() || !recording.can_memoise() {
            return;
        }
        let audience = match answer.is_private {
            true => Audience::Only(reader.viewer.as_ref()),
            false if answer.judgements.is_empty() => Audience::Everyone,
            false => self.find(backend, reader, source).await.0,
        };
        let key = Key {
            audience: audience.map(|it| (*it).clone()),
            is_query_string: source.is_query_string(),
            request: source.bytes().into(),
        };
        let bytes = key.request.len() + answer.response.size() + answer.judgements.bytes();
        self.0.keep(recording, key, answer.clone(), bytes);
    }
}
