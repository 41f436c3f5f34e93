//! Recognises a MySQL replica that takes writes, as one does unless it is given `read_only`.

use sea_orm::{ConnectionTrait, DbBackend, DbErr, Statement};

use super::Failure;

/// Whether the server is applying another's binary log. MySQL tells that only to a user with
/// `REPLICATION CLIENT`, and for any other this is false.
pub async fn is_replicating(db: &impl ConnectionTrait) -> Result<bool, DbErr> {
    if db.get_database_backend() != DbBackend::MySql {
        return Ok(false);
    }
    let ask = |sql| db.query_all_raw(Statement::from_string(DbBackend::MySql, sql));
    // Only MariaDB has this.
    if let Some(row) = ask("SHOW GLOBAL STATUS LIKE 'Slaves_running'").await?.pop() {
        return Ok(row.try_get_by_index::<String>(1)? != "0");
    }
    match ask("SHOW REPLICA STATUS").await {
        Ok(channels) => Ok(channels.iter().any(|channel| {
            channel.try_get::<String>("", "Replica_SQL_Running").is_ok_and(|it| it == "Yes")
        })),
        // The user lacks the right, or the server is older than 8.0.22.
        Err(error) if Failure::of(&error) == Failure::Other => Ok(false),
        Err(error) => Err(error),
    }
}
