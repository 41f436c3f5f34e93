//! The community as `freshet-graphql` sees it.

use clap::Args;
use freshet_cache::Loader;
use freshet_graphql::Backend;

use super::flags::{Flag, Flags};
use crate::{
    app::App,
    cached::Cached,
    domain::sessions::{self, Caller},
    error::{Error, Result},
    jwt::{self, Verifier},
    people::{keys, outside},
};

pub type SchemaBuilder = freshet_graphql::SchemaBuilder<Community>;
pub type Finder<K, T> = freshet_graphql::Finder<Community, K, T>;
pub type Shared = freshet_graphql::Shared<Community>;
pub type Personal = freshet_graphql::Personal<Community>;
pub type Timed = freshet_graphql::Timed<Community>;
pub type Writing = freshet_graphql::Writing<Community>;
pub type Subscribing = freshet_graphql::Subscribing<Community>;

pub struct Community {
    pub app: App,
    pub(super) rates: WriteRates,
    verifier: Option<Verifier>,
    flags: Flags,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "The community: rate limits, in calls a minute")]
pub struct WriteRates {
    /// Mutations by one user
    #[arg(long, env = "FRESHET_RATE_WRITE", default_value_t = 180, value_name = "N")]
    pub(super) rate_write: u32,

    /// Password checks from one address
    #[arg(long, env = "FRESHET_RATE_SIGN_IN", default_value_t = 20, value_name = "N")]
    pub(super) rate_sign_in: u32,

    /// New accounts from one address
    #[arg(long, env = "FRESHET_RATE_SIGN_UP", default_value_t = 10, value_name = "N")]
    pub(super) rate_sign_up: u32,
}

impl Community {
    /// `memo_bytes` bounds what is kept to answer viewers' flags.
    pub fn new(app: App, rates: WriteRates, verifier: Option<Verifier>, memo_bytes: usize) -> Self {
        Self { app, rates, verifier, flags: Flags::new(memo_bytes) }
    }
}

impl Backend for Community {
    type Declared = Cached;
    type Viewer = Caller;
    type Flag = Flag;
    type Error = Error;

    fn declared(&self) -> &Cached {
        &self.app.cached
    }

    async fn authenticate(&self, loader: &Loader, token: &[u8]) -> Result<Caller> {
        let cached = &self.app.cached;
        let (user_id, credential) = match &self.verifier {
            Some(verifier) if jwt::is_shaped_like_one(token) => {
                outside::find(cached, loader, &*verifier.verify(token).await?).await?
            }
            _ if keys::is_shaped_like_one(token) => keys::find(cached, loader, token).await?,
            _ => sessions::find(cached, loader, token).await?,
        };
        sessions::admit(cached, loader, user_id, credential).await
    }

    async fn enrol(&self, token: &[u8], refusal: Error) -> Result<()> {
        match &self.verifier {
            Some(verifier) if jwt::is_shaped_like_one(token) && sessions::is_unknown(&refusal) => {
                outside::enrol(&self.app, &*verifier.verify(token).await?).await
            }
            _ => Err(refusal),
        }
    }

    async fn answer(&self, loader: &Loader, viewer: &Caller, flags: &[Flag]) -> Result<Vec<bool>> {
        self.flags.answer(&self.app, loader, viewer, flags).await
    }

    fn problem(&self) -> Option<&'static str> {
        self.app.db.write_problem()
    }

    fn statements(&self) -> Option<u64> {
        Some(self.app.db.statements())
    }
}
