//! PostgreSQL, also behind PgBouncer.

use freshet_cache::Pool;
use sea_orm::prelude::async_trait::async_trait;
use sqlx::{
    ConnectOptions, Connection,
    error::DatabaseError,
    postgres::{PgConnectOptions, PgDatabaseError},
};
use url::Url;

use super::{
    failure::Failure,
    interface::Dialect,
    pooling::{CAPACITY_PARAMETER, Opener, PATIENCE, Purpose, pool_options},
};

/// The roles through which Supabase, Neon and PostgREST read a PostgreSQL database, as a list in SQL.
pub const HOSTED_API_ROLES: &str =
    "('anon', 'anonymous', 'web_anon', 'authenticated', 'authenticator')";

const PARAMETERS: &str = "sslmode ssl-mode sslrootcert ssl-root-cert ssl-ca sslcert ssl-cert sslkey \
    ssl-key statement-cache-capacity host hostaddr port dbname user password application_name options";

/// Each size of a batch is a statement of its own, and one that is dropped must be planned again.
const STATEMENTS_KEPT: usize = 300;

/// "freshet" in ASCII.
const MIGRATION_LOCK: i64 = 0x0066_7265_7368_6574;

pub struct Postgres;

#[async_trait]
impl Dialect for Postgres {
    /// SQLx would log an unknown parameter with its value, which may be a password, and would take `system`
    /// for the name of a file.
    fn translate_parameters(&self, url: &mut Url) {
        let given: Vec<_> = url.query_pairs().into_owned().collect();
        let mut kept = url.query_pairs_mut();
        kept.clear();
        for (name, value) in &given {
            if name == "sslrootcert" && value == "system" {
                // The system's authorities are always trusted. As in libpq, naming them also asks for this.
                if given.iter().all(|(name, _)| name != "sslmode") {
                    kept.append_pair("sslmode", "verify-full");
                }
            } else if name.starts_with("options[") || PARAMETERS.split(' ').any(|it| it == name) {
                kept.append_pair(name, value);
            } else {
                tracing::warn!("ignoring the parameter {name:?} of --database-url");
            }
        }
    }

    fn opener(&self, url: &str, size: u32, _: Purpose) -> sqlx::Result<Opener> {
        // PgBouncer refuses the parameter. A statement that reads a float as text sets it for itself.
        let options = url.parse::<PgConnectOptions>()?.extra_float_digits(None);
        let mut options = options.disable_statement_logging();
        if !url.contains(CAPACITY_PARAMETER) {
            options = options.statement_cache_capacity(STATEMENTS_KEPT);
        }
        Ok(Box::new(move || {
            pool_options::<sqlx::Postgres>(size).connect_lazy_with(options.clone()).into()
        }))
    }

    fn diagnose(&self, refusal: &dyn DatabaseError) -> Option<Failure> {
        let code = refusal.try_downcast_ref::<PgDatabaseError>()?.code();
        Some(match code {
            "40001" | "40P01" => Failure::Conflict,
            "55P03" => Failure::Locked,
            "25006" => Failure::ReadOnly,
            "26000" | "42P05" => Failure::PoolerLosesStatements,
            "25P03" | "53300" => Failure::Outage,
            _ if code.starts_with("57") || code.starts_with("08") => Failure::Outage,
            "3F000" | "42703" | "42P01" => Failure::Missing,
            "42501" => Failure::Denied,
            _ => Failure::Other,
        })
    }

    fn taking_migration_lock(&self) -> Option<String> {
        Some(format!("SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"))
    }

    /// Prepares a statement, has a second client occupy the pooler's connection, and runs it again. Left
    /// to chance, that would fail some requests under load and none in a trial.
    async fn loses_statements(&self, db: &Pool) -> bool {
        let connection = db.connection();
        let pool = connection.get_postgres_connection_pool();
        let trial = async {
            let (mut first, mut second) = (pool.acquire().await?, pool.acquire().await?);
            for _ in 0..4 {
                sqlx::query("SELECT 'prepared'").execute(&mut *first).await?;
                let occupying = second.begin().await?;
                sqlx::query("SELECT 'prepared'").execute(&mut *first).await?;
                occupying.rollback().await?;
                std::mem::swap(&mut first, &mut second);
            }
            Ok::<_, sqlx::Error>(())
        };
        let Ok(Err(sqlx::Error::Database(refusal))) = tokio::time::timeout(PATIENCE, trial).await
        else {
            return false;
        };
        self.diagnose(&*refusal) == Some(Failure::PoolerLosesStatements)
    }
}
