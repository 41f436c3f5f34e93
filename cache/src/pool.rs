//! Connections to the database, on which every wait has an end.
//!
//! A connection can go silent and stay open, as when the database's address moves. SQLx then waits for
//! it for ever, even to take it back, and so runs out of connections. So a statement that misses its
//! deadline ends the whole pool, and a new one finds where the address leads now.

use std::{
    pin::pin,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::RwLock;
use sea_orm::{
    ConnAcquireErr, ConnectionTrait, DatabaseConnection, DbBackend, DbErr, ExecResult, QueryResult,
    RuntimeErr, Statement, prelude::async_trait,
};
use tokio::time::{Instant, timeout};

use crate::error::Error;

/// For a pool that was handed over as it is, and whose owner has not said how long statements take.
const DEFAULT_DEADLINE: Duration = Duration::from_secs(60);
/// Keeps a lasting fault from opening connections without pause.
const SHORTEST_LIFE: Duration = Duration::from_millis(250);
/// Each connection keeps its last statements prepared, however long they are, and the database keeps many times
/// their length. So after this many bytes of long statements that callers have made up, the connections are replaced.
const MOST_MADE_UP_BYTES: usize = 8 << 20;
const LONG_STATEMENT_BYTES: usize = 4 << 10;

type Selecting = BoxFuture<'static, Result<Vec<QueryResult>, DbErr>>;
type Interrupt = dyn Fn(DatabaseConnection, Statement, Duration) -> Selecting + Send + Sync;
type Open = dyn Fn() -> DatabaseConnection + Send + Sync;

/// A connection pool that is replaced when it goes silent or leads to the wrong server. Clones share it.
///
/// Statements that are sent through it have a deadline, and queries that no declaration covers half of that. One made [`From`] a [`DatabaseConnection`] has
/// a deadline of a minute, and is never replaced.
#[derive(Clone)]
pub struct Pool(Arc<Shared>);

struct Shared {
    current: RwLock<Current>,
    open: Option<Box<Open>>,
    deadline: Duration,
    interrupt: OnceLock<Box<Interrupt>>,
}

struct Current {
    connection: DatabaseConnection,
    opened: Instant,
    made_up_bytes: AtomicUsize,
}

impl Current {
    fn new(connection: DatabaseConnection) -> Self {
        Self { connection, opened: Instant::now(), made_up_bytes: AtomicUsize::new(0) }
    }
}

impl Pool {
    /// `open` makes a pool that has no connections yet, as SQLx's `connect_lazy` does.
    pub fn new(
        deadline: Duration,
        open: impl Fn() -> DatabaseConnection + Send + Sync + 'static,
    ) -> Self {
        Self::with(open(), Some(Box::new(open)), deadline)
    }

    fn with(first: DatabaseConnection, open: Option<Box<Open>>, deadline: Duration) -> Self {
        let (current, interrupt) = (RwLock::new(Current::new(first)), OnceLock::new());
        Self(Arc::new(Shared { current, open, deadline, interrupt }))
    }

    /// Gives a deadline to queries on SQLite, where only the driver can enforce one. `select` runs a statement, and
    /// has it fail once it has taken that long.
    #[must_use]
    pub fn interrupting_with(
        self,
        select: impl Fn(DatabaseConnection, Statement, Duration) -> Selecting + Send + Sync + 'static,
    ) -> Self {
        self.0.interrupt.get_or_init(|| Box::new(select));
        self
    }

    /// That of a query which no declaration covers. The database gives up well before the pool would.
    pub(crate) fn query_deadline(&self) -> Duration {
        self.0.deadline / 2
    }

    pub(crate) async fn query_interruptibly(
        &self,
        statement: Statement,
    ) -> Result<Vec<QueryResult>, DbErr> {
        match self.0.interrupt.get() {
            Some(select) => {
                self.send(|db| select(db, statement.clone(), self.query_deadline())).await
            }
            None => self.query_all_raw(statement).await,
        }
    }

    /// Counts a statement whose text a caller has chosen. After many long ones the connections are replaced, since each
    /// keeps them prepared.
    pub fn note_made_up_statement(&self, bytes: usize) {
        let count = || self.0.current.read().made_up_bytes.fetch_add(bytes, Relaxed) + bytes;
        if bytes > LONG_STATEMENT_BYTES && count() > MOST_MADE_UP_BYTES {
            self.reconnect();
        }
    }

    /// The present pool, whose statements have no deadline. Ask again for each piece of work.
    pub fn connection(&self) -> DatabaseConnection {
        self.0.current.read().connection.clone()
    }

    /// Gives a deadline to work on a [`connection`](Self::connection), such as a transaction's statement.
    pub async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, DbErr>>,
    ) -> Result<T, DbErr> {
        self.within(self.0.deadline, work).await
    }

    /// The application's own code gets a deadline only if it has chosen one.
    pub(crate) async fn in_time_if_asked<T, E: From<Error>>(
        &self,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        match self.0.open {
            Some(_) => self.in_time(work.map(Ok)).await.map_err(Error::from)?,
            None => work.await,
        }
    }

    pub(crate) async fn within<T, E: From<DbErr>>(
        &self,
        deadline: Duration,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        // The work outlives the replacement, so that its connection finds the pool closed.
        let (started, work) = (Instant::now(), pin!(work));
        timeout(deadline, work).await.unwrap_or_else(|_| {
            self.replace_if_opened_before(started);
            let silence = format!("the database gave no answer within {deadline:?}");
            Err(DbErr::Conn(RuntimeErr::Internal(silence)).into())
        })
    }

    /// Closes the idle connections now, and the others when they have been used.
    pub fn reconnect(&self) {
        if let Some(instant) = Instant::now().checked_sub(SHORTEST_LIFE) {
            self.replace_if_opened_before(instant);
        }
    }

    /// However young the pool is. One that was opened as the address moved leads to both servers.
    pub(crate) fn leave_former_server(&self) {
        self.replace_if_opened_before(Instant::now());
    }

    fn replace_if_opened_before(&self, instant: Instant) {
        let mut current = self.0.current.write();
        let Some(open) = self.0.open.as_ref().filter(|_| current.opened <= instant) else { return };
        let old = std::mem::replace(&mut *current, Current::new(open())).connection;
        drop(current);
        // The first poll marks it closed. The rest may wait for connections that never come back.
        let mut closing = timeout(self.0.deadline, old.close()).boxed();
        if (&mut closing).now_or_never().is_none() {
            tokio::spawn(closing);
        }
    }

    pub(crate) async fn send<T, F>(
        &self,
        send: impl Fn(DatabaseConnection) -> F,
    ) -> Result<T, DbErr>
    where
        F: Future<Output = Result<T, DbErr>>,
    {
        let outcome = match self.in_time(send(self.connection())).await {
            // The pool was replaced while this waited for a connection, so nothing has been sent.
            Err(DbErr::ConnectionAcquire(ConnAcquireErr::ConnectionClosed)) => {
                self.in_time(send(self.connection())).await
            }
            outcome => outcome,
        };
        if let Err(DbErr::ConnectionAcquire(ConnAcquireErr::Timeout)) = outcome {
            self.reconnect();
        }
        outcome
    }
}

impl From<DatabaseConnection> for Pool {
    fn from(connection: DatabaseConnection) -> Self {
        Self::with(connection, None, DEFAULT_DEADLINE)
    }
}

#[async_trait::async_trait]
impl ConnectionTrait for Pool {
    fn get_database_backend(&self) -> DbBackend {
        self.0.current.read().connection.get_database_backend()
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        let statement = &statement;
        self.send(|db| async move { db.execute_raw(statement.clone()).await }).await
    }

    async fn execute_unprepared(&self, sql: &str) -> Result<ExecResult, DbErr> {
        self.send(|db| async move { db.execute_unprepared(sql).await }).await
    }

    async fn query_one_raw(&self, statement: Statement) -> Result<Option<QueryResult>, DbErr> {
        let statement = &statement;
        self.send(|db| async move { db.query_one_raw(statement.clone()).await }).await
    }

    async fn query_all_raw(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        let statement = &statement;
        self.send(|db| async move { db.query_all_raw(statement.clone()).await }).await
    }
}

impl std::fmt::Debug for Pool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pool").field("deadline", &self.0.deadline).finish_non_exhaustive()
    }
}
