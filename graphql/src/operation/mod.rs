//! Answers one operation, whichever transport it came by.

mod answering;
mod live;
mod memo;
mod parameters;
mod preparation;
mod reply;
mod subscription;

pub(crate) use answering::Api;
pub(crate) use live::LiveQueries;
pub(crate) use parameters::Source;
pub(crate) use reply::{Refusal, Reply, Verdict};
pub(crate) use subscription::subscribe;
