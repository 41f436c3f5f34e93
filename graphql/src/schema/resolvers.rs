//! Fields with a resolver of the application's own.

use std::{any::Any, sync::Arc};

use futures_util::{Stream, StreamExt};

use super::{
    arguments::Arguments,
    definition::{Resolver, Value, one_each, typed_arc},
    field::{Field, Pure},
    relation::Finder,
    selected::Selected,
    shape::{Shape, Type},
};
use crate::{Backend, Context, Personal, Result, Subscribing, Writing};

/// The parent of a query's fields.
pub struct Query;

/// The parent of a mutation's fields.
pub struct Mutation;

/// The parent of a subscription's field.
pub struct Subscription;

/// The root type of queries.
pub const QUERY: Type<Query> = Type::named("Query");

/// The root type of mutations, which a schema need not have.
pub const MUTATION: Type<Mutation> = Type::named("Mutation");

/// The root type of subscriptions, which a schema need not have.
pub const SUBSCRIPTION: Type<Subscription> = Type::named("Subscription");

impl<B: Backend, T: Any + Send + Sync, A: Arguments> Field<'_, B, T, A> {
    /// `resolve` takes all the parents that a level of the response has, and gives a value for each.
    pub fn resolve_all<S: Shape, C: Context<B>, F>(
        self,
        shape: S,
        resolve: impl Fn(C, Vec<Arc<T>>, A::Values) -> F + Pure,
    ) where
        F: Future<Output = Result<Vec<S::Value>, B::Error>> + Send + 'static,
    {
        let resolver = Resolver::column(self.arguments, move |arguments, call| {
            Box::pin(async move {
                let parents = call.parents.iter().map(typed_arc).collect();
                let values = resolve(C::of(call.run), parents, arguments.read(call.given)?).await;
                let values = one_each(values.map_err(Into::into)?, call.parents.len())?;
                Ok(values.into_iter().map(S::erase).collect())
            })
        });
        self.untyped.define(|named| shape.describe(named), resolver);
    }

    /// The same, where `resolve` is told what is [`Selected`] of its objects, and each parent can fail by itself.
    pub fn resolve_selected<S: Shape, C: Context<B>, F>(
        self,
        shape: S,
        resolve: impl Fn(C, Vec<Arc<T>>, A::Values, Selected) -> F + Pure,
    ) where
        F: Future<Output = Result<Vec<Result<S::Value, B::Error>>, B::Error>> + Send + 'static,
    {
        let resolver = Resolver::column(self.arguments, move |arguments, call| {
            Box::pin(async move {
                let parents = call.parents.iter().map(typed_arc).collect();
                let (given, selected) = (arguments.read(call.given)?, call.selected.clone());
                let values = resolve(C::of(call.run), parents, given, selected).await;
                let erase =
                    |it: Result<_, B::Error>| it.map_or_else(|it| it.into().into(), S::erase);
                Ok(values.map_err(Into::into)?.into_iter().map(erase).collect())
            })
        });
        let mut untyped = self.untyped;
        untyped.options.levels_ahead = usize::MAX;
        untyped.define(|named| shape.describe(named), resolver);
    }
}

impl<B: Backend, A: Arguments> Field<'_, B, Query, A> {
    /// A field of the root, which has no parent to speak of.
    pub fn resolve<S: Shape, C: Context<B>, F>(
        self,
        shape: S,
        resolve: impl Fn(C, A::Values) -> F + Pure,
    ) where
        F: Future<Output = Result<S::Value, B::Error>> + Send + 'static,
    {
        self.resolve_all(shape, move |cx, _, values| {
            let resolving = resolve(cx, values);
            async move { Ok(vec![resolving.await?]) }
        });
    }

    /// The object whose key `key` works out from the arguments, or null.
    pub fn lookup<K, U, C: Context<B>, F>(
        self,
        finder: &Finder<B, K, U>,
        key: impl Fn(C, A::Values) -> F + Pure,
    ) where
        K: Send + Sync + 'static,
        U: Any + Send + Sync,
        F: Future<Output = Result<Option<K>, B::Error>> + Send + 'static,
    {
        let state = (self.arguments, finder.clone());
        let resolver = Resolver::column(state, move |(arguments, finder), call| {
            Box::pin(async move {
                let key =
                    key(C::of(call.run), arguments.read(call.given)?).await.map_err(Into::into)?;
                finder.values(&call, vec![key], Value::Null).await
            })
        });
        self.untyped.define(|named| finder.ty.clone().nullable().describe(named), resolver);
    }
}

impl<B: Backend, A: Arguments> Field<'_, B, Mutation, A> {
    /// A mutation. It costs 1,000, and is nullable, so that its failure leaves the others' results.
    pub fn mutate<S: Shape, F>(self, shape: S, write: impl Fn(Writing<B>, A::Values) -> F + Pure)
    where
        F: Future<Output = Result<S::Value, B::Error>> + Send + 'static,
    {
        let (mut untyped, arguments) = (self.untyped, self.arguments);
        untyped.options.cost.get_or_insert(1000);
        let resolver = Resolver::Mutation(Box::new(move |cx, given| {
            let writing = write(cx, arguments.read(given)?);
            Ok(Box::pin(async move { writing.await.map(S::erase).map_err(Into::into) }))
        }));
        untyped.define(|named| shape.nullable().describe(named), resolver);
    }
}

impl<B: Backend, A: Arguments> Field<'_, B, Subscription, A> {
    /// A subscription. Each event comes with the context in which its fields are to be read. An error
    /// with [`Code::Unavailable`](crate::Code::Unavailable) closes the socket, so that the client starts anew.
    pub fn subscribe<S: Shape, F, E>(
        self,
        shape: S,
        start: impl Fn(Subscribing<B>, A::Values) -> F + Pure,
    ) where
        F: Future<Output = Result<E, B::Error>> + Send + 'static,
        E: Stream<Item = Result<(Personal<B>, S::Value), B::Error>> + Send + 'static,
    {
        let arguments = self.arguments;
        let resolver = Resolver::Subscription(Box::new(move |cx, given| {
            let starting = start(cx, arguments.read(given)?);
            Ok(Box::pin(async move {
                let erase = |event: E::Item| match event {
                    Ok((cx, value)) => Ok((cx.run().clone(), S::erase(value))),
                    Err(error) => Err(error.into()),
                };
                Ok(starting.await.map_err(Into::into)?.map(erase).boxed())
            }))
        }));
        self.untyped.define(|named| shape.describe(named), resolver);
    }
}
