//! The flags that every server has.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum, builder::BoolishValueParser};
use freshet_cache::Redis;
use freshet_graphql::Settings;
use tokio::net::TcpListener;

use super::{host::Host, private_redis::PrivateRedis};
use crate::{
    database::{Database, DatabaseUrl},
    dialect::Purpose,
    jobs::Jobs,
    jwt,
};

const TUNING: &str = "The cache and the database";

/// The flags that every server has.
#[derive(Args)]
#[command(about = None, long_about = None, next_help_heading = None::<&str>)]
pub struct Hosting {
    /// The address and port to listen on
    #[arg(long, env = "FRESHET_LISTEN", default_value = "127.0.0.1:4000", value_name = "ADDRESS")]
    listen: String,

    /// Serve /metrics on this address and port, in place of --listen
    #[arg(long, env = "FRESHET_METRICS_LISTEN", value_name = "ADDRESS", help_heading = "HTTP")]
    metrics_listen: Option<String>,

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

    /// Seconds for the database to answer one statement, after which its connections are replaced; a filter or an aggregate gets half
    #[arg(long, env = "FRESHET_STATEMENT_TIMEOUT", default_value = "10", value_name = "SECONDS", value_parser = seconds, help_heading = TUNING)]
    statement_timeout: Duration,

    #[command(flatten, next_help_heading = "HTTP")]
    settings: Settings,

    /// Fields of mutations by one user
    #[arg(
        long,
        env = "FRESHET_RATE_WRITE",
        default_value_t = 180,
        value_name = "N",
        help_heading = "Rate limits, in calls a minute"
    )]
    rate_write: u32,

    #[command(flatten)]
    jwt: jwt::Settings,
}

/// What a server needs to know of its database before it starts.
pub struct Launch {
    /// Where the database is.
    pub url: DatabaseUrl,
    /// The command that installs what the cache needs, for messages to advise.
    pub migrating_command: String,
    /// The process keeps no data in Redis, and so needs no private one.
    pub caches_alone: bool,
}

/// A flag's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[expect(missing_docs, reason = "clap would print them under each such flag")]
pub enum Switch {
    On,
    Off,
}

impl Hosting {
    /// `prepare` migrates the database, once all else that can be wrong has been checked.
    pub async fn start(
        self,
        Launch { url, migrating_command, caches_alone }: Launch,
        prepare: impl Future<Output = Result<Database>>,
    ) -> Result<Host> {
        let mut jobs = Jobs::default();
        let verifier = self.jwt.start(&mut jobs)?;
        let listener = listen("--listen", &self.listen).await?;
        let metrics_listener = match &self.metrics_listen {
            Some(address) => Some(listen("--metrics-listen", address).await?),
            None => None,
        };
        let migrated = prepare.await?;
        let (readers, deadline) = (self.sql_concurrency.into(), self.statement_timeout);
        let db = Database::connect(&url, Purpose::Serving { readers, deadline }).await?;
        migrated.close().await?;
        // A Redis that is named still counts the rate limits.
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
        let mut banner = format!(
            "Freshet is serving at http://{address}\n  GraphQL:  /graphql\n  GraphiQL: /graphiql\n  database: {url}\n  cache:    {cache}"
        );
        if let Some(listener) = &metrics_listener {
            banner += &format!("\n  metrics:  http://{}/metrics", listener.local_addr()?);
        }
        Ok(Host {
            db: Arc::new(db),
            url,
            redis,
            verifier: verifier.map(Arc::new),
            jobs,
            memo_bytes,
            readers,
            rate_write: self.rate_write,
            banner,
            migrating_command,
            settings: self.settings,
            listener,
            metrics_listener,
            private_redis,
        })
    }

    /// Whether an outside provider is named.
    pub fn takes_tokens(&self) -> bool {
        self.jwt.has_issuer()
    }
}

async fn listen(flag: &str, address: &str) -> Result<TcpListener> {
    bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}; choose another {flag}"))
}

/// The default backlog of 128 would drop connections when thousands of subscribers come back at once.
async fn bind(address: &str) -> Result<TcpListener> {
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

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .filter(|it| !it.is_zero() && it.as_secs() <= 86_400)
        .ok_or("give a number of seconds, above 0 and up to 86400")
}
