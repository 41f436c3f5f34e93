//! Lets many callers share one run of a repeated job, but only a run that began after they asked.

use tokio::sync::{mpsc, oneshot};

pub(crate) fn channel<T>() -> (NextRound<T>, Rounds<T>) {
    let (sender, arrivals) = mpsc::unbounded_channel();
    (NextRound(sender), Rounds { arrivals, waiting: Vec::new() })
}

/// The callers' side.
pub(crate) struct NextRound<T>(mpsc::UnboundedSender<oneshot::Sender<T>>);

/// The job's side. Those who wait for a round that is not finished go on to the next.
pub(crate) struct Rounds<T> {
    arrivals: mpsc::UnboundedReceiver<oneshot::Sender<T>>,
    waiting: Vec<oneshot::Sender<T>>,
}

impl<T> NextRound<T> {
    /// `None` if the job has ended.
    pub async fn wait(&self) -> Option<T> {
        let (sender, outcome) = oneshot::channel();
        self.0.send(sender).ok()?;
        outcome.await.ok()
    }
}

impl<T: Clone> Rounds<T> {
    /// Returns once somebody is waiting. It can be cancelled without losing them.
    pub async fn wanted(&mut self) {
        if self.waiting.is_empty()
            && self.arrivals.recv_many(&mut self.waiting, usize::MAX).await == 0
        {
            std::future::pending().await
        }
    }

    /// Admits everyone who has asked so far.
    pub fn begin(&mut self) {
        self.waiting.retain(|caller| !caller.is_closed());
        self.waiting.extend(std::iter::from_fn(|| self.arrivals.try_recv().ok()));
    }

    pub fn finish(&mut self, outcome: &T) {
        for caller in self.waiting.drain(..) {
            let _ = caller.send(outcome.clone());
        }
    }
}
