//! Limits calls in each minute, across instances.
//!
//! Redis counts the calls granted in a caller's minute. An instance takes a small [share](share_of) of the
//! limit at a time and spends that locally, so generous limits cost no round trip for most calls, and tight ones
//! are exact. Without Redis each instance applies the whole limit by itself.

use std::{
    fmt::{self, Display},
    sync::Arc,
    time::{Duration, Instant},
};

use clap::Args;
use freshet_cache::Cache;
use freshet_redis::{Redis, script};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::Network;
use crate::error::{Error, Result};

const WINDOW: Duration = Duration::from_secs(60);
const CALLERS_KEPT: usize = 50_000;

/// The limits on calls in a minute.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Rate limits, in calls a minute", about = None)]
#[non_exhaustive]
pub struct Rates {
    /// Apply the rate limits
    #[arg(long, env = "FRESHET_RATE_LIMIT", default_value = "on", action = clap::ArgAction::Set, ignore_case = true, value_parser = super::switch())]
    pub rate_limit: bool,

    /// Operations from one address
    #[arg(long, env = "FRESHET_RATE_ADDRESS", default_value_t = 12_000, value_name = "N")]
    pub rate_address: u32,

    /// Operations with one token
    #[arg(long, env = "FRESHET_RATE_TOKEN", default_value_t = 3000, value_name = "N")]
    pub rate_token: u32,
}

/// Who is limited, and in what. Tokens and callers' names are digests, so they reach no key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Quota {
    Address(Network),
    Named(&'static str, u128),
}

impl Quota {
    fn named(name: &'static str, caller: &[u8]) -> Self {
        let digest = Sha256::digest(caller);
        Self::Named(name, u128::from_le_bytes(std::array::from_fn(|at| digest[at])))
    }
}

impl Display for Quota {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(network) => write!(f, "address:{network}"),
            Self::Named(name, caller) => write!(f, "{name}:{caller:x}"),
        }
    }
}

pub(crate) struct RateLimiter {
    rates: Rates,
    redis: Option<Redis>,
    cache: Cache,
    allowances: quick_cache::sync::Cache<Quota, Arc<Mutex<Allowance>>>,
}

/// This instance's part of one caller's minute.
struct Allowance {
    ends: Instant,
    unspent: u32,
    spent: u32,
    /// Redis has granted all that there is.
    exhausted: bool,
}

impl Allowance {
    fn new() -> Self {
        Self { ends: Instant::now() + WINDOW, unspent: 0, spent: 0, exhausted: false }
    }

    /// `None` if more must be asked for. A refusal changes nothing, so it cannot lengthen the wait.
    fn spend(&mut self, limit: u32) -> Option<Result<()>> {
        let now = Instant::now();
        if self.ends <= now {
            *self = Self::new();
        }
        if self.spent < limit && self.unspent > 0 {
            (self.unspent, self.spent) = (self.unspent - 1, self.spent + 1);
            return Some(Ok(()));
        }
        let seconds = (self.ends - now).as_secs_f64().ceil().clamp(1.0, 60.0) as u64;
        (self.exhausted || self.spent >= limit).then(|| Err(Error::rate_limited(seconds)))
    }
}

impl RateLimiter {
    pub fn new(rates: Rates, redis: Option<Redis>, cache: Cache) -> Self {
        Self { rates, redis, cache, allowances: quick_cache::sync::Cache::new(CALLERS_KEPT) }
    }

    /// The time between an address's calls, if it spread them evenly. Zero without limits.
    pub fn address_interval(&self) -> Duration {
        WINDOW * self.rates.rate_limit.into() / self.rates.rate_address.max(1)
    }

    pub async fn admit_address(&self, network: Network, calls: usize) -> Result<()> {
        self.admit(|| Quota::Address(network), self.rates.rate_address, calls).await
    }

    pub async fn admit_token(&self, token: &[u8], calls: usize) -> Result<()> {
        self.admit(|| Quota::named("token", token), self.rates.rate_token, calls).await
    }

    pub async fn admit_named(
        &self,
        name: &'static str,
        caller: impl Display,
        limit: u32,
    ) -> Result<()> {
        self.admit(move || Quota::named(name, caller.to_string().as_bytes()), limit, 1).await
    }

    async fn admit(
        &self,
        quota: impl FnOnce() -> Quota,
        limit: u32,
        mut calls: usize,
    ) -> Result<()> {
        if !self.rates.rate_limit {
            return Ok(());
        }
        let quota = quota();
        let new = || Ok::<_, std::convert::Infallible>(Arc::new(Mutex::new(Allowance::new())));
        let Ok(allowance) = self.allowances.get_or_insert_with(&quota, new);
        while calls > 0 {
            if allowance.lock().spend(limit).transpose()?.is_some() {
                calls -= 1;
                continue;
            }
            let share = share_of(limit);
            let grant = Box::pin(self.take(&quota, limit, share)).await;
            let mut allowance = allowance.lock();
            let (granted, ends) = grant.unwrap_or((share, allowance.ends));
            allowance.unspent = allowance.unspent.saturating_add(granted);
            (allowance.ends, allowance.exhausted) = (ends, granted == 0);
        }
        Ok(())
    }

    /// Returns how many calls Redis grants, and when their minute ends.
    async fn take(&self, quota: &Quota, limit: u32, share: u32) -> Option<(u32, Instant)> {
        let key = [format!("freshet:{:x}:rate:{quota}", self.cache.status().incarnation?)];
        let call = script!("rate.lua", &key).arg(limit).arg(share).arg(WINDOW.as_millis() as u64);
        let (granted, milliseconds) =
            self.redis.as_ref()?.link()?.send::<(u32, u64)>(call).await.ok()?;
        Some((granted, Instant::now() + Duration::from_millis(milliseconds)))
    }
}

/// A hundredth, or up to five calls where that is less. What an instance leaves unspent is lost to the others.
fn share_of(limit: u32) -> u32 {
    (limit / 100).max((limit / 32).clamp(1, 5))
}
