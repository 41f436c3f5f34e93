//! A query as plain data: columns, a tree of conditions, and an order.
//!
//! [`Loader::select`](crate::Loader::select) reads a page of any [`Query`], and
//! [`Loader::summarise`](crate::Loader::summarise) its sums and groups. The cache chooses how to keep each:
//!
//! - A query with the shape of a declared list has a *window* of its first members, which a write repairs.
//! - Any other result is kept under the *versions* of the columns that it uses, which a write ends.
//!   [`Catalog::watch`](crate::Catalog::watch) gives columns their versions.

mod codec;
mod column;
mod cursor;
mod definition;
mod folding;
mod predicate;
mod selection;
pub(crate) mod sorting;
mod summary;

pub use codec::{ColumnCodec, Equality, Sorting};
pub use column::{Column, EntityColumn, Table};
pub use cursor::{Cursor, CursorTag};
pub use definition::{Query, Term};
pub use predicate::{Comparison, Condition, Predicate, Subquery, Test, TextMatch};
pub(crate) use selection::{Members, Selection, Wanted};
pub use summary::{Group, MOST_GROUPS, Measure, Summary};

pub use crate::scalar::Scalar;
