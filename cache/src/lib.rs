#![doc = include_str!("../README.md")]
//!
//! # Layout of the source
//!
//! | module | job |
//! | --- | --- |
//! | `catalog` | what an application declares |
//! | `read` | loaders: batches, fills, repairs and pages |
//! | `write` | the change log, the drain, the lease and the epoch |
//! | `process` | copies in the process, and the announcements that end them |
//! | `store` | the keys, values and scripts in Redis |
//! | `sql` | the queries and triggers for each database |
//! | `pool` | connections to the database, and their deadlines |

mod cache;
mod catalog;
mod check;
mod encoding;
mod engine;
mod error;
#[cfg(feature = "async-graphql")]
pub mod graphql;
mod key;
mod pool;
mod process;
mod read;
mod rounds;
mod scalar;
mod sql;
mod store;
mod write;

pub use cache::{Cache, Options, Status};
pub use catalog::{Catalog, EntityColumn, Function, FunctionBuilder, List, ListBuilder, Rows};
pub use check::Audit;
pub use error::{Error, Result};
pub use freshet_redis::Redis;
pub use key::Key;
pub use pool::Pool;
pub use process::memo::Memo;
pub use read::{
    Cursor,
    loader::Loader,
    page::{Page, Total},
    paging::PageArgs,
    trace::{Origin, Trace},
};
pub use sql::witness::is_primary;
pub use write::lease::LEASE;
