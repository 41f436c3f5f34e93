//! Loads a batch of rows of any kinds: one `MGET`, then one `SELECT` for each kind that missed.

use std::{collections::BTreeMap, iter, sync::Arc};

use futures_util::future::join_all;

use super::trace::Batch;
use crate::{
    Catalog, Error, Result,
    catalog::Row,
    process::counters::Origin,
    sql,
    store::{
        LIFETIME, SHORT_LIFETIME, Space, Store, Subject,
        cell::{Cell, Lookup, Swap},
        jittered, new_token,
    },
};

/// A row to select, and the tokens under which it and then each of its companions may be stored.
struct Miss {
    subject: Subject,
    tokens: Vec<Option<String>>,
}

pub(crate) async fn load(batch: &Batch, subjects: &[Subject]) -> Vec<Result<Option<Row>>> {
    let mut answers = vec![Ok(None); subjects.len()];
    let mut origins = Vec::with_capacity(subjects.len());
    let mut misses = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for (at, (subject, found)) in subjects.iter().zip(look_up(batch, subjects).await).enumerate() {
        origins.push((subject.space, if found.is_ok() { Origin::Redis } else { Origin::Sql }));
        match (found, subject.space) {
            (Ok(row), _) => answers[at] = Ok(row),
            (Err(tokens), Space::Rows(index)) => {
                let ticket = tokens[0].clone().map(|token| (subject.clone(), token.into_bytes()));
                let (places, wanted) = misses.entry(index).or_default();
                places.push(at);
                wanted.push((ticket, Miss { subject: subject.clone(), tokens }));
            }
            _ => {}
        }
    }

    let fills = misses.into_iter().map(async |(index, (places, wanted))| {
        let flights = &batch.engine().in_flight.rows;
        (places, flights.share(wanted, |misses| fill(batch.clone(), index, misses)).await)
    });
    for (places, rows) in join_all(fills).await {
        for (nth, at) in places.into_iter().enumerate() {
            answers[at] = rows.as_ref().map(|rows| rows[nth].clone()).map_err(Clone::clone);
        }
    }
    batch.finish(origins);
    answers
}

/// Gives each key's row, or else the tokens of its [`Miss`].
///
/// It claims the keys that are empty. A query sent before the claim's reply could be older than the
/// token, and so outlive a write that found nothing to clear. A companion needs a token of its own:
///
/// 1. A reader claims an article, and selects it with its count of likes.
/// 2. A like commits. Its drain clears the count, and leaves the article's token in place.
/// 3. The reader stores the old count, if the article's token is enough.
async fn look_up(
    batch: &Batch,
    subjects: &[Subject],
) -> Vec<Result<Option<Row>, Vec<Option<String>>>> {
    let catalog = &batch.engine().catalog;
    let get = |store: Arc<Store>, all: Vec<_>| async move { store.get_rows(&all).await };
    let lookups = batch
        .gathered(|store| batch.engine().in_flight.lookups.ask(store, subjects, get))
        .await
        .unwrap_or_else(|| vec![Lookup::Miss { corrupt: false }; subjects.len()]);

    let mut claims = Vec::new();
    for (subject, lookup) in subjects.iter().zip(&lookups) {
        if let Lookup::Miss { corrupt } = lookup {
            claims.push((subject.clone(), *corrupt));
            claims.extend(companions(catalog, subject).map(|companion| (companion, false)));
        }
    }
    let mut claimed = Vec::new().into_iter();
    if !claims.is_empty() {
        let (token, milliseconds) = (new_token(), jittered(SHORT_LIFETIME));
        let cells = batch.redis(|store| store.claim(&claims, &token, milliseconds)).await;
        claimed = cells.unwrap_or_default().into_iter();
    }

    let settle = |(subject, mut lookup)| {
        if let Lookup::Hit(row) = lookup {
            return Ok(row);
        }
        let mut tokens = vec![None];
        if let Lookup::Miss { .. } = lookup {
            lookup = Lookup::of(catalog, subject, claimed.next().unwrap_or(Cell::Empty));
            let cells = claimed.by_ref().take(companions(catalog, subject).count());
            tokens.extend(cells.map(Cell::into_token));
        }
        match lookup {
            Lookup::Hit(row) => return Ok(row),
            Lookup::Token(token) => tokens[0] = Some(token),
            Lookup::Miss { .. } => {}
        }
        Err(tokens)
    };
    subjects.iter().zip(lookups).map(settle).collect()
}

fn companions(catalog: &Catalog, subject: &Subject) -> impl Iterator<Item = Subject> {
    let Space::Rows(index) = subject.space else { unreachable!("only rows are loaded") };
    let beside = |&index| Subject { space: Space::Rows(index), key: subject.key.clone() };
    catalog.rows[index].companions.iter().map(beside)
}

async fn fill(batch: Batch, index: usize, misses: Vec<Miss>) -> Result<Vec<Option<Row>>> {
    let (engine, db) = (batch.engine(), batch.primary());
    let def = &engine.catalog.rows[index];
    let keys: Vec<_> = misses.iter().map(|miss| miss.subject.key.clone()).collect();
    let fetched = batch.sql::<_, Error>(sql::rows::fetch(&db, &engine.dialect, def, &keys)).await?;

    let (mut rows, mut swaps) = (Vec::with_capacity(keys.len()), Vec::new());
    for (nth, &kind) in iter::once(&index).chain(&def.companions).enumerate() {
        let built = sql::rows::build(&engine.catalog.rows[kind], &fetched).await?;
        for (Miss { subject, tokens }, found) in misses.iter().zip(built) {
            let (row, payload) = found.unzip();
            if let Some(Some(token)) = tokens.get(nth) {
                let subject = Subject { space: Space::Rows(kind), key: subject.key.clone() };
                swaps.push(swap(subject, token, payload));
            }
            rows.extend((nth == 0).then_some(row));
        }
    }
    if !swaps.is_empty() {
        batch.redis(|store| store.swap(&swaps)).await;
    }
    Ok(rows)
}

fn swap(subject: Subject, token: &str, payload: Option<Vec<u8>>) -> Swap {
    // Anyone can ask for keys that do not exist, so those must not stay long.
    let milliseconds = jittered(if payload.is_some() { LIFETIME } else { SHORT_LIFETIME });
    let with = Cell::Value { fill: token.to_owned(), payload: payload.unwrap_or_default() };
    Swap { subject, token: token.to_owned(), with, milliseconds }
}
