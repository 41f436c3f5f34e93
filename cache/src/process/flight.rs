//! Lets readers who hold the same token share one query.
//!
//! A token that Redis still holds proves that no write has been cleared since it was placed, which was
//! before the query began. Sharing by key alone would not do:
//!
//! 1. A reader selects the old title, slowly.
//! 2. An edit commits, is cleared, and answers.
//! 3. A second reader misses, and joins the first one's query.

use std::{sync::Arc, time::Duration};

use foldhash::HashMap;
use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use parking_lot::Mutex;

use super::{counters::Origin, gathering::Gathering};
use crate::{
    Catalog, Error, Result,
    catalog::Row,
    encoding::Encoded,
    source::Mask,
    store::{
        Subject,
        cell::{Absence, Lookup},
        window::{Member, Reply, Scan},
    },
};

/// A reader who got the token just before the store may ask just after it, and need not query again.
const LINGER: Duration = Duration::from_millis(250);
const CALLS_KEPT: usize = 1024;

/// A subject, and bytes that begin with the token under which it is being loaded.
pub(crate) type Ticket = (Subject, Vec<u8>);
type Flight<T> = Shared<BoxFuture<'static, Result<Arc<[T]>>>>;
/// A flight, and the index of one item's answer in it.
type SharedAnswer<T> = (Flight<T>, usize);

/// A row, or its absence, and where that was learnt.
type Filled = (Option<Row>, Origin);

/// The work that an instance's readers share.
#[derive(Default)]
pub(crate) struct InFlight {
    /// One row that cannot be read fails only those who want it.
    pub rows: Flights<Result<Option<Row>>>,
    /// A list's members, if its window has them all and none is marked.
    pub fills: Flights<Option<Arc<[Member]>>>,
    pub members: Flights<Arc<[Member]>>,
    pub counts: Flights<u64>,
    pub selections: Flights<Arc<Vec<Encoded>>>,
    pub calls: Calls,

    pub lookups: Gathering<Subject, Lookup>,
    pub missing_rows: Gathering<(Subject, Absence), Result<Filled>>,
    pub scans: Gathering<Scan, Reply>,
    pub versions: Gathering<(Subject, Mask), Vec<u8>>,
    /// The members of each sorted set.
    pub results: Gathering<Subject, Arc<Vec<Vec<u8>>>>,
    /// For each list of the catalog, the scans whose window must be filled or repaired first.
    pub unready_scans: Vec<Gathering<(Scan, Reply), Result<Reply>>>,
}

impl InFlight {
    pub fn new(catalog: &Catalog) -> Self {
        let unready_scans = catalog.lists.iter().map(|_| Gathering::default()).collect();
        Self { unready_scans, ..Self::default() }
    }
}

/// Makes the callers on one instance take turns, so that all but the first find a result.
pub(crate) struct Calls(
    pub quick_cache::sync::Cache<Subject, Arc<tokio::sync::Mutex<Option<Outcome>>>>,
);

impl Default for Calls {
    fn default() -> Self {
        Self(quick_cache::sync::Cache::new(CALLS_KEPT))
    }
}

#[derive(Clone)]
pub(crate) struct Outcome {
    pub row: Row,
    /// Milliseconds since 1970.
    pub expires: u64,
}

pub(crate) struct Flights<T>(Arc<Mutex<HashMap<Ticket, SharedAnswer<T>>>>);

impl<T> Default for Flights<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T: Clone + Send + Sync + 'static> Flights<T> {
    /// Answers each item, in order. Those whose ticket is in flight wait for that flight, and the rest
    /// go to one call of `load`. That runs as a task, so a cancelled reader fails nobody else.
    pub async fn share<I, F>(
        &self,
        wanted: Vec<(Option<Ticket>, I)>,
        load: impl FnOnce(Vec<I>) -> F,
    ) -> Result<Vec<T>>
    where
        F: Future<Output = Result<Vec<T>>> + Send + 'static,
    {
        let mut answers = Vec::with_capacity(wanted.len());
        for (flight, index) in self.join_or_start(wanted, load) {
            answers.push(flight.await?[index].clone());
        }
        Ok(answers)
    }

    fn join_or_start<I, F>(
        &self,
        wanted: Vec<(Option<Ticket>, I)>,
        load: impl FnOnce(Vec<I>) -> F,
    ) -> Vec<SharedAnswer<T>>
    where
        F: Future<Output = Result<Vec<T>>> + Send + 'static,
    {
        let (finished, outcome) = tokio::sync::oneshot::channel();
        let crashed = |_| Err(Error::panicked());
        let own = outcome.map(move |outcome| outcome.unwrap_or_else(crashed)).boxed().shared();

        let (mut answers, mut items, mut tickets) = (Vec::new(), Vec::new(), Vec::new());
        let mut flights = self.0.lock();
        for (ticket, item) in wanted {
            if let Some(answer) = ticket.as_ref().and_then(|ticket| flights.get(ticket)) {
                answers.push(answer.clone());
                continue;
            }
            answers.push((own.clone(), items.len()));
            if let Some(ticket) = ticket {
                flights.insert(ticket.clone(), (own.clone(), items.len()));
                tickets.push(ticket);
            }
            items.push(item);
        }
        drop(flights);

        if !items.is_empty() {
            let (loading, held) = (load(items), HeldTickets { flights: self.0.clone(), tickets });
            tokio::spawn(async move {
                let outcome = loading.await;
                // A failure is forgotten before it is reported, so that a retry runs anew.
                let lingering = (outcome.is_ok() && !held.tickets.is_empty()).then_some(held);
                let _ = finished.send(outcome.map(Arc::from));
                if lingering.is_some() {
                    tokio::time::sleep(LINGER).await;
                }
            });
        }
        answers
    }
}

/// Removes a flight's tickets, however its task ends.
struct HeldTickets<T> {
    flights: Arc<Mutex<HashMap<Ticket, SharedAnswer<T>>>>,
    tickets: Vec<Ticket>,
}

impl<T> Drop for HeldTickets<T> {
    fn drop(&mut self) {
        let mut flights = self.flights.lock();
        self.tickets.iter().for_each(|ticket| _ = flights.remove(ticket));
    }
}
