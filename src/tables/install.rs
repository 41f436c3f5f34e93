//! Adds what following a database takes, or removes it, without holding up the application's writes.

use anyhow::Result;
use freshet_cache::Pool;
use sea_orm::{ConnectionTrait, DbBackend};

use super::{
    INTERNAL_SCHEMA,
    follow::{self, Plan},
    upgrade,
};
use crate::database::{Database, Failure, LOCK_TIMEOUT, impatiently, migrate};

#[derive(Clone, Copy)]
pub enum Job<'a> {
    Install(&'a Plan),
    Uninstall,
}

impl Job<'_> {
    /// It is empty if there is nothing to do.
    pub async fn script(self, db: &Pool) -> Result<Vec<String>> {
        Ok([upgrade::script(db).await?, self.own_script(db).await?].concat())
    }

    async fn own_script(self, db: &Pool) -> Result<Vec<String>> {
        Ok(match self {
            Self::Install(plan) => follow::installing_script(db, plan).await?,
            Self::Uninstall => follow::uninstalling_script(db).await?,
        })
    }

    /// The script as the database's own client takes it.
    pub async fn printed(self, db: &Pool) -> Result<String> {
        let (start, finish) = match db.get_database_backend() {
            DbBackend::Postgres => {
                (format!("SET lock_timeout = {};\n", LOCK_TIMEOUT.as_millis()), "")
            }
            DbBackend::MySql => {
                ("SET NAMES utf8mb4;\nSET SESSION lock_wait_timeout = 1;\n".to_owned(), "")
            }
            _ => ("BEGIN IMMEDIATE;\n".to_owned(), "COMMIT;\n"),
        };
        let statements: String =
            self.script(db).await?.iter().map(|it| format!("{it};\n")).collect();
        Ok(match statements.is_empty() {
            true => "-- There is nothing to do.\n".to_owned(),
            false => format!("{start}{statements}{finish}"),
        })
    }

    /// Each statement commits by itself, so no table stays locked while another is waited for. Until the
    /// last one, instances do not use the cache.
    pub async fn run(self, db: &Database) -> Result<()> {
        let pool = db.pool();
        if self.script(pool).await?.is_empty() {
            return Ok(());
        }
        let turn = migrate::Turn::take(db).await?;
        let done = async {
            if db.backend() == DbBackend::Sqlite {
                return impatiently(&turn.0, &self.script(pool).await?).await;
            }
            impatiently(pool, &upgrade::script(pool).await?).await?;
            let is_first = !follow::is_installed(pool).await?;
            let outcome = impatiently(pool, &self.own_script(pool).await?).await;
            if outcome.is_err() && is_first {
                // The first error is the one to tell of.
                let _ = impatiently(pool, &Self::Uninstall.own_script(pool).await?).await;
            }
            outcome
        };
        let outcome = done.await.map_err(|error| with_remedy(error, db.backend()));
        turn.end(outcome).await
    }
}

fn with_remedy(error: anyhow::Error, backend: DbBackend) -> anyhow::Error {
    if !error.downcast_ref().is_some_and(Failure::is_absence_or_denial) {
        return error;
    }
    error.context(match backend {
        DbBackend::MySql => {
            format!("this user lacks a right; grant it CREATE, SELECT, INSERT, UPDATE and DROP on {INTERNAL_SCHEMA}.*")
        }
        _ => format!(
            "this user lacks a right; it must own the served tables or be a member of their owner, and have \
             CREATE on the database, or on the schema {INTERNAL_SCHEMA} if that exists"
        ),
    })
}
