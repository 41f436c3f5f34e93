//! Makes what mutations ask for, in one transaction, and decides who may. No rule is tested through the cache.
//!
//! - `plan` is what an operation asks for, as data, with each value an `assignment`. `commit` runs one.
//! - `changes` makes each kind of change, `upsert` chooses between two, and `nesting` makes the rows that come with one.
//! - `targets` finds, locks and tests the rows as they are, and `forecast` tests them as they will be.
//! - `session` is the transaction with its viewer, and `statements` all of its SQL. `row` is what those read.
//! - `predicates` takes bound rules apart, and `locks` says how firmly the rows that they rest on are held.
//! - `journal` notes what was tried, so that a refusal of the database can be put in the client's terms.

mod assignment;
mod changes;
mod commit;
mod forecast;
mod journal;
mod locks;
mod nesting;
mod plan;
mod predicates;
mod refusal;
mod row;
mod session;
mod statements;
mod targets;
mod upsert;

pub use assignment::Assignment;
pub use commit::Written;
pub use plan::{Change, ClientFilter, Draft, Increment, MOST_ROWS, Nested, Target, Write};
pub use predicates::tables_in;
pub use refusal::{invalid, not_found};
