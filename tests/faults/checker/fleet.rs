//! The instances under test, and which of them a request may rely on.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use freshet_testkit::{Server, Site};
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde_json::Value;

use super::application::{self, Application};
use super::cast::{Cast, Member};
use super::change::Change;
use super::model::Author;
use super::question::Question;

pub const INSTANCES: usize = 3;

/// What is served.
#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    Community,
    Tables,
}

enum Content {
    Community(Cast),
    Tables(Box<Application>),
}

pub struct Request {
    pub caller: Option<Member>,
    pub query: String,
    pub variables: Value,
}

pub struct Exchange {
    /// The whole reply, or a description of why none came.
    pub reply: Result<Value, String>,
    /// How long it took, if the instance and the database were healthy all that time.
    pub healthy_for: Option<Duration>,
}

/// Whether something is broken on purpose. It counts each change, so it is odd during an outage.
#[derive(Default)]
pub struct Health(AtomicU64);

impl Health {
    /// Call it before breaking the thing.
    pub fn fail(&self) {
        self.0.fetch_add(1, Ordering::SeqCst);
    }

    /// Call it after the thing is mended.
    pub fn recover(&self) {
        self.0.fetch_add(1, Ordering::SeqCst);
    }

    /// `None` during an outage, and otherwise a number that lasts until the next.
    pub fn spell(&self) -> Option<u64> {
        Some(self.0.load(Ordering::SeqCst)).filter(|changes| changes % 2 == 0)
    }
}

pub struct Instance {
    pub server: Server,
    pub health: Health,
}

/// What a load balancer would see: a few slots, each with an instance that can be replaced.
pub struct Fleet {
    pub site: Site,
    pub database_health: Health,
    content: Content,
    flags: [Vec<String>; INSTANCES],
    slots: Mutex<Vec<Arc<Instance>>>,
}

impl Fleet {
    /// Fills an empty site with the cast, and starts an instance with each of `flags`.
    pub async fn start(site: Site, product: Product, mut flags: [Vec<String>; INSTANCES]) -> Self {
        let content = match product {
            Product::Community => Content::Community(Cast::import(&site).await),
            Product::Tables => {
                flags.iter_mut().for_each(|flags| flags.push(application::FLAG.to_owned()));
                Content::Tables(Application::install(&site).await.into())
            }
        };
        let starts = flags.iter().enumerate().map(|(slot, flags)| serve(&site, slot, flags));
        let slots = Mutex::new(join_all(starts).await);
        Self { site, database_health: Health::default(), content, flags, slots }
    }

    pub(super) fn application(&self) -> Option<&Application> {
        if let Content::Tables(application) = &self.content { Some(application) } else { None }
    }

    pub fn instance(&self, slot: usize) -> Arc<Instance> {
        self.slots.lock()[slot].clone()
    }

    pub fn instances(&self) -> Vec<Arc<Instance>> {
        self.slots.lock().clone()
    }

    /// Starts a new instance, sends `slot`'s requests to it once it is ready, and returns the old.
    pub async fn replace(&self, slot: usize) -> Arc<Instance> {
        let new = serve(&self.site, slot, &self.flags[slot]).await;
        std::mem::replace(&mut self.slots.lock()[slot], new)
    }

    /// Kills every instance, and puts one without any cache in the first slot.
    pub async fn leave_only_the_database(&self) {
        for instance in self.instances() {
            instance.server.kill();
        }
        let mut flags = self.flags[0].clone();
        flags.retain(|flag| !flag.starts_with("--redis-url"));
        flags.push("--redis-url=off".to_owned());
        let uncached = serve(&self.site, 0, &flags).await;
        self.slots.lock()[0] = uncached;
    }

    /// Takes author number `index` to the state `after`.
    pub(super) async fn make(
        &self,
        slot: usize,
        index: usize,
        change: Change,
        after: &Author,
    ) -> Exchange {
        let instance = self.instance(slot);
        let making = async {
            match &self.content {
                Content::Community(cast) => {
                    send(&instance.server, cast, change.request(index, after)).await
                }
                Content::Tables(application) => {
                    application.make(&instance.server, index, change, after).await
                }
            }
        };
        self.exchange(&instance, making).await
    }

    /// Also gives the question that it has put, which may be a simpler one.
    pub(super) async fn ask(&self, slot: usize, question: Question) -> (Question, Exchange) {
        let instance = self.instance(slot);
        match &self.content {
            Content::Community(cast) => (
                question,
                self.exchange(&instance, send(&instance.server, cast, question.request())).await,
            ),
            Content::Tables(_) => {
                let question = application::answerable(question);
                (
                    question,
                    self.exchange(&instance, application::ask(&instance.server, question)).await,
                )
            }
        }
    }

    async fn exchange(
        &self,
        instance: &Instance,
        reply: impl Future<Output = Result<Value, String>>,
    ) -> Exchange {
        let spells = || instance.health.spell().zip(self.database_health.spell());
        let (before, start) = (spells(), Instant::now());
        let reply = reply.await;
        Exchange {
            reply,
            healthy_for: (before.is_some() && before == spells()).then(|| start.elapsed()),
        }
    }
}

async fn send(server: &Server, cast: &Cast, request: Request) -> Result<Value, String> {
    let client =
        request.caller.map_or_else(|| server.anonymous(), |it| server.client(cast.token(it)));
    client
        .try_request(&request.query, request.variables)
        .await
        .map_err(|error| format!("{error:?}"))
}

/// The last slot keeps nothing in its process, so that all of its reads go to Redis.
async fn serve(site: &Site, slot: usize, flags: &[String]) -> Arc<Instance> {
    let memo = if slot == INSTANCES - 1 { "--memo=off" } else { "--memo=on" };
    let flags: Vec<_> = flags.iter().map(String::as_str).chain([memo]).collect();
    let server = site.serve(&flags).await;
    Arc::new(Instance { server, health: Health::default() })
}
