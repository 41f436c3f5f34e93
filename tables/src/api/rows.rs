//! Finds rows by a unique key.

use std::sync::Arc;

use async_graphql::Value;
use freshet_cache::{PageArgs, runtime::Key};
use freshet_graphql::{Code, Finder, Type};
use freshet_host::{Error, Result};
use futures_util::future::try_join_all;

use super::{Tables, access::Reach, backend::Shared};
use crate::{
    cached::{KeyedRows, Record, TableCache},
    model::{Exposed, TableConfig},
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
    let Some(loose_lookup) = keyed.loose_lookup.filter(|_| rows.iter().any(Option::is_none)) else {
        return Ok(rows);
    };
    let or_equated = async |(row, key): (Option<_>, &Key)| match row {
        Some(row) => Ok(Some(row)),
        None => {
            match loader.listing(loose_lookup, key.clone(), &PageArgs::first(1)).await?.edges.pop()
            {
                Some((_, id)) => loader.load(cache.by_key[0].rows, &id).await,
                None => Ok(None),
            }
        }
    };
    try_join_all(rows.into_iter().zip(keys).map(or_equated)).await
}

/// The key for some arguments. `None` if no row can have those values.
pub fn key_of<'a>(
    values: impl IntoIterator<Item = (&'a Exposed, &'a Value)>,
) -> Result<Option<Key>> {
    let part = |(Exposed { column, name, .. }, value): (&Exposed, &Value)| {
        text_of(value).and_then(|text| column.ty.part_for_argument(&text)).map_err(|expected| {
            let problem = format!("`{name}` must be {expected}");
            freshet_graphql::Error::new(Code::BadUserInput, problem).into()
        })
    };
    let parts = values.into_iter().map(part).collect::<Result<Vec<_>>>()?;
    Ok(parts.into_iter().collect())
}

/// Validation lets anything pass for a scalar that GraphQL does not define itself.
fn text_of(value: &Value) -> Result<String, &'static str> {
    let is_rounded =
        |text: &str| text.bytes().filter(u8::is_ascii_digit).count() > f64::DIGITS as usize;
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(number) if number.is_f64() && is_rounded(&number.to_string()) => {
            Err("in a string, since a number with so many digits is rounded")
        }
        Value::Number(_) | Value::Boolean(_) => Ok(value.to_string()),
        _ => Err("one string or number"),
    }
}
