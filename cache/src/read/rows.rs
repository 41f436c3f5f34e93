//! Loads a batch of rows of any kinds: one `MGET`, then one `SELECT` for each kind that missed.

use std::{collections::BTreeMap, iter, sync::Arc};

use foldhash::HashSet;
use futures_util::future::join_all;

use super::batch::Batch;
use crate::{
    Catalog, Error, Result,
    catalog::Row,
    process::counters::Origin,
    sql,
    store::{
        LIFETIME, SHORT_LIFETIME, Space, Store, Subject,
        cell::{Absence, Cell, Lookup, Swap},
        jittered, new_token,
    },
};

/// A row to select, and the tokens under which it and then each of its companions may be stored.
struct Miss {
    subject: Subject,
    tokens: Vec<Option<String>>,
}

pub(crate) async fn load(batch: &Batch, subjects: &[Subject]) -> Vec<Result<Option<Row>>> {
    let in_flight = &batch.engine().in_flight;
    let get = |store: Arc<Store>, all: Vec<_>| async move { store.get_rows(&all).await };
    let lookups = batch.shared_redis(&in_flight.lookups, subjects, get).await;
    let lookups = lookups.unwrap_or_else(|| vec![Lookup::Miss(Absence::Empty); subjects.len()]);

    let missing = subjects.iter().zip(&lookups).filter_map(|(subject, lookup)| match lookup {
        Lookup::Miss(absence) => Some((subject.clone(), absence.clone())),
        Lookup::Hit(_) => None,
    });
    let loaded = batch.shared_job(&in_flight.missing_rows, missing.collect(), load_missing).await;
    let mut loaded = loaded.into_iter();
    let answer = |lookup| match lookup {
        Lookup::Hit(row) => Some(Ok((row, Origin::Redis))),
        Lookup::Miss(_) => loaded.next(),
    };
    let answers: Vec<_> = lookups.into_iter().filter_map(answer).collect();

    let origins = answers.iter().map(|it| it.as_ref().map_or(Origin::Sql, |(_, origin)| *origin));
    batch.finish(subjects.iter().map(|subject| subject.space).zip(origins));
    answers.into_iter().map(|answer| Ok(answer?.0)).collect()
}

async fn load_missing(
    batch: Batch,
    missing: Vec<(Subject, Absence)>,
) -> Vec<Result<(Option<Row>, Origin)>> {
    let mut answers = vec![Ok((None, Origin::Sql)); missing.len()];
    let mut misses = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for (at, claimed) in claim(&batch, missing).await.into_iter().enumerate() {
        match claimed {
            Ok(row) => answers[at] = Ok((row, Origin::Redis)),
            Err(miss) => {
                let ticket = miss.tokens[0].clone().map(|it| (miss.subject.clone(), it.into()));
                let (places, wanted) = misses.entry(kind_of(&miss.subject)).or_default();
                places.push(at);
                wanted.push((ticket, miss));
            }
        }
    }

    let fills = misses.into_iter().map(async |(index, (places, wanted))| {
        let flights = &batch.engine().in_flight.rows;
        (places, flights.share(wanted, |misses| fill(batch.clone(), index, misses)).await)
    });
    for (places, rows) in join_all(fills).await {
        for (nth, at) in places.into_iter().enumerate() {
            let row = rows.as_ref().map_err(Clone::clone).and_then(|rows| rows[nth].clone());
            answers[at] = row.map(|row| (row, Origin::Sql));
        }
    }
    answers
}

