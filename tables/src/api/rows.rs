//! Finds rows by a unique key.

use std::sync::Arc;

use freshet_cache::guest::Key;
use freshet_graphql::{Finder, Type};
use freshet_host::Result;

use super::{Tables, backend::Shared};
use crate::{
    cached::{
        KeyedRows, Record, TableCache,
        access::rows::{ensure_there, readable},
    },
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

/// The [`readable`] rows, which count against what a request may load.
pub async fn find(
    cx: &Shared,
    cache: &'static TableCache,
    keyed: &KeyedRows,
    keys: &[Key],
) -> Result<Vec<Option<Arc<Record>>>> {
    let mut rows = Vec::with_capacity(keys.len());
    for keys in keys.chunks(KEYS_AT_ONCE) {
        let found = readable(cx, cache, keyed, keys).await?;
        cx.count_loaded(found.iter().flatten().map(|it| it.bytes()).sum())?;
        rows.extend(found);
    }
    Ok(rows)
}
