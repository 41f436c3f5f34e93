//! Finds rows by a unique key. One that the caller may not read is as absent as one that does not exist.
//!
//! Each row is judged by the values that it is served with, so a row that has moved since its list was read is left out.
//! What a check reads only because a row exists shows in no trace.

use std::{collections::HashMap, hash::Hash, sync::Arc};

use freshet_cache::{
    Loader, PageArgs,
    guest::Key,
    query::{Predicate, Query, Scalar},
};
use freshet_graphql::Code;
use freshet_host::{Error, Result};
use futures_util::future::{BoxFuture, try_join_all};

use super::{backend::Shared, clearance::Remainders};
use crate::{
    cached::{KeyedRows, Record, TableCache, guard::Check},
    model::TableConfig,
    structure::Column,
};

pub type Found = Vec<Option<Arc<Record>>>;

pub async fn readable(
    cx: &Shared,
    cache: &'static TableCache,
    keyed: &KeyedRows,
    keys: &[Key],
) -> Result<Found> {
    passing(cx, cache, load(cx.loader(), cache, keyed, keys).await?).await
}

/// The viewer's own row, which they may read whatever its table's rule.
pub async fn of_viewer(cx: &Shared, cache: &'static TableCache) -> Result<Option<Arc<Record>>> {
    let mut keys = Vec::new();
    cx.viewer_may(|viewer| {
        keys.extend(viewer.key().cloned());
        true
    });
    Ok(load(cx.loader(), cache, &cache.by_key[0], &keys).await?.pop().flatten())
}

/// The records of one long value of rows that have been found. One that has changed meanwhile is judged anew.
pub async fn long_values(
    cx: &Shared,
    cache: &'static TableCache,
    keyed: &KeyedRows,
    rows: &[(&Record, Key)],
) -> Result<Found> {
    let keys = Vec::from_iter(rows.iter().map(|(_, key)| key.clone()));
    let mut found = load(cx.loader(), cache, keyed, &keys).await?;
    let changed = found
        .iter_mut()
        .zip(rows)
        .map(|(value, (row, _))| value.take_if(|it| !it.has_links_of(row)));
    let judged = passing(cx, cache, changed.collect()).await?;
    Ok(found.into_iter().zip(judged).map(|(unchanged, judged)| unchanged.or(judged)).collect())
}

/// Keeps the rows whose field at this place the caller may see.
pub async fn revealing(
    cx: &Shared,
    cache: &'static TableCache,
    at: usize,
    mut rows: Found,
) -> Result<Found> {
    let Some(check) = &cache.guard.reveals[at] else { return Ok(rows) };
    apply(cx, cache, check, &mut rows).await?;
    // Such a value is in no response that another could be given.
    if rows.iter().any(Option::is_some) {
        cx.viewer_may(|_| true);
    }
    Ok(rows)
}

/// Keeps the rows that the caller may read.
pub(super) fn passing<'a>(
    cx: &'a Shared,
    cache: &'static TableCache,
    mut rows: Found,
) -> BoxFuture<'a, Result<Found>> {
    Box::pin(async move {
        apply(cx, cache, &cache.guard.own, &mut rows).await?;
        for (relation, _) in &cache.guard.parents {
            let target = &cx.declared().caches[relation.target];
            let key = |row: &Option<Arc<Record>>| {
                cache.key_in(row.as_ref()?, &relation.columns, &relation.target_columns)
            };
            let (keys, places) = distinct(rows.iter().map(key));
            let parents = load(
                &cx.loader().untraced(),
                target,
                target.rows_by(&relation.target_columns),
                &keys,
            )
            .await?;
            let parents = passing(cx, target, parents).await?;
            for (row, place) in rows.iter_mut().zip(places) {
                row.take_if(|_| place.is_none_or(|at| parents[at].is_none()));
            }
        }
        Ok(rows)
    })
}

/// Takes out the rows that fail. The database is asked only what a row's links leave open.
async fn apply(
    cx: &Shared,
    cache: &TableCache,
    check: &'static Check,
    rows: &mut Found,
) -> Result<()> {
    if check.rule.is_public() {
        return Ok(());
    }
    ensure_there(cache.config, &check.links)?;
    let links = |row: &'_ Option<Arc<Record>>| {
        let row = row.as_ref()?;
        Some(Vec::from_iter(check.links.iter().map(|it| cache.link(row, it).map(Box::<str>::from))))
    };
    let (texts, places) = distinct(rows.iter().map(links));
    let value = |(column, text): (&&Column, Option<Box<str>>)| {
        text.map_or(Some(Scalar::Null), |it| column.ty.part(&it).map(Scalar::from))
    };
    let values = texts.into_iter().map(|row| check.links.iter().zip(row).map(value).collect());
    let remainders = cx
        .judged_by(Remainders { check, columns: check.columns.clone(), rows: values.collect() })
        .await?;

    let (loader, mut asking) = (cx.loader().untraced(), Vec::new());
    for (row, remainder) in
        rows.iter_mut().zip(places).filter_map(|(row, at)| Some((row, &remainders[at?])))
    {
        match remainder.as_constant() {
            Some(passes) => _ = row.take_if(|_| !passes),
            None => asking.push(ask_database(&loader, cache, row, remainder)),
        }
    }
    try_join_all(asking).await.map(drop).map_err(|error| explain(cache.config, error))
}

async fn ask_database(
    loader: &Loader,
    cache: &TableCache,
    row: &mut Option<Arc<Record>>,
    remainder: &Predicate,
) -> freshet_cache::Result<()> {
    let columns = &cache.by_key[0].columns;
    let Some((record, key)) =
        row.take().and_then(|it| Some((it.clone(), cache.key_in(&it, columns, columns)?)))
    else {
        return Ok(());
    };
    let columns = columns.iter().map(|it| cache.columns.get(it));
    let is_it = Predicate::all(columns.clone().zip(key).map(|(column, part)| column.equals(part)));
    let query = Query::new(columns.map(|it| it.asc())).filter(is_it).filter(remainder.clone());
    *row = loader.first_values(query.indexed(), 1).await?.pop().map(|_| record);
    Ok(())
}

/// The different items, and the place of each item among those.
fn distinct<T: Clone + Eq + Hash>(
    items: impl Iterator<Item = Option<T>>,
) -> (Vec<T>, Vec<Option<usize>>) {
    let (mut different, mut known) = (Vec::new(), HashMap::new());
    let place = |item: Option<T>| {
        Some(*known.entry(item?).or_insert_with_key(|item| {
            different.push(item.clone());
            different.len() - 1
        }))
    };
    let places = items.map(place).collect();
    (different, places)
}

async fn load(
    loader: &Loader,
    cache: &TableCache,
    keyed: &KeyedRows,
    keys: &[Key],
) -> Result<Found> {
    let explain = |error| explain(cache.config, error);
    let rows = loader.load_many(keyed.rows, keys).await.map_err(explain)?;
    let Some(loose_lookup) =
        keyed.loose_lookup.as_ref().filter(|_| rows.iter().any(Option::is_none))
    else {
        return Ok(rows);
    };
    let loader =
        &if cache.config.rule.tells_rows_apart() { loader.untraced() } else { loader.clone() };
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
    try_join_all(rows.into_iter().zip(keys).map(or_equated)).await.map_err(explain)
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
