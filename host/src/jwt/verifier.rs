//! Checks tokens.

use std::sync::Arc;

use freshet_graphql::Code;
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header, Validation};

use super::{
    claims::Claims,
    keys::{KeySet, Keys},
    refusal::Refusal,
};
use crate::{clock, error::Result};

/// How far the provider's clock may be ahead. Expiry gets no such grace.
const LEEWAY_SECONDS: u64 = 60;

const LONGEST_TOKEN: usize = 16 << 10;

/// Checks one provider's tokens.
pub struct Verifier {
    pub(super) issuer: String,
    /// There is an audience or a party, so that no token passes that was meant for another service.
    pub(super) audience: Option<String>,
    pub(super) parties: Vec<String>,
    pub(super) secret: Option<DecodingKey>,
    pub(super) keys: Arc<Keys>,
}

/// Tells a JWT from a server's own tokens, which have no dot.
pub fn is_shaped_like_one(token: &[u8]) -> bool {
    token.contains(&b'.')
}

impl Verifier {
    /// Checks a token's signature the first time, and later only that it has not expired.
    pub async fn verify(&self, token: &[u8]) -> Result<Arc<Claims>, freshet_graphql::Error> {
        let known = self.keys.current().verified.get(token);
        let claims = match known {
            Some(claims) => Ok(claims),
            None => Box::pin(self.verify_anew(token)).await,
        };
        let is_live = |claims: Arc<Claims>| Some(claims).filter(|it| it.expires_at > clock::now());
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
