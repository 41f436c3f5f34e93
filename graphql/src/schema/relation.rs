//! Fields that lead to other objects by their keys.

use std::{any::Any, sync::Arc};

use freshet_cache::{Key, Rows};
use futures_util::future::{BoxFuture, join, join_all};

use super::{
    definition::{Call, Object, Resolver, Value, one_each},
    field::{Field, Pure},
    shape::{Shape, Type},
};
use crate::{Backend, Context, Result, Shared};

type Found<T> = Vec<Option<Arc<T>>>;
type Find<B, K, T> =
    dyn Fn(Shared<B>, Arc<[K]>) -> BoxFuture<'static, Result<Found<T>>> + Send + Sync;

/// The way from keys `K` to objects `T`. Who may see an object is decided here, once for every field
/// that leads to it.
pub struct Finder<B: Backend, K, T> {
    pub(super) ty: Type<T>,
    find: Arc<Find<B, K, T>>,
}

impl<B: Backend, K: Send + Sync + 'static, T: Any + Send + Sync> Finder<B, K, T> {
    /// `find` gives an object or `None` for each key, in order.
    pub fn new<F>(ty: Type<T>, find: impl Fn(Shared<B>, Arc<[K]>) -> F + Pure) -> Self
    where
        F: Future<Output = Result<Vec<Option<Arc<T>>>, B::Error>> + Send + 'static,
    {
        let find = move |cx, keys| -> BoxFuture<'static, _> {
            let finding = find(cx, keys);
            Box::pin(async move { finding.await.map_err(Into::into) })
        };
        Self { ty, find: Arc::new(find) }
    }

    /// For objects that are rows which anyone may see.
    pub fn of_rows(ty: Type<T>, rows: Rows<K, T>) -> Self
    where
        K: Key,
    {
        Self::new(ty, move |cx, keys| async move { Ok(cx.loader().load_many(rows, &keys).await?) })
    }

    pub(super) async fn find(
        &self,
        call: &Call<'_, B>,
        keys: Arc<[K]>,
    ) -> Result<impl Iterator<Item = Option<Object>> + use<B, K, T>> {
        let mut found = Vec::new();
        if let Some(ahead) = call.ahead.filter(|_| !keys.is_empty()) {
            let ahead = join_all(ahead.iter().filter_map(|load| load(call.run, &keys)));
            let (objects, _) = join((self.find)(Shared::of(call.run), keys.clone()), ahead).await;
            found = one_each(objects?, keys.len())?;
        }
        Ok(found.into_iter().map(|object| object.map(|object| object as Object)))
    }

    /// Gives `missing` where there is no key, or no such object.
    pub(super) async fn values(
        &self,
        call: &Call<'_, B>,
        keys: Vec<Option<K>>,
        missing: Value,
    ) -> Result<Vec<Value>> {
        let has_key: Vec<_> = keys.iter().map(Option::is_some).collect();
        let mut found = self.find(call, keys.into_iter().flatten().collect()).await?;
        let objects = has_key.into_iter().map(|has_key| has_key.then(|| found.next()?).flatten());
        Ok(objects.map(|object| object.map_or_else(|| missing.clone(), Value::Object)).collect())
    }
}

impl<B: Backend, K, T> Clone for Finder<B, K, T> {
    fn clone(&self) -> Self {
        Self { ty: self.ty.clone(), find: self.find.clone() }
    }
}

impl<B: Backend, T: Any + Send + Sync> Field<'_, B, T> {
    /// The object whose key the parent holds. If that has been deleted since the parent was read, the
    /// parent counts as deleted too: it is left out of its list, or is null.
    pub fn reference<K, U>(self, finder: &Finder<B, K, U>, key: impl Fn(&T) -> K + Pure)
    where
        K: Send + Sync + 'static,
        U: Any + Send + Sync,
    {
        self.referring(finder.ty.clone(), finder, move |it| Some(key(it)), Value::Gone);
    }

    /// The same, but null if there is no key or no such object.
    pub fn optional<K, U>(self, finder: &Finder<B, K, U>, key: impl Fn(&T) -> Option<K> + Pure)
    where
        K: Send + Sync + 'static,
        U: Any + Send + Sync,
    {
        self.referring(finder.ty.clone().nullable(), finder, key, Value::Null);
    }

    fn referring<K: Send + Sync + 'static, U: Any + Send + Sync>(
        self,
        shape: impl Shape,
        finder: &Finder<B, K, U>,
        key: impl Fn(&T) -> Option<K> + Pure,
        missing: Value,
    ) {
        let resolver =
            Resolver::column((finder.clone(), missing), move |(finder, missing), call| {
                let keys = call.parents().map(key).collect();
                Box::pin(async move { finder.values(&call, keys, missing.clone()).await })
            });
        self.untyped.define(|named| shape.describe(named), resolver);
    }
}
