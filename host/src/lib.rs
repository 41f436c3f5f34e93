//! What a Freshet server needs whatever it serves: connections, transactions, outside sign-in, background jobs,
//! starting and stopping. `freshet-community` and `freshet-tables` are built on it, and it knows neither.
//!
//! Imports run down this table, never up.
//!
//! | module | job |
//! | --- | --- |
//! | `serving` | the flags of a server, its port and its Redis, and stopping it |
//! | `jwt` | checks the tokens of an outside provider |
//! | `jobs` | runs background work, and resumes long work that an instance has left |
//! | `database` | connections, and writes that behave alike on each kind of database |
//! | `error` | why an operation failed, and the code that a client gets for it |
//! | `dialect` | what differs by database, with a module for each |
//! | `web`, `clock`, `invisible` | sends requests; the time; characters that an editor does not show |

pub mod clock;
mod database;
mod dialect;
mod error;
pub mod invisible;
mod jobs;
pub mod jwt;
mod serving;
mod web;

pub use database::{Database, DatabaseUrl, LOCK_TIMEOUT, LockKey, MigrationLock, Tx};
pub use dialect::{Failure, HOSTED_API_ROLES, Purpose, failure_of_query};
pub use error::{Error, Result};
pub use jobs::{Jobs, Progress, Resumable, in_steps};
pub use serving::{Host, Hosting, Launch, Switch};
pub use web::Web;
