//! Removes installation 1, which had its triggers and tables among the application's own, on every database.

use freshet_cache::Pool;
use sea_orm::{ConnectionTrait, DbErr};

use crate::databases;

const EPOCH: &str = "freshet_tables_epoch";
const TABLES: [&str; 3] = ["freshet_tables_changes", EPOCH, "freshet_tables_log_intact"];
const TRIGGER_PREFIX: &str = "freshet_tables__log_";

/// The triggers go first, since without their tables they would fail every write.
pub async fn script(db: &Pool) -> Result<Vec<String>, DbErr> {
    let database = databases::of(db.get_database_backend());
    let mut script = database.trigger_removals_query(TRIGGER_PREFIX).all(db).await?;
    let tables = database.existing_tables_query(&TABLES).all::<String>(db).await?;
    if tables.iter().any(|it| it == EPOCH) {
        if !database.sees_every_trigger(db).await? {
            tracing::warn!(
                "the triggers of an earlier release may be hidden from this user; \
                 run `freshet migrate` as one who has TRIGGER and DROP on the database"
            );
            return Ok(Vec::new());
        }
        // That release's instances then read from the database.
        script.insert(0, format!("UPDATE {EPOCH} SET fingerprint = ''"));
    }
    script.extend(tables.iter().map(|table| format!("DROP TABLE {table}")));
    Ok(script)
}
