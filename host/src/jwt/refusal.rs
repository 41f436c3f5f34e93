//! Why a token is refused.

use jsonwebtoken::errors::ErrorKind;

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

impl Refusal {
    pub fn of(error: &ErrorKind) -> Self {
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
