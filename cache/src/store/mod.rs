//! What Redis holds: the names of keys, and the formats and scripts of their values.
//!
//! Each step of the protocol is one command or script, so it is atomic.

pub(crate) mod cell;
mod clearing;
pub(crate) mod generations;
mod homes;
mod keys;
mod lifetime;
pub(crate) mod results;
pub(crate) mod stream;
mod subject;
pub(crate) mod versions;
pub(crate) mod window;

pub(crate) use clearing::Ending;
pub(crate) use homes::Homes;
pub(crate) use keys::{RedisResult, Store};
pub(crate) use lifetime::{LIFETIME, SHORT_LIFETIME, jittered, lifetime_in, new_token};
pub(crate) use subject::{Space, Subject};
