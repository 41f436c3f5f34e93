//! Calls memoised functions.
//!
//! Each thing that a function reads has a version: a token that the drain deletes. A result is stored
//! under the versions that were in place before it was computed, so it is never found after a change.
//!
//! A function that stays in the process has no versions in Redis. The loader's round stands in for them,
//! since that is another after any change.

use std::{
    sync::Arc,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use sea_orm::{DatabaseConnection, DbErr};
use serde::{Serialize, de::DeserializeOwned};
use tokio::time::sleep;

use super::batch::Batch;
use crate::{
    Error, Function, Loader,
    catalog::{FunctionDef, Row},
    process::{counters::Origin, flight::Outcome},
    store::{
        LIFETIME, SHORT_LIFETIME, Space, Subject,
        cell::{Cell, Swap},
        jittered, new_token,
    },
};

/// How long others wait for an instance that died while computing. A live one renews its claim.
const CLAIM: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);
/// A result whose versions have changed is garbage that only its expiry removes.
const RESULT_LIFETIME: Duration = Duration::from_secs(600);

/// What [`Loader::call_on_terms`] asks of a call.
pub struct Terms<'a, V, Permit> {
    /// Redis keeps the result under this, in place of the arguments. Calls that share it replace each
    /// other's results, so `accept` must tell them apart.
    pub slot: Option<u16>,
    /// A stored result that fails this is computed again.
    pub accept: &'a (dyn Fn(&V) -> bool + Sync),
    /// Computing waits for this before it waits for its turn at SQL, and holds what this gives.
    pub turn: Permit,
}

impl Loader {
    /// Returns the function's cached result for `arguments`, or runs `compute` and caches that.
    ///
    /// `compute` should read through the connection that it is given, outside any transaction that
    /// began earlier, and not through a loader, which may be older. Its errors are not cached.
    ///
    /// Concurrent callers share one computation, across instances too. While Redis is at fault, a
    /// function with only a lifetime runs once per instance, and one that reads tables on every call.
    pub async fn call<A, V, E, F>(
        &self,
        function: Function<A, V>,
        arguments: &A,
        compute: impl FnOnce(DatabaseConnection) -> F,
    ) -> Result<Arc<V>, E>
    where
        A: Serialize + Sync + 'static,
        V: Serialize + DeserializeOwned + Send + Sync + 'static,
        E: From<Error>,
        F: Future<Output = Result<V, E>>,
    {
        let terms = Terms { slot: None, accept: &|_| true, turn: async { Ok(()) } };
        self.call_on_terms(function, arguments, terms, compute).await
    }

    /// Like [`call`](Self::call), for a caller who can tell whether a stored result is still good.
    pub async fn call_on_terms<A, V, E, F, Held>(
        &self,
        function: Function<A, V>,
        arguments: &A,
        Terms { slot, accept, turn }: Terms<'_, V, impl Future<Output = Result<Held, E>>>,
        compute: impl FnOnce(DatabaseConnection) -> F,
    ) -> Result<Arc<V>, E>
    where
        A: Serialize + Sync + 'static,
        V: Serialize + DeserializeOwned + Send + Sync + 'static,
        E: From<Error>,
        F: Future<Output = Result<V, E>>,
    {
        let def = &self.engine().catalog.functions[function.index];
        let accept = &|row: &Row| row.value.downcast_ref().is_some_and(accept);
        let subject =
            Subject { space: Space::Results(function.index), key: to_json(arguments)?.into() };
        if let Some(row) = self.copy(&subject).flatten().filter(accept) {
            return Ok(row.typed());
        }
        let watched = def.watches.iter().enumerate().filter_map(|(watch, it)| {
            Some(Subject {
                space: Space::Watch { function: function.index, watch },
                key: (it.partition_of)(arguments)?,
            })
        });
        let call = Call {
            batch: self.sources().batch(),
            def,
            round: self.round(),
            watched: watched.collect(),
            parse: Row::parse::<V>,
            accept,
        };

        let computation = async {
            let _turn = turn.await?;
            let computing = compute(self.engine().db.connection());
            let value = if def.watches.is_empty() {
                computing.await?
            } else {
                self.confirmed(&call.batch, computing).await?
            };
            let json = to_json(&value)?;
            Ok::<_, E>((Row { value: Arc::new(value), size: json.len() }, json))
        };
        let key = slot.map_or_else(|| subject.key.clone(), |it| it.to_be_bytes()[..].into());
        let stored = Subject { space: subject.space, key };
        let (row, origin) =
            Box::pin(call.run(stored, computation)).await.inspect_err(|_| self.spoil())?;
        call.batch.finish([(subject.space, origin)]);

        if def.lifetime.is_some() {
            self.spoil();
        } else {
            let slots: Vec<_> =
                call.watched.iter().flat_map(|it| self.engine().slots_of(it)).collect();
            self.note(&slots);
            self.keep_copy(&subject, &Some(row.clone()), &slots);
        }
        Ok(row.typed())
    }

