//! Creates and removes the change log, the epoch and the triggers.

use std::fmt::Write;

use sea_orm::{
    ConnectionTrait, DbBackend, DbErr, SqliteTransactionMode, TransactionOptions,
    TransactionSession, TransactionTrait,
};
use xxhash_rust::xxh3::xxh3_128;

use super::Log;
use crate::{
    Catalog, Error, Result,
    catalog::Partition,
    process::lease::LEASE,
    sql::{
        Dialect, inspect,
        triggers::{self, Triggers},
    },
    tracking::{self, Tracked},
};

/// Raise it when the format of anything in Redis or in the log changes.
const PROTOCOL: u32 = 2;
pub(crate) const INSTALLING_ADVICE: &str = "run the migration that installs them";

impl Catalog {
    /// Creates the change log and the triggers, or brings them up to date. Call it from a migration,
    /// or after each run of your migrations: if nothing changed, it changes nothing.
    ///
    /// A change starts a new epoch. Running instances with other declarations then serve from SQL.
    pub async fn install(&self, db: &(impl ConnectionTrait + TransactionTrait)) -> Result<()> {
        self.validate()?;
        if db.get_database_backend() != DbBackend::Sqlite {
            return self.bring_up_to_date(db).await;
        }
        // SQLite checks a new trigger's name against the connection's own copy of the schema, so one
        // connection of a pool would refuse a name that another has just dropped. A transaction keeps
        // to one. It locks at once, for after a read it could not wait for a running instance's write.
        let options = TransactionOptions {
            sqlite_transaction_mode: Some(SqliteTransactionMode::Immediate),
            ..TransactionOptions::default()
        };
        let transaction = db.begin_with_options(options).await?;
        self.bring_up_to_date(&transaction).await?;
        Ok(transaction.commit().await?)
    }

    async fn bring_up_to_date(&self, db: &impl ConnectionTrait) -> Result<()> {
        let tables = tracking::track(self);
        let dialect = inspect::verify(db, self, &tables).await?;
        let log = Log::new(self, dialect.backend);
        let fingerprint = self.fingerprint(&tables, &dialect);
        if self.installed_fingerprint(db, &log, &tables).await?.as_ref() == Some(&fingerprint) {
            return Ok(());
        }

        // MySQL commits each of these by itself, so instances must distrust the log until the last.
        log.create(db).await?;
        log.set_fingerprint(db, "").await?;
        self.drop_triggers(db).await?;
        log.renew(db).await?;
        let log_name = log.qualified_name(db).await?;
        for (source, tracked) in tables.iter().enumerate() {
            let triggers = Triggers {
                dialect: &dialect,
                application: &self.application,
                log: &log_name,
                source,
                tracked,
            };
            for statement in triggers.create() {
                db.execute_unprepared(&statement).await.map_err(explain)?;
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
    /// It shows everywhere one [`LEASE`] after the commit.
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
        let ours = self.fingerprint(tables, &Dialect::new(db.get_database_backend()));
        let has_lost_triggers = installed.as_ref() == Some(&ours)
            && !inspect::are_in_place(
                &inspect::triggers(db, &self.application).await?,
                self,
                tables,
                db.get_database_backend(),
            );
        Ok(installed.filter(|_| !has_lost_triggers))
    }

    /// Differs between any two catalogs that cannot share a log or cached values.
    pub(crate) fn fingerprint(&self, tables: &[Tracked], dialect: &Dialect) -> String {
        let mut shape = format!("{PROTOCOL} {LEASE:?} {tables:?}");
        for def in &self.rows {
            let _ = write!(shape, "{} {}", def.name, dialect.backend.build(&def.select));
        }
        for def in &self.lists {
            let ranges = matches!(def.partition, Partition::Ranges { .. });
            let _ = write!(
                shape,
                "{:?}",
                (&def.name, &def.join, def.partition_columns(), ranges, &def.order, def.window)
            );
        }
        for def in &self.functions {
            let _ = write!(shape, "{} {:?}", def.name, def.lifetime);
        }
        if self.is_guest {
            let rows: Vec<_> = self.rows.iter().map(|it| &it.filter).collect();
            let lists: Vec<_> = self.lists.iter().map(|it| (&it.filter, &it.through)).collect();
            let _ = write!(shape, "{rows:?} {lists:?}");
        }
        format!("{:032x}", xxh3_128(shape.as_bytes()))
    }

    async fn drop_triggers(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        if db.get_database_backend() == DbBackend::Postgres {
            let sql = "SELECT CAST(proname AS TEXT) FROM pg_proc WHERE starts_with(proname, $1) AND pg_function_is_visible(oid)";
            for name in
                inspect::names(db, sql, vec![triggers::prefix(&self.application).into()]).await?
            {
                db.execute_unprepared(&format!("DROP FUNCTION {name}() CASCADE")).await?;
            }
        } else {
            for (name, _) in inspect::triggers(db, &self.application).await? {
                db.execute_unprepared(&format!("DROP TRIGGER {name}")).await?;
            }
        }
        Ok(())
    }
}

pub(crate) fn not_installed(advice: &str) -> Error {
    Error::Setup(format!("the cache's triggers are missing; {advice}"))
}

fn explain(error: DbErr) -> Error {
    if error.to_string().contains("log_bin_trust_function_creators") {
        let remedy = "MySQL refuses triggers while its binary log is on (error 1419); \
                      have an administrator run SET GLOBAL log_bin_trust_function_creators = 1";
        return Error::Setup(remedy.into());
    }
    error.into()
}
