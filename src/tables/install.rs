//! Adds the triggers to another application's tables, or removes them, without holding up its writes.

use std::time::Duration;

use anyhow::{Result, anyhow};
use freshet_cache::Catalog;
use sea_orm::{ConnectionTrait, DbBackend};

use super::APPLICATION;
use crate::database::{Database, Failure, MYSQL_MODE, hosted_api, migrate};

const OWN_TABLES: [&str; 3] =
    ["freshet_tables_changes", "freshet_tables_epoch", "freshet_tables_log_intact"];
const ATTEMPTS: usize = 3;
/// Lets the writes through that have queued behind an attempt.
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub enum Job<'a> {
    Install(&'a Catalog),
    Uninstall,
}

impl Job<'_> {
    pub async fn script(self, db: &impl ConnectionTrait) -> Result<Vec<String>> {
        let Self::Install(catalog) = self else {
            return Ok(Catalog::guest(APPLICATION).uninstalling_script(db).await?);
        };
        let mut script = catalog.installing_script(db).await?;
        let may_create_tables =
            !script.is_empty() && db.get_database_backend() == DbBackend::Postgres;
        if may_create_tables || hosted_api::reaches(db, &OWN_TABLES).await? {
            script.push(hosted_api::revoking_statement(&OWN_TABLES));
        }
        Ok(script)
    }

    /// The script as the database's own client takes it.
    pub async fn printed(self, db: &impl ConnectionTrait) -> Result<String> {
        let (start, end, finish) = match db.get_database_backend() {
            DbBackend::Postgres => ("SET lock_timeout = '500ms';\n", ";", ""),
            DbBackend::MySql => (
                &*format!(
                    "SET NAMES utf8mb4;\n{MYSQL_MODE};\nSET SESSION lock_wait_timeout = 1;\nDELIMITER //\n"
                ),
                "//",
                "DELIMITER ;\n",
            ),
            _ => ("BEGIN IMMEDIATE;\n", ";", "COMMIT;\n"),
        };
        let statements: String =
            self.script(db).await?.iter().map(|it| format!("{it}{end}\n")).collect();
        Ok(if statements.is_empty() {
            "-- The triggers are up to date.\n".to_owned()
        } else {
            format!("{start}{statements}{finish}")
        })
    }

    /// Each statement commits by itself, so no table stays locked while another is waited for. Until the
    /// last one, instances do not use the cache.
    pub async fn run(self, db: &Database) -> Result<()> {
        if self.script(db.pool()).await?.is_empty() {
            return Ok(());
        }
        let turn = migrate::Turn::take(db).await?;
        let done = async {
            if db.backend() == DbBackend::Sqlite {
                return execute(&turn.0, &self.script(&turn.0).await?).await;
            }
            let is_first = db
                .pool()
                .execute_unprepared(&format!("SELECT 1 FROM {APPLICATION}_epoch"))
                .await
                .is_err();
            let outcome = execute(db.pool(), &self.script(db.pool()).await?).await;
            if outcome.is_err() && is_first {
                execute(db.pool(), &Self::Uninstall.script(db.pool()).await?).await?;
            }
            outcome?;
            hosted_api::ensure_shut_out(db.pool(), &OWN_TABLES).await
        };
        let outcome = done.await;
        turn.end(outcome).await
    }
}

/// All that comes for a table waits behind a statement that waits for it, so this soon gives up.
async fn execute(db: &impl ConnectionTrait, script: &[String]) -> Result<()> {
    let impatience = match db.get_database_backend() {
        DbBackend::Postgres => "SET LOCAL lock_timeout = '500ms'; ",
        DbBackend::MySql => "SET SESSION lock_wait_timeout = 1; ",
        _ => "",
    };
    for statement in script {
        let start =
            statement.split(" FOR EACH").next().map(|it| format!("{it:.120}")).unwrap_or_default();
        for attempt in 1.. {
            match db.execute_unprepared(&format!("{impatience}{statement}")).await {
                Ok(_) => break,
                Err(error) if Failure::of(&error) != Failure::Locked => {
                    return Err(migrate::explain(error).context(format!("cannot run `{start}`")));
                }
                Err(_) if attempt < ATTEMPTS => tokio::time::sleep(PAUSE).await,
                Err(_) => {
                    return Err(anyhow!(
                        "gave up waiting for a lock for `{start}`; end the long transaction on that table, and try again"
                    ));
                }
            }
        }
    }
    Ok(())
}