    /// Reads from the database each time, for what must not be kept even in the process.
    /// No [`Memo`](crate::Memo) keeps what is made from it, and nothing tells when it has changed.
    pub async fn read_uncached<V, E: From<Error>, F: Future<Output = Result<V, E>>>(
        &self,
        read: impl FnOnce(DatabaseConnection) -> F,
    ) -> Result<V, E> {
        self.spoil();
        self.confirmed(&self.sources().batch(), read(self.engine().db.connection())).await
    }

    /// Runs SQL in its turn, and fails unless it was the primary that answered.
    async fn confirmed<V, E: From<Error>>(
        &self,
        batch: &Batch,
        reading: impl Future<Output = Result<V, E>>,
    ) -> Result<V, E> {
        let confirmed = async {
            let value = reading.await?;
            batch.primary().confirm().await.map_err(Error::from)?;
            Ok::<_, E>(value)
        };
        batch.sql::<_, E>(self.engine().db.in_time_if_asked(confirmed)).await
    }
}

struct Call<'a> {
    batch: Batch,
    def: &'a FunctionDef,
    round: Option<u64>,
    watched: Vec<Subject>,
    parse: fn(&[u8]) -> Option<Row>,
    accept: &'a (dyn Fn(&Row) -> bool + Sync),
}

enum Claim {
    Found(Outcome),
    Mine(String),
    Alone,
}

