//! The users of an outside provider. One is known by issuer and subject, and by nothing else: a handle
//! or an email address in a token is whatever its holder chose.

mod cached;
mod rules;

pub use cached::OutsideCache;
pub use rules::{enrol, find, link, record_departure};
