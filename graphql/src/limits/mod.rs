//! The bounds on one caller. Each is far above what a real page or the introspection query needs.

pub(crate) mod budget;
mod network;
pub(crate) mod pace;
pub(crate) mod rate;

use std::time::Duration;

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};

pub(crate) use network::Network;

/// The limits on size, cost and time.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Limits", about = None)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in a request's body or a socket's message
    #[arg(long, env = "FRESHET_MAX_BODY_BYTES", default_value_t = 4 << 20, value_name = "N")]
    pub max_body_bytes: usize,

    /// Levels of nesting in a document or its variables, fragments included
    #[arg(long, env = "FRESHET_MAX_DEPTH", default_value_t = 64, value_name = "N")]
    pub max_depth: usize,

    /// Names, values and punctuation in a document, or in a request's JSON
    #[arg(long, env = "FRESHET_MAX_TOKENS", default_value_t = 30_000, value_name = "N")]
    pub max_tokens: usize,

    /// Fields in a document once its fragments are spread
    #[arg(long, env = "FRESHET_MAX_FIELDS", default_value_t = 5000, value_name = "N")]
    pub max_fields: usize,

    /// Aliases in a document once its fragments are spread
    #[arg(long, env = "FRESHET_MAX_ALIASES", default_value_t = 500, value_name = "N")]
    pub max_aliases: usize,

    /// Fragments defined in a document
    #[arg(long, env = "FRESHET_MAX_FRAGMENTS", default_value_t = 300, value_name = "N")]
    pub max_fragments: usize,

    /// Operations in a batch
    #[arg(long, env = "FRESHET_MAX_BATCH", default_value_t = 50, value_name = "N")]
    pub max_batch: usize,

    /// Cost of a request: about the number of fields that its answer can have
    #[arg(long, env = "FRESHET_MAX_COST", default_value_t = 100_000, value_name = "N")]
    pub max_cost: usize,

    /// Bytes of bodies and other long text in one answer
    #[arg(long, env = "FRESHET_MAX_ANSWER_BYTES", default_value_t = 32 << 20, value_name = "N")]
    pub max_answer_bytes: usize,

    /// Open WebSockets from one address
    #[arg(long, env = "FRESHET_MAX_SOCKETS", default_value_t = 200, value_name = "N")]
    pub max_sockets: usize,

    /// Running operations on one WebSocket
    #[arg(long, env = "FRESHET_MAX_SUBSCRIPTIONS", default_value_t = 100, value_name = "N")]
    pub max_subscriptions: usize,

    /// Live queries on one WebSocket
    #[arg(long, env = "FRESHET_MAX_LIVE_QUERIES", default_value_t = 20, value_name = "N")]
    pub max_live_queries: usize,

    /// Seconds to send a connection's first head, any body, or a socket's first message
    #[arg(long, env = "FRESHET_READ_TIMEOUT", default_value = "10", value_name = "SECONDS", value_parser = seconds)]
    pub read_timeout: Duration,

    /// Seconds to answer an operation
    #[arg(long, env = "FRESHET_ANSWER_TIMEOUT", default_value = "30", value_name = "SECONDS", value_parser = seconds)]
    pub answer_timeout: Duration,
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds, up to 86400")
}

pub(crate) fn switch() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["on", "off"]).map(|text| text.eq_ignore_ascii_case("on"))
}
