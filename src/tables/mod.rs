//! Serves another application's database, as `--tables` asks. Nothing here knows of the community.
//!
//! Imports run down this table, never up.
//!
//! | module | job |
//! | --- | --- |
//! | `serving` | keeps what is served in step with the file and the tables |
//! | `api` | the GraphQL schema, and who may read what |
//! | `install`, `upgrade` | adds and removes what following takes; removes what an earlier release added |
//! | `follow` | learns what the application has written |
//! | `cached` | declares the rows and lists |
//! | `exposure`, `indexes` | what start-up says of the open tables; the indexes that the lists want |
//! | `model` | the file checked against the database |
//! | `reflect`, `credentials` | writes a first file; finds the tables that it must not open |
//! | `file`, `names` | reads a file; GraphQL's names for the database's |
//! | `structure` | what the database has |
//! | `types` | how each type of column is read, shown and used as a key |

pub mod api;
pub mod cached;
mod credentials;
pub mod exposure;
pub mod file;
pub mod follow;
mod indexes;
pub mod install;
pub mod model;
mod names;
pub mod reflect;
pub mod serving;
pub mod structure;
mod types;
mod upgrade;

/// Prefixes the keys in Redis.
const APPLICATION: &str = "freshet_tables";
/// The schema, or on MySQL the database, of what instances must agree on.
const INTERNAL_SCHEMA: &str = "freshet_internal";
