//! What an application declares. Its SQL, keys, triggers and invalidation all follow from this.
//!
//! `rows`, `list` and `function` have the builders. Each makes a `_def`, adds it to the `registry`, and gives
//! one of the `handles` for it.

mod column;
mod function;
mod function_def;
mod handles;
mod list;
mod list_def;
mod registry;
mod rows;
mod rows_def;
pub(crate) mod runtime;
mod verdict;

pub use column::EntityColumn;
pub(crate) use column::{Column, ColumnCodec, Condition, Equality, Table, Test};
pub use function::FunctionBuilder;
pub(crate) use function_def::{FunctionDef, Watch};
pub use handles::{Function, List, Rows};
pub use list::ListBuilder;
pub(crate) use list_def::{ListDef, Partition};
pub use registry::Catalog;
pub(crate) use rows_def::{Row, RowsDef};
