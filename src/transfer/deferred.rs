//! Makes the first import into PostgreSQL about twice as quick, in the way of `pg_restore`: indexes,
//! foreign keys and the change log come after the rows. All of it happens in the import's transaction,
//! so no other connection ever sees a table without them.

use freshet_entity::user;
use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, EntityTrait, TransactionTrait,
};

use super::rows;
use crate::database::statement;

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

/// The statements that put back what was removed.
#[derive(Default)]
pub struct Deferred {
    indexes_and_keys: Vec<String>,
    logging: Vec<String>,
}

impl Deferred {
    /// Defers nothing on a site with content, whose readers would have to wait for the whole import.
    pub async fn begin(tx: &DatabaseTransaction) -> Result<Self, DbErr> {
        if tx.get_database_backend() != DbBackend::Postgres
            || user::Entity::find().one(tx).await?.is_some()
        {
            return Ok(Self::default());
        }
        let savepoint = tx.begin().await?;
        let removal = async {
            let indexes_and_keys =
                [remove(&savepoint, INDEXES).await?, remove(&savepoint, FOREIGN_KEYS).await?];
            let logging = remove(&savepoint, LOG_TRIGGERS).await?;
            Ok::<_, DbErr>(Self { indexes_and_keys: indexes_and_keys.concat(), logging })
        };
        match removal.await {
            Ok(deferred) => savepoint.commit().await.map(|()| deferred),
            // A role that does not own the tables can still import, row by row.
            Err(_) => savepoint.rollback().await.map(|()| Self::default()),
        }
    }

    /// Fails with a foreign key's violation, but no line, if a record refers to nothing.
    pub async fn restore_indexes_and_keys(&self, tx: &DatabaseTransaction) -> Result<(), DbErr> {
        run(tx, &self.indexes_and_keys).await
    }

    pub async fn restore_logging(self, tx: &DatabaseTransaction) -> Result<(), DbErr> {
        run(tx, &self.logging).await
    }
}

async fn remove(tx: &DatabaseTransaction, pairs: &str) -> Result<Vec<String>, DbErr> {
    let sql = format!(
        "WITH t AS (SELECT id FROM unnest(CAST(? AS TEXT)::regclass[]) AS id
                    JOIN pg_class ON oid = id WHERE has_schema_privilege(relnamespace, 'CREATE'))
         SELECT {pairs}"
    );
    let tables = format!("{{{}}}", rows::filled_tables());
    let rows = tx.query_all_raw(statement(tx, &sql, [tables.into()])).await?;
    let (removals, restorations): (Vec<String>, _) = rows
        .iter()
        .map(|row| row.try_get_many_by_index::<(String, String)>())
        .collect::<Result<_, _>>()?;
    run(tx, &removals).await?;
    Ok(restorations)
}

async fn run(tx: &DatabaseTransaction, statements: &[String]) -> Result<(), DbErr> {
    for sql in statements {
        tx.execute_unprepared(sql).await?;
    }
    Ok(())
}
