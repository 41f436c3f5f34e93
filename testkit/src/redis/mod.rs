//! Redis, alone or in the arrangements that production uses.

mod cluster;
mod node;
mod security;
mod sentinel;

pub use cluster::Cluster;
pub use node::{Redis, Snapshot};
pub use security::Security;
pub use sentinel::Sentinel;
