//! Serves another application's database, as `freshet serve --tables` does. Nothing here knows of the community.
//!
//! Imports run down this table, never up.
//!
//! | module | job |
//! | --- | --- |
//! | `commands` | what the commands do |
//! | `explanation` | what `explain` prints |
//! | `serving` | keeps what is served in step with the file and the tables |
//! | `install`, `upgrade` | adds and removes what following takes; removes what an earlier release added |
//! | `databases` | chooses one of the next three |
//! | `postgres`, `mysql`, `sqlite` | all that differs by database: its catalog, its types, and how it is followed |
//! | `follow` | what their sources of changes share |
//! | `api` | the GraphQL schema |
//! | `write` | makes what mutations ask for, and decides who may |
//! | `cached` | declares the rows, the lists, and what queries may use; decides who may read them |
//! | `exposure`, `indexes` | what start-up says of the open tables; the indexes that the lists want |
//! | `model` | the file checked against the database |
//! | `reflect`, `credentials` | writes a first file, or adds to one; finds the tables that it must not open |
//! | `file`, `names` | reads a file; GraphQL's names for the database's |
//! | `structure` | what the database has |
//! | `types`, `own_names` | how each type of column is read, shown and used as a key; the names of Freshet's own |

mod api;
mod cached;
mod commands;
mod credentials;
mod databases;
mod explanation;
mod exposure;
mod file;
mod follow;
mod indexes;
mod install;
mod model;
mod mysql;
mod names;
mod own_names;
mod postgres;
mod reflect;
mod serving;
mod sqlite;
mod structure;
mod types;
mod upgrade;
mod write;

pub use commands::{TablesFile, reflect, reset_cache, update};
pub use install::Installation;
pub use reflect::{Public, Reflection, Scope};
pub use serving::Service;
