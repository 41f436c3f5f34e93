//! MySQL and MariaDB.

use anyhow::Result;
use freshet_cache::{Pool, sql};
use sea_orm::{DbErr, QueryResult, prelude::async_trait::async_trait};
use sqlx::{
    AssertSqlSafe, ConnectOptions, Executor,
    error::DatabaseError,
    mysql::{MySqlConnectOptions, MySqlDatabaseError},
};

use super::{
    failure::Failure,
    interface::Dialect,
    pooling::{CAPACITY_PARAMETER, Opener, PATIENCE, Purpose, pool_options},
};

/// MySQL allows 16,382 prepared statements over all its connections.
const STATEMENTS_KEPT: usize = 48;

/// Other modes pad text, make empty text null, replace a key of 0, or refuse to compare with a date that a table holds.
/// A trigger keeps the mode that it was made in.
const MODE: &str = "SET SESSION sql_mode = \
    'STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION,PIPES_AS_CONCAT'";

/// A server's own defaults could show uncommitted rows, keep an old snapshot open, or cut results short.
const SESSION: &str = "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ; \
    SET SESSION autocommit = 1, completion_type = 'NO_CHAIN', time_zone = '+00:00', sql_auto_is_null = 0, \
    sql_safe_updates = 0, sql_select_limit = 18446744073709551615";

pub struct MySql;

#[async_trait]
impl Dialect for MySql {
    fn opener(&self, url: &str, size: u32, purpose: Purpose) -> sqlx::Result<Opener> {
        let mut options = url.parse::<MySqlConnectOptions>()?.disable_statement_logging();
        if !url.contains(CAPACITY_PARAMETER) {
            options = options.statement_cache_capacity(STATEMENTS_KEPT);
        }
        Ok(Box::new(move || {
            let mut pool = pool_options::<sqlx::MySql>(size);
            let mut settings = format!("{MODE}; {SESSION}");
            if let Purpose::Serving { deadline, .. } = purpose {
                // With `wait_timeout` the server lets go of our locks when we can no longer reach it. It ends
                // idle connections too, so the pool closes those first.
                let silence = deadline.max(2 * PATIENCE);
                settings += &format!(
                    ", innodb_lock_wait_timeout = 1, wait_timeout = {}",
                    silence.as_secs()
                );
                pool = pool.idle_timeout(silence / 3);
            }
            let pool = pool.after_connect(move |connection, _| {
                let settings = AssertSqlSafe(settings.clone());
                Box::pin(async move { connection.execute(settings).await.map(drop) })
            });
            pool.connect_lazy_with(options.clone()).into()
        }))
    }

    fn diagnose(&self, refusal: &dyn DatabaseError) -> Option<Failure> {
        let refusal = refusal.try_downcast_ref::<MySqlDatabaseError>()?;
        Some(match Failure::of_mysql_number(refusal.number()) {
            Failure::Other if refusal.code().is_some_and(|it| it.starts_with("08")) => {
                Failure::Outage
            }
            failure => failure,
        })
    }

    fn lets_some_write_to_replicas(&self) -> bool {
        true
    }

    fn taking_migration_lock(&self) -> Option<String> {
        Some("DO GET_LOCK(SHA2(CONCAT('freshet', DATABASE()), 256), 3600)".to_owned())
    }

    fn releasing_migration_lock(&self) -> Option<&'static str> {
        Some("DO RELEASE_ALL_LOCKS()")
    }

    /// A replica takes writes unless it is given `read_only`. MySQL tells of its replication only to a user with
    /// `REPLICATION CLIENT`, and for any other this is false. So it is for a promoted server whose source is gone.
    async fn is_replicating(&self, db: &Pool) -> Result<bool, DbErr> {
        let of_mariadb = sql!("SHOW GLOBAL STATUS LIKE 'Slave_running'");
        if let Some((_, running)) = of_mariadb.one::<(String, String)>(db).await? {
            return Ok(running == "ON");
        }
        let is_running = |channel: &QueryResult| {
            channel.try_get::<String>("", "Replica_IO_Running").is_ok_and(|it| it == "Yes")
        };
        match sql!("SHOW REPLICA STATUS").rows(db).await {
            // The user lacks the right, or the server is older than 8.0.22.
            Err(DbErr::Query(_)) => Ok(false),
            channels => Ok(channels?.iter().any(is_running)),
        }
    }
}

impl Failure {
    /// By the number of an error of MySQL or MariaDB, for drivers other than SQLx too.
    pub fn of_mysql_number(number: u16) -> Self {
        match number {
            // A changed record, a deadlock, a table changed meanwhile, and a deadlock on its counter.
            1020 | 1213 | 1412 | 1467 => Self::Conflict,
            1205 | 3572 => Self::Locked,
            1290 | 1792 | 1836 => Self::ReadOnly,
            1449 => Self::TriggerOwnerGone,
            // Too many connections, a shutdown, and a connection that was killed or timed out.
            1040 | 1053 | 1317 | 1927 | 4031 => Self::Outage,
            1049 | 1054 | 1146 => Self::Missing,
            1044 | 1045 | 1142 | 1143 | 1227 => Self::Denied,
            1419 => Self::TriggersRefused,
            _ => Self::Other,
        }
    }
}
