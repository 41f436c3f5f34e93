//! One try at an operation: its transaction, and who is writing.

use freshet_cache::{
    guest::Key,
    query::{self, ColumnCodec, Predicate},
    sql,
    sql::Sql,
};
use freshet_host::{Database, Error, Result, Tx};
use jiff::{Timestamp, tz::Offset};
use sea_orm::{ConnectionTrait, DbErr, QueryResult, Statement, prelude::async_trait::async_trait};

use super::{
    assignment::Assignment,
    journal::Journal,
    locks::Locks,
    plan::ClientFilter,
    predicates::{tables_in, with_leaves},
    row::text_at,
    statements::TableWriter,
};
use crate::{
    cached::access::{Evidence, REFUSED, SIGN_IN_FIRST, Viewer, bind},
    model::{
        Model,
        rules::{Preset, Rule},
    },
    structure::{Column, Dialect, Table},
    types::Scalar,
};

const LACKS_A_VALUE: Error =
    Error::Forbidden("your token or your account lacks a value that this write needs");

pub struct Session<'a> {
    pub model: &'static Model,
    pub journal: &'a Journal,
    db: &'a Database,
    locks: &'a Locks,
    tx: Tx,
    viewer: Option<Viewer>,
    now: Timestamp,
}

/// The rows that are being made around a nested one, each with its table's place. They count as readable.
pub type Ancestors = [(usize, Key)];

struct TransactionEvidence<'a>(&'a Session<'a>, &'a Ancestors);

impl<'a> Session<'a> {
    pub fn new(
        model: &'static Model,
        db: &'a Database,
        tx: Tx,
        journal: &'a Journal,
        locks: &'a Locks,
        viewer: Option<&Viewer>,
    ) -> Self {
        Self { model, journal, db, locks, tx, viewer: viewer.cloned(), now: Timestamp::now() }
    }

    /// Reads the viewer's row again, and locks it. What the cache has said of it would not do:
    ///
    /// 1. A request signs in as a user of tenant 1.
    /// 2. The application moves that user to tenant 2, or deactivates them, and commits.
    /// 3. The request writes to tenant 1.
    pub async fn confirm_viewer(&mut self) -> Result<()> {
        let (model, structure) = (self.model, self.model.structure);
        let Some((sign_in, viewer)) = model.sign_in.as_ref().zip(self.viewer.as_ref()) else {
            return Ok(());
        };
        let (table, used, key) =
            (sign_in.table, &model.uses.viewer_columns, viewer.key().ok_or(REFUSED)?);
        let tests = [
            table.has_any_key(&table.key(), std::slice::from_ref(key)),
            self.bind(&sign_in.filter, &[]).await?,
        ];
        let filter = Predicate::all(tests.into_iter().chain(sign_in.shown.predicates()));
        let shown = |it: &&Column| {
            format!("{}, ", ColumnCodec::apply(&it.ty.shown, &structure.quote(&it.name)))
        };
        let (outputs, from) =
            (String::from_iter(used.iter().map(shown)), structure.qualified(table));
        let lock = self.locks.clause(table);
        let statement =
            sql!("SELECT {outputs}1 FROM {from} WHERE " {self.locking_sql(&filter)} " {lock}");
        let found = self.rows(statement).await?.pop().ok_or(REFUSED)?;
        let columns = used.iter().enumerate().map(|(at, column)| text_at(&found, at, column));
        self.viewer = Some(viewer.with_row(key.clone(), columns.collect()));
        Ok(())
    }

