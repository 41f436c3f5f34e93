//! Keeps finished responses for as long as nothing that they read has changed.
//!
//! Signed-in viewers see the same pages but for a few Booleans. A response is kept with those left
//! open, and serves everyone, unless one of its resolvers has asked who the viewer is.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
    time::SystemTime,
};

use freshet_cache::{Loader, Memo, Reads};
use quick_cache::Equivalent;

use super::parameters::Source;
use crate::{Backend, execute::Response, services::Reader};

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

    pub fn can_be_kept(&self) -> bool {
        !self.response.has_errors && self.later_reads.is_empty() && !has_passed(self.expires)
    }
}

pub(super) struct Answers<B: Backend>(Memo<Key<B::Viewer>, Arc<Answer<B>>>);

#[derive(PartialEq, Eq, Hash)]
enum Audience<V> {
    Everyone,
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

impl<V> Key<V> {
    fn lookup(&self) -> Lookup<'_, V> {
        let audience = match &self.audience {
            Audience::Everyone => Audience::Everyone,
            Audience::Only(viewer) => Audience::Only(viewer.as_ref()),
        };
        Lookup(audience, self.is_query_string, &self.request)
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

    pub fn get(
        &self,
        Reader { loader, viewer }: &Reader<B>,
        source: Source<'_>,
    ) -> Option<Arc<Answer<B>>> {
        let find = |audience| {
            self.0.get(loader, &Lookup(audience, source.is_query_string(), source.bytes()))
        };
        let answer = find(Audience::Everyone).or_else(|| find(Audience::Only(viewer.as_ref())))?;
        (!has_passed(answer.expires)).then_some(answer)
    }

    pub fn keep(
        &self,
        recording: &Loader,
        viewer: Option<&B::Viewer>,
        source: Source<'_>,
        answer: &Arc<Answer<B>>,
    ) {
        if !answer.can_be_kept() || !recording.can_memoise() {
            return;
        }
        let key = Key {
            audience: if answer.is_private {
                Audience::Only(viewer.cloned())
            } else {
                Audience::Everyone
            },
            is_query_string: source.is_query_string(),
            request: source.bytes().into(),
        };
        let bytes = key.request.len() + answer.response.size();
        self.0.keep(recording, key, answer.clone(), bytes);
    }
}
