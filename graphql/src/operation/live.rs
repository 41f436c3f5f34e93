//! Live queries: a result is sent, and made again once anything that it read has changed.
//!
//! Nothing is queued for a subscriber. Whenever they can take a result, they get the latest, unless it is
//! what they already have. Subscribers of one request share its run, and only their flags differ.

use std::{
    convert::Infallible,
    sync::Arc,
    time::{Duration, SystemTime},
};

use freshet_cache::{LEASE, Reads};
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use tokio::{sync::Mutex, time::Instant};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::{
    answering::Api,
    memo::{Answer, has_passed},
    parameters::Source,
    preparation::Prepared,
    reply::{Reply, Verdict},
};
use crate::{
    Backend, Result,
    bounded::Bounded,
    client::Client,
    limits::pace::Pace,
    pulse::{Beat, Listener},
    services::Reader,
};

/// An address's live queries take a quarter of its rate limit at most, and leave the rest to its pages.
const SHARE_OF_RATE: u32 = 4;
/// Where changes are not announced, a result lasts this long. The next beat then comes within a lease.
const UNWATCHED_LIFE: Duration = Duration::from_millis(LEASE.as_millis() as u64 * 3 / 4);
const LOCKS_KEPT: usize = 10_000;

pub(crate) struct LiveQueries<B: Backend> {
    api: Arc<Api<B>>,
    /// The latest result of each request, or `None` if that was not for everyone. Only the memo shares those.
    results: Bounded<Arc<[u8]>, Option<Outcome<B>>>,
    /// By the request's hash. Whoever holds one is running the request for the others.
    locks: quick_cache::sync::Cache<u64, Arc<Mutex<()>>>,
}

type Outcome<B> = (Arc<Answer<B>>, Arc<Basis>);

/// What a result was made from, and when.
struct Basis {
    /// Those of each loader that took part. `None` if a change to any could go unseen.
    reads: Option<Vec<Arc<Reads>>>,
    began: Instant,
    expires: Option<SystemTime>,
}

impl Basis {
    fn is_current(&self, beat: &Beat) -> bool {
        let agrees = |reads: &Arc<Reads>| beat.loader.agrees_with(reads);
        let is_unchanged = || self.reads.as_ref().is_some_and(|reads| reads.iter().all(agrees));
        (self.began >= beat.began || is_unchanged()) && !has_passed(self.expires)
    }

    fn is_outdated(&self, beat: &Beat) -> bool {
        let is_watched = self.reads.is_some() && beat.loader.round().is_some();
        !self.is_current(beat) && (is_watched || beat.began - self.began >= UNWATCHED_LIFE)
    }
}

struct Subscriber<B: Backend> {
    live: Arc<LiveQueries<B>>,
    request: Arc<[u8]>,
    prepared: Prepared<B>,
    client: Client,
    pace: Arc<Pace>,
    listener: Listener,
    /// That of the last response, and that of the token and the flags. `None` before the first.
    bases: Option<[Arc<Basis>; 2]>,
    sent: Option<u128>,
}

impl<B: Backend> LiveQueries<B> {
    pub fn new(api: Arc<Api<B>>) -> Arc<Self> {
        Arc::new(Self {
            api,
            results: Bounded::new(),
            locks: quick_cache::sync::Cache::new(LOCKS_KEPT),
        })
    }

    pub fn follow(
        self: &Arc<Self>,
        request: Arc<[u8]>,
        prepared: Prepared<B>,
        client: Client,
        pace: Arc<Pace>,
    ) -> BoxStream<'static, Reply> {
        let (live, listener) = (self.clone(), self.api.services.pulse.listen());
        let subscriber =
            Subscriber { live, request, prepared, client, pace, listener, bases: None, sent: None };
        stream::unfold(subscriber, |mut it| async { Some((it.next().await, it)) }).boxed()
    }
}

impl<B: Backend> Subscriber<B> {
    async fn next(&mut self) -> Reply {
        loop {
            let beat = match &self.bases {
                None => Beat::now(&self.live.api.services.cache).await,
                Some(_) => self.listener.next().await,
            };
            if self
                .bases
                .as_ref()
                .is_some_and(|bases| !bases.iter().any(|it| it.is_outdated(&beat)))
            {
                continue;
            }
            let began = beat.began;
            let reply = Box::pin(self.refresh(beat)).await.unwrap_or_else(|error| {
                let unwatched = Arc::new(Basis { reads: None, began, expires: None });
                self.bases = Some([unwatched.clone(), unwatched]);
                error.into()
            });
            let digest = xxh3_128(&reply.json);
            if self.sent.replace(digest) != Some(digest) {
                return reply;
            }
        }
    }

