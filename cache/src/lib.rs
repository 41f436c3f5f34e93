#![doc = include_str!("../README.md")]
//!
//! # Layout of the source
//!
//! Imports run down this table, never up.
//!
//! | module | job |
//! | --- | --- |
//! | `runtime`, `graphql` | caching another application's tables, and connections for async-graphql |
//! | `cache`, `check` | the handle and the audit |
//! | `read` | loaders: batches, fills, repairs and pages |
//! | `write` | the drain, which carries changes to Redis and to every instance |
//! | `engine` | the state that those share |
//! | `log` | the change log and the epoch, and installing them |
//! | `process` | the lease, copies in the process, and the announcements that end them |
//! | `sql`, `pool` | the queries and triggers for each database, and connections with deadlines |
//! | `tracking` | what the triggers must log |
//! | `store` | the keys, values and scripts in Redis |
//! | `source` | what the drain asks of wherever changes come from |
//! | `catalog` | what an application declares |

mod cache;
mod catalog;
mod check;
mod encoding;
mod engine;
mod error;
#[cfg(feature = "async-graphql")]
pub mod graphql;
mod key;
mod log;
mod pool;
mod process;
mod read;
mod rounds;
#[doc(hidden)]
pub mod runtime;
mod scalar;
mod source;
pub mod sql;
mod store;
mod tracking;
mod write;

pub use cache::{Cache, Status};
pub use catalog::{Catalog, EntityColumn, Function, FunctionBuilder, List, ListBuilder, Rows};
pub use check::Audit;
pub use engine::Options;
pub use error::{Error, Result};
pub use freshet_redis::Redis;
pub use key::Key;
pub use pool::Pool;
pub use process::{copies::Reads, counters::Origin, lease::LEASE};
pub use read::{
    Cursor,
    loader::Loader,
    memo::Memo,
    page::{Page, Total},
    paging::PageArgs,
    returned::Returned,
    trace::Trace,
};
#[doc(hidden)]
pub use read::{
    function::Terms,
    ranking::{KeysetRange, Ranking},
};
pub use sql::witness::is_primary;
