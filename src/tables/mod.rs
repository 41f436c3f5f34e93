//! Serves another application's database, as `--tables` asks. Nothing here knows of the community.
//!
//! Imports run down this table, never up.
//!
//! | module | job |
//! | --- | --- |
//! | `api` | the GraphQL schema, and who may read what |
//! | `install`, `watch` | adds and removes the triggers; notices changes of the tables |
//! | `cached` | declares the rows and lists |
//! | `exposure`, `indexes` | what start-up says of the open tables; the indexes that the lists want |
//! | `model` | the file checked against the database |
//! | `reflect`, `credentials` | writes a first file; finds the tables that it must not open |
//! | `file`, `names` | reads a file; GraphQL's names for the database's |
//! | `structure`, `unseen` | what the database has; the writes that its triggers miss |
//! | `types` | how each type of column is read, shown and used as a key |

pub mod api;
pub mod cached;
mod credentials;
pub mod exposure;
mod file;
pub mod indexes;
pub mod install;
pub mod model;
mod names;
pub mod reflect;
mod structure;
mod types;
mod unseen;
pub mod watch;

/// Prefixes all that is added to the database and to Redis.
pub const APPLICATION: &str = "freshet_tables";
