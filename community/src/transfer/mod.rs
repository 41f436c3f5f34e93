//! Moves content in and out.
//!
//! - `record` and `values` are the format, and `rows` checks a record and gives its `columns`. `people` does
//!   both for keys, notifications and moderation.
//! - `json_lines` reads a file of records, and `blogs` makes records of another system's export. Both
//!   take their text from `input`, and put the records in a `spool`.
//! - `import` loads those. `deferred` speeds up a first import into PostgreSQL.
//! - `export` writes everything stored, and `seed` makes up a community. `images` is the part of both
//!   `import` and `export` that needs the store of images.

pub mod blogs;
mod columns;
mod deferred;
mod export;
mod images;
mod import;
mod input;
mod json_lines;
mod people;
mod record;
mod rows;
mod seed;
mod spool;
mod values;

pub use export::export;
pub use import::import;
pub use input::is_compressed;
pub use json_lines::{read_file, read_stream};
pub use seed::{DEMO_PASSWORD, SeedPlan};
pub use spool::Spools;
pub use values::Time;
