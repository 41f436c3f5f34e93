//! Moves content in and out as JSON Lines.
//!
//! - `record` is the format.
//! - `spool` checks a file's lines and sorts them by type, and `import` loads those.
//!   `deferred` speeds up a first import into PostgreSQL.
//! - `export` writes everything stored, and `seed` makes up a community.

mod deferred;
mod export;
mod import;
mod record;
mod rows;
mod seed;
mod spool;

pub use export::export;
pub use import::import;
pub use record::Time;
pub use seed::{DEMO_PASSWORD, Plan};
