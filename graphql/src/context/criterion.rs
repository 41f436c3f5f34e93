//! Lets viewers who may see the same share a response.

use std::{
    any::Any,
    hash::{BuildHasher, Hash},
    sync::Arc,
};

use foldhash::fast::FixedState;
use freshet_cache::Loader;
use futures_util::future::BoxFuture;

use crate::{Backend, services::Reader};

/// A question about the viewer that decides what a response shows, such as which of some rows they may read.
///
/// A resolver asks it with [`Shared::judged_by`](crate::Shared::judged_by). The response is remembered with the outcome,
/// and serves any viewer who gets an equal one. It is asked anew for each request, so keep that cheap.
pub trait Criterion<B: Backend>: PartialEq + Send + Sync + 'static {
    /// All that the resolver learns of the viewer.
    type Outcome: Clone + PartialEq + Hash + Send + Sync;

    /// Answers it for a viewer, or for a caller with no token, by reading through `loader`.
    fn judge(
        &self,
        declared: &B::Declared,
        loader: &Loader,
        viewer: Option<&B::Viewer>,
    ) -> impl Future<Output = Result<Self::Outcome, B::Error>> + Send;

    /// What it and an outcome hold on the heap, which counts against the memo's size.
    fn bytes(&self, outcome: &Self::Outcome) -> usize;
}

/// The criteria that a response was made by, each with its outcome.
pub(crate) struct Judgements<B: Backend>(Vec<Arc<dyn Judgement<B>>>);

trait Judgement<B: Backend>: Any + Send + Sync {
    /// `None` if the outcome is the same for this reader. Otherwise a hash of theirs.
    fn difference<'a>(
        &'a self,
        backend: &'a B,
        reader: &'a Reader<B>,
    ) -> BoxFuture<'a, Option<u64>>;

    fn bytes(&self) -> usize;
}

#[derive(PartialEq)]
struct Judged<C, O> {
    criterion: C,
    outcome: O,
}

impl<B: Backend, C: Criterion<B>> Judgement<B> for Judged<C, C::Outcome> {
    fn difference<'a>(
        &'a self,
        backend: &'a B,
        Reader { loader, viewer }: &'a Reader<B>,
    ) -> BoxFuture<'a, Option<u64>> {
        Box::pin(async move {
            // After a failure the request is executed, which says what has failed.
            let theirs =
                self.criterion.judge(backend.declared(), loader, viewer.as_ref()).await.ok();
            (theirs.as_ref() != Some(&self.outcome)).then(|| FixedState::default().hash_one(theirs))
        })
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.criterion.bytes(&self.outcome)
    }
}

impl<B: Backend> Judgements<B> {
    pub fn add<C: Criterion<B>>(&mut self, criterion: C, outcome: C::Outcome) {
        let new = Judged { criterion, outcome };
        if !self.0.iter().any(|it| (&**it as &dyn Any).downcast_ref() == Some(&new)) {
            self.0.push(Arc::new(new));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|it| it.bytes()).sum()
    }

    /// `None` if all hold for this reader. Otherwise a number that is the same for readers who first differ alike.
    pub async fn first_difference(&self, backend: &B, reader: &Reader<B>) -> Option<u64> {
        for (place, judgement) in (0..).zip(&self.0) {
            if let Some(hash) = judgement.difference(backend, reader).await {
                return Some(hash.wrapping_add(place));
            }
        }
        None
    }
}

impl<B: Backend> Default for Judgements<B> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<B: Backend> Clone for Judgements<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
