//! Redis connections on which a freshness protocol can rest.
//!
//! General-purpose clients reconnect and resend unseen. A [`Link`] does neither: it belongs to one
//! incarnation of one Redis, proves that in every round trip, and stays broken after its first fault.
//!
//! - `target` reads the URL forms and finds the primaries.
//! - `identity` tells a Redis from its successor, and `nickname` does what it can where that fails.
//! - `link` sends each `call`, and `client` makes a new link when one has broken.
//!
//! Applications need only [`Redis::open`], which `freshet-cache` re-exports.

mod call;
mod client;
mod error;
mod identity;
mod link;
mod nickname;
mod target;

pub use call::Call;
pub use client::Redis;
pub use error::Error;
pub use link::Link;
