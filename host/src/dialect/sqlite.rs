//! SQLite.

use sqlx::{
    ConnectOptions,
    error::DatabaseError,
    sqlite::{SqliteConnectOptions, SqliteError, SqliteJournalMode},
};

use super::{
    failure::Failure,
    interface::Dialect,
    pooling::{Opener, PATIENCE, Purpose, pool_options},
};

pub struct Sqlite;

impl Dialect for Sqlite {
    fn opener(&self, url: &str, size: u32, purpose: Purpose) -> sqlx::Result<Opener> {
        let options = url.parse::<SqliteConnectOptions>()?.disable_statement_logging();
        let options = match purpose {
            Purpose::Reading => options.read_only(true),
            _ => options.create_if_missing(true).journal_mode(SqliteJournalMode::Wal),
        };
        let options = options.busy_timeout(PATIENCE);
        Ok(Box::new(move || {
            pool_options::<sqlx::Sqlite>(size)
                .max_lifetime(None)
                .connect_lazy_with(options.clone())
                .into()
        }))
    }

    fn diagnose(&self, refusal: &dyn DatabaseError) -> Option<Failure> {
        let code = refusal.try_downcast_ref::<SqliteError>()?.code()?;
        // The low byte is the primary code.
        Some(match code.parse::<u32>().ok()? & 0xff {
            5 | 6 => Failure::Locked,
            8 => Failure::ReadOnly,
            _ => Failure::Other,
        })
    }

    fn has_one_writer(&self) -> bool {
        true
    }

    fn taking_migration_lock(&self) -> Option<String> {
        None
    }
}
