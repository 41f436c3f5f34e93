//! What serving takes, whether it is the community or another application's tables.

use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, builder::BoolishValueParser};
use freshet_cache::{Cache, Options, Redis};
use freshet_graphql::{Backend, Schema, Server, Settings};
use sea_orm::DbBackend;
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};

use super::{Storage, private_redis::PrivateRedis};
use crate::{
    app::policy::Switch,
    database::{Database, Purpose},
    jwt::{self, Verifier},
};

const TUNING: &str = "The cache and the database";

#[derive(Args)]
#[command(next_help_heading = None::<&str>)]
pub struct Hosting {
    /// The address and port to listen on
    #[arg(long, env = "FRESHET_LISTEN", default_value = "127.0.0.1:4000", value_name = "ADDRESS")]
    listen: String,

    /// A redis://, rediss://, redis+sentinel:// or redis+cluster:// URL, or `off` [default: a private Redis]
    #[arg(long, env = "FRESHET_REDIS_URL", hide_env_values = true, value_name = "URL")]
    redis_url: Option<String>,

    /// Also cache in a Redis whose INFO has no master_replid; after it fails over, reads may be stale for up to a second
    #[arg(long, env = "FRESHET_TRUST_UNIDENTIFIED_REDIS", value_parser = BoolishValueParser::new(), help_heading = TUNING)]
    trust_unidentified_redis: bool,

    /// Keep responses, rows and pages in the process too
    #[arg(long, env = "FRESHET_MEMO", default_value = "on", ignore_case = true, help_heading = TUNING)]
    memo: Switch,

    /// How much the process keeps
    #[arg(long, env = "FRESHET_MEMO_MEGABYTES", default_value_t = 64, value_name = "N", value_parser = clap::value_parser!(u16).range(1..), help_heading = TUNING)]
    memo_megabytes: u16,

    /// How many reads may run SQL at once; others wait a second, and then get UNAVAILABLE
    #[arg(long, env = "FRESHET_SQL_CONCURRENCY", default_value_t = 16, value_name = "N", value_parser = clap::value_parser!(u16).range(1..), help_heading = TUNING)]
    sql_concurrency: u16,

    /// Seconds for the database to answer one statement, after which its connections are replaced
    #[arg(long, env = "FRESHET_STATEMENT_TIMEOUT", default_value = "10", value_name = "SECONDS", value_parser = seconds, help_heading = TUNING)]
    statement_timeout: Duration,

    #[command(flatten, next_help_heading = "HTTP")]
    settings: Settings,

    #[command(flatten)]
    jwt: jwt::Settings,
}

/// A port and a Redis, ready for a server.
pub struct Host {
    pub redis: Option<Redis>,
    pub memo_bytes: usize,
    pub readers: usize,
    settings: Settings,
    listener: TcpListener,
    private_redis: Option<PrivateRedis>,
    pub banner: String,
    migrating_command: String,
}

impl Hosting {
    /// `prepare` migrates the database, once all else that can be wrong has been checked.
    pub async fn start(
        self,
        storage: &Storage,
        prepare: impl Future<Output = Result<Database>>,
    ) -> Result<(Host, Database, Option<Verifier>)> {
        let verifier = self.jwt.start()?;
        let listener = listen(&self.listen).await.with_context(|| {
            format!("cannot listen on {}; choose another --listen", self.listen)
        })?;
        let (url, migrated) = (storage.url()?, prepare.await?);
        let (readers, deadline) = (self.sql_concurrency.into(), self.statement_timeout);
        let db = Database::connect(&url, Purpose::Serving { readers, deadline }).await?;
        migrated.pool().connection().close().await?;
        // A Redis that is named still counts the rate limits.
        let caches_alone = storage.tables.is_some() && url.backend() == DbBackend::Sqlite;
        let redis_url = self.redis_url.as_deref().or(caches_alone.then_some("off"));
        let (mut redis, private_redis, mut cache) = choose_redis(redis_url).await?;
        if caches_alone && self.memo == Switch::On {
            cache = "in this process".to_owned();
        }
        if self.trust_unidentified_redis {
            redis = redis.map(|redis| redis.trusting_unidentified("freshet"));
        }

        let memo_bytes =
            if self.memo == Switch::On { usize::from(self.memo_megabytes) << 20 } else { 0 };
        let address = listener.local_addr()?;
        let banner = format!(
            "Freshet is serving GraphiQL at http://{address}\n  GraphQL:  /graphql\n  database: {url}\n  cache:    {cache}"
        );
        Ok((
            Host {
                redis,
                memo_bytes,
                readers,
                settings: self.settings,
                listener,
                private_redis,
                banner,
                migrating_command: storage.command("migrate"),
            },
            db,
            verifier,
        ))
    }

    pub fn takes_tokens(&self) -> bool {
        self.jwt.has_issuer()
    }
}

impl Host {
    /// Without its Redis.
    pub fn options(&self) -> Options {
        let options = Options::default().installing_command(&self.migrating_command);
        options.sql_concurrency(self.readers).copy_bytes(self.memo_bytes / 2)
    }

    pub fn server<B: Backend>(&self, schema: Schema<B>, backend: B, cache: Cache) -> Server<B> {
        let server = Server::new(schema, backend, cache, self.settings.clone());
        server.redis(self.redis.clone()).memo_bytes(self.memo_bytes / 16 * 7)
    }

    /// Serves, with `chores` beside it, until a signal comes. Then it runs `last`, while Redis is still there.
    pub async fn serve<B: Backend>(
        self,
        server: Server<B>,
        chores: impl Future<Output = ()> + Send + 'static,
        last: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let shutdown = termination()?;
        println!("{}", self.banner);
        let chores = tokio::spawn(chores);
        server.serve(self.listener, shutdown).await;
        chores.abort();
        let outcome = last.await;
        if let Some(private) = self.private_redis {
            private.stop().await;
        }
        outcome
    }
}

/// The default backlog of 128 would drop connections when thousands of subscribers come back at once.
async fn listen(address: &str) -> Result<TcpListener> {
    let address = tokio::net::lookup_host(address).await?.next().context("no such host")?;
    let socket = if address.is_ipv4() {
        tokio::net::TcpSocket::new_v4()
    } else {
        tokio::net::TcpSocket::new_v6()
    }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    Ok(socket.listen(4096)?)
}

/// Also returns how to describe the choice.
async fn choose_redis(url: Option<&str>) -> Result<(Option<Redis>, Option<PrivateRedis>, String)> {
    Ok(match url {
        Some(off) if off.eq_ignore_ascii_case("off") => (None, None, "off".to_owned()),
        Some(url) => {
            let redis = Redis::open(url).context("correct --redis-url")?;
            (Some(redis.clone()), None, redis.address().to_owned())
        }
        None => match PrivateRedis::start().await? {
            Some((private, redis)) => (
                Some(redis.clone()),
                Some(private),
                format!("a private Redis, at {}", redis.address()),
            ),
            None => (
                None,
                None,
                "none, as neither redis-server nor valkey-server is on PATH".to_owned(),
            ),
        },
    })
}

fn termination() -> Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .filter(|it| !it.is_zero() && it.as_secs() <= 86_400)
        .ok_or("give a number of seconds, above 0 and up to 86400")
}
