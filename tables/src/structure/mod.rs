//! What a database has: its tables, views, columns, indexes and foreign keys. This only reads.
//!
//! Each database answers the same four [`CatalogQueries`]. `sea-schema` is not used, since it lacks
//! PostgreSQL's plain indexes, comments, collations and partitions.

mod declared;
mod dialect;
mod reading;
mod table;
mod view;
mod write_dialect;

pub use dialect::{CatalogQueries, Dialect, ask};
pub use reading::Structure;
pub use table::{Column, Fill, ForeignKey, Index, Table};
pub use view::{Definition, Doubt, View, is_named_in};
pub use write_dialect::{Constraint, Lock, Violation, WriteDialect};
