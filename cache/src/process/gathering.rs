//! Lets the requests that are ready at the same moment share one command to Redis.
//!
//! On a busy instance they want many of the same keys, which are then sent, read and parsed once. Nothing
//! waits for company: a batch leaves as soon as its thread has run what else was ready.
//!
//! Invariant: a batch is closed before it is sent. Joining one that is on its way would not do:
//!
//! 1. Redis answers a reader with the old title, and the reply is slow.
//! 2. An edit commits, is cleared by another instance, and answers.
//! 3. A second reader wants that title, and joins the first.

use std::{hash::Hash, sync::Arc};

use foldhash::HashMap;
use futures_util::{FutureExt, future::Shared};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::store::{RedisResult, Store};

/// Beyond this a batch takes no more readers, for Redis serves nobody else while it answers one.
const FULL: usize = 256;

/// Gathers questions `Q`, whose answers are `A`.
pub(crate) struct Gathering<Q, A>(Mutex<Option<Batch<Q, A>>>);

struct Batch<Q, A> {
    store: Arc<Store>,
    /// Each with its place among the answers. `None` once the batch is closed.
    questions: Arc<Mutex<Option<HashMap<Q, usize>>>>,
    answers: Answers<A>,
}

type Answers<A> = Shared<oneshot::Receiver<Arc<[A]>>>;

impl<Q, A> Default for Gathering<Q, A> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<Q, A> Gathering<Q, A>
where
    Q: Clone + Eq + Hash + Send + 'static,
    A: Clone + Send + Sync + 'static,
{
    /// Answers each question, in order. `None` stands for any fault of Redis.
    pub async fn ask<F>(
        &self,
        store: &Arc<Store>,
        questions: &[Q],
        send: impl FnOnce(Arc<Store>, Vec<Q>) -> F + Send + 'static,
    ) -> Option<Vec<A>>
    where
        F: Future<Output = RedisResult<Vec<A>>> + Send,
    {
        let (places, answers) = {
            let mut latest = self.0.lock();
            let same_store = latest.as_ref().filter(|batch| Arc::ptr_eq(&batch.store, store));
            same_store.and_then(|batch| batch.join(questions)).unwrap_or_else(|| {
                let (batch, places) = Batch::start(store.clone(), questions, send);
                (places, latest.insert(batch).answers.clone())
            })
        };
        let answers = answers.await.ok()?;
        places.into_iter().map(|place| answers.get(place).cloned()).collect()
    }
}

impl<Q, A> Batch<Q, A>
where
    Q: Clone + Eq + Hash + Send + 'static,
    A: Send + Sync + 'static,
{
    /// It is sent by a task of its own, so that a cancelled reader fails nobody else.
    fn start<F>(
        store: Arc<Store>,
        first: &[Q],
        send: impl FnOnce(Arc<Store>, Vec<Q>) -> F + Send + 'static,
    ) -> (Self, Vec<usize>)
    where
        F: Future<Output = RedisResult<Vec<A>>> + Send,
    {
        let mut questions = HashMap::default();
        let places = add(&mut questions, first);
        let (questions, (answered, answers)) =
            (Arc::new(Mutex::new(Some(questions))), oneshot::channel());
        let batch =
            Self { store: store.clone(), questions: questions.clone(), answers: answers.shared() };
        tokio::spawn(async move {
            tokio::task::yield_now().await;
            let mut closed: Vec<_> = questions.lock().take().into_iter().flatten().collect();
            closed.sort_unstable_by_key(|(_, place)| *place);
            match send(store, closed.into_iter().map(|(question, _)| question).collect()).await {
                Ok(answers) => _ = answered.send(answers.into()),
                Err(error) => tracing::debug!(%error, "reading from the database instead"),
            }
        });
        (batch, places)
    }

    fn join(&self, more: &[Q]) -> Option<(Vec<usize>, Answers<A>)> {
        let mut questions = self.questions.lock();
        let open = questions.as_mut().filter(|questions| questions.len() < FULL)?;
        Some((add(open, more), self.answers.clone()))
    }
}

fn add<Q: Clone + Eq + Hash>(questions: &mut HashMap<Q, usize>, more: &[Q]) -> Vec<usize> {
    questions.reserve(more.len());
    let place = |question| {
        questions.get(question).copied().unwrap_or_else(|| {
            questions.insert(Q::clone(question), questions.len());
            questions.len() - 1
        })
    };
    more.iter().map(place).collect()
}
