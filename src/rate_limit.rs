//! Limits calls in each minute, across instances.
//!
//! Redis counts the calls granted in a caller's minute. An instance takes a hundredth of the limit at
//! a time and spends that locally, so generous limits cost no round trip for most calls, and tight ones
//! are exact. Without Redis each instance applies the whole limit by itself.

use std::{
    net::IpAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use clap::Args;
use freshet_cache::Cache;
use freshet_redis::{Redis, script};
use parking_lot::Mutex;

use crate::error::{Error, Result};

const WINDOW: Duration = Duration::from_secs(60);
const CALLERS_KEPT: usize = 50_000;

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Rate limits, in calls a minute")]
pub struct Rates {
    /// Operations from one address
    #[arg(long, env = "FRESHET_RATE_ADDRESS", default_value_t = 12_000, value_name = "N")]
    rate_address: u32,

    /// Operations with one token
    #[arg(long, env = "FRESHET_RATE_TOKEN", default_value_t = 3000, value_name = "N")]
    rate_token: u32,

    /// Mutations by one user
    #[arg(long, env = "FRESHET_RATE_WRITE", default_value_t = 180, value_name = "N")]
    rate_write: u32,

    /// Password checks from one address
    #[arg(long, env = "FRESHET_RATE_SIGN_IN", default_value_t = 20, value_name = "N")]
    rate_sign_in: u32,

    /// New accounts from one address
    #[arg(long, env = "FRESHET_RATE_SIGN_UP", default_value_t = 10, value_name = "N")]
    rate_sign_up: u32,
}

/// Who is limited, and in what.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Quota {
    Address(Network),
    Token(String),
    Write(i64),
    SignIn(Network),
    SignUp(Network),
}

/// An address, or for IPv6 its first 64 bits, since one subscriber holds all the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Network(IpAddr);

impl From<IpAddr> for Network {
    fn from(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(address) => IpAddr::V6((address.to_bits() >> 64 << 64).into()),
            address => address,
        })
    }
}

pub struct RateLimiter {
    /// `None` turns it off.
    rates: Option<Rates>,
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
        let wait =
            Duration::from_secs((self.ends - now).as_secs_f64().ceil().clamp(1.0, 60.0) as u64);
        (self.exhausted || self.spent >= limit).then_some(Err(Error::RateLimited(wait)))
    }
}

impl RateLimiter {
    pub fn new(rates: Option<Rates>, redis: Option<Redis>, cache: Cache) -> Self {
        Self { rates, redis, cache, allowances: quick_cache::sync::Cache::new(CALLERS_KEPT) }
    }

    pub async fn admit(&self, quota: impl FnOnce() -> Quota) -> Result<()> {
        let Some(rates) = &self.rates else { return Ok(()) };
        let quota = quota();
        let limit = match quota {
            Quota::Address(_) => rates.rate_address,
            Quota::Token(_) => rates.rate_token,
            Quota::Write(_) => rates.rate_write,
            Quota::SignIn(_) => rates.rate_sign_in,
            Quota::SignUp(_) => rates.rate_sign_up,
        };
        let new = || Ok::<_, std::convert::Infallible>(Arc::new(Mutex::new(Allowance::new())));
        let Ok(allowance) = self.allowances.get_or_insert_with(&quota, new);
        loop {
            if let Some(verdict) = allowance.lock().spend(limit) {
                return verdict;
            }
            let share = (limit / 100).max(1);
            let grant = Box::pin(self.take(&quota, limit, share)).await;
            let mut allowance = allowance.lock();
            let (granted, ends) = grant.unwrap_or((share, allowance.ends));
            allowance.unspent = allowance.unspent.saturating_add(granted);
            (allowance.ends, allowance.exhausted) = (ends, granted == 0);
        }
    }

    /// Returns how many calls Redis grants, and when their minute ends.
    async fn take(&self, quota: &Quota, limit: u32, share: u32) -> Option<(u32, Instant)> {
        let key = [format!("freshet:{:x}:rate:{quota:?}", self.cache.status().incarnation?)];
        let call =
            script!("rate_limit.lua", &key).arg(limit).arg(share).arg(WINDOW.as_millis() as u64);
        let (granted, milliseconds) =
            self.redis.as_ref()?.link()?.send::<(u32, u64)>(call).await.ok()?;
        Some((granted, Instant::now() + Duration::from_millis(milliseconds)))
    }
}
