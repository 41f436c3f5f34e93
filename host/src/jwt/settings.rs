//! The flags that name a provider.

use anyhow::{Context, ensure};
use clap::{ArgGroup, Args};
use jsonwebtoken::DecodingKey;

use super::{
    keys::{KeySource, Keys},
    verifier::Verifier,
};
use crate::{error::Result, jobs::Jobs};

const SHORTEST_SECRET: usize = 32;

#[derive(Args)]
#[group(id = "jwt")]
#[command(group = ArgGroup::new("jwt_recipient").multiple(true).requires("jwt_issuer"))]
#[command(next_help_heading = "Outside sign-in")]
pub struct Settings {
    /// Accept the JWTs with this `iss`; their keys are found by OpenID discovery
    #[arg(long, env = "FRESHET_JWT_ISSUER", value_name = "URL", requires = "jwt_recipient")]
    jwt_issuer: Option<String>,

    /// What their `aud` must include
    #[arg(long, env = "FRESHET_JWT_AUDIENCE", value_name = "NAME", group = "jwt_recipient")]
    jwt_audience: Option<String>,

    /// What their `azp` may be, with commas between; for tokens with no `aud`, such as Clerk's
    #[arg(
        long,
        env = "FRESHET_JWT_AUTHORIZED_PARTY",
        value_name = "ORIGINS",
        value_delimiter = ',',
        value_parser = party,
        group = "jwt_recipient"
    )]
    jwt_authorized_party: Vec<String>,

    /// The address of their keys, in place of discovery
    #[arg(long, env = "FRESHET_JWKS_URL", value_name = "URL", requires = "jwt_issuer")]
    jwks_url: Option<String>,

    /// The secret of tokens that are signed with HS256, of at least 32 bytes
    #[arg(
        long,
        env = "FRESHET_JWT_SECRET",
        hide_env_values = true,
        value_name = "SECRET",
        requires = "jwt_issuer"
    )]
    jwt_secret: Option<String>,
}

impl Settings {
    pub fn has_issuer(&self) -> bool {
        self.jwt_issuer.is_some()
    }

    /// Fetches the keys in the background, so the server starts while the provider is down.
    pub fn start(self, jobs: &mut Jobs) -> anyhow::Result<Option<Verifier>> {
        let Some(issuer) = self.jwt_issuer else { return Ok(None) };
        let source = match (&self.jwks_url, &self.jwt_secret) {
            (Some(url), _) => Some(KeySource::at(url).context("correct --jwks-url")?),
            (None, None) => Some(KeySource::of_issuer(&issuer).context("correct --jwt-issuer")?),
            (None, Some(_)) => None,
        };
        let secret = self.jwt_secret.map(|secret| {
            ensure!(
                secret.len() >= SHORTEST_SECRET,
                "--jwt-secret must have at least {SHORTEST_SECRET} bytes"
            );
            Ok(DecodingKey::from_secret(secret.as_bytes())?)
        });
        Ok(Some(Verifier {
            issuer,
            audience: self.jwt_audience,
            parties: self.jwt_authorized_party,
            secret: secret.transpose()?,
            keys: Keys::follow(source, jobs),
        }))
    }
}

/// A site's address is spelt as browsers send it in `Origin`. Anything else is a client's id.
fn party(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    if text.is_empty() || text.contains('*') {
        return Err("name each party in full, such as https://example.com");
    }
    let site = url::Url::parse(text).ok().filter(|it| it.origin().is_tuple() && it.path() == "/");
    Ok(site.map_or_else(|| text.to_owned(), |site| site.origin().ascii_serialization()))
}
