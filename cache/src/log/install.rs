//! Creates and removes the change log, the epoch and the triggers.

use sea_orm::{ConnectionTrait, DbErr, TransactionSession, TransactionTrait};

use super::{Log, fingerprint};
use crate::{
    Catalog, Error, Result,
    sql::{
        Intent, Timeouts, begin, dialect, dialect::Dialect, inspect, triggers, triggers::Triggers,
    },
    tracking,
    tracking::Tracked,
};

pub(crate) const INSTALLING_ADVICE: &str = "run the migration that installs them";

impl Catalog {
    /// Creates the change log and the triggers, or brings them up to date. Call it from a migration,
    /// or after each run of your migrations: if nothing changed, it changes nothing.
    ///
    /// A change starts a new epoch. Running instances with other declarations then serve from SQL.
    pub async fn install(&self, db: &(impl ConnectionTrait + TransactionTrait)) -> Result<()> {
        self.validate()?;
        if !dialect::of(db.get_database_backend()).installs_in_transaction() {
            return self.bring_up_to_date(db).await;
        }
        let transaction = begin(db, Intent::Write, Timeouts::default()).await?;
        self.bring_up_to_date(&transaction).await?;
        Ok(transaction.commit().await?)
    }

    async fn bring_up_to_date(&self, db: &impl ConnectionTrait) -> Result<()> {
        let tables = tracking::track(self);
        let renderer = inspect::verify(db, self, &tables).await?;
        let log = Log::new(self, renderer.backend);
        let fingerprint = fingerprint::of(self, &tables, renderer.backend);
        if self.installed_fingerprint(db, &log, &tables).await?.as_ref() == Some(&fingerprint) {
            return Ok(());
        }

        // Each of these may commit by itself, so instances must distrust the log until the last.
        log.create(db).await?;
        log.set_fingerprint(db, "").await?;
        self.drop_triggers(db).await?;
        log.renew(db).await?;
        let log_name = log.qualified_name(db).await?;
        for (source, tracked) in tables.iter().enumerate() {
            let triggers = Triggers {
                renderer: &renderer,
                application: &self.application,
                log: &log_name,
                source,
                tracked,
            };
            for statement in triggers.create() {
                db.execute_unprepared(&statement)
                    .await
                    .map_err(|error| explain(renderer.dialect, error))?;
            }
        }
        Ok(log.set_fingerprint(db, &fingerprint).await?)
    }

    /// Removes the triggers and the cache's tables. Running instances then serve from SQL.
    pub async fn uninstall(&self, db: &impl ConnectionTrait) -> Result<()> {
        let log = Log::new(self, db.get_database_backend());
        if log.exists(db).await? {
            log.set_fingerprint(db, "").await?;
        }
        self.drop_triggers(db).await?;
        Ok(log.remove(db).await?)
    }

    /// Abandons everything that is cached, and empties the change log. Use it after a write that no
    /// trigger saw, or as the last step in the transaction of a bulk load.
    ///
    /// It shows everywhere one [`LEASE`](crate::LEASE) after the commit.
    pub async fn reset(&self, db: &(impl ConnectionTrait + TransactionTrait)) -> Result<()> {
        let log = Log::new(self, db.get_database_backend());
        if !log.exists(db).await? {
            return Err(not_installed(INSTALLING_ADVICE));
        }
        Ok(log.reset(db).await?)
    }

    /// `None` if the epoch or any of the triggers is missing.
    pub(crate) async fn installed_fingerprint(
        &self,
        db: &impl ConnectionTrait,
        log: &Log,
        tables: &[Tracked],
    ) -> Result<Option<String>> {
        if !log.exists(db).await? {
            return Ok(None);
        }
        let installed = log.fingerprint(db).await?;
        let ours = fingerprint::of(self, tables, db.get_database_backend());
        let has_lost_triggers = installed.as_ref() == Some(&ours)
            && !inspect::are_in_place(
                &inspect::triggers(db, &self.application).await?,
                self,
                tables,
                db.get_database_backend(),
            );
        Ok(installed.filter(|_| !has_lost_triggers))
    }

    async fn drop_triggers(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        let prefix = triggers::prefix(&self.application);
        let removals = dialect::of(db.get_database_backend()).trigger_removals_query(&prefix);
        for removal in removals.all::<String>(db).await? {
            db.execute_unprepared(&removal).await?;
        }
        Ok(())
    }
}

pub(crate) fn not_installed(advice: &str) -> Error {
    Error::Setup(format!("the cache's triggers are missing; {advice}"))
}

fn explain(dialect: &dyn Dialect, error: DbErr) -> Error {
    dialect.remedy_for(&error).map_or_else(|| error.into(), |remedy| Error::Setup(remedy.into()))
}
