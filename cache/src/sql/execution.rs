//! Sends [`Sql`] to a database.

use sea_orm::{
    ConnectionTrait, DbBackend, DbErr, QueryResult, Statement, TransactionTrait, TryGetableMany,
};

use super::{Intent, Sql, Timeouts, dialect};

impl Sql {
    /// The statement for one kind of database.
    pub fn statement(self, backend: DbBackend) -> Statement {
        let dialect = dialect::of(backend);
        let (text, values) = self.numbered(|number, text| dialect.write_placeholder(number, text));
        Statement::from_sql_and_values(backend, text, values)
    }

    /// Runs it, and gives the number of rows that it has changed.
    pub async fn execute(self, db: &impl ConnectionTrait) -> Result<u64, DbErr> {
        Ok(db.execute_raw(self.statement(db.get_database_backend())).await?.rows_affected())
    }

    /// Gives each row as it comes from the database.
    pub async fn rows(self, db: &impl ConnectionTrait) -> Result<Vec<QueryResult>, DbErr> {
        db.query_all_raw(self.statement(db.get_database_backend())).await
    }

    /// Gives the first columns of each row, as a value or a tuple.
    pub async fn all<T: TryGetableMany>(self, db: &impl ConnectionTrait) -> Result<Vec<T>, DbErr> {
        self.rows(db).await?.iter().map(QueryResult::try_get_many_by_index).collect()
    }

    /// The same for the first row alone.
    pub async fn one<T: TryGetableMany>(
        self,
        db: &impl ConnectionTrait,
    ) -> Result<Option<T>, DbErr> {
        let row = db.query_one_raw(self.statement(db.get_database_backend())).await?;
        row.as_ref().map(QueryResult::try_get_many_by_index).transpose()
    }
}

/// The name of a table or a column, as it can stand in SQL whatever characters it has.
pub fn quote(backend: DbBackend, name: &str) -> String {
    let mark = dialect::of(backend).quotation_mark();
    format!("{mark}{}{mark}", name.replace(mark, &mark.repeat(2)))
}

/// Begins a transaction. Its isolation level is never left to the server's settings.
pub async fn begin<C: ConnectionTrait + TransactionTrait>(
    db: &C,
    intent: Intent,
    timeouts: Timeouts,
) -> Result<C::Transaction, DbErr> {
    let (options, settings) = dialect::of(db.get_database_backend()).beginning(intent, timeouts);
    let transaction = db.begin_with_options(options).await?;
    if let Some(settings) = settings {
        transaction.execute_unprepared(&settings).await?;
    }
    Ok(transaction)
}
