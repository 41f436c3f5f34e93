//! Caches the results of queries that have no end of variety, in a fixed number of Redis keys.
//!
//! A hash of the query picks its key in Redis, and its result replaces whatever was there. Nothing clears a result.
//! So a [`ResultKey`] includes a [`Version`] of what the query reads, or else the caller checks the result's age.

use std::{sync::Arc, time::Duration};

use freshet_cache::{Catalog, Function, FunctionBuilder, Loader, Page, Terms};
use freshet_entity::search_settings;
use freshet_host::{Error, Result};
use sea_orm::DatabaseConnection;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};
use xxhash_rust::xxh3::xxh3_128;

const KEYS: u128 = 8192;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Bounds how many of one kind of read run at once, so that they cannot starve the others.
#[derive(Clone)]
pub struct ConcurrencyLimit(Arc<Semaphore>);

pub struct ResultCache<V> {
    function: Function<ResultKey, KeyedResult<V>>,
    limit: ConcurrencyLimit,
}

/// A hash of all that a result depends on.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ResultKey(u128);

#[derive(Serialize, Deserialize)]
pub struct KeyedResult<V> {
    key: ResultKey,
    pub value: V,
}

/// A number that is another whenever certain columns have changed.
#[derive(Clone, Copy)]
pub struct Version(Function<(), i64>);

impl ConcurrencyLimit {
    pub fn new(width: usize) -> Self {
        Self(Arc::new(Semaphore::new(width)))
    }

    pub async fn enter(&self) -> Result<SemaphorePermit<'_>> {
        timeout(LONGEST_WAIT, self.0.acquire()).await.ok().and_then(Result::ok).ok_or(Error::BUSY)
    }
}

impl ResultKey {
    pub fn new(parts: impl Serialize) -> Self {
        Self(xxh3_128(&serde_json::to_vec(&parts).expect("its parts are plain data")))
    }
}

impl<V: Serialize + DeserializeOwned + Send + Sync + 'static> ResultCache<V> {
    pub fn declare(catalog: &mut Catalog, name: &str, limit: &ConcurrencyLimit) -> Self {
        let function = catalog.function(name).reads_table(search_settings::Entity).declare();
        Self { function, limit: limit.clone() }
    }

    pub async fn get<F: Future<Output = Result<V>>>(
        &self,
        loader: &Loader,
        key: ResultKey,
        compute: impl FnOnce(DatabaseConnection) -> F,
    ) -> Result<Arc<KeyedResult<V>>> {
        self.get_if(loader, key, |_| true, compute).await
    }

    /// Computes it anew, too, if the stored result is not accepted.
    pub async fn get_if<F: Future<Output = Result<V>>>(
        &self,
        loader: &Loader,
        key: ResultKey,
        accept: impl Fn(&V) -> bool + Sync,
        compute: impl FnOnce(DatabaseConnection) -> F,
    ) -> Result<Arc<KeyedResult<V>>> {
        let terms = Terms {
            slot: Some((key.0 % KEYS) as u16),
            accept: &|it: &KeyedResult<V>| it.key == key && accept(&it.value),
            turn: self.limit.enter(),
        };
        let answer = |db| async move { Ok(KeyedResult { key, value: compute(db).await? }) };
        loader.call_on_terms(self.function, &key, terms, answer).await
    }
}

impl Version {
    pub fn of(reads: FunctionBuilder<'_, (), i64>) -> Self {
        Self(reads.declare())
    }

    pub async fn get(self, loader: &Loader) -> Result<i64> {
        Ok(*loader.call(self.0, &(), async |_| Ok::<_, Error>(rand::random())).await?)
    }
}

/// Keeps of each position only what names its object.
pub fn with_ids<P, K>(page: Page<P>, id: impl Fn(P) -> K) -> Page<K> {
    let Page { edges, has_previous, has_next, total } = page;
    let edges = edges.into_iter().map(|(cursor, position)| (cursor, id(position))).collect();
    Page { edges, has_previous, has_next, total }
}
