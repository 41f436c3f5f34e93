//! What each database must say. A method has a body where two of them agree.

use std::time::Duration;

use freshet_cache::Pool;
use sea_orm::{
    ConnectionTrait, DatabaseConnection, DbErr, QueryResult, Statement,
    prelude::async_trait::async_trait,
};
use sqlx::error::DatabaseError;
use url::Url;

use super::{
    failure::Failure,
    pooling::{Opener, Purpose},
};

#[async_trait]
pub trait Dialect: Sync {
    /// Keeps of a URL's parameters what the driver takes, in the driver's words.
    fn translate_parameters(&self, _url: &mut Url) {}

    /// `url` has its password, and `size` is the most connections.
    fn opener(&self, url: &str, size: u32, purpose: Purpose) -> sqlx::Result<Opener>;

    /// `None` if the refusal is another database's.
    fn diagnose(&self, refusal: &dyn DatabaseError) -> Option<Failure>;

    /// Runs a query, and has the driver stop it at the deadline, where SQL cannot tell the database to.
    async fn select_interruptibly(
        &self,
        db: &DatabaseConnection,
        statement: &Statement,
        _deadline: Duration,
    ) -> Result<Vec<QueryResult>, DbErr> {
        db.query_all_raw(statement.clone()).await
    }

    /// Whether one write shuts out all others.
    fn has_one_writer(&self) -> bool {
        false
    }

    /// Whether some users can write to a server that is read-only.
    fn lets_some_write_to_replicas(&self) -> bool {
        false
    }

    /// Waits for the lock that one migration has at a time. `None` if any write's transaction is that lock.
    fn taking_migration_lock(&self) -> Option<String>;

    /// `None` if the lock ends with its transaction.
    fn releasing_migration_lock(&self) -> Option<&'static str> {
        None
    }

    /// Whether a connection pooler is in the way that loses prepared statements.
    async fn loses_statements(&self, _db: &Pool) -> bool {
        false
    }

    /// Whether a server that takes writes is known to be applying another's too.
    async fn is_replicating(&self, _db: &Pool) -> Result<bool, DbErr> {
        Ok(false)
    }
}
