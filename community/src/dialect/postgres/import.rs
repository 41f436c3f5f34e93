//! What an import does differently on PostgreSQL.

use freshet_cache::sql;
use sea_orm::{DatabaseTransaction, DbErr};

use crate::dialect::interface::Deferrable;

const IDS_AT_ONCE: usize = 10_000;

/// Each of these selects a statement that removes something from the table `t`, and one that restores it.
/// Unique indexes stay, so that a duplicate is still refused at its line.
const INDEXES: &str = "format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
    FROM t JOIN pg_index ON indrelid = t.id WHERE NOT indisunique";

const FOREIGN_KEYS: &str = "format('ALTER TABLE %s DROP CONSTRAINT %I', t.id, conname),
    format('ALTER TABLE %s ADD CONSTRAINT %I %s', t.id, conname, pg_get_constraintdef(oid))
    FROM t JOIN pg_constraint ON conrelid = t.id WHERE contype = 'f'";

/// The new epoch that ends an import covers whatever these would have logged.
const LOG_TRIGGERS: &str = "format('ALTER TABLE %s DISABLE TRIGGER %I', t.id, tgname),
    format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', t.id, tgname)
    FROM t JOIN pg_trigger ON tgrelid = t.id WHERE starts_with(tgname, 'freshet__log_')";

pub fn deferrable(tables: &str) -> Deferrable {
    let of_tables = |pairs| {
        sql!(
            "WITH t AS (SELECT id FROM unnest(CAST('{{{tables}}}' AS TEXT)::regclass[]) AS id \
             JOIN pg_class ON oid = id WHERE has_schema_privilege(relnamespace, 'CREATE')) SELECT {pairs}"
        )
    };
    Deferrable {
        indexes_and_keys: vec![of_tables(INDEXES), of_tables(FOREIGN_KEYS)],
        logging: of_tables(LOG_TRIGGERS),
    }
}

/// The other databases move their next id, and choose their indexes, without being told.
pub fn after_loading(tables_with_ids: &[&str], tables: &str) -> Vec<String> {
    let advancing = tables_with_ids.iter().map(|table| {
        let sequence = format!("CAST(pg_get_serial_sequence('{table}', 'id') AS regclass)");
        let highest = format!("GREATEST(MAX(id), pg_sequence_last_value({sequence}))");
        format!("SELECT setval({sequence}, {highest}) FROM {table}")
    });
    // Compiling the statements that count would take longer than it saves.
    advancing.chain([format!("SET LOCAL jit = off; ANALYZE {tables}")]).collect()
}

pub async fn reserve(
    tx: &DatabaseTransaction,
    table: &str,
    count: usize,
) -> Result<Vec<i64>, DbErr> {
    let mut ids = Vec::with_capacity(count);
    while ids.len() < count {
        let more = IDS_AT_ONCE.min(count - ids.len());
        let next = sql!(
            "SELECT nextval(pg_get_serial_sequence('{table}', 'id')) FROM generate_series(1, {more})"
        );
        ids.extend(next.all::<i64>(tx).await?);
    }
    Ok(ids)
}