/// Puts a token in the keys that have none, and gives the rows that have been stored meanwhile.
///
/// A query sent before the claim's reply could be older than the token, and so outlive a write that
/// found nothing to clear. A companion needs a token of its own:
///
/// 1. A reader claims an article, and selects it with its count of likes.
/// 2. A like commits. Its drain clears the count, and leaves the article's token in place.
/// 3. The reader stores the old count, if the article's token is enough.
async fn claim(batch: &Batch, missing: Vec<(Subject, Absence)>) -> Vec<Result<Option<Row>, Miss>> {
    let catalog = &batch.engine().catalog;
    // A companion that is asked for itself has a statement of its own.
    let asked: HashSet<_> = missing.iter().map(|(subject, _)| subject.clone()).collect();
    let unasked =
        |subject| companions(catalog, subject).map(|it| Some(it).filter(|it| !asked.contains(it)));

    let mut claims = Vec::new();
    for (subject, absence) in missing.iter().filter(|(_, it)| !matches!(it, Absence::Claimed(_))) {
        claims.push((subject.clone(), *absence == Absence::Corrupt));
        claims.extend(unasked(subject).flatten().map(|companion| (companion, false)));
    }
    let mut cells = Vec::new().into_iter();
    if !claims.is_empty() {
        let (token, milliseconds) = (new_token(), jittered(SHORT_LIFETIME));
        let claimed = batch.redis(|store| store.claim(&claims, &token, milliseconds)).await;
        cells = claimed.unwrap_or_default().into_iter();
    }

    let mut outcomes = Vec::with_capacity(missing.len());
    for (subject, absence) in &missing {
        let (mut lookup, mut tokens) = (Lookup::Miss(absence.clone()), vec![None]);
        if !matches!(absence, Absence::Claimed(_)) {
            lookup = Lookup::of(catalog, subject, cells.next().unwrap_or(Cell::Empty));
            tokens.extend(unasked(subject).map(|it| it.and_then(|_| cells.next()?.into_token())));
        }
        outcomes.push(match lookup {
            Lookup::Hit(row) => Ok(row),
            Lookup::Miss(absence) => {
                tokens[0] = absence.into_token();
                Err(Miss { subject: subject.clone(), tokens })
            }
        });
    }
    outcomes
}

fn kind_of(subject: &Subject) -> usize {
    let Space::Rows(index) = subject.space else { unreachable!("only rows are loaded") };
    index
}

fn companions(catalog: &Catalog, subject: &Subject) -> impl Iterator<Item = Subject> {
    let beside = |&index| Subject { space: Space::Rows(index), key: subject.key.clone() };
    catalog.rows[kind_of(subject)].companions.iter().map(beside)
}

async fn fill(batch: Batch, index: usize, misses: Vec<Miss>) -> Result<Vec<Result<Option<Row>>>> {
    // Building counts as part of the query, since a computed row may cost more than selecting it.
    let (rows, swaps) = batch.sql::<_, Error>(select(&batch, index, &misses)).await?;
    if !swaps.is_empty() {
        batch.redis(|store| store.swap(&swaps)).await;
    }
    Ok(rows)
}

/// Gives the rows, and what to store of them and of their companions.
async fn select(
    batch: &Batch,
    index: usize,
    misses: &[Miss],
) -> Result<(Vec<Result<Option<Row>>>, Vec<Swap>)> {
    let (engine, db) = (batch.engine(), batch.primary());
    let def = &engine.catalog.rows[index];
    let keys: Vec<_> = misses.iter().map(|miss| miss.subject.key.clone()).collect();
    let fetched = sql::rows::fetch(&db, &engine.renderer, def, &keys).await?;

    let (mut rows, mut swaps) = (Vec::with_capacity(keys.len()), Vec::new());
    for (nth, &kind) in iter::once(&index).chain(&def.companions).enumerate() {
        let tokens = || misses.iter().map(|miss| miss.tokens.get(nth)?.as_deref());
        if nth > 0 && tokens().all(|token| token.is_none()) {
            continue;
        }
        let built = sql::rows::build(&engine.catalog.rows[kind], &fetched).await?;
        for ((key, token), built) in keys.iter().zip(tokens()).zip(built) {
            let row = built.map_err(Error::from).map(|found| {
                let (row, payload) = found.unzip();
                let subject = Subject { space: Space::Rows(kind), key: key.clone() };
                swaps.extend(token.map(|token| swap(subject, token, payload)));
                row
            });
            rows.extend((nth == 0).then_some(row));
        }
    }
    Ok((rows, swaps))
}

fn swap(subject: Subject, token: &str, payload: Option<Vec<u8>>) -> Swap {
    // Anyone can ask for keys that do not exist, so those must not stay long.
    let milliseconds = jittered(if payload.is_some() { LIFETIME } else { SHORT_LIFETIME });
    let with = Cell::Value { fill: token.to_owned(), payload: payload.unwrap_or_default() };
    Swap { subject, token: token.to_owned(), with, milliseconds }
}
