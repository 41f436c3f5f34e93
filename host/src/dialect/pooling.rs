//! The settings that the pools of all databases share.

use std::time::Duration;

use sea_orm::DatabaseConnection;
use sqlx::{Connection, pool::PoolOptions};

pub const PATIENCE: Duration = Duration::from_secs(5);

/// So that an instance follows its address even while the server that it led to still answers.
const LIFETIME: Duration = Duration::from_secs(120);

const PING_AFTER: Duration = Duration::from_secs(1);

/// With this in its address, a pool keeps the number of statements that was asked for.
pub const CAPACITY_PARAMETER: &str = "statement-cache-capacity=";

/// What connections are for, which decides how many there are and how long a statement may take.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// Answering requests.
    Serving {
        /// How many reads may run SQL at once.
        readers: usize,
        /// For each statement.
        deadline: Duration,
    },
    /// A command. A person is there to stop it, and one statement may have a whole table to get through.
    Command,
    /// A command that must leave a SQLite file just as it is.
    Reading,
}

impl Purpose {
    pub(crate) fn deadline(self) -> Duration {
        match self {
            Self::Serving { deadline, .. } => deadline,
            Self::Command | Self::Reading => Duration::from_secs(86_400),
        }
    }
}

/// Makes a pool that has no connections yet.
pub type Opener = Box<dyn Fn() -> DatabaseConnection + Send + Sync>;

pub fn pool_options<D: sqlx::Database>(size: u32) -> PoolOptions<D> {
    PoolOptions::<D>::new()
        .max_connections(size)
        .acquire_timeout(PATIENCE)
        .max_lifetime(LIFETIME)
        .test_before_acquire(false)
        .before_acquire(|connection, usage| {
            Box::pin(
                async move { Ok(usage.idle_for < PING_AFTER || connection.ping().await.is_ok()) },
            )
        })
}