    async fn refresh(&mut self, mut beat: Beat) -> Result<Reply> {
        let (answer, basis, reader) = self.outcome(&mut beat).await?;
        let json = answer.response.fill(&self.live.api.services.backend, &reader).await?.json;
        let reads = reader.loader.reads().map(|reads| vec![Arc::new(reads)]);
        let own = Basis { reads, began: beat.began, expires: None };
        self.bases = Some([basis, Arc::new(own)]);
        Ok(Reply::of(&answer.response, json, Verdict::Queried))
    }

    /// Takes another's result, or makes one. `beat` moves on if that means waiting for the rate limit.
    async fn outcome(
        &mut self,
        beat: &mut Beat,
    ) -> Result<(Arc<Answer<B>>, Arc<Basis>, Reader<B>)> {
        let (live, pace) = (self.live.clone(), self.pace.clone());
        let mut outcome = self.shared(beat);
        if outcome.is_none() {
            let mut turn = None;
            if self.bases.is_some() {
                turn = Some(pace.turn().await);
                *beat = self.listener.latest().unwrap_or_else(|| beat.clone());
            }
            let _running = live.lock(&self.request).await;
            outcome = self.shared(beat);
            if outcome.is_none() {
                if let Some(turn) = turn {
                    let limiter = &live.api.services.limiter;
                    turn.spend(limiter.address_interval() * SHARE_OF_RATE);
                    // The pace alone holds it back. Waiting here would hold back those who share the run.
                    let _ = limiter.admit_address(self.client.network, 1).await;
                }
                outcome = Some(self.run(beat).await?);
            }
        }
        let (answer, basis) = outcome.expect("it has been found or made");
        Ok((answer, basis, self.reader(beat).await?))
    }

    /// The first result must show every earlier write. A later one need only be no older than the last.
    fn shared(&self, beat: &Beat) -> Option<Outcome<B>> {
        self.live.results.get(&self.request)?.filter(|(_, basis)| match &self.bases {
            Some([last, _]) if basis.began >= last.began => !basis.is_outdated(beat),
            _ => basis.is_current(beat),
        })
    }

    async fn run(&self, beat: &Beat) -> Result<Outcome<B>> {
        let (api, source, client) =
            (&self.live.api, Source::Json(&self.request), self.client.anew());
        // The token is checked apart, so that its row is not among the reads of a shared result.
        let reader = Reader { loader: beat.loader.recording(), ..self.reader(beat).await? };
        // Patched even if it is current, so that the patches' rows are among the reads.
        let answer = match api.patch(source, &client, &reader).await {
            Some(answer) => answer,
            None => api.query(&self.prepared, source, &client, &reader, true).await?,
        };
        let first = reader.loader.reads().filter(|_| !answer.response.has_failed).map(Arc::new);
        let reads = [first].into_iter().chain(answer.later_reads.iter().cloned()).collect();
        let bytes = self.request.len()
            + if answer.is_for_everyone() { answer.response.size() * 2 } else { 0 };
        let basis = Arc::new(Basis { reads, began: beat.began, expires: answer.expires });
        let shared = answer.is_for_everyone().then(|| (answer.clone(), basis.clone()));
        self.live.results.insert(self.request.clone(), shared, bytes);
        Ok((answer, basis))
    }

    async fn reader(&self, beat: &Beat) -> Result<Reader<B>> {
        self.live.api.services.reader(&self.client, beat.loader.recording()).await
    }
}

impl<B: Backend> LiveQueries<B> {
    /// Nobody waits for a result that is private.
    async fn lock(&self, request: &Arc<[u8]>) -> Option<tokio::sync::OwnedMutexGuard<()>> {
        if matches!(self.results.get(request), Some(None)) {
            return None;
        }
        let Ok(lock) = self
            .locks
            .get_or_insert_with(&xxh3_64(request), || Ok::<_, Infallible>(Arc::default()));
        Some(lock.lock_owned().await)
    }
}
