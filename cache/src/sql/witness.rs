//! Makes each read say which server answered it, and whether that one takes writes.
//!
//! Asking once for each connection would not do, as a pooler can move a connection unseen:
//!
//! 1. A drain reads the log on the primary, and renews the lease.
//! 2. The pooler is pointed at a replica that lags.
//! 3. A reader selects the old title there, and stores it for every instance.

use sea_orm::{ConnectionTrait, DbBackend, DbErr, QueryResult, RuntimeErr, Statement};

use super::{deadline::Deadlines, dialect};
use crate::Pool;

pub(crate) const NOT_PRIMARY: &str =
    "the database is read-only, as a replica is; give this instance the address of the primary";
const MOVED: &str = "another database answered than the one that the cache is of";

/// An expression that names the server and its database, and is null unless they take writes.
pub fn server_name(backend: DbBackend) -> &'static str {
    dialect::of(backend).server_name().unwrap_or("''")
}

/// A database in the process cannot be swapped for another.
fn has_server(backend: DbBackend) -> bool {
    dialect::of(backend).server_name().is_some()
}

/// Whether the server that answers takes writes, as a replica or a demoted primary does not.
pub async fn is_primary(db: &impl ConnectionTrait) -> Result<bool, DbErr> {
    Ok(ask(db).await?.is_some())
}

/// `None` if the server that answers takes no writes.
pub(crate) async fn ask(db: &impl ConnectionTrait) -> Result<Option<String>, DbErr> {
    let backend = db.get_database_backend();
    let row = db
        .query_one_raw(Statement::from_string(backend, format!("SELECT {}", server_name(backend))));
    row.await?.map_or(Ok(None), |row| row.try_get_by_index(0))
}

/// Where rows and lists are selected from. In place of no rows, it may give one that is all null.
pub(crate) trait Select: Sync {
    fn select(
        &self,
        statement: Statement,
    ) -> impl Future<Output = Result<Vec<QueryResult>, DbErr>> + Send;
}

impl<C: ConnectionTrait> Select for C {
    async fn select(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        self.query_all_raw(statement).await
    }
}

/// The database, as long as the right server answers.
pub(crate) struct Primary<'a> {
    pool: &'a Pool,
    /// The server that the answer will be cached for. Without one, any primary will do.
    expected: Option<&'a str>,
    deadlines: Option<Box<Deadlines>>,
}

impl<'a> Primary<'a> {
    pub fn new(pool: &'a Pool, expected: Option<&'a str>) -> Self {
        Self { pool, expected, deadlines: None }
    }

    /// Has the database give each statement a deadline, until the [`end`](Self::end).
    pub async fn begin_deadlines(&mut self) -> Result<(), DbErr> {
        self.deadlines = Some(Box::new(Deadlines::begin(self.pool).await?));
        Ok(())
    }

    pub async fn end(self) -> Result<(), DbErr> {
        let Some(deadlines) = self.deadlines else { return Ok(()) };
        deadlines.end(self.pool).await
    }

    /// For statements that are not ours to change. It proves less, as another connection may answer.
    pub async fn confirm(&self) -> Result<(), DbErr> {
        if has_server(self.pool.get_database_backend()) {
            self.judge(ask(self.pool).await?)
        } else {
            Ok(())
        }
    }

    async fn send(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        match &self.deadlines {
            Some(deadlines) => Box::pin(deadlines.select(self.pool, statement)).await,
            None => self.pool.query_all_raw(statement).await,
        }
    }

    fn judge(&self, server: Option<String>) -> Result<(), DbErr> {
        let problem = match server {
            None => NOT_PRIMARY,
            Some(server) if self.expected.is_some_and(|expected| expected != server) => MOVED,
            Some(_) => return Ok(()),
        };
        self.pool.reconnect();
        Err(DbErr::Conn(RuntimeErr::Internal(problem.to_owned())))
    }
}

impl Select for Primary<'_> {
    async fn select(&self, mut statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        if !has_server(statement.db_backend) {
            return self.send(statement).await;
        }
        // The outer join keeps the server's name in an answer that is otherwise empty.
        statement.sql = format!(
            "SELECT found.*, {} AS freshet_server FROM (SELECT 1 AS one) AS witness \
             LEFT JOIN ({}) AS found ON TRUE",
            server_name(statement.db_backend),
            statement.sql
        );
        let rows = self.send(statement).await?;
        self.judge(rows.first().map_or(Ok(None), |row| row.try_get("", "freshet_server"))?)?;
        Ok(rows)
    }
}
