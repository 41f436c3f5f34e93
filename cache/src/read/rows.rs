//! Loads a batch of rows of any kinds: one `MGET`, then one `SELECT` for each kind that missed.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::{HashMap, HashSet};
use futures_util::future::join_all;

use super::batch::Batch;
use crate::{
    Catalog, Error, Result,
    catalog::Row,
    engine::Engine,
    process::{counters::Origin, flight::Ticket, turns::Effort},
    sql::{self, witness::Primary},
    store::{
        SHORT_LIFETIME, Space, Store, Subject,
        cell::{Absence, Cell, Lookup, Swap},
        jittered, lifetime_in, new_token,
    },
};

/// A row to select, and the token under which it may be stored.
struct Miss {
    subject: Subject,
    token: Option<String>,
    /// Its place among the answers. `None` for a companion that nobody has asked for.
    place: Option<usize>,
}

impl Miss {
    /// A companion has none: nobody waits for it, so it joins no other query.
    fn ticket(&self) -> Option<Ticket> {
        let token = self.place.and(self.token.as_deref())?;
        Some((self.subject.clone(), token.into()))
    }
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
    mut missing: Vec<(Subject, Absence)>,
) -> Vec<Result<(Option<Row>, Origin)>> {
    let (engine, asked) = (batch.engine(), missing.len());
    missing.extend(unasked_companions(&engine.catalog, &missing));
    let (mut answers, mut misses) = (vec![Ok((None, Origin::Sql)); asked], Vec::new());
    for (at, (subject, lookup)) in claim(&batch, missing).await.into_iter().enumerate() {
        match (lookup, (at < asked).then_some(at)) {
            (Lookup::Hit(row), Some(at)) => answers[at] = Ok((row, Origin::Redis)),
            (Lookup::Hit(_), None) => {}
            (Lookup::Miss(absence), place) => {
                misses.push(Miss { subject, token: absence.into_token(), place })
            }
        }
    }
    let fills = by_statement(engine, misses).into_iter().map(async |(kind, misses)| {
        let places: Vec<_> = misses.iter().map(|miss| miss.place).collect();
        let wanted = misses.into_iter().map(|miss| (miss.ticket(), miss)).collect();
        (places, engine.in_flight.rows.share(wanted, |all| fill(batch.clone(), kind, all)).await)
    });
    for (places, rows) in join_all(fills).await {
        for (nth, place) in places.into_iter().enumerate() {
            let Some(at) = place else { continue };
            let row = rows.as_ref().map_err(Clone::clone).and_then(|rows| rows[nth].clone());
            answers[at] = row.map(|row| (row, Origin::Sql));
        }
    }
    answers
}

/// Groups rows by the kind whose statement selects them. That is their own, unless another that is asked for by
/// the same key has all their columns. A companion gets no statement of its own.
fn by_statement(engine: &Engine, misses: Vec<Miss>) -> BTreeMap<usize, Vec<Miss>> {
    let mut carriers = HashMap::default();
    for Miss { subject, .. } in misses.iter().filter(|miss| miss.place.is_some()) {
        for &covered in &engine.covered_rows[kind_of(subject)] {
            carriers.insert(beside(subject, covered), kind_of(subject));
        }
    }
    let mut statements = BTreeMap::<_, Vec<_>>::new();
    for miss in misses {
        let kind = match (carriers.get(&miss.subject), miss.place) {
            (Some(&carrier), Some(_)) => carrier,
            (Some(&carrier), None) if miss.token.is_some() => carrier,
            (None, Some(_)) => kind_of(&miss.subject),
            (_, None) => continue,
        };
        statements.entry(kind).or_default().push(miss);
    }
    statements
}

/// Those that are to be filled with the missing rows. Each needs a token of its own:
///
/// 1. A reader claims an article, and selects it with its count of likes.
/// 2. A like commits. Its drain clears the count, and leaves the article's token in place.
/// 3. The reader stores the old count, if the article's token is enough.
fn unasked_companions(
    catalog: &Catalog,
    missing: &[(Subject, Absence)],
) -> Vec<(Subject, Absence)> {
    let asked: HashSet<_> = missing.iter().map(|(subject, _)| subject).collect();
    let unclaimed = missing.iter().filter(|(_, absence)| !matches!(absence, Absence::Claimed(_)));
    let companions = unclaimed.flat_map(|(leader, _)| {
        catalog.rows[kind_of(leader)].companions.iter().map(|&kind| beside(leader, kind))
    });
    companions.filter(|it| !asked.contains(it)).map(|it| (it, Absence::Empty)).collect()
}

