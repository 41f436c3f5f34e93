//! `freshet serve`.

use std::{net::IpAddr, path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use axum::http::HeaderValue;
use clap::{Args, ValueEnum, builder::BoolishValueParser};
use freshet_cache::{Options, Redis};
use ipnet::IpNet;
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};

use super::{Storage, private_redis::PrivateRedis};
use crate::{
    app::App,
    calendar::Calendar,
    database::{Database, Purpose},
    domain::housekeeping,
    graphql::Api,
    http,
    limits::{self, Limits},
    rate_limit::{RateLimiter, Rates},
};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(Args)]
pub struct Serve {
    /// The address and port to listen on
    #[arg(long, env = "FRESHET_LISTEN", default_value = "127.0.0.1:4000", value_name = "ADDRESS")]
    listen: String,

    /// A redis://, rediss://, redis+sentinel:// or redis+cluster:// URL, or `off` [default: a private Redis]
    #[arg(long, env = "FRESHET_REDIS_URL", hide_env_values = true, value_name = "URL")]
    redis_url: Option<String>,

    /// Also cache in a Redis whose INFO has no master_replid; after it fails over, reads may be stale for up to a second
    #[arg(long, env = "FRESHET_TRUST_UNIDENTIFIED_REDIS", value_parser = BoolishValueParser::new())]
    trust_unidentified_redis: bool,

    /// Keep responses, rows and pages in the process too
    #[arg(long, env = "FRESHET_MEMO", default_value = "on", ignore_case = true)]
    memo: Switch,

    /// How much the process keeps
    #[arg(long, env = "FRESHET_MEMO_MEGABYTES", default_value_t = 64, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    memo_megabytes: u16,

    /// How many reads may run SQL at once; others wait a second, and then get UNAVAILABLE
    #[arg(long, env = "FRESHET_SQL_CONCURRENCY", default_value_t = 16, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    sql_concurrency: u16,

    /// Seconds for the database to answer one statement, after which its connections are replaced
    #[arg(long, env = "FRESHET_STATEMENT_TIMEOUT", default_value = "10", value_name = "SECONDS", value_parser = limits::seconds)]
    statement_timeout: Duration,

    /// The IANA zone of the rankings' periods and the archive's months, the same on all instances
    #[arg(long, env = "FRESHET_TIME_ZONE", default_value = "UTC", value_name = "NAME")]
    time_zone: Calendar,

    /// An origin whose pages may call the API, or *; repeat it, or separate several with commas
    #[arg(long, env = "FRESHET_CORS_ORIGIN", value_delimiter = ',', value_name = "ORIGIN", value_parser = origin)]
    cors_origin: Vec<HeaderValue>,

    /// An address or network whose X-Forwarded-For is believed; repeat it, or separate several with commas
    #[arg(long, env = "FRESHET_TRUSTED_PROXY", value_delimiter = ',', value_name = "NETWORK", value_parser = network)]
    trusted_proxy: Vec<IpNet>,

    /// Answer the X-Freshet-Trace header [default: on only on a loopback address with no trusted proxy]
    #[arg(long, env = "FRESHET_CACHE_TRACE", num_args = 0..=1, default_missing_value = "on", ignore_case = true)]
    cache_trace: Option<Switch>,

    /// Where GraphiQL's npm packages are; without them it loads from a CDN
    #[arg(
        long,
        env = "FRESHET_GRAPHIQL_PACKAGES",
        default_value = "graphiql/node_modules",
        value_name = "FOLDER"
    )]
    graphiql_packages: PathBuf,

    /// Seconds to go on answering after SIGTERM, while no longer ready
    #[arg(long, env = "FRESHET_SHUTDOWN_DELAY", default_value = "1", value_name = "SECONDS", value_parser = limits::seconds)]
    shutdown_delay: Duration,

    /// Apply the rate limits
    #[arg(long, env = "FRESHET_RATE_LIMIT", default_value = "on", ignore_case = true)]
    rate_limit: Switch,

    #[command(flatten)]
    rates: Rates,

    #[command(flatten)]
    limits: Limits,
}

impl Serve {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let listener = listen(&self.listen).await.with_context(|| {
            format!("cannot listen on {}; choose another --listen", self.listen)
        })?;
        let address = listener.local_addr()?;
        let (url, migrated) = (storage.url()?, storage.prepare().await?);
        let (readers, deadline) = (self.sql_concurrency.into(), self.statement_timeout);
        let db = Database::connect(&url, Purpose::Serving { readers, deadline }).await?;
        migrated.pool().connection().close().await?;
        let (mut redis, private, cache) = choose_redis(self.redis_url.as_deref()).await?;
        if self.trust_unidentified_redis {
            redis = redis.map(|redis| redis.trusting_unidentified("freshet"));
        }

        let memo_bytes =
            if self.memo == Switch::On { usize::from(self.memo_megabytes) << 20 } else { 0 };
        let options = Options::default()
            .sql_concurrency(self.sql_concurrency.into())
            .copy_bytes(memo_bytes / 2);
        let app = App::start(db, redis.clone(), options, self.time_zone).await?;
        let limiter = RateLimiter::new(
            (self.rate_limit == Switch::On).then_some(self.rates),
            redis,
            app.cache.clone(),
        );
        let api = Api::new(app.clone(), self.limits, limiter, memo_bytes / 2);

        let is_local = address.ip().is_loopback() && self.trusted_proxy.is_empty();
        let settings = http::Settings {
            cache_trace: self.cache_trace.map_or(is_local, |switch| switch == Switch::On),
            cors_origins: self.cors_origin,
            trusted_proxies: self.trusted_proxy,
            graphiql_packages: self.graphiql_packages,
            shutdown_delay: self.shutdown_delay,
        };
        let shutdown = termination()?;
        println!(
            "Freshet is serving GraphiQL at http://{address}\n  GraphQL:  /graphql\n  database: {url}\n  cache:    {cache}"
        );

        let housekeeping = tokio::spawn(housekeeping::run(app.clone()));
        http::serve(listener, api, settings, shutdown).await;
        housekeeping.abort();
        let flushed = app.views.flush(&app.db).await;
        if let Some(private) = private {
            private.stop().await;
        }
        flushed.context("the last views could not be saved")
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

fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    let origin = match url::Url::parse(text.trim()) {
        Ok(url) if url.origin().is_tuple() && url.path() == "/" => {
            Some(url.origin().ascii_serialization())
        }
        _ => (text.trim() == "*").then(|| "*".to_owned()),
    };
    origin
        .and_then(|origin| origin.try_into().ok())
        .ok_or("give an origin without a path, such as https://example.com")
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .map_err(|_| "give an address or a network, such as 192.0.2.0/24")
}
