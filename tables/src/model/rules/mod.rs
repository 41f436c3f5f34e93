//! Who may read and write what, as the file says it.
//!
//! - `policy` has each table's `rule`, the `sign_in` that leads from a token to the viewer, and what both make `uses` of.
//! - `reading` makes a rule from the file, with `syntax` for its values and `relations` for the steps that it names.
//! - `sections` reads the rules and presets of writes.
//! - `words` says a rule in English.

mod policy;
mod reading;
mod relations;
mod rule;
mod sections;
mod sign_in;
mod syntax;
mod uses;
mod words;

pub use policy::{Policy, read};
pub use rule::{ClaimTest, ColumnTest, Operand, Rule};
pub use sections::{Preset, WriteRules};
pub use sign_in::{SignIn, Tokens};
pub use uses::Uses;
