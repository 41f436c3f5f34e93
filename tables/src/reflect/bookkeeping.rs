//! The tables in which frameworks keep their own records, and which no client has a use for.

use std::sync::LazyLock;

use regex::RegexSet;

use crate::structure::{Structure, Table};

/// Names that say enough.
const TABLES: [&str; 8] = [
    "django_(migrations|content_type|admin_log|celery_.*)|auth_(permission|.*_permissions)",
    "schema_migrations|ar_internal_metadata|solid_(queue|cache|cable)_.*|delayed_jobs|good_jobs?(_.*)?",
    "failed_jobs|job_batches|cache_locks|telescope_.*|pulse_(values|entries|aggregates)",
    "_prisma_migrations|__drizzle_migrations|knex_migrations(_lock)?|kysely_migration(_lock)?",
    "sequelize(meta|data)|typeorm_metadata|alembic_version|doctrine_migration_versions",
    "flyway_schema_history|databasechangelog(lock)?|__efmigrationshistory|goose_db_version",
    "seaql_migrations|_sqlx_migrations|__diesel_schema_migrations|oban_(jobs|peers)",
    ".*_actionscheduler_.*",
];

/// Names that an application could use too, each with a column that only the framework's table has.
const LOOKALIKES: [(&str, &str); 4] = [
    ("migrations", "batch"),
    ("migrations", "timestamp"),
    ("jobs", "reserved_at"),
    ("cache", "expiration"),
];

const SCHEMAS: &str =
    "drizzle graphile_worker hdb_catalog pgboss supabase_functions supabase_migrations";
/// An application could have its own of these names.
const SUPABASE_SCHEMAS: &str = "auth storage realtime _realtime vault net cron pgsodium pgbouncer";

pub fn includes(structure: &Structure, table: &Table) -> bool {
    static NAMES: LazyLock<RegexSet> = LazyLock::new(|| {
        RegexSet::new(TABLES.map(|names| format!("(?i)^({names})$"))).expect("patterns")
    });
    let is_in = |schemas: &str| schemas.split(' ').any(|it| table.schema.as_deref() == Some(it));
    let is_supabase =
        structure.table("auth.users").is_some_and(|it| it.column("instance_id").is_some());
    NAMES.is_match(&table.name)
        || LOOKALIKES
            .iter()
            .any(|(name, column)| table.name == *name && table.column(column).is_some())
        || is_in(SCHEMAS)
        || is_supabase && is_in(SUPABASE_SCHEMAS)
}
