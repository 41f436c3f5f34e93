//! Runs statements that may be slow, each under a deadline that the database enforces.
//!
//! Merely ceasing to wait would leave the database at work, and would cost the whole pool its connections.

use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbErr, QueryResult, Statement, TransactionTrait,
};
use tokio::time::Instant;

use super::{dialect, dialect::Deadline};
use crate::{Pool, error::TOO_SLOW};

/// Where the deadline takes a transaction, that costs more than a quick statement does, so several share one.
pub(super) enum Deadlines {
    InTransaction(DatabaseTransaction),
    /// What takes the place of `SELECT`.
    InStatement(String),
    ByInterruption,
}

impl Deadlines {
    pub async fn begin(pool: &Pool) -> Result<Self, DbErr> {
        match dialect::of(pool.get_database_backend()).deadline(pool.query_deadline()) {
            Deadline::InTransaction(settings) => {
                let settings = &settings;
                let beginning = pool.send(|db| async move {
                    let transaction = db.begin().await?;
                    transaction.execute_unprepared(settings).await.map(|_| transaction)
                });
                beginning.await.map(Self::InTransaction)
            }
            Deadline::InStatement(start) => Ok(Self::InStatement(start)),
            Deadline::ByInterruption => Ok(Self::ByInterruption),
        }
    }

    /// `statement` starts with `SELECT`.
    pub async fn select(
        &self,
        pool: &Pool,
        mut statement: Statement,
    ) -> Result<Vec<QueryResult>, DbErr> {
        let (started, bytes) = (Instant::now(), statement.sql.len());
        let outcome = match self {
            Self::InTransaction(transaction) => {
                pool.in_time(transaction.query_all_raw(statement)).await
            }
            Self::InStatement(start) => {
                statement.sql.replace_range(.."SELECT".len(), start);
                pool.query_all_raw(statement).await
            }
            Self::ByInterruption => pool.query_interruptibly(statement).await,
        };
        pool.note_made_up_statement(bytes);
        match outcome {
            Err(DbErr::Query(_)) if started.elapsed() >= pool.query_deadline() => {
                Err(DbErr::Custom(TOO_SLOW.into()))
            }
            outcome => outcome,
        }
    }

    pub async fn end(self, pool: &Pool) -> Result<(), DbErr> {
        match self {
            Self::InTransaction(transaction) => pool.in_time(transaction.commit()).await,
            Self::InStatement(_) | Self::ByInterruption => Ok(()),
        }
    }
}
