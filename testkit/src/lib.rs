//! Real databases, Redis servers and Freshet instances for tests.
//!
//! | to get | use |
//! | --- | --- |
//! | an empty database | [`Database`], and [`on_every_database!`] to try each [`Engine`] |
//! | its copies, replicas and PgBouncer | [`Database::copy`], [`Database::replica`], [`Pooler`] |
//! | a Redis to kill, pause or roll back | [`Redis`], [`Sentinel`], [`Cluster`], with any [`Security`] |
//! | an S3 server | [`Bucket`] |
//! | a broken link, or a forced schedule | [`Proxy`] and its [`Gate`]s |
//! | the `freshet` binary, over HTTP | [`Site`], its [`Server`]s and their [`Client`]s |
//! | to wait without sleeping | [`eventually`] |
//!
//! Everything listens on a loopback port of its own and lasts as long as its handle. Processes and
//! folders also go when the test process is killed. Whatever goes wrong is a panic that says why:
//! a missing program fails the test and never skips it.
//!
//! | variable | runs the same tests on |
//! | --- | --- |
//! | `FRESHET_TEST_MYSQL=/path/to/mysqld` | MySQL in place of MariaDB |
//! | `FRESHET_TEST_REDIS=/path/to/valkey-server` | Valkey in place of Redis |
//! | `FRESHET_TEST_PGBOUNCER=/path/to/pgbouncer` | another release of PgBouncer |

mod bucket;
mod database;
mod os;
mod proxy;
mod redis;
mod site;
mod wait;

pub use self::bucket::Bucket;
pub use self::database::{Database, Dump, Engine, POOL_SIZE, Pooler};
pub use self::proxy::{Gate, Proxy};
pub use self::redis::{Cluster, Redis, Security, Sentinel, Snapshot};
pub use self::site::{Client, Server, Site};
pub use self::wait::eventually;
