//! Answers reads from the process, from Redis or from SQL, in that order.
//!
//! - `loader` gathers one request's reads into batches.
//! - `rows`, `lists` and `function` serve a batch, and fill or repair what it lacks.
//! - `page` turns paging arguments into scans of lists, and `cursor` positions into text.
//! - `flight` lets readers who hold the same token share a query.
//! - `trace` notes where each answer came from.

mod cursor;
pub(crate) mod flight;
mod function;
pub(crate) mod lists;
pub(crate) mod loader;
pub(crate) mod page;
pub(crate) mod paging;
mod rows;
pub(crate) mod trace;

pub use cursor::Cursor;