impl Call<'_> {
    async fn run<E>(
        &self,
        mut subject: Subject,
        computation: impl Future<Output = Result<(Row, Vec<u8>), E>>,
    ) -> Result<(Row, Origin), E> {
        let Some(versions) = self.versions().await else {
            return Ok((computation.await?.0, Origin::Sql));
        };
        subject.key.extend_from_slice(versions.as_bytes());

        let calls = &self.batch.engine().in_flight.calls.0;
        let Ok(shared) = calls
            .get_or_insert_with(&subject, || Ok::<_, std::convert::Infallible>(Arc::default()));
        let mut shared = shared.lock().await;
        if let Some(outcome) =
            shared.as_ref().filter(|it| it.expires > now() && (self.accept)(&it.row))
        {
            return Ok((outcome.row.clone(), Origin::Process));
        }
        let (outcome, origin) = match self.await_claim(&subject).await {
            Claim::Found(outcome) => (outcome, Origin::Redis),
            Claim::Mine(token) => {
                (self.compute(&subject, Some(token), computation).await?, Origin::Sql)
            }
            Claim::Alone => (self.compute(&subject, None, computation).await?, Origin::Sql),
        };
        // A result that only time ends stays here, to outlast a fault of Redis.
        if !self.watched.is_empty() {
            calls.remove(&subject);
        }
        Ok((shared.insert(outcome).row.clone(), origin))
    }

    async fn versions(&self) -> Option<String> {
        if self.watched.is_empty() {
            return Some(String::new());
        }
        if self.def.is_process_only {
            return self.round.map(|round| format!("@{round}"));
        }
        let (token, mut claims) =
            (new_token(), self.watched.iter().map(|it| (it.clone(), false)).collect::<Vec<_>>());
        // A second try replaces corrupt versions.
        for _ in 0..2 {
            let mut versions = String::new();
            let cells =
                self.batch.redis(|store| store.claim(&claims, &token, jittered(LIFETIME))).await?;
            for ((_, corrupt), cell) in claims.iter_mut().zip(cells) {
                *corrupt = !matches!(cell, Cell::Token(_));
                if let Cell::Token(version) = cell {
                    versions += &version;
                }
            }
            if claims.iter().all(|(_, corrupt)| !corrupt) {
                return Some(versions);
            }
        }
        None
    }

    async fn await_claim(&self, subject: &Subject) -> Claim {
        if self.def.is_process_only {
            return Claim::Alone;
        }
        let mut claim = [(subject.clone(), false)];
        loop {
            let token = new_token();
            let cells = self
                .batch
                .redis(|store| store.claim(&claim, &token, CLAIM.as_millis() as u64))
                .await;
            let [(_, corrupt)] = &mut claim;
            match cells.and_then(|mut cells| cells.pop()) {
                None => return Claim::Alone,
                Some(Cell::Token(held)) if held == token => return Claim::Mine(token),
                Some(Cell::Token(_)) => {
                    *corrupt = false;
                    sleep(POLL).await;
                }
                Some(Cell::Value { payload, .. }) => match self.parse_outcome(&payload) {
                    Some(outcome) => return Claim::Found(outcome),
                    None => *corrupt = true,
                },
                Some(_) => *corrupt = true,
            }
        }
    }

    fn parse_outcome(&self, payload: &[u8]) -> Option<Outcome> {
        let (expires, json) = payload.split_first_chunk()?;
        Some(Outcome {
            row: (self.parse)(json).filter(self.accept)?,
            expires: u64::from_be_bytes(*expires),
        })
    }

    /// If this is cancelled, the claim lapses and another caller takes over.
    async fn compute<E>(
        &self,
        subject: &Subject,
        token: Option<String>,
        computation: impl Future<Output = Result<(Row, Vec<u8>), E>>,
    ) -> Result<Outcome, E> {
        let lifetime =
            self.def.lifetime.map_or_else(|| jittered(RESULT_LIFETIME), |it| it.as_millis() as u64);
        let expires = now().saturating_add(lifetime);
        let Some(token) = token else { return Ok(Outcome { row: computation.await?.0, expires }) };

        let replace_claim = async |with, milliseconds| {
            let swap =
                [Swap { subject: subject.clone(), token: token.clone(), with, milliseconds }];
            self.batch.redis(|store| store.swap(&swap)).await;
        };
        let renewing = async {
            loop {
                sleep(CLAIM / 4).await;
                replace_claim(Cell::Token(token.clone()), CLAIM.as_millis() as u64).await;
            }
        };
        let computed = tokio::select! {
            computed = computation => computed,
            never = renewing => never,
        };
        let with = match &computed {
            Ok((_, json)) => Cell::Value {
                fill: token.clone(),
                payload: [&expires.to_be_bytes(), &json[..]].concat(),
            },
            Err(_) => Cell::Empty,
        };
        let mut milliseconds = expires.saturating_sub(now()).max(1);
        // Anyone can ask for what does not exist, so that must not stay long.
        if self.def.lifetime.is_none()
            && computed.as_ref().is_ok_and(|(_, json)| matches!(&json[..], b"[]" | b"null"))
        {
            milliseconds = jittered(SHORT_LIFETIME);
        }
        replace_claim(with, milliseconds).await;
        Ok(Outcome { row: computed?.0, expires })
    }
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

fn to_json(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    serde_json::to_vec(value).map_err(|error| DbErr::Json(error.to_string()).into())
}
