//! Checks the JSON Web Tokens of one provider. It knows nothing of users or tables.

// `keys` finds the provider's public keys, and keeps up with their rotation.
mod claims;
mod keys;
mod refusal;
mod settings;
mod verifier;

pub use claims::{Claims, identity};
pub(crate) use settings::Settings;
pub use verifier::{Verifier, is_shaped_like_one};
