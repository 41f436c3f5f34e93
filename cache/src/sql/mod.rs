//! SQL that carries its values with it, for statements that are beyond SeaORM's query builder.
//!
//! [`sql!`](crate::sql!) makes a statement, [`quote`] a name, and [`begin`] a transaction. They work alike on
//! SQLite, PostgreSQL and MySQL.

// The rest is private: all the SQL that follows from the declarations. It is written as text, since lists must
// filter and compare exactly as their triggers do. `dialect` has what differs by database. `renderer`, `keyset`
// and `union` have the pieces that `rows`, `lists`, `selections`, `triggers` and `inspect` share.
mod deadline;
pub(crate) mod dialect;
mod execution;
pub(crate) mod inspect;
mod keyset;
pub(crate) mod lists;
mod predicate;
mod renderer;
pub(crate) mod rows;
pub(crate) mod selections;
mod text;
mod transaction;
pub(crate) mod triggers;
mod union;
pub(crate) mod witness;

pub use execution::{begin, quote};
pub(crate) use renderer::{Renderer, comparable, is_among, join};
pub use text::{Part, Sql};
pub use transaction::{Intent, Timeouts};
