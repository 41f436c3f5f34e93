//! Keeps finished responses, and their parts, for as long as nothing that they read has changed.
//!
//! Signed-in viewers see the same pages but for a few Booleans, such as `viewerHasLiked`. So a response
//! is kept as a `template` with those `flag`s left open, and serves everyone. When a like ends it, each
//! article in it is a `part` of its own, and only the liked one is executed again.

mod flag;
mod part;
mod template;

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use freshet_cache::{Loader, Memo};
use quick_cache::Equivalent;

use super::{Source, scope::Scope};
use crate::calendar::{self, Millis};
pub use flag::Flag;
pub use part::{Part, Reusable, SHAPE_ARGUMENT};
pub use template::{Assembly, Template};

pub struct Memos {
    responses: Memo<ResponseKey, (Arc<Template>, Millis)>,
    parts: Memo<part::PartKey, Arc<Template>>,
    targets: Memo<flag::TargetsKey, Arc<flag::Targets>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Audience {
    Everyone,
    /// `None` is whoever is not signed in.
    Viewer(Option<i64>),
}

/// A request is known by its very bytes, so that a repeated one is not even parsed.
#[derive(PartialEq, Eq)]
struct ResponseKey {
    audience: Audience,
    is_query_string: bool,
    request: Box<[u8]>,
}

#[derive(Hash, PartialEq)]
struct Lookup<'a>(Audience, bool, &'a [u8]);

impl ResponseKey {
    fn lookup(&self) -> Lookup<'_> {
        Lookup(self.audience, self.is_query_string, &self.request)
    }
}

impl Hash for ResponseKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.lookup().hash(state);
    }
}

impl Equivalent<ResponseKey> for Lookup<'_> {
    fn equivalent(&self, key: &ResponseKey) -> bool {
        *self == key.lookup()
    }
}

impl Memos {
    pub fn new(bytes: usize) -> Self {
        Self {
            responses: Memo::new(bytes / 2),
            parts: Memo::new(bytes / 8 * 3),
            targets: Memo::new(bytes / 8),
        }
    }

    pub fn response(
        &self,
        loader: &Loader,
        viewer_id: Option<i64>,
        source: Source<'_>,
    ) -> Option<Arc<Template>> {
        let find = |audience| {
            self.responses.get(loader, &Lookup(audience, source.is_query_string(), source.bytes()))
        };
        let (template, expires) =
            find(Audience::Everyone).or_else(|| find(Audience::Viewer(viewer_id)))?;
        (expires == Millis::MAX || calendar::now() < expires).then_some(template)
    }

    pub fn keep_response(&self, scope: &Scope, source: Source<'_>, template: Arc<Template>) {
        let audience = if scope.viewer_reads() == 0 {
            Audience::Everyone
        } else {
            Audience::Viewer(scope.viewer_id())
        };
        let key = ResponseKey {
            audience,
            is_query_string: source.is_query_string(),
            request: source.bytes().into(),
        };
        let bytes = key.request.len() + template.size();
        self.responses.keep(&scope.loader, key, (template, scope.expires()), bytes);
    }
}
