//! Answers reads from the process, from Redis or from SQL, in that order.
//!
//! - `loader` takes one request's reads, and `batcher` gathers them into batches.
//! - `rows`, `lists`, `selections` and `function` serve a `batch`, and fill or repair what it lacks.
//! - `page` turns `paging` arguments into scans of declared lists, and `total` counts those.
//! - `select` reads any query: from a list's window, or else as results that `versioned` keeps.
//! - `narrowing` puts keys in place of small subqueries.
//! - `ranking` pages through a caller's own keys.
//! - `memo` keeps what an application makes of its reads, and `returned` has the rows that a write has given.
//! - `trace` notes where each answer came from.

mod batch;
mod batcher;
pub(crate) mod function;
mod lists;
pub(crate) mod loader;
pub(crate) mod memo;
mod narrowing;
pub(crate) mod page;
pub(crate) mod paging;
pub(crate) mod ranking;
pub(crate) mod returned;
mod rows;
mod select;
mod selections;
pub(crate) mod total;
pub(crate) mod trace;
mod versioned;
