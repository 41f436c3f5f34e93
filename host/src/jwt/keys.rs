//! The provider's public keys. The last that were fetched stay in use for as long as it is down.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use http_body_util::{BodyExt, Limited};
use hyper::{Request, Uri};
use jsonwebtoken::{
    DecodingKey, Header,
    jwk::{Jwk, KeyAlgorithm, PublicKeyUse},
};
use parking_lot::RwLock;
use quick_cache::{Weighter, sync::Cache};
use serde::{Deserialize, de::DeserializeOwned};
use tokio::{
    sync::Mutex,
    time::{Instant, timeout},
};

use super::Claims;
use crate::{jobs::Jobs, web::Web};

/// So a key that the provider has withdrawn ends within this time, with its tokens.
const REFRESH_INTERVAL: Duration = Duration::from_secs(300);
/// Tokens with unknown keys cause at most one fetch in this time.
const COOLDOWN: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_DOCUMENT: usize = 1 << 20;
const VERIFIED_BYTES: u64 = 32 << 20;

pub enum KeySource {
    Discovery { issuer: String, address: Uri },
    Address(Uri),
}

pub struct Keys {
    source: Option<(KeySource, Web)>,
    current: RwLock<Arc<KeySet>>,
    /// When a token may next cause a fetch. It is held during every fetch, so there is one at a time.
    next_fetch: Mutex<Instant>,
}

pub struct KeySet {
    /// `None` until the provider has answered.
    keys: Option<Vec<(Jwk, DecodingKey)>>,
    /// The tokens that have passed. They are forgotten with the keys.
    pub verified: Cache<Vec<u8>, Arc<Claims>, TokenWeight>,
}

#[derive(Clone)]
pub struct TokenWeight;

impl Weighter<Vec<u8>, Arc<Claims>> for TokenWeight {
    /// Parsed claims take about twice the room of their token.
    fn weight(&self, token: &Vec<u8>, _: &Arc<Claims>) -> u64 {
        3 * token.len() as u64
    }
}

impl KeySource {
    pub fn at(address: &str) -> Result<Self> {
        parse(address).map(Self::Address)
    }

    pub fn of_issuer(issuer: &str) -> Result<Self> {
        let address =
            parse(&format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/')))?;
        Ok(Self::Discovery { issuer: issuer.to_owned(), address })
    }

    async fn fetch(&self, web: &Web) -> Result<Vec<(Jwk, DecodingKey)>> {
        #[derive(Deserialize)]
        struct Configuration {
            issuer: String,
            jwks_uri: String,
        }
        #[derive(Deserialize)]
        struct Listing {
            keys: Vec<serde_json::Value>,
        }
        let address = match self {
            Self::Address(address) => address.clone(),
            Self::Discovery { issuer, address } => {
                let found: Configuration = get(web, address).await?;
                ensure!(
                    found.issuer == *issuer,
                    "the provider calls itself {:?}; correct --jwt-issuer",
                    found.issuer
                );
                parse(&found.jwks_uri)?
            }
        };
        // A key of a kind that is not known here must not spoil the others.
        let usable = |key| {
            let jwk: Jwk = serde_json::from_value(key).ok()?;
            let is_for_signing =
                matches!(jwk.common.public_key_use, None | Some(PublicKeyUse::Signature));
            DecodingKey::from_jwk(&jwk).ok().filter(|_| is_for_signing).map(|key| (jwk, key))
        };
        Ok(get::<Listing>(web, &address).await?.keys.into_iter().filter_map(usable).collect())
    }
}

impl Keys {
    pub fn follow(source: Option<KeySource>, jobs: &mut Jobs) -> Arc<Self> {
        let keys = Arc::new(Self {
            source: source.map(|source| (source, Web::new())),
            current: RwLock::new(KeySet::new(None)),
            next_fetch: Mutex::new(Instant::now()),
        });
        jobs.every(REFRESH_INTERVAL, "fetch the provider's keys", &keys, |keys| {
            Box::pin(async {
                let _one_at_a_time = keys.next_fetch.lock().await;
                keys.refresh().await;
                Ok(())
            })
        });
        keys
    }

    pub fn has_source(&self) -> bool {
        self.source.is_some()
    }

    pub fn current(&self) -> Arc<KeySet> {
        self.current.read().clone()
    }

    /// Asks the provider, unless another token has just done so.
    pub async fn newer_than(&self, tried: &Arc<KeySet>) -> Arc<KeySet> {
        let mut next_fetch = self.next_fetch.lock().await;
        if Arc::ptr_eq(tried, &self.current()) && *next_fetch <= Instant::now() {
            // Before as well as after, since the request that waits for it may be cancelled.
            *next_fetch = Instant::now() + COOLDOWN;
            self.refresh().await;
            *next_fetch = Instant::now() + COOLDOWN;
        }
        self.current()
    }

    async fn refresh(&self) {
        let Some((source, web)) = &self.source else { return };
        let late = |_| Err(anyhow!("no answer within {PATIENCE:?}"));
        match timeout(PATIENCE, source.fetch(web)).await.unwrap_or_else(late) {
            Ok(keys) if self.current().holds(&keys) => {}
            Ok(keys) => *self.current.write() = KeySet::new(Some(keys)),
            Err(error) => {
                tracing::warn!(cause = format!("{error:#}"), "could not fetch the provider's keys")
            }
        }
    }
}

impl KeySet {
    fn new(keys: Option<Vec<(Jwk, DecodingKey)>>) -> Arc<Self> {
        Arc::new(Self { keys, verified: Cache::with_weighter(10_000, VERIFIED_BYTES, TokenWeight) })
    }

    fn holds(&self, others: &[(Jwk, DecodingKey)]) -> bool {
        self.keys
            .as_ref()
            .is_some_and(|own| own.iter().map(|(jwk, _)| jwk).eq(others.iter().map(|(jwk, _)| jwk)))
    }

    /// Those that a token with this header could be signed with.
    pub fn fitting(&self, header: &Header) -> Option<Vec<&DecodingKey>> {
        let fits = |(Jwk { common, .. }, key): &&(Jwk, DecodingKey)| {
            (header.kid.is_none() || header.kid == common.key_id)
                && key.family() == header.alg.family()
                && common.key_algorithm.is_none_or(|it| it == KeyAlgorithm::from(header.alg))
        };
        Some(self.keys.as_ref()?.iter().filter(fits).map(|(_, key)| key).collect())
    }
}

fn parse(address: &str) -> Result<Uri> {
    let address = address.parse::<Uri>().ok();
    address
        .filter(|it| matches!(it.scheme_str(), Some("http" | "https")))
        .context("it must be an http or https address")
}

async fn get<T: DeserializeOwned>(web: &Web, address: &Uri) -> Result<T> {
    let response = web.send(Request::get(address).body(String::new())?).await?;
    ensure!(response.status().is_success(), "{address} answered {}", response.status());
    let body = Limited::new(response.into_body(), LONGEST_DOCUMENT).collect().await;
    let body = body.map_err(|error| anyhow!(error))?.to_bytes();
    serde_json::from_slice(&body).with_context(|| format!("{address} is not what OpenID asks for"))
}
