//! Makes the first import into PostgreSQL about twice as quick, in the way of `pg_restore`: indexes,
//! foreign keys and the change log come after the rows. All of it happens in the import's transaction,
//! so no other connection ever sees a table without them.

use freshet_cache::sql::Sql;
use freshet_entity::user;
use freshet_host::Result;
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, TransactionTrait};

use super::rows;
use crate::dialect;

/// The statements that put back what was removed.
#[derive(Default)]
pub struct Deferred {
    indexes_and_keys: Vec<String>,
    logging: Vec<String>,
}

impl Deferred {
    /// Defers nothing on a site with content, whose readers would have to wait for the whole import.
    pub async fn begin(tx: &DatabaseTransaction) -> Result<Self, DbErr> {
        let Some(deferrable) = dialect::of(tx).deferrable(&rows::filled_tables()) else {
            return Ok(Self::default());
        };
        if user::Entity::find().one(tx).await?.is_some() {
            return Ok(Self::default());
        }
        let savepoint = tx.begin().await?;
        let removal = async {
            let mut indexes_and_keys = Vec::new();
            for pairs in deferrable.indexes_and_keys {
                indexes_and_keys.extend(remove(&savepoint, pairs).await?);
            }
            let logging = remove(&savepoint, deferrable.logging).await?;
            Ok::<_, DbErr>(Self { indexes_and_keys, logging })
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

async fn remove(tx: &DatabaseTransaction, pairs: Sql) -> Result<Vec<String>, DbErr> {
    let (removals, restorations): (Vec<_>, _) =
        pairs.all::<(String, String)>(tx).await?.into_iter().unzip();
    run(tx, &removals).await?;
    Ok(restorations)
}

async fn run(tx: &DatabaseTransaction, statements: &[String]) -> Result<(), DbErr> {
    for sql in statements {
        tx.execute_unprepared(sql).await?;
    }
    Ok(())
}
