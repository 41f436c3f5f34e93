//! The contexts of queries.

use std::{ops::Deref, sync::Arc, time::SystemTime};

use freshet_cache::Loader;

use super::{Criterion, run::Run};
use crate::{
    Backend,
    error::{Code, Error, Result},
};

/// The context of a resolver whose answer is the same for everyone, until something that it read changes.
///
/// ```
/// # use freshet_graphql::{Backend, Shared};
/// fn resolver<B: Backend>(cx: Shared<B>) {
///     let (_loader, _declared) = (cx.loader(), cx.declared());
/// }
/// ```
///
/// It has no viewer:
///
/// ```compile_fail,E0599
/// # use freshet_graphql::{Backend, Shared};
/// fn resolver<B: Backend>(cx: Shared<B>) {
///     cx.viewer();
/// }
/// ```
///
/// It has no clock:
///
/// ```compile_fail,E0599
/// # use freshet_graphql::{Backend, Shared};
/// fn resolver<B: Backend>(cx: Shared<B>) {
///     cx.now_until(|now| now);
/// }
/// ```
///
/// It does not reach the backend, which holds the database:
///
/// ```compile_fail,E0599
/// # use freshet_graphql::{Backend, Shared};
/// fn resolver<B: Backend>(cx: Shared<B>) {
///     cx.backend();
/// }
/// ```
///
/// Nor can a resolver bring a connection of its own, since it must be `Copy`, as declarations are:
///
/// ```compile_fail,E0277
/// # use freshet_graphql::{QUERY, Scalar, SchemaBuilder, Shared};
/// fn define(schema: &mut SchemaBuilder<()>, db: sea_orm::DatabaseConnection) {
///     schema.extend(QUERY).field("isUp", "").resolve(Scalar::<bool>::new(), move |_: Shared<()>, ()| {
///         let db = db.clone();
///         async move { Ok(db.ping().await.is_ok()) }
///     });
/// }
/// ```
pub struct Shared<B: Backend>(pub(super) Arc<Run<B>>);

/// The context of a resolver that knows the viewer. Asking makes the response theirs alone.
pub struct Personal<B: Backend>(Shared<B>);

/// The context of a resolver that knows the time. Asking gives the response an end.
pub struct Timed<B: Backend>(Shared<B>);

/// [`Shared`], [`Personal`] or [`Timed`].
pub trait Context<B: Backend>: Send + Sized + 'static {
    #[doc(hidden)]
    fn of(run: &Arc<Run<B>>) -> Self;
}

impl<B: Backend> Shared<B> {
    /// Reads declared rows, lists and functions.
    pub fn loader(&self) -> &Loader {
        &self.0.loader
    }

    /// What the backend has declared.
    pub fn declared(&self) -> &B::Declared {
        self.0.services.backend.declared()
    }

    /// Fails once the rows of this response, with `bytes` more, are past the limit on what it may load.
    pub fn count_loaded(&self, bytes: usize) -> Result<()> {
        self.0.count_loaded(bytes)
    }

    /// Decides whether the viewer may see something that is not public, such as a draft. Nobody may
    /// without a token. This makes the response private, so ask only once such a thing has turned up.
    pub fn viewer_may(&self, decide: impl FnOnce(&B::Viewer) -> bool) -> bool {
        self.0.viewer().is_some_and(decide)
    }

    /// Asks something about the viewer. The response is then shared among the viewers who get the same outcome.
    pub async fn judged_by<C: Criterion<B>>(&self, criterion: C) -> Result<C::Outcome, B::Error> {
        self.0.judge(criterion).await
    }
}

impl<B: Backend> Personal<B> {
    /// `None` without a token.
    pub fn viewer(&self) -> Option<&B::Viewer> {
        self.run().viewer()
    }

    /// The viewer, or an error that asks for a token.
    pub fn signed_in(&self) -> Result<&B::Viewer> {
        self.viewer().ok_or_else(|| {
            let advice = "sign in first, and send the token as `Authorization: Bearer TOKEN`";
            Error::new(Code::Unauthenticated, advice)
        })
    }

    pub(crate) fn run(&self) -> &Arc<Run<B>> {
        &self.0.0
    }
}

impl<B: Backend> Timed<B> {
    /// The time. `end` is given it, and says when an answer made from it stops being right.
    pub fn now_until(&self, end: impl FnOnce(SystemTime) -> SystemTime) -> SystemTime {
        let now = SystemTime::now();
        self.0.0.expire_at(end(now));
        now
    }
}

impl<B: Backend> Context<B> for Shared<B> {
    fn of(run: &Arc<Run<B>>) -> Self {
        Self(run.clone())
    }
}

impl<B: Backend> Clone for Shared<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

macro_rules! extends_shared {
    ($($name:ident),*) => {$(
        impl<B: Backend> Context<B> for $name<B> {
            fn of(run: &Arc<Run<B>>) -> Self {
                Self(Shared::of(run))
            }
        }

        impl<B: Backend> Deref for $name<B> {
            type Target = Shared<B>;

            fn deref(&self) -> &Shared<B> {
                &self.0
            }
        }
    )*};
}

extends_shared!(Personal, Timed);
