//! Checks the JSON Web Tokens of one provider. It knows nothing of users or tables.
//!
//! `keys` finds the provider's public keys, and keeps up with their rotation.

mod keys;

use std::sync::Arc;

use anyhow::{Context, ensure};
use clap::{ArgGroup, Args};
use freshet_graphql::Code;
use jsonwebtoken::{
    Algorithm, AlgorithmFamily, DecodingKey, Header, Validation, errors::ErrorKind,
};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::calendar::{self, Millis};
use keys::{KeySet, Keys, Source};

/// How far the provider's clock may be ahead. Expiry gets no such grace.
const LEEWAY_SECONDS: u64 = 60;
const SHORTEST_SECRET: usize = 32;
const LONGEST_TOKEN: usize = 16 << 10;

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

pub struct Verifier {
    issuer: String,
    /// There is an audience or a party, so that no token passes that was meant for another service.
    audience: Option<String>,
    parties: Vec<String>,
    secret: Option<DecodingKey>,
    keys: Arc<Keys>,
}

/// What a good token says.
pub struct Claims {
    /// Stands for the issuer and the subject together.
    pub identity: String,
    pub issued_at: Option<Millis>,
    expires_at: Millis,
    all: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("it is malformed or unsigned")]
    Malformed,
    #[error("its algorithm is not accepted")]
    Algorithm,
    #[error("the provider has no such key")]
    UnknownKey,
    #[error("its signature is wrong")]
    Signature,
    #[error("it has expired")]
    Expired,
    #[error("it is not valid yet")]
    Early,
    #[error("it is from another issuer")]
    Issuer,
    #[error("it is for another audience")]
    Audience,
    #[error("it has no aud; for such tokens, replace --jwt-audience with --jwt-authorized-party")]
    NoAudience,
    #[error("its azp is missing, or is not among --jwt-authorized-party")]
    Party,
    #[error("its user has not finished signing in")]
    Pending,
    #[error("it lacks one of iss, sub and exp")]
    Incomplete,
    #[error("the provider's keys could not be fetched")]
    NoKeys,
}

impl Settings {
    pub fn has_issuer(&self) -> bool {
        self.jwt_issuer.is_some()
    }

    /// Fetches the keys in the background, so the server starts while the provider is down.
    pub fn start(self) -> anyhow::Result<Option<Verifier>> {
        let Some(issuer) = self.jwt_issuer else { return Ok(None) };
        let source = match (&self.jwks_url, &self.jwt_secret) {
            (Some(url), _) => Some(Source::at(url).context("correct --jwks-url")?),
            (None, None) => Some(Source::of_issuer(&issuer).context("correct --jwt-issuer")?),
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
            keys: Keys::follow(source),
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

pub fn is_shaped_like_one(token: &[u8]) -> bool {
    token.contains(&b'.')
}

/// A hash, which is short and compares alike in every database.
pub fn identity(issuer: &str, subject: &str) -> String {
    use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(format!("{} {issuer}{subject}", issuer.len())))
}

impl Verifier {
    /// Checks a token's signature the first time, and later only that it has not expired.
    pub async fn verify(&self, token: &[u8]) -> Result<Arc<Claims>, freshet_graphql::Error> {
        let known = self.keys.current().verified.get(token);
        let claims = match known {
            Some(claims) => Ok(claims),
            None => Box::pin(self.verify_anew(token)).await,
        };
        let is_live =
            |claims: Arc<Claims>| Some(claims).filter(|it| it.expires_at > calendar::now());
        claims.and_then(|claims| is_live(claims).ok_or(Refusal::Expired)).map_err(|refusal| {
            tracing::info!("a JWT was refused: {refusal}");
            let code =
                if refusal == Refusal::NoKeys { Code::Unavailable } else { Code::Unauthenticated };
            freshet_graphql::Error::new(code, format!("the token is refused: {refusal}"))
        })
    }

    async fn verify_anew(&self, token: &[u8]) -> Result<Arc<Claims>, Refusal> {
        let header =
            jsonwebtoken::decode_header(token).ok().filter(|_| token.len() <= LONGEST_TOKEN);
        let (header, keys) = (header.ok_or(Refusal::Malformed)?, self.keys.current());
        match self.check(token, &header, &keys) {
            // The provider may have a new key, even under an old id.
            Err(Refusal::UnknownKey | Refusal::NoKeys | Refusal::Signature)
                if header.alg != Algorithm::HS256 =>
            {
                self.check(token, &header, &*self.keys.newer_than(&keys).await)
            }
            outcome => outcome,
        }
    }

    /// A secret checks only HS256, and a public key never does, so neither can pass for the other.
    fn check(&self, token: &[u8], header: &Header, keys: &KeySet) -> Result<Arc<Claims>, Refusal> {
        let candidates = match header.alg {
            Algorithm::HS256 => vec![self.secret.as_ref().ok_or(Refusal::Algorithm)?],
            other if other.family() == AlgorithmFamily::Hmac || !self.keys.has_source() => {
                return Err(Refusal::Algorithm);
            }
            _ => keys.fitting(header).ok_or(Refusal::NoKeys)?,
        };
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.issuer]);
        validation.set_required_spec_claims(&["iss", "sub", "exp"]);
        // Without an audience of our own, a token that names any is refused, as RFC 7519 demands.
        if let Some(audience) = &self.audience {
            validation.set_audience(&[audience]);
            validation.required_spec_claims.insert("aud".to_owned());
        }
        (validation.leeway, validation.validate_nbf) = (LEEWAY_SECONDS, true);

        let mut refusal = Refusal::UnknownKey;
        for key in candidates {
            match jsonwebtoken::decode(token, key, &validation)
                .map_err(|error| Refusal::of(error.kind()))
            {
                Err(Refusal::Signature) => refusal = Refusal::Signature,
                decoded => {
                    let claims = Arc::new(
                        Claims::new(&self.issuer, decoded?.claims).ok_or(Refusal::Incomplete)?,
                    );
                    self.check_session(&claims)?;
                    keys.verified.insert(token.to_vec(), claims.clone());
                    return Ok(claims);
                }
            }
        }
        Err(refusal)
    }

