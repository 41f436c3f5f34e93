//! Mutations that commit together with the other fields of their operation, or not at all.

use std::{
    any::{Any, TypeId},
    sync::Arc,
};

use futures_util::future::BoxFuture;

use super::{
    arguments::Arguments,
    definition::{AnyWrite, Commit, JointResolver, Resolver, Value},
    field::{Field, Pure},
    resolvers::Mutation,
    shape::{Shape, Type},
};
use crate::{Backend, Error, Shared, Writing};

/// What one field of a mutation wants written. Neighbouring fields with one type of these are committed together.
pub trait JointWrite<B: Backend>: Send + Sized + 'static {
    /// The object that the field's payload is resolved from.
    type Payload: Any + Send + Sync;

    /// Makes all the writes in order, or none, and then [settles](freshet_cache::Cache::settle). It gives a payload for
    /// each, or the place of the one that has failed with the reason.
    fn commit(
        cx: &Writing<B>,
        viewer: Option<&B::Viewer>,
        writes: Vec<Self>,
    ) -> impl Future<Output = Result<Vec<Self::Payload>, (usize, B::Error)>> + Send;
}

impl<B: Backend, A: Arguments> Field<'_, B, Mutation, A> {
    /// A mutation whose `plan` only says what to write. If it or a neighbour fails, that field alone has an error, and all
    /// their payloads are null. It costs 1,000.
    pub fn mutate_jointly<W: JointWrite<B>, F>(
        self,
        payload: Type<W::Payload>,
        plan: impl Fn(Shared<B>, A::Values) -> F + Pure,
    ) where
        F: Future<Output = Result<W, B::Error>> + Send + 'static,
    {
        let (mut untyped, arguments) = (self.untyped, self.arguments);
        untyped.options.cost.get_or_insert(1000);
        let resolver = JointResolver {
            write_type: TypeId::of::<W>(),
            plan: Box::new(move |cx, given| {
                let planning = plan(cx, arguments.read(given)?);
                Ok(Box::pin(async move {
                    Ok(Box::new(planning.await.map_err(Into::into)?) as AnyWrite)
                }))
            }),
            commit: commit::<B, W> as Commit<B>,
        };
        untyped.define(|named| payload.nullable().describe(named), Resolver::Joint(resolver));
    }
}

fn commit<'a, B: Backend, W: JointWrite<B>>(
    cx: &'a Writing<B>,
    viewer: Option<&'a B::Viewer>,
    planned: Vec<AnyWrite>,
) -> BoxFuture<'a, Result<Vec<Value>, (usize, Error)>> {
    let typed =
        |it: AnyWrite| *it.downcast().expect("only writes of one type are committed together");
    let writes = planned.into_iter().map(typed).collect();
    Box::pin(async move {
        let payloads = W::commit(cx, viewer, writes).await.map_err(|(at, it)| (at, it.into()))?;
        Ok(payloads.into_iter().map(|it| Value::Object(Arc::new(it))).collect())
    })
}
