//! Loads a batch of rows of any kinds: one `MGET`, then one `SELECT` for each kind that missed.

use std::collections::BTreeMap;

use futures_util::future::join_all;

use super::trace::Batch;
use crate::{
    Catalog, Error, Result,
    catalog::Row,
    process::counters::Origin,
    sql,
    store::{
        LIFETIME, SHORT_LIFETIME, Space, Subject,
        cell::{Cell, Swap},
        jittered, new_token,
    },
};

enum Lookup {
    Hit(Option<Row>),
    /// The row may be stored under this token, which was in Redis before the query begins.
    Token(String),
    Miss {
        corrupt: bool,
    },
}

impl Lookup {
    fn of(catalog: &Catalog, subject: &Subject, cell: Cell) -> Self {
        match (cell, subject.space) {
            (Cell::Empty, _) => Self::Miss { corrupt: false },
            (Cell::Token(token), _) => Self::Token(token),
            (Cell::Value { payload, .. }, _) if payload.is_empty() => Self::Hit(None),
            (Cell::Value { payload, .. }, Space::Rows(index)) => {
                (catalog.rows[index].parse)(&payload)
                    .map_or(Self::Miss { corrupt: true }, |row| Self::Hit(Some(row)))
            }
            _ => Self::Miss { corrupt: true },
        }
    }
}

pub(crate) async fn load(batch: &Batch, subjects: &[Subject]) -> Vec<Result<Option<Row>>> {
    let mut answers = vec![Ok(None); subjects.len()];
    let mut origins = Vec::with_capacity(subjects.len());
    let mut misses = BTreeMap::<_, Vec<_>>::new();
    for (at, (subject, lookup)) in subjects.iter().zip(look_up(batch, subjects).await).enumerate() {
        origins.push((
            subject.space,
            if matches!(lookup, Lookup::Hit(_)) { Origin::Redis } else { Origin::Sql },
        ));
        match (lookup, subject.space) {
            (Lookup::Hit(row), _) => answers[at] = Ok(row),
            (Lookup::Token(token), Space::Rows(index)) => {
                misses.entry(index).or_default().push((at, Some(token)))
            }
            (_, Space::Rows(index)) => misses.entry(index).or_default().push((at, None)),
            _ => {}
        }
    }

    let fills = misses.iter().map(|(&index, misses)| {
        let wanted = misses.iter().map(|(at, token)| {
            let ticket = token.clone().map(|token| (subjects[*at].clone(), token.into_bytes()));
            (ticket, (subjects[*at].clone(), token.clone()))
        });
        batch
            .engine()
            .in_flight
            .rows
            .share(wanted.collect(), move |misses| fill(batch.clone(), index, misses))
    });
    for (misses, rows) in misses.values().zip(join_all(fills).await) {
        for (nth, (at, _)) in misses.iter().enumerate() {
            answers[*at] = rows.as_ref().map(|rows| rows[nth].clone()).map_err(Clone::clone);
        }
    }
    batch.finish(origins);
    answers
}

/// Reads the keys, and claims those that are empty. A query sent before the claim's reply could be
/// older than the token, and so outlive a write that found nothing to clear.
async fn look_up(batch: &Batch, subjects: &[Subject]) -> Vec<Lookup> {
    let catalog = &batch.engine().catalog;
    let cells = batch
        .redis(|store| store.get(subjects))
        .await
        .unwrap_or_else(|| vec![Cell::Empty; subjects.len()]);
    let mut lookups: Vec<_> = subjects
        .iter()
        .zip(cells)
        .map(|(subject, cell)| Lookup::of(catalog, subject, cell))
        .collect();

    let (mut places, mut claims) = (Vec::new(), Vec::new());
    for (at, lookup) in lookups.iter().enumerate() {
        if let Lookup::Miss { corrupt } = lookup {
            places.push(at);
            claims.push((subjects[at].clone(), *corrupt));
        }
    }
    if !claims.is_empty() {
        let token = new_token();
        let cells =
            batch.redis(|store| store.claim(&claims, &token, jittered(SHORT_LIFETIME))).await;
        for (at, cell) in places.into_iter().zip(cells.unwrap_or_default()) {
            lookups[at] = Lookup::of(catalog, &subjects[at], cell);
        }
    }
    lookups
}

async fn fill(
    batch: Batch,
    index: usize,
    misses: Vec<(Subject, Option<String>)>,
) -> Result<Vec<Option<Row>>> {
    let (engine, db) = (batch.engine(), batch.primary());
    let keys: Vec<_> = misses.iter().map(|(subject, _)| subject.key.clone()).collect();
    let selecting = sql::rows::select(&db, &engine.dialect, &engine.catalog.rows[index], &keys);
    let selected = batch.sql::<_, Error>(selecting).await?;

    let (mut rows, mut swaps) = (Vec::with_capacity(keys.len()), Vec::new());
    for ((subject, token), found) in misses.into_iter().zip(selected) {
        let (row, payload) = found.unzip();
        if let Some(token) = token {
            // Anyone can ask for keys that do not exist, so those must not stay long.
            let milliseconds = jittered(if row.is_some() { LIFETIME } else { SHORT_LIFETIME });
            let with = Cell::Value { fill: token.clone(), payload: payload.unwrap_or_default() };
            swaps.push(Swap { subject, token, with, milliseconds });
        }
        rows.push(row);
    }
    if !swaps.is_empty() {
        batch.redis(|store| store.swap(&swaps)).await;
    }
    Ok(rows)
}
