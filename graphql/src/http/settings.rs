//! What an operator can set.

use std::{net::IpAddr, path::PathBuf, time::Duration};

use axum::http::HeaderValue;
use clap::{Args, Command, FromArgMatches};
use ipnet::IpNet;

use crate::limits::{self, Limits, rate::Rates};

/// A server's settings. Flatten them into your own `clap` command, or change the default ones.
#[derive(Args, Clone, Debug)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Settings {
    /// An origin whose pages may call the API, or *; repeat it, or separate several with commas
    #[arg(long, env = "FRESHET_CORS_ORIGIN", value_delimiter = ',', value_name = "ORIGIN", value_parser = origin)]
    pub cors_origin: Vec<HeaderValue>,

    /// An address or network whose X-Forwarded-For is believed; repeat it, or separate several with commas
    #[arg(long, env = "FRESHET_TRUSTED_PROXY", value_delimiter = ',', value_name = "NETWORK", value_parser = network)]
    pub trusted_proxy: Vec<IpNet>,

    /// Answer the X-Freshet-Trace header; by default only on a loopback address, and not through a proxy
    #[arg(long, env = "FRESHET_CACHE_TRACE", num_args = 0..=1, default_missing_value = "on", ignore_case = true, value_parser = limits::switch())]
    pub cache_trace: Option<bool>,

    /// Where GraphiQL's npm packages are; without them it loads from a CDN
    #[arg(
        long,
        env = "FRESHET_GRAPHIQL_PACKAGES",
        default_value = "graphiql/node_modules",
        value_name = "FOLDER"
    )]
    pub graphiql_packages: PathBuf,

    /// Seconds to go on answering after SIGTERM, while no longer ready
    #[arg(long, env = "FRESHET_SHUTDOWN_DELAY", default_value = "1", value_name = "SECONDS", value_parser = limits::seconds)]
    pub shutdown_delay: Duration,

    /// The limits on calls in a minute.
    #[command(flatten)]
    pub rates: Rates,

    /// The limits on size, cost and time.
    #[command(flatten)]
    pub limits: Limits,
}

/// The flags' defaults, whatever the environment holds.
impl Default for Settings {
    fn default() -> Self {
        let command = Self::augment_args(Command::new("")).mut_args(|flag| flag.env(None));
        Self::from_arg_matches(&command.get_matches_from([""])).expect("no flag is required")
    }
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
