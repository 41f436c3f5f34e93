//! Removes installation 1, which had its triggers and tables among the application's own, on every database.

use freshet_cache::Pool;
use sea_orm::{ConnectionTrait, DbBackend, DbErr};

use crate::database::texts;

const EPOCH: &str = "freshet_tables_epoch";
const TABLES: &str =
    "('freshet_tables_changes', 'freshet_tables_epoch', 'freshet_tables_log_intact')";
const TRIGGER_PREFIX: &str = "'freshet_tables__log_'";

/// The triggers go first, since without their tables they would fail every write.
pub async fn script(db: &Pool) -> Result<Vec<String>, DbErr> {
    let (triggers, tables) = match db.get_database_backend() {
        DbBackend::Postgres => (
            format!(
                "SELECT format('DROP FUNCTION %I() CASCADE', proname) FROM pg_proc \
                 WHERE starts_with(proname, {TRIGGER_PREFIX}) AND pg_function_is_visible(oid)"
            ),
            format!(
                "SELECT CAST(relname AS TEXT) FROM pg_class WHERE relname IN {TABLES} AND pg_table_is_visible(oid)"
            ),
        ),
        DbBackend::MySql => (
            format!(
                "SELECT CAST(CONCAT('DROP TRIGGER ', trigger_name) AS CHAR) FROM information_schema.triggers \
                 WHERE event_object_schema = DATABASE() AND INSTR(trigger_name, {TRIGGER_PREFIX}) = 1"
            ),
            format!(
                "SELECT CAST(table_name AS CHAR) FROM information_schema.tables \
                 WHERE table_schema = DATABASE() AND table_name IN {TABLES}"
            ),
        ),
        _ => (
            format!(
                "SELECT 'DROP TRIGGER ' || name FROM sqlite_master WHERE type = 'trigger' AND INSTR(name, {TRIGGER_PREFIX}) = 1"
            ),
            format!("SELECT name FROM sqlite_master WHERE type = 'table' AND name IN {TABLES}"),
        ),
    };
    let (mut script, tables) = (texts(db, &triggers).await?, texts(db, &tables).await?);
    if tables.iter().any(|it| it == EPOCH) {
        if db.get_database_backend() == DbBackend::MySql && !sees_every_trigger(db).await? {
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

/// MySQL shows a trigger only to those who may drop it. Unlike its catalog, `SHOW GRANTS` has what roles give.
async fn sees_every_trigger(db: &Pool) -> Result<bool, DbErr> {
    let name = texts(db, "SELECT CAST(DATABASE() AS CHAR)").await?.concat();
    let scopes = ["*.* ".to_owned(), format!("`{name}`.* ")];
    let suffices = |grant: &String| {
        let grant = grant.replace('\\', "").replace('"', "`");
        grant.split_once(" ON ").is_some_and(|(rights, scope)| {
            (rights.contains("ALL PRIVILEGES") || rights.contains("TRIGGER"))
                && scopes.iter().any(|it| scope.starts_with(it))
        })
    };
    Ok(texts(db, "SHOW GRANTS").await?.iter().any(suffices))
}
