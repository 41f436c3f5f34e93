//! Answers reads from the process, from Redis or from SQL, in that order.
//!
//! - `loader` takes one request's reads, and `batcher` gathers them into batches.
//! - `rows`, `lists` and `function` serve a `batch`, and fill or repair what it lacks.
//! - `page` turns paging arguments into scans of lists, and `cursor` positions into text.
//! - `ranked` reads the lists that are declared at run time, and `ranking` pages through a caller's own keys.
//! - `memo` keeps what an application makes of its reads, and `returned` has the rows that a write has given.
//! - `trace` notes where each answer came from.

mod batch;
mod batcher;
mod cursor;
pub(crate) mod function;
mod lists;
pub(crate) mod loader;
pub(crate) mod memo;
pub(crate) mod page;
pub(crate) mod paging;
mod ranked;
pub(crate) mod ranking;
pub(crate) mod returned;
mod rows;
pub(crate) mod trace;

pub use cursor::Cursor;