/// Puts a token in the keys that have none, and gives what each then holds. A query sent before the claim's
/// reply could be older than the token, and so outlive a write that found nothing to clear.
async fn claim(batch: &Batch, missing: Vec<(Subject, Absence)>) -> Vec<(Subject, Lookup)> {
    let unclaimed = missing.iter().filter(|(_, absence)| !matches!(absence, Absence::Claimed(_)));
    let claims: Vec<_> =
        unclaimed.map(|(it, absence)| (it.clone(), *absence == Absence::Corrupt)).collect();
    let mut cells = Vec::new().into_iter();
    if !claims.is_empty() {
        let (token, milliseconds) = (new_token(), jittered(SHORT_LIFETIME));
        let claimed = batch.redis(|store| store.claim(&claims, &token, milliseconds)).await;
        cells = claimed.unwrap_or_default().into_iter();
    }
    let held = |(subject, absence)| {
        let lookup = match absence {
            Absence::Claimed(_) => Lookup::Miss(absence),
            _ => Lookup::of(&batch.engine().catalog, &subject, cells.next().unwrap_or(Cell::Empty)),
        };
        (subject, lookup)
    };
    missing.into_iter().map(held).collect()
}

fn kind_of(subject: &Subject) -> usize {
    let Space::Rows(index) = subject.space else { unreachable!("only rows are loaded") };
    index
}

/// The row of another kind that has the same key.
fn beside(subject: &Subject, kind: usize) -> Subject {
    Subject { space: Space::Rows(kind), key: subject.key.clone() }
}

async fn fill(batch: Batch, kind: usize, misses: Vec<Miss>) -> Result<Vec<Result<Option<Row>>>> {
    let catalog = &batch.engine().catalog;
    let is_view = catalog.view_of(catalog.rows[kind].table()).is_some();
    let effort = if is_view { Effort::Pinned } else { Effort::Indexed };
    // Building counts as part of the query, since a computed row may cost more than selecting it.
    let db = batch.turn(effort).await?;
    let (rows, swaps) = select(&batch, &db.primary, kind, &misses).await?;
    db.end().await?;
    if !swaps.is_empty() {
        batch.redis(|store| store.swap(&swaps)).await;
    }
    Ok(rows)
}

/// Runs the statement of `kind`, and gives each miss's row and what to store of them.
async fn select(
    batch: &Batch,
    db: &Primary<'_>,
    kind: usize,
    misses: &[Miss],
) -> Result<(Vec<Result<Option<Row>>>, Vec<Swap>)> {
    let engine = batch.engine();
    batch.count_statement();
    let keys: Vec<_> = misses.iter().map(|miss| miss.subject.key.clone()).collect();
    let fetched = sql::rows::fetch(db, &engine.renderer, &engine.catalog.rows[kind], &keys).await?;

    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for (at, miss) in misses.iter().enumerate() {
        by_kind.entry(kind_of(&miss.subject)).or_default().push(at);
    }
    let (mut rows, mut swaps) = (vec![Ok(None); misses.len()], Vec::new());
    for (kind, places) in by_kind {
        let columns = places.iter().map(|&at| fetched[at].clone()).collect();
        let built = sql::rows::build(&engine.catalog.rows[kind], &columns).await?;
        for (at, built) in places.into_iter().zip(built) {
            let Miss { subject, token, .. } = &misses[at];
            rows[at] = built.map_err(Error::from).map(|found| {
                let (row, payload) = found.unzip();
                swaps.extend(
                    token.as_ref().map(|token| swap(engine, subject.clone(), token, payload)),
                );
                row
            });
        }
    }
    Ok((rows, swaps))
}

fn swap(engine: &Engine, subject: Subject, token: &str, payload: Option<Vec<u8>>) -> Swap {
    // Anyone can ask for keys that do not exist, so those must not stay long.
    let lifetime = payload.as_ref().map(|_| lifetime_in(&engine.catalog, subject.space));
    let milliseconds = jittered(lifetime.unwrap_or(SHORT_LIFETIME));
    let with = Cell::Value { fill: token.to_owned(), payload: payload.unwrap_or_default() };
    Swap { subject, token: token.to_owned(), with, milliseconds }
}