    /// A token with no `azp` is from no known party, or leaving the claim out would get round the check.
    fn check_session(&self, claims: &Claims) -> Result<(), Refusal> {
        let is_its_party = |party: &String| claims.text("azp") == Some(party.as_str());
        if !self.parties.is_empty() && !self.parties.iter().any(is_its_party) {
            return Err(Refusal::Party);
        }
        // Clerk gives such a token to a user who must first replace a stolen password, for example.
        if claims.text("sts") == Some("pending") {
            return Err(Refusal::Pending);
        }
        Ok(())
    }
}

impl Claims {
    fn new(issuer: &str, all: Map<String, Value>) -> Option<Self> {
        let time = |name| Some((all.get(name)?.as_f64()? * 1000.0) as Millis);
        let subject = all.get("sub")?.as_str().filter(|it| !it.is_empty())?;
        Some(Self {
            identity: identity(issuer, subject),
            issued_at: time("iat"),
            expires_at: time("exp")?,
            all,
        })
    }

    /// A string, number or Boolean as text. Unless a claim has that very name, `a.b` is `b` inside `a`.
    pub fn scalar(&self, name: &str) -> Option<String> {
        let nested = || {
            let mut path = name.split('.');
            let outermost = self.all.get(path.next()?)?;
            path.try_fold(outermost, |value, name| value.get(name))
        };
        match self.all.get(name).or_else(nested)? {
            Value::String(text) => Some(text.clone()),
            other @ (Value::Number(_) | Value::Bool(_)) => Some(other.to_string()),
            _ => None,
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.all.get(name)?.as_str()
    }
}

impl Refusal {
    fn of(error: &ErrorKind) -> Self {
        match error {
            ErrorKind::InvalidSignature
            | ErrorKind::InvalidEcdsaKey
            | ErrorKind::InvalidRsaKey(_) => Self::Signature,
            ErrorKind::ExpiredSignature => Self::Expired,
            ErrorKind::ImmatureSignature => Self::Early,
            ErrorKind::InvalidIssuer => Self::Issuer,
            ErrorKind::InvalidAudience => Self::Audience,
            ErrorKind::InvalidAlgorithm | ErrorKind::UnsupportedAlgorithm => Self::Algorithm,
            ErrorKind::MissingRequiredClaim(name) if name == "aud" => Self::NoAudience,
            ErrorKind::MissingRequiredClaim(_) => Self::Incomplete,
            _ => Self::Malformed,
        }
    }
}
