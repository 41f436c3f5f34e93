//! Starts and stops a server, whether it serves the community or another application's tables.
//!
//! `hosting` has the flags, which give a `host`. `private_redis` is the cache when none is named.

mod host;
mod hosting;
mod private_redis;

pub use host::Host;
pub use hosting::{Hosting, Launch, Switch};
