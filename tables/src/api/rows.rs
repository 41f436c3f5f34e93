//! Finds rows by a unique key.

use std::sync::Arc;

use freshet_cache::{PageArgs, guest::Key};
use freshet_graphql::{Code, Finder, Type};
use freshet_host::{Error, Result};
use futures_util::future::try_join_all;

use super::{Tables, access::Reach, backend::Shared};
use crate::{
    cached::{KeyedRows, Record, TableCache},
    model::TableConfig,
    structure::Column,
};

/// So that a request which loads too much is stopped before it has loaded all.
const KEYS_AT_ONCE: usize = 1024;

pub fn type_of(cache: &TableCache) -> Type<Record> {
    Type::new(cache.config.type_name.clone())
}

pub fn finder(
    cache: &'static TableCache,
    keyed: &'static KeyedRows,
) -> Finder<Tables, Key, Record> {
    Finder::new(type_of(cache), move |cx, keys| async move { find(&cx, cache, keyed, &keys).await })
}

/// For a relation by columns of which one is gone.
pub fn failing_finder(
    target: &TableCache,
    config: &'static TableConfig,
    columns: &'static [&'static Column],
) -> Finder<Tables, (), Record> {
    Finder::new(type_of(target), move |_, _| async move {
        ensure_there(config, columns).map(|()| Vec::new())
    })
}

pub fn ensure_there(config: &TableConfig, columns: &[&Column]) -> Result<()> {
    let unavailable = |loss| Err(freshet_graphql::Error::new(Code::Unavailable, loss).into());
    config.loss_among(columns).map_or(Ok(()), unavailable)
}

/// Gives the likely cause in place of the failure of a query.
pub fn explain(config: &TableConfig, error: freshet_cache::Error) -> Error {
    match ensure_there(config, &Vec::from_iter(&config.table.columns)) {
        Err(loss) if matches!(error, freshet_cache::Error::Database(_)) => loss,
        _ => error.into(),
    }
}

/// The [`readable`] rows, which count against what a request may load.
pub async fn find(
    cx: &Shared,
    cache: &TableCache,
    keyed: &KeyedRows,
    keys: &[Key],
) -> Result<Vec<Option<Arc<Record>>>> {
    Reach::of(cx, cache.config)?;
    let mut rows = Vec::with_capacity(keys.len());
    for keys in keys.chunks(KEYS_AT_ONCE) {
        let found = readable(cx, cache, keyed, keys).await?;
        cx.count_loaded(found.iter().flatten().map(|it| it.bytes()).sum())?;
        rows.extend(found);
    }
    Ok(rows)
}

/// A row that the caller may not read is as absent as one that does not exist.
pub async fn readable(
    cx: &Shared,
    cache: &TableCache,
    keyed: &KeyedRows,
    keys: &[Key],
) -> Result<Vec<Option<Arc<Record>>>> {
    let reach = Reach::of(cx, cache.config)?;
    let rows = load(cx, cache, keyed, keys).await.map_err(|error| explain(cache.config, error))?;
    Ok(rows.into_iter().map(|row| row.filter(|it| reach.includes(cache, it))).collect())
}

async fn load(
    cx: &Shared,
    cache: &TableCache,
    keyed: &KeyedRows,
    keys: &[Key],
) -> freshet_cache::Result<Vec<Option<Arc<Record>>>> {
    let (loader, rows) = (cx.loader(), cx.loader().load_many(keyed.rows, keys).await?);
    let Some(loose_lookup) =
        keyed.loose_lookup.as_ref().filter(|_| rows.iter().any(Option::is_none))
    else {
        return Ok(rows);
    };
    let or_equated = async |(row, key): (Option<_>, &Key)| match row {
        Some(row) => Ok(Some(row)),
        None => {
            let query = loose_lookup.query(key, None).indexed();
            match loader.select(&query, &PageArgs::first(1)).await?.edges.pop() {
                Some((_, id)) => loader.load(cache.by_key[0].rows, &id).await,
                None => Ok(None),
            }
        }
    };
    try_join_all(rows.into_iter().zip(keys).map(or_equated)).await
}
