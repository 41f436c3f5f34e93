//! Writers and readers that keep a fleet busy, and judge all that they see.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use freshet_testkit::{Site, eventually};
use futures_util::future::join_all;
use parking_lot::{Mutex, MutexGuard};
use rand::rngs::StdRng;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::cast::{AUTHORS, Member};
use super::change::Change;
use super::fleet::{Exchange, Fleet, INSTANCES, Product};
use super::history::History;
use super::question::{Question, Subject};
use super::report::{CALM, Report};
use super::verdict::judge;
use crate::support::{LEASE, error_code, is_cached};

/// With the writers, this keeps an instance within its bound on concurrent SQL.
const READERS_PER_INSTANCE: usize = 2;

/// The milliseconds between a writer's mutations. Without a rest, little would stay cached for long
/// enough to go stale.
const REST: Range<u64> = 0..150;

/// The pause after a failed request, so that nobody spins on a dead instance.
const BACKOFF: Duration = Duration::from_millis(20);

/// How many mutations must answer for a stretch of the run to count.
const WRITES_PER_STRETCH: u64 = 25;

/// Three instances under a checked load.
pub struct Workload {
    shared: Arc<Shared>,
    workers: JoinSet<()>,
}

struct Shared {
    product: Product,
    fleet: Fleet,
    history: History,
    report: Mutex<Report>,
    /// Held for the length of a mutation, as an author's states must form one sequence.
    turns: [tokio::sync::Mutex<()>; AUTHORS],
    stop: CancellationToken,
}

impl Workload {
    /// Starts an instance of an empty `site` with each of `flags`, and returns once all are
    /// serving the load from the cache.
    pub async fn start(site: Site, product: Product, flags: [Vec<String>; INSTANCES]) -> Self {
        let shared = Arc::new(Shared {
            product,
            fleet: Fleet::start(site, product, flags).await,
            history: History::default(),
            report: Mutex::new(Report::new()),
            turns: Default::default(),
            stop: CancellationToken::new(),
        });
        let mut seeds = StdRng::seed_from_u64(super::seed());
        let mut workers = JoinSet::new();
        for author in 0..AUTHORS {
            workers.spawn(shared.clone().keep_writing(author, StdRng::from_rng(&mut seeds)));
        }
        for reader in 0..INSTANCES * READERS_PER_INSTANCE {
            let slot = reader % INSTANCES;
            workers.spawn(shared.clone().keep_reading(slot, StdRng::from_rng(&mut seeds)));
        }
        let workload = Self { shared, workers };
        workload.recover().await;
        workload
    }

    pub fn fleet(&self) -> &Fleet {
        &self.shared.fleet
    }

    pub(super) fn report(&self) -> MutexGuard<'_, Report> {
        self.shared.report.lock()
    }

    /// Runs `fault`, which must also mend what it breaks, and waits until the cache is in use again.
    pub async fn endure(&self, name: &'static str, fault: impl Future<Output = ()>) {
        self.report().enter(name);
        fault.await;
        self.recover().await;
        self.report().enter(CALM);
        self.progress().await;
    }

    /// Waits until some more mutations have answered.
    pub async fn progress(&self) {
        let goal = self.report().writes() + WRITES_PER_STRETCH;
        eventually("mutations answer", || async { self.report().writes() >= goal }).await;
    }

    /// Puts `count` questions to the instance in `slot`, all at once.
    pub(super) async fn interrogate(&self, slot: usize, count: usize, rng: &mut StdRng) {
        let questions = (0..count).map(|_| Question::pick(&self.shared.history, rng));
        join_all(questions.map(|question| self.shared.read(slot, question))).await;
    }

    /// Renames an author through the instance in `slot`, and runs `interrupt` with the SQL condition
    /// on `users` that holds once that has committed. `interrupt` starts first. The rename is resent
    /// until it is answered.
    pub(super) async fn interrupt_a_write(&self, slot: usize, interrupt: impl AsyncFnOnce(String)) {
        let author = AUTHORS - 1;
        let _turn = self.shared.turns[author].lock().await;
        if self.shared.history.answered(author).is_suspended {
            self.shared.write(author, Change::ToggleSuspension, slot).await;
        }
        let name = super::model::text(self.shared.history.answered(author).version + 1);
        let committed = format!("id = {} AND name = '{name}'", Member::Author(author).number());
        tokio::join!(biased; interrupt(committed), self.shared.write(author, Change::Rename, slot));
    }

    /// Stops the load, checks that the database holds every answered write, and prints the report.
    ///
    /// # Panics
    ///
    /// If any read was stale, any write is lost, or a healthy instance failed a request.
    pub async fn finish(mut self) {
        self.shared.stop.cancel();
        std::mem::take(&mut self.workers).join_all().await;

        self.report().enter("the database alone, at the end");
        self.fleet().leave_only_the_database().await;
        for question in Question::about_everything(&self.shared.history) {
            self.shared.read(0, question).await;
        }
        if let Some(application) = self.fleet().application() {
            let (mutations, writes) =
                (application.mutations.load(Ordering::Relaxed), self.report().writes());
            println!("{mutations} of the {writes} writes were mutations.");
            assert!(3 * mutations > writes, "too few went through Freshet");
        }
        assert!(self.report().is_clean(), "the promise was broken, with seed {}", super::seed());
    }

    /// An instance can take a lease to notice a fault, so its word counts only after that.
    async fn recover(&self) {
        let start = Instant::now();
        eventually("every instance uses the cache", || async {
            let asked_after = start.elapsed();
            for instance in self.fleet().instances() {
                if !is_cached(&instance.server).await {
                    self.report().recovered(start.elapsed());
                    return false;
                }
            }
            asked_after > LEASE
        })
        .await;
    }
}

