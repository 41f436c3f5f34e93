//! What an application declares. Its SQL, keys, triggers and invalidation all follow from this.
//!
//! `rows`, `list` and `function` have the builders for entities. Each makes a `_def`, adds it to the `registry`, and
//! gives one of the `handles` for it. `queries` declares what any query may use, and `guest` another application's
//! rows and views.

mod function;
mod function_def;
pub(crate) mod guest;
mod handles;
mod list;
mod list_def;
mod queries;
mod registry;
mod rows;
mod rows_def;
mod verdict;
mod versioned;

pub use function::FunctionBuilder;
pub(crate) use function_def::{FunctionDef, Watch};
pub use handles::{Function, List, Rows};
pub use list::ListBuilder;
pub(crate) use list_def::{ListDef, Partition};
pub use registry::Catalog;
pub(crate) use rows_def::{Row, RowsDef};
pub(crate) use verdict::check_key;
pub(crate) use versioned::{VersionedTable, ViewDef};
