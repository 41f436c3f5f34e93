//! The one place that decides who may read what.
//!
//! The handles of rows and the queries of lists are private to `cached`, so the schema can get at neither but through here.
//!
//! - `sign_in` finds a token's `viewer`, and `backend` offers that to the server.
//! - `binding` makes a rule into a predicate for one viewer. `clearance` keeps those, and applies them to known values.
//! - `rows` gives the rows that pass, `scope` the lists and the subqueries, and `passage` the lists through a junction.

mod backend;
mod binding;
mod clearance;
mod passage;
pub mod rows;
mod scope;
mod sign_in;
mod viewer;

pub use backend::{Shared, Tables, WritePath};
pub use binding::{Evidence, bind};
pub use clearance::SIGN_IN_FIRST;
pub use passage::Passage;
pub use scope::{Listing, Scope};
pub use sign_in::{REFUSED, find_viewer};
pub use viewer::Viewer;
