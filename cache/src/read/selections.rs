//! Loads a batch of selections: their versions and results from Redis, then one statement for all that are alike.
//!
//! A statement is never shared with another request's filters, one of which could run it past its deadline.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use futures_util::future::{join, join_all};

use super::batch::Batch;
use crate::{
    Error, Result,
    encoding::Encoded,
    planner::Watched,
    process::{counters::Origin, flight::Ticket, turns::Effort},
    query::Selection,
    sql,
    store::{
        Store, Subject,
        results::{self, Label},
    },
};

/// How many statements may follow each other on one connection.
const STATEMENTS_PER_TURN: usize = 4;

type Rows = Arc<Vec<Encoded>>;

/// A selection, and how it is kept. Its digest alone tells it from others.
#[derive(Clone)]
pub(crate) struct Planned {
    pub digest: [u8; 32],
    /// What the process keeps it under.
    pub subject: Subject,
    pub selection: Selection,
    /// `None` if nothing tells when its result changes.
    pub watches: Option<Arc<[Watched]>>,
    pub effort: Effort,
    /// Where Redis gives no versions, the loader's round stands in for them, since it is another after any change.
    pub round: Option<u64>,
}

impl PartialEq for Planned {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Eq for Planned {}

impl Hash for Planned {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

/// A selection that Redis lacks.
struct Miss {
    place: usize,
    planned: Planned,
    /// `None` if its result may not be stored.
    label: Option<Label>,
}

impl Miss {
    /// Readers who have seen the same versions share one query.
    fn ticket(&self) -> Option<Ticket> {
        let Planned { subject, watches, round, .. } = &self.planned;
        let versions = match &self.label {
            Some(label) => label.versions.clone(),
            None => round.filter(|_| watches.is_some())?.to_be_bytes().into(),
        };
        Some((subject.clone(), versions))
    }

    fn is_alike(&self, other: &Self) -> bool {
        self.planned.effort == other.planned.effort
            && self.planned.selection.is_alike(&other.planned.selection)
    }
}

pub(crate) async fn load(batch: &Batch, wanted: &[Planned]) -> Vec<Result<Rows>> {
    let (labels, sets) = join(labels(batch, wanted), stored(batch, wanted)).await;
    let mut answers = vec![Err(Error::Overloaded); wanted.len()];
    let mut statements = Vec::<Vec<Miss>>::new();
    for (place, (planned, label)) in wanted.iter().zip(labels).enumerate() {
        if let Some(rows) =
            label.as_ref().zip(sets.get(place)).and_then(|(it, set)| it.rows_in(set))
        {
            answers[place] = Ok(Arc::new(rows));
            continue;
        }
        let miss = Miss { place, planned: planned.clone(), label };
        match statements.iter_mut().find(|it| it[0].is_alike(&miss)) {
            Some(alike) => alike.push(miss),
            None => statements.push(vec![miss]),
        }
    }
    let origin = |it: &Result<_>| if it.is_ok() { Origin::Redis } else { Origin::Sql };
    let origins: Vec<_> = answers.iter().map(origin).collect();

    let fills = in_turns(statements).into_iter().map(async |misses| {
        let places: Vec<_> = misses.iter().map(|miss| miss.place).collect();
        let misses = misses.into_iter().map(|miss| (miss.ticket(), miss)).collect();
        let flights = &batch.engine().in_flight.selections;
        (places, flights.share(misses, |all| fill(batch.clone(), all)).await)
    });
    for (places, results) in join_all(fills).await {
        for (nth, place) in places.into_iter().enumerate() {
            answers[place] = results.as_ref().map(|it| it[nth].clone()).map_err(Clone::clone);
        }
    }
    batch.finish(wanted.iter().map(|it| it.subject.space).zip(origins));
    answers
}

/// Joins the statements that take the same effort, such as those of a page and its total.
fn in_turns(statements: Vec<Vec<Miss>>) -> Vec<Vec<Miss>> {
    let mut turns = Vec::<Vec<Vec<Miss>>>::new();
    for statement in statements {
        let has_room = |turn: &&mut Vec<Vec<Miss>>| {
            turn.len() < STATEMENTS_PER_TURN
                && turn[0][0].planned.effort == statement[0].planned.effort
        };
        match turns.iter_mut().find(has_room) {
            Some(turn) => turn.push(statement),
            None => turns.push(vec![statement]),
        }
    }
    turns.into_iter().map(|turn| turn.into_iter().flatten().collect()).collect()
}

/// Reads the versions, and places those that are missing.
async fn labels(batch: &Batch, wanted: &[Planned]) -> Vec<Option<Label>> {
    let watches = wanted.iter().flat_map(|it| it.watches.as_deref().unwrap_or_default());
    let hashes: Vec<_> = watches.map(|it| (it.scope.subject(), it.versions)).collect();
    let read = |store: Arc<Store>, all: Vec<_>| async move { store.versions(&all).await };
    let Some(versions) =
        batch.shared_redis(&batch.engine().in_flight.versions, &hashes, read).await
    else {
        return vec![None; wanted.len()];
    };
    let mut versions = versions.into_iter();
    let label = |Planned { digest, watches, selection, .. }: &Planned| {
        let own = versions.by_ref().take(watches.as_ref()?.len());
        Some(Label {
            digest: *digest,
            is_lookup: selection.is_lookup(),
            versions: own.flatten().collect(),
        })
    };
    wanted.iter().map(label).collect()
}

/// What each one's key holds. It need not be read after the versions, since equal versions prove it fresh.
async fn stored(batch: &Batch, wanted: &[Planned]) -> Vec<Arc<Vec<Vec<u8>>>> {
    let keys: Vec<_> =
        wanted.iter().map(|it| results::subject_of(it.digest, it.selection.is_lookup())).collect();
    let read = |store: Arc<Store>, all: Vec<_>| async move {
        Ok(store.read_results(&all).await?.into_iter().map(Arc::new).collect())
    };
    batch.shared_redis(&batch.engine().in_flight.results, &keys, read).await.unwrap_or_default()
}

async fn fill(batch: Batch, misses: Vec<Miss>) -> Result<Vec<Rows>> {
    let results = select(&batch, &misses).await?;
    let labelled = misses.iter().zip(&results);
    let kept: Vec<_> =
        labelled.filter_map(|(miss, rows)| Some((miss.label.as_ref()?, &rows[..]))).collect();
    if !kept.is_empty() {
        batch.redis(|store| store.keep_results(&kept)).await;
    }
    Ok(results.into_iter().map(Arc::new).collect())
}

/// Those that are alike follow each other.
async fn select(batch: &Batch, misses: &[Miss]) -> Result<Vec<Vec<Encoded>>> {
    let (db, mut results) =
        (batch.turn(misses[0].planned.effort).await?, Vec::with_capacity(misses.len()));
    for alike in misses.chunk_by(Miss::is_alike) {
        let selections: Vec<_> = alike.iter().map(|miss| &miss.planned.selection).collect();
        batch.count_statement();
        results.extend(
            sql::selections::select(&db.primary, &batch.engine().renderer, &selections).await?,
        );
    }
    db.end().await?;
    Ok(results)
}
