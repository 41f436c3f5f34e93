//! Who is calling, and what they may do.

mod caller;
mod passwords;
mod policy;
mod role;
mod secrets;

pub use caller::{
    Caller, Credential, REVOKED, SUSPENDED, is_suspended, is_unknown, still_admitted,
};
pub use passwords::{Passwords, hash_with_salt, is_password_hash};
pub use policy::{Policy, SignUp};
pub use role::{Right, Role};
pub use secrets::{digest, new_token};
