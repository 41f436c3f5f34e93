//! Sends commands to one incarnation of one Redis.
//!
//! Invariant: a reply is returned only if the server that gave it was, just afterwards, still a
//! primary with the replication id that it had when the link was opened. An open socket proves less:
//!
//! 1. A drain clears a key on the primary, which has not yet told its replica.
//! 2. The replica is promoted, and the old primary resyncs from it, getting the key back.
//! 3. A reader asks the old primary, over the socket that it has had all along.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use redis::{
    Cmd, FromRedisValue, Pipeline, RedisError, Value,
    aio::ConnectionLike,
    cluster_routing::{
        MultipleNodeRoutingInfo, Route, RoutingInfo, SingleNodeRoutingInfo, SlotAddr,
    },
};
use tokio::time::timeout;

use crate::{
    Call, Error, identity,
    nickname::{Beacon, Shards},
    target::{Connection, TIMEOUT, Target},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// The hash tags in use on a cluster. More would spread keys better and split batches further.
const CLUSTER_SHARDS: u64 = 64;

/// A connection to one incarnation of one Redis. Clones share it.
#[derive(Clone)]
pub struct Link(Arc<Shared>);

struct Shared {
    connection: Connection,
    proof: Proof,
    identity: OnceLock<String>,
    broken: AtomicBool,
}

/// How the link knows that it still leads to the same Redis.
enum Proof {
    /// Each reply comes with one of these replication ids.
    Primaries(Vec<String>),
    Afterwards(Beacon),
}

impl Link {
    pub(crate) async fn open(
        target: &Target,
        nickname_prefix: Option<&str>,
        former: Option<Self>,
    ) -> Result<Self, Error> {
        let opening = async {
            let mut connection = target.connect().await?;
            let replies = ask_every_primary(&mut connection).await?;
            let ids = replies.iter().map(|reply| identity::primary_id(reply).map(str::to_owned));
            let proof = match (ids.collect::<Result<Vec<_>, _>>(), nickname_prefix) {
                (Err(Error::Anonymous | Error::Unidentified), Some(prefix)) => {
                    Proof::Afterwards(Beacon::new(prefix))
                }
                (ids, _) => Proof::Primaries(ids?),
            };
            let (identity, broken) = (OnceLock::new(), AtomicBool::new(false));
            let link = Self(Arc::new(Shared { connection, proof, identity, broken }));
            let identity = match &link.0.proof {
                Proof::Primaries(ids) => {
                    let mut ids = ids.clone();
                    ids.sort();
                    format!("{}/{}", ids.join("+"), target.database)
                }
                Proof::Afterwards(beacon) => {
                    let former = former.filter(|link| matches!(&link.0.proof, Proof::Afterwards(it) if it.was_just_confirmed()));
                    beacon.nickname(&link, former.as_ref().map(Self::identity)).await?
                }
            };
            link.0.identity.get_or_init(|| identity);
            Ok(link)
        };
        timeout(CONNECT_TIMEOUT, opening).await.map_err(|_| Error::Timeout)?
    }

    /// Changes whenever the server may have gone back to an earlier state.
    pub fn identity(&self) -> &str {
        self.0.identity.get().map_or("", String::as_str)
    }

    /// Whether each reply proves that the server is still the same. If not, only
    /// [`confirm`](Self::confirm) does.
    pub fn is_identified(&self) -> bool {
        matches!(self.0.proof, Proof::Primaries(_))
    }

    /// Fails, and breaks the link, if the server has lost a command that came before an earlier call of
    /// this. It costs nothing on a link that [is identified](Self::is_identified).
    pub async fn confirm(&self) -> Result<(), Error> {
        let Proof::Afterwards(beacon) = &self.0.proof else { return Ok(()) };
        let confirmed = beacon.is_unbroken(self, self.identity()).await;
        confirmed
            .and_then(|it| it.then_some(()).ok_or(Error::Replaced))
            .inspect_err(|_| self.close())
    }

    /// The hash tag for a key with this hash. Keys that share a tag can share a command.
    pub fn shard(&self, hash: u64) -> u64 {
        hash % self.shards()
    }

    fn shards(&self) -> u64 {
        match self.0.connection {
            Connection::Single(_) => 1,
            Connection::Cluster(_) => CLUSTER_SHARDS,
        }
    }

    /// Whether every call now fails with [`Error::NotSent`].
    pub fn is_broken(&self) -> bool {
        self.0.broken.load(Ordering::Relaxed)
    }

    /// Breaks the link, so that the next one looks for the primaries afresh.
    pub fn close(&self) {
        self.0.broken.store(true, Ordering::Relaxed);
    }

    /// Makes one round trip. If the future is dropped or fails, the command may run or not, but once.
    pub async fn send<T: FromRedisValue>(&self, call: Call) -> Result<T, Error> {
        let pipeline = self.with_check(call.command);
        let mut reply = self.exchange(&pipeline, &call.first_key).await?;

        // NOSCRIPT is the one failure that proves that the command did not run.
        if let (Value::ServerError(error), Some(source)) = (&reply, call.script)
            && error.code() == "NOSCRIPT"
        {
            let mut load = redis::cmd("SCRIPT");
            load.arg("LOAD").arg(source);
            self.exchange(&self.with_check(load), &call.first_key).await?;
            reply = self.exchange(&pipeline, &call.first_key).await?;
        }
        Ok(T::from_redis_value(reply.extract_error()?).map_err(RedisError::from)?)
    }

    fn with_check(&self, command: Cmd) -> Pipeline {
        let mut pipeline = Pipeline::with_capacity(2);
        pipeline.add_command(command);
        if self.is_identified() {
            pipeline.add_command(identity::command());
        }
        pipeline
    }

    /// Sends a command followed by the identity check, and returns the command's reply.
    async fn exchange(&self, pipeline: &Pipeline, key: &[u8]) -> Result<Value, Error> {
        if self.is_broken() {
            return Err(Error::NotSent);
        }
        let checked = async {
            let replies = match self.0.connection.clone() {
                Connection::Single(mut server) => {
                    server.req_packed_commands(pipeline, 0, pipeline.len()).await?
                }
                Connection::Cluster(mut cluster) => {
                    let primary =
                        SingleNodeRoutingInfo::SpecificNode(Route::with_key(key, SlotAddr::Master));
                    cluster.route_pipeline(pipeline.clone(), 0, pipeline.len(), primary).await?
                }
            };
            let mut replies = replies.into_iter();
            let reply = replies.next().ok_or(Error::Replaced)?;
            if let Proof::Primaries(known) = &self.0.proof {
                let info = replies.next().ok_or(Error::Replaced)?;
                let id = identity::primary_id(&info)?;
                known.iter().find(|known| *known == id).ok_or(Error::Replaced)?;
            }
            Ok(reply)
        };
        timeout(TIMEOUT, checked).await.unwrap_or(Err(Error::Timeout)).inspect_err(|_| self.close())
    }
}

impl Shards for Link {
    fn count(&self) -> u64 {
        self.shards()
    }

    async fn call<T: FromRedisValue>(&self, call: Call) -> Result<T, Error> {
        self.send(call).await
    }
}

async fn ask_every_primary(connection: &mut Connection) -> Result<Vec<Value>, Error> {
    match connection {
        Connection::Single(server) => {
            Ok(vec![server.req_packed_command(&identity::command()).await?])
        }
        Connection::Cluster(cluster) => {
            let everyone = RoutingInfo::MultiNode((MultipleNodeRoutingInfo::AllMasters, None));
            match cluster.route_command(identity::command(), everyone).await? {
                Value::Map(by_address) => {
                    Ok(by_address.into_iter().map(|(_, reply)| reply).collect())
                }
                refusal => Ok(vec![refusal]),
            }
        }
    }
}
