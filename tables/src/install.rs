//! Adds what following a database takes, or removes it, without holding up the application's writes.

use anyhow::Result;
use freshet_host::{Database, Failure, MigrationLock};

use crate::{
    databases,
    follow::{Plan, impatiently},
    upgrade,
};

/// A change of what Freshet keeps in a database.
pub struct Installation {
    /// What is to be followed afterwards, if anything is.
    pub(crate) plan: Option<Plan>,
}

impl Installation {
    /// Removes all that `--tables` has added. It needs no file, which may no longer fit the database.
    pub const REMOVAL: Self = Self { plan: None };

    /// Whether there is nothing to do.
    pub async fn is_done(&self, db: &Database) -> Result<bool> {
        Ok(self.script(db).await?.is_empty())
    }

    /// The statements, as the database's own client takes them.
    pub async fn printed(&self, db: &Database) -> Result<String> {
        let (start, finish) = databases::of(db.backend()).script_frame();
        let statements: String =
            self.script(db).await?.iter().map(|it| format!("{it};\n")).collect();
        Ok(match statements.is_empty() {
            true => "-- There is nothing to do.\n".to_owned(),
            false => format!("{start}{statements}{finish}"),
        })
    }

    /// Each statement commits by itself, so no table stays locked while another is waited for. Until the
    /// last one, instances do not use the cache.
    pub async fn run(&self, db: &Database) -> Result<()> {
        // Most starts have nothing to do, and then take no lock.
        if self.is_done(db).await? {
            return Ok(());
        }
        let (lock, database) = (MigrationLock::take(db).await?, databases::of(db.backend()));
        let outcome = match database.runs_scripts_under_lock() {
            true => impatiently(lock.transaction(), "", &self.script(db).await?).await,
            false => self.run_one_by_one(db).await,
        };
        let with_remedy = |error: anyhow::Error| match error.downcast_ref().map(Failure::of) {
            Some(failure) if failure.is_missing_or_denied() => {
                error.context(format!("this user lacks a right; {}", database.rights_to_install()))
            }
            _ => error,
        };
        lock.end(outcome.map_err(with_remedy)).await
    }

    /// A first installation that fails leaves nothing behind.
    async fn run_one_by_one(&self, db: &Database) -> Result<()> {
        let (pool, database) = (db.pool(), databases::of(db.backend()));
        let impatience = &database.impatience();
        impatiently(pool, impatience, &upgrade::script(pool).await?).await?;
        let is_first = database.installed_site(pool).await?.is_none();
        let outcome = impatiently(pool, impatience, &self.own_script(db).await?).await;
        if outcome.is_err() && is_first {
            // The first error is the one to tell of.
            let script = database.uninstalling_script(pool).await?;
            let _ = impatiently(pool, impatience, &script).await;
        }
        outcome
    }

    async fn script(&self, db: &Database) -> Result<Vec<String>> {
        Ok([upgrade::script(db.pool()).await?, self.own_script(db).await?].concat())
    }

    async fn own_script(&self, db: &Database) -> Result<Vec<String>> {
        let database = databases::of(db.backend());
        Ok(match &self.plan {
            Some(plan) => database.installing_script(db.pool(), plan).await?,
            None => database.uninstalling_script(db.pool()).await?,
        })
    }
}
