#![doc = include_str!("../README.md")]
//!
//! # Layout of the source
//!
//! Imports run down this table, never up.
//!
//! | module | job |
//! | --- | --- |
//! | `guest`, `graphql` | caching another application's tables, and connections for async-graphql |
//! | `cache`, `check` | the handle and the audit |
//! | `read` | loaders: batches, fills, repairs and pages |
//! | `write` | the drain, which carries changes to Redis and to every instance |
//! | `engine` | the state that those share |
//! | `planner` | chooses how a query is kept, and what it must watch |
//! | `log` | the change log and the epoch, and installing them |
//! | `process` | the lease, copies in the process, and the announcements that end them |
//! | `sql`, `pool` | the queries and triggers for each database, and connections with deadlines |
//! | `tracking` | what the triggers must log |
//! | `store` | the keys, values and scripts in Redis |
//! | `source` | what the drain asks of wherever changes come from |
//! | `catalog` | what an application declares |
//! | `query` | columns, conditions and orders, as data |

mod cache;
mod catalog;
mod check;
mod encoding;
mod engine;
mod error;
#[cfg(feature = "async-graphql")]
pub mod graphql;
pub mod guest;
mod key;
mod log;
mod planner;
mod pool;
mod process;
pub mod query;
mod read;
mod rounds;
mod scalar;
mod source;
pub mod sql;
mod store;
mod tracking;
mod write;

pub use cache::{Cache, Status};
pub use catalog::{Catalog, Function, FunctionBuilder, List, ListBuilder, Rows};
pub use check::Audit;
pub use engine::Options;
pub use error::{Error, Result};
pub use freshet_redis::Redis;
pub use key::Key;
pub use pool::Pool;
pub use process::{copies::Reads, counters::Origin, lease::LEASE};
pub use query::{Cursor, EntityColumn};
pub use read::{
    function::Terms,
    loader::Loader,
    memo::{Memo, Remembered},
    page::Page,
    paging::PageArgs,
    ranking::Ranking,
    returned::Returned,
    total::Total,
    trace::Trace,
};
pub use sql::witness::is_primary;
