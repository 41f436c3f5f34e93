//! The community as `freshet-graphql` sees it.

use std::sync::Arc;

use clap::Args;
use freshet_cache::Loader;
use freshet_graphql::Backend;
use freshet_host::{Error, Result};
use futures_util::future::BoxFuture;

use super::flags::{Flag, Flags};
use crate::{access::Caller, app::App};

pub type SchemaBuilder = freshet_graphql::SchemaBuilder<Community>;
pub type Finder<K, T> = freshet_graphql::Finder<Community, K, T>;
/// What a finder gives for its keys.
pub type Found<T> = Result<Vec<Option<Arc<T>>>>;
pub type Shared = freshet_graphql::Shared<Community>;
pub type Personal = freshet_graphql::Personal<Community>;
pub type Timed = freshet_graphql::Timed<Community>;
pub type Writing = freshet_graphql::Writing<Community>;
pub type Subscribing = freshet_graphql::Subscribing<Community>;

/// Finds out who holds a token. The features that issue tokens are above this, so it is handed in.
pub trait Authenticator: Send + Sync {
    fn identify<'a>(&'a self, loader: &'a Loader, token: &'a [u8])
    -> BoxFuture<'a, Result<Caller>>;

    /// See [`Backend::enrol`].
    fn enrol<'a>(
        &'a self,
        app: &'a App,
        token: &'a [u8],
        refusal: Error,
    ) -> BoxFuture<'a, Result<()>>;
}

pub struct Community {
    pub app: App,
    pub rates: AccountRates,
    pub rate_write: u32,
    authenticator: Box<dyn Authenticator>,
    flags: Flags,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "The community: rate limits, in calls a minute")]
pub struct AccountRates {
    /// Password checks from one address
    #[arg(long, env = "FRESHET_RATE_SIGN_IN", default_value_t = 20, value_name = "N")]
    pub rate_sign_in: u32,

    /// New accounts from one address
    #[arg(long, env = "FRESHET_RATE_SIGN_UP", default_value_t = 10, value_name = "N")]
    pub rate_sign_up: u32,

    /// Images from one user
    #[arg(long, env = "FRESHET_RATE_UPLOAD", default_value_t = 30, value_name = "N")]
    pub rate_upload: u32,
}

impl Community {
    /// `memo_bytes` bounds what is kept to answer viewers' flags.
    pub fn new(
        app: App,
        rates: AccountRates,
        rate_write: u32,
        authenticator: Box<dyn Authenticator>,
        memo_bytes: usize,
    ) -> Self {
        Self { app, rates, rate_write, authenticator, flags: Flags::new(memo_bytes) }
    }
}

impl Backend for Community {
    /// Each resolver is given the handles that it reads, when its field is defined.
    type Declared = ();
    type Viewer = Caller;
    type Flag = Flag;
    type Error = Error;

    fn declared(&self) -> &() {
        &()
    }

    async fn authenticate(&self, loader: &Loader, token: &[u8]) -> Result<Caller> {
        self.authenticator.identify(loader, token).await
    }

    async fn enrol(&self, token: &[u8], refusal: Error) -> Result<()> {
        self.authenticator.enrol(&self.app, token, refusal).await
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