/// A run that stalls or panics is when the report is needed most.
impl Drop for Workload {
    fn drop(&mut self) {
        println!("\n{}", self.report());
    }
}

impl Shared {
    async fn keep_writing(self: Arc<Self>, author: usize, mut changes: StdRng) {
        // What depends on timing draws from its own generator, so the seed fixes the changes.
        let mut rng = StdRng::from_rng(&mut changes);
        while !self.stop.is_cancelled() {
            let turn = self.turns[author].lock().await;
            let change = Change::pick(&self.history.answered(author), &mut changes);
            self.write(author, change, self.healthy_slot(&mut rng)).await;
            drop(turn);

            // The moment after the answer is when a stale read is likeliest.
            let question = Question::about(&self.history, author, change.article(), &mut rng);
            self.read(self.healthy_slot(&mut rng), question).await;
            sleep(Duration::from_millis(rng.random_range(REST))).await;
        }
    }

    async fn keep_reading(self: Arc<Self>, slot: usize, mut rng: StdRng) {
        while !self.stop.is_cancelled() {
            self.read(slot, Question::pick(&self.history, &mut rng)).await;
        }
    }

    fn healthy_slot(&self, rng: &mut StdRng) -> usize {
        let is_healthy = |&slot: &usize| self.fleet.instance(slot).health.spell().is_some();
        (0..INSTANCES).filter(is_healthy).choose(rng).expect("a fault spares some instance")
    }

    /// Sends `change` to `first_slot`, and then to each instance in turn until one answers.
    ///
    /// An attempt is never abandoned while its instance lives: it might commit after a later change.
    async fn write(&self, author: usize, change: Change, first_slot: usize) {
        let mut after = change.apply(&self.history.answered(author));
        self.history.begin(author, after.clone());

        for attempt in 0.. {
            let slot = (first_slot + attempt) % INSTANCES;
            let exchange = self.fleet.make(slot, author, change, &after).await;
            let was_deleted_before = attempt > 0
                && matches!(change, Change::Delete { .. } | Change::RevokeKey)
                && exchange
                    .reply
                    .as_ref()
                    .is_ok_and(|reply| error_code(reply) == Some("NOT_FOUND"));
            let data = if was_deleted_before {
                Some(&Value::Null)
            } else {
                self.data(slot, &change, &exchange).await
            };
            if let Some(data) = data {
                change.complete(&mut after, data);
                self.history.answer(author, after);
                return self.report.lock().write(exchange.healthy_for);
            }
            if self.stop.is_cancelled() {
                return;
            }
        }
    }

    async fn read(&self, slot: usize, question: Question) {
        let (began, mark) = (Instant::now(), self.history.mark());
        let (question, mut exchange) = self.fleet.ask(slot, question).await;
        let possible = self.history.since(mark);
        if let (Subject::Access { .. }, Ok(reply)) = (question.subject, &mut exchange.reply)
            && let Some(code @ ("UNAUTHENTICATED" | "FORBIDDEN")) = error_code(reply)
        {
            *reply = json!({ "data": { "it": code } });
        }

        let Some(data) = self.data(slot, &question, &exchange).await else { return };
        let verdict = judge(self.product, question, &data["it"], &possible);
        let mut report = self.report.lock();
        report.read(exchange.healthy_for);
        if let Err(complaint) = verdict
            && !report.excuses_read_begun_at(began)
        {
            report.stale(format_args!(
                "{complaint}\n  instance {slot} answered {question:?} with {data}\n  \
                 the possible states were {possible:?}"
            ));
        }
    }

    /// The data of a reply without errors. Any other is a finding, unless a fault excuses it.
    async fn data<'a>(
        &self,
        slot: usize,
        request: &(dyn Debug + Sync),
        exchange: &'a Exchange,
    ) -> Option<&'a Value> {
        let failure = match &exchange.reply {
            Ok(reply) if reply["errors"].is_null() => return Some(&reply["data"]),
            Ok(reply) => reply.to_string(),
            Err(error) => error.clone(),
        };
        if let Some(time) = exchange.healthy_for {
            self.report.lock().failed(format_args!(
                "{failure}\n  came from instance {slot} after {time:.3?}, for {request:?}"
            ));
        }
        sleep(BACKOFF).await;
        None
    }
}
