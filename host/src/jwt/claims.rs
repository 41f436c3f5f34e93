//! What a good token says.

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::clock::Millis;

/// What a good token says.
pub struct Claims {
    /// Stands for the issuer and the subject together.
    pub identity: String,
    /// Its `iat`.
    pub issued_at: Option<Millis>,
    pub(super) expires_at: Millis,
    all: Map<String, Value>,
}

impl Claims {
    pub(super) fn new(issuer: &str, all: Map<String, Value>) -> Option<Self> {
        let time = |name| Some((all.get(name)?.as_f64()? * 1000.0) as Millis);
        let subject = all.get("sub")?.as_str().filter(|it| !it.is_empty())?;
        Some(Self {
            identity: identity(issuer, subject),
            issued_at: time("iat"),
            expires_at: time("exp")?,
            all,
        })
    }

    /// All of them.
    pub fn all(&self) -> &Map<String, Value> {
        &self.all
    }

    /// A claim that is a string.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.all.get(name)?.as_str()
    }
}

/// Stands for one user of one provider: a hash, which is short and compares alike in every database.
pub fn identity(issuer: &str, subject: &str) -> String {
    use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(format!("{} {issuer}{subject}", issuer.len())))
}
