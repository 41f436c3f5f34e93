//! Leaves `role_rank` as the one column of a user's role.

use sea_orm_migration::{
    prelude::*,
    sea_orm::{DbBackend, Statement},
};

use crate::spelling::Schema;

#[derive(DeriveMigrationName)]
pub struct Migration;

/// `moderator` has decided whether a user was among moderators, editors and admins, whatever the rank said.
const ROLE: &str =
    "CASE WHEN moderator AND role_rank IN (3, 4) THEN role_rank WHEN moderator THEN 2
    WHEN role_rank = 1 THEN 1 ELSE 0 END";

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let schema = Schema::of(manager);
        if schema.backend == DbBackend::MySql
            && !schema.mysql_has(("columns", "column_name"), "users", "moderator").await?
        {
            return Ok(());
        }
        schema
            .run(&format!("UPDATE users SET role_rank = {ROLE} WHERE role_rank <> {ROLE}"))
            .await?;
        // The cache's triggers name the column. It installs them anew, and until then no instance uses it.
        let removals = Statement::from_string(schema.backend, trigger_removals(schema.backend));
        for removal in manager.get_connection().query_all_raw(removals).await? {
            schema.run(&removal.try_get_by_index::<String>(0)?).await?;
        }
        schema.run("ALTER TABLE users DROP COLUMN moderator").await
    }
}

fn trigger_removals(backend: DbBackend) -> &'static str {
    match backend {
        DbBackend::Postgres => {
            "SELECT format('DROP TRIGGER %I ON users', tgname) FROM pg_trigger
             WHERE tgrelid = CAST('users' AS regclass) AND starts_with(tgname, 'freshet__log_')"
        }
        DbBackend::MySql => {
            "SELECT CAST(CONCAT('DROP TRIGGER ', trigger_name) AS CHAR) FROM information_schema.triggers
             WHERE event_object_schema = DATABASE() AND event_object_table = 'users'
               AND INSTR(trigger_name, 'freshet__log_') = 1"
        }
        _ => {
            "SELECT 'DROP TRIGGER ' || name FROM sqlite_master
             WHERE type = 'trigger' AND tbl_name = 'users' AND INSTR(name, 'freshet__log_') = 1"
        }
    }
}
