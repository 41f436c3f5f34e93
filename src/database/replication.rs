//! Recognises a MySQL replica that takes writes, as one does unless it is given `read_only`.

use sea_orm::{ConnectionTrait, DbBackend, DbErr, Statement};

use super::Failure;

/// Whether the server is receiving another's binary log, which a promoted one whose source is gone is not.
/// MySQL tells that only to a user with
/// `REPLICATION CLIENT`, and for any other this is false.
pub async fn is_replicating(db: &impl ConnectionTrait) -> Result<bool, DbErr> {
    if db.get_database_backend() != DbBackend::MySql {
        return Ok(false);
    }
    let ask = |sql| db.query_all_raw(Statement::from_string(DbBackend::MySql, sql));
    // Only MariaDB has this.
    if let Some(row) = ask("SHOW GLOBAL STATUS LIKE 'Slave_running'").await?.pop() {
        return Ok(row.try_get_by_index::<String>(1)? == "ON");
    }
    match ask("SHOW REPLICA STATUS").await {
        Ok(channels) => Ok(channels.iter().any(|channel| {
            channel.try_get::<String>("", "Replica_IO_Running").is_ok_and(|it| it == "Yes")
        })),
        // The user lacks the right, or the server is older than 8.0.22.
        Err(error) if Failure::of(&error) == Failure::Other => Ok(false),
        Err(error) => Err(error),
    }
}