    pub fn table(&self, place: usize) -> TableWriter<'_> {
        TableWriter::new(self, place)
    }

    pub fn dialect(&self) -> &'static dyn Dialect {
        self.model.structure.dialect
    }

    /// A rule that the write needs. A caller with no token who cannot pass it is told to get one.
    pub async fn demand(&self, rule: &Rule, ancestors: &Ancestors) -> Result<Predicate> {
        let predicate = self.bind(rule, ancestors).await?;
        let is_hopeless = self.viewer.is_none() && predicate.as_constant() == Some(false);
        if is_hopeless && rule.asks_for_caller() { Err(SIGN_IN_FIRST) } else { Ok(predicate) }
    }

    /// Passes the rows of the table at this place that the caller may read, and that the file does not hide.
    pub async fn visible(&self, place: usize, ancestors: &Ancestors) -> Result<Predicate> {
        let readable = self.bind(&Rule::Readable(place), ancestors).await?;
        Ok(Predicate::all(self.model.tables[place].shown.predicates().chain([readable]))
            .simplified())
    }

    /// The filter as it is for this caller, whose steps see only what they may read.
    pub async fn narrow(&self, ClientFilter(filter): &ClientFilter) -> Result<Predicate> {
        fn narrowed(filter: &Predicate, sights: &[(query::Table, Predicate)]) -> Predicate {
            with_leaves(filter, &mut |leaf, _| {
                let Predicate::Exists(step) = leaf else { return leaf.clone() };
                let sight = sights.iter().find(|(table, _)| table == step.table());
                let sight = sight.map_or(Predicate::constant(false), |(_, it)| it.clone());
                Predicate::exists(
                    step.on().to_vec(),
                    Predicate::all([narrowed(&step.filter(), sights), sight]),
                )
            })
        }
        let (reached, mut sights) = (tables_in(filter), Vec::new());
        for (place, config) in self.model.tables.iter().enumerate().filter(|_| !reached.is_empty())
        {
            if reached.contains(&config.table.declared()) {
                sights.push((config.table.declared(), self.visible(place, &[]).await?));
            }
        }
        Ok(narrowed(filter, &sights))
    }

    pub fn preset(&self, column: &'static Column, preset: &Preset) -> Result<Assignment> {
        let viewer = || self.viewer.as_ref().ok_or(SIGN_IN_FIRST);
        let text = match preset {
            Preset::Constant(text) => Some(text.clone()),
            Preset::Items(items) => {
                return Assignment::of_array(column, items).map_err(|_| LACKS_A_VALUE);
            }
            Preset::ViewerColumn(place) => viewer()?.column(*place).map(str::to_owned),
            // To its issuer, `007` is another user than `7`.
            Preset::Claim(place) => {
                let is_exact =
                    |text: &String| !column.ty.is_key() || column.ty.part_for_claim(text).is_some();
                viewer()?.claim_text(*place).filter(is_exact)
            }
            Preset::Now => Some(self.now_as(column.ty.scalar)),
        };
        let assignment = text.and_then(|text| Assignment::new(column, Some(&text)).ok());
        assignment.ok_or(LACKS_A_VALUE)
    }

    pub fn locking_sql(&self, rule: &Predicate) -> Sql {
        rule.locking_sql(self.model.structure.backend, &|table| self.locks.clause_for(table))
    }

    pub async fn rows(&self, sql: Sql) -> Result<Vec<QueryResult>, DbErr> {
        self.tx.query_all_raw(self.statement(sql)).await
    }

    /// Gives the number of rows that it has changed.
    pub async fn execute(&self, sql: Sql) -> Result<u64, DbErr> {
        Ok(self.tx.execute_raw(self.statement(sql)).await?.rows_affected())
    }

    fn statement(&self, sql: Sql) -> Statement {
        let statement = sql.statement(self.model.structure.backend);
        self.db.pool().note_made_up_statement(statement.sql.len());
        statement
    }

    async fn bind(&self, rule: &Rule, ancestors: &Ancestors) -> Result<Predicate> {
        Ok(bind(self.model, &TransactionEvidence(self, ancestors), self.viewer.as_ref(), rule)
            .await?)
    }

    /// A time with no zone is in UTC, and has the space that SQLite's own have.
    fn now_as(&self, scalar: Scalar) -> String {
        let in_utc = Offset::UTC.to_datetime(self.now);
        match scalar {
            Scalar::Date => in_utc.date().to_string(),
            Scalar::LocalDateTime => format!("{} {:.6}", in_utc.date(), in_utc.time()),
            Scalar::DateTime | Scalar::String => format!("{:.6}", self.now),
            _ => self.now.as_second().to_string(),
        }
    }
}

#[async_trait]
impl Evidence for TransactionEvidence<'_> {
    async fn has_row(
        &self,
        table: &'static Table,
        filter: Predicate,
    ) -> freshet_cache::Result<bool> {
        let Self(session, _) = self;
        let from = session.model.structure.qualified(table);
        Ok(!session
            .rows(sql!("SELECT 1 FROM {from} WHERE " {session.locking_sql(&filter)}))
            .await?
            .is_empty())
    }

    fn exempt(&self, place: usize) -> Predicate {
        let Self(session, ancestors) = self;
        let table = session.model.tables[place].table;
        let keys = Vec::from_iter(
            ancestors.iter().filter(|(at, _)| *at == place).map(|(_, key)| key.clone()),
        );
        table.has_any_key(&table.key(), &keys)
    }
}
