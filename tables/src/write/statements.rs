//! The SQL of writes: selecting, testing and changing one table's rows.

use std::{collections::HashMap, sync::Arc};

use freshet_cache::{
    guest::Key,
    query::{ColumnCodec, Predicate},
    sql,
    sql::Sql,
};
use freshet_host::Result;
use sea_orm::QueryResult;

use super::{
    assignment::Assignment,
    refusal::lost_row,
    row::{Row, text_at},
    session::Session,
};
use crate::{
    model::{Columns, TableConfig},
    structure::{Column, Fill, Lock},
};

/// Well within every database's limits on bound values and on the depth of an expression.
const KEYS_PER_STATEMENT: usize = 256;

/// One served table, within a transaction.
#[derive(Clone)]
pub struct TableWriter<'a> {
    pub session: &'a Session<'a>,
    pub place: usize,
    pub config: &'static TableConfig,
    /// What is read of each row: all that names it, leads to another or can be added to.
    columns: Arc<[&'static Column]>,
}

/// What is asked of rows. Only a rule locks the other rows that it rests on.
#[derive(PartialEq)]
pub enum Question {
    Rule(Predicate),
    Filter(Predicate),
}

impl<'a> TableWriter<'a> {
    pub fn new(session: &'a Session<'a>, place: usize) -> Self {
        let config = &session.model.tables[place];
        let mut wanted = session.model.links_of(place);
        for section in &config.sections {
            wanted.extend(section.rules.after.deciding_columns());
            wanted.extend(section.references.iter().flat_map(|it| &it.columns));
        }
        wanted.extend(config.counters().map(|it| it.column));
        let columns = config.table.columns.iter().filter(|it| !it.is_lost && wanted.contains(it));
        Self { session, place, config, columns: columns.collect() }
    }

    /// One that also reads the columns of these values.
    pub fn reading(&self, values: &[Assignment]) -> Self {
        let more = values.iter().map(|it| it.column).filter(|it| !self.columns.contains(it));
        Self { columns: self.columns.iter().copied().chain(more).collect(), ..self.clone() }
    }

    /// Passes the rows that have these keys.
    pub fn has_keys(&self, keys: &[Key]) -> Predicate {
        self.config.table.has_any_key(&self.config.table.key(), keys)
    }

    /// The keys of the first rows that pass, unlocked.
    pub async fn find(&self, filter: &Predicate, most: usize) -> Result<Vec<Key>> {
        let rows = self.select(filter, &format!("LIMIT {most}")).await?;
        Ok(rows.into_iter().map(|row| row.key).collect())
    }

    /// The rows that pass, locked in the order of their key, so that two writers cannot each hold what the other wants.
    pub async fn lock(&self, filter: &Predicate, lock: Lock) -> Result<Vec<Row>> {
        // A bare name could be taken for an output's, which is text.
        let table = self.session.model.structure.quote(&self.config.table.name);
        let order = self.list(&self.config.table.key(), |it| format!("{table}.{}", self.name(it)));
        self.select(
            filter,
            &format!("ORDER BY {order} {}", self.session.dialect().lock_clause(lock)),
        )
        .await
    }

    pub async fn lock_keys(
        &self,
        keys: &[Key],
        filter: &Predicate,
        lock: Lock,
    ) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for keys in keys.chunks(KEYS_PER_STATEMENT) {
            rows.extend(
                self.lock(&Predicate::all([self.has_keys(keys), filter.clone()]), lock).await?,
            );
        }
        Ok(rows)
    }

    pub async fn select(&self, filter: &Predicate, ending: &str) -> Result<Vec<Row>> {
        let (outputs, table) = (self.outputs(), self.table());
        self.rows(sql!("SELECT {outputs} FROM {table} WHERE " {self.sql(filter)} " {ending}")).await
    }

    /// For each row, the answer to each question. With `values`, the rows are taken to have those.
    pub async fn test(
        &self,
        rows: &[Row],
        values: &[Assignment],
        questions: &[Question],
    ) -> Result<Vec<Vec<bool>>> {
        if let Some(known) = questions.iter().map(Question::as_constant).collect::<Option<Vec<_>>>()
        {
            return Ok(vec![known; rows.len()]);
        }
        let (key, mut answers) = (self.config.table.key(), HashMap::new());
        for rows in rows.chunks(KEYS_PER_STATEMENT) {
            let are_these = self.sql(&self.has_keys(&keys_of(rows)));
            let (table, asked) = (self.table(), self.asking(questions));
            let own_key = self.list(&key, |it| self.shown(it));
            let statement = if values.is_empty() {
                sql!("SELECT " {asked} ", {own_key} FROM {table} WHERE " {are_these})
            } else {
                let alias = |(at, it): (usize, &&Column)| {
                    format!(", {} AS freshet_key_{at}", self.shown(it))
                };
                let old_key = String::from_iter(key.iter().enumerate().map(alias));
                let kept =
                    String::from_iter((0..key.len()).map(|at| format!(", freshet_key_{at}")));
                let proposed =
                    sql!({self.proposed(values, true)} "{old_key} FROM {table} WHERE " {are_these});
                sql!("SELECT " {asked} "{kept} FROM " {self.as_own_name(proposed)})
            };
            for found in self.session.rows(statement).await? {
                let row = Row::of(self.config.table, &found, distinct(questions).len(), &key);
                answers.extend(row.map(|row| row.key).zip(Some(answers_in(&found, questions)?)));
            }
        }
        rows.iter()
            .map(|row| answers.remove(&row.key).ok_or_else(|| lost_row(self.config)))
            .collect()
    }

    /// The answers for a row that would have these values, and has no others.
    pub async fn test_new(
        &self,
        values: &[Assignment],
        questions: &[Question],
    ) -> Result<Vec<bool>> {
        if let Some(known) = questions.iter().map(Question::as_constant).collect() {
            return Ok(known);
        }
        let statement = sql!("SELECT " {self.asking(questions)} " FROM " {self.as_own_name(self.proposed(values, false))});
        let found =
            self.session.rows(statement).await?.pop().ok_or_else(|| lost_row(self.config))?;
        answers_in(&found, questions)
    }

    pub async fn insert(&self, values: &[Assignment]) -> Result<Row> {
        let (dialect, values) = (self.session.dialect(), &self.with_drawn_key(values).await?);
        let names =
            self.list(&Vec::from_iter(values.iter().map(|it| it.column)), |it| self.name(it));
        let given = match values.is_empty() {
            true => Sql::text(dialect.no_values()),
            false => {
                sql!("({names}) VALUES " {Sql::tuple(values.iter().map(Assignment::assigned))})
            }
        };
        let (table, returning) = (self.table(), dialect.returning_inserted(&self.outputs()));
        let mut rows = self
            .rows(sql!("INSERT " {self.on_conflict()} "INTO {table} " {given} " {returning}"))
            .await?;
        if let Some(last_counted) = dialect.last_counted_query().filter(|_| rows.is_empty()) {
            rows = self.find_inserted(values, last_counted).await?;
        }
        rows.pop().ok_or_else(|| lost_row(self.config))
    }

    /// Gives the rows as they then are, in the same order.
    pub async fn update(&self, rows: &[Row], values: &[Assignment]) -> Result<Vec<Row>> {
        if values.is_empty() {
            return Ok(rows.to_vec());
        }
        let new_key = |row: &Row| {
            let columns = self.config.table.key().into_iter().zip(&row.key);
            let part = |(column, old)| {
                Assignment::among(values, column).map_or(Some(Clone::clone(old)), Assignment::part)
            };
            columns.map(part).collect::<Option<Key>>().ok_or_else(|| lost_row(self.config))
        };
        let (new_keys, mut updated) =
            (rows.iter().map(new_key).collect::<Result<Vec<_>>>()?, HashMap::new());
        for (rows, new_keys) in
            rows.chunks(KEYS_PER_STATEMENT).zip(new_keys.chunks(KEYS_PER_STATEMENT))
        {
            let (statement, outputs) = (self.updating(rows, values), self.outputs());
            let found = if self.session.dialect().returns_updated() {
                let mut found = self.rows(sql!({statement} " RETURNING {outputs}")).await?;
                if found.len() < rows.len() {
                    // A trigger has skipped some, which is as good as done if it was because nothing would change. That goes for
                    // hidden values too, or a right guess at one would get another answer than a wrong one.
                    let present =
                        self.reading(values).select(&self.has_keys(&keys_of(rows)), "").await?;
                    let is_unchanged = |row: &Row| values.iter().all(|it| row.has(it));
                    found.extend(present.into_iter().filter(is_unchanged));
                }
                found
            } else {
                self.session.rows(statement).await?;
                self.select(&self.has_keys(new_keys), "").await?
            };
            updated.extend(found.into_iter().map(|row| (row.key.clone(), row)));
        }
        new_keys
            .iter()
            .map(|key| updated.remove(key).ok_or_else(|| lost_row(self.config)))
            .collect()
    }

    pub async fn delete(&self, rows: &[Row]) -> Result<()> {
        for rows in rows.chunks(KEYS_PER_STATEMENT) {
            let (table, are_these) = (self.table(), self.has_keys(&keys_of(rows)));
            let deleted = self
                .session
                .execute(sql!("DELETE FROM {table} WHERE " {self.sql(&are_these)}))
                .await?;
            // A cascade may have come first, or a trigger may have hidden a row in place of deleting it.
            if deleted < rows.len() as u64 {
                let is_left = [are_these, self.session.visible(self.place, &[]).await?];
                if !self.find(&Predicate::all(is_left), 1).await?.is_empty() {
                    return Err(lost_row(self.config));
                }
            }
        }
        Ok(())
    }

    fn updating(&self, rows: &[Row], values: &[Assignment]) -> Sql {
        let assigning =
            |it: &Assignment| sql!({Sql::text(self.name(it.column))} " = " {it.assigned()});
        let (table, assignments) = (self.table(), Sql::join(values.iter().map(assigning), ", "));
        sql!("UPDATE " {self.on_conflict()} "{table} SET " {assignments} " WHERE " {self.sql(&self.has_keys(&keys_of(rows)))})
    }

    /// Replacing would delete a row that no rule has been asked about. Other tables go without, since this also overrides
    /// the clauses in their triggers.
    fn on_conflict(&self) -> Sql {
        Sql::text(if self.config.table.replaces_on_conflict { "OR ABORT " } else { "" })
    }

    /// Works out the default of a key beforehand, where the database would not say what it has chosen.
    async fn with_drawn_key(&self, values: &[Assignment]) -> Result<Vec<Assignment>> {
        let mut all = values.to_vec();
        for column in
            self.config.table.key().into_iter().filter(|it| Assignment::among(values, it).is_none())
        {
            if let Fill::Expression(default) = &column.fill {
                let shown = ColumnCodec::apply(&column.ty.shown, "drawn");
                let drawing = format!("SELECT {shown} FROM (SELECT {default} AS drawn) AS once");
                all.push(self.value_from(column, &drawing).await?);
            }
        }
        Ok(all)
    }

    /// By any unique key whose values are known.
    async fn find_inserted(&self, values: &[Assignment], last_counted: &str) -> Result<Vec<Row>> {
        let (table, mut known) = (self.config.table, values.to_vec());
        if let Some(counter) = table
            .columns
            .iter()
            .find(|it| it.fill == Fill::Counter && Assignment::among(values, it).is_none())
        {
            known.push(self.value_from(counter, last_counted).await?);
        }
        let has_key = |columns: Columns| {
            let key = columns
                .iter()
                .map(|it| Assignment::among(&known, it)?.part())
                .collect::<Option<_>>()?;
            Some(table.has_any_key(&columns, &[key]))
        };
        self.select(
            &table.unique_keys().find_map(has_key).ok_or_else(|| lost_row(self.config))?,
            "",
        )
        .await
    }

    async fn value_from(&self, column: &'static Column, query: &str) -> Result<Assignment> {
        let text = self
            .session
            .rows(Sql::text(query))
            .await?
            .first()
            .and_then(|it| text_at(it, 0, column));
        Assignment::new(column, text.as_deref()).map_err(|_| lost_row(self.config))
    }

    /// The start of a `SELECT` of these values under their columns' names, and perhaps of the row's other columns.
    fn proposed(&self, values: &[Assignment], with_others: bool) -> Sql {
        let output = |column: &Column| match (Assignment::among(values, column), self.name(column))
        {
            (Some(value), name) => Some(sql!({value.compared()} " AS {name}")),
            (None, name) => (with_others && !column.is_lost).then(|| Sql::text(name)),
        };
        sql!("SELECT " {Sql::join(self.config.table.columns.iter().filter_map(output), ", ")})
    }

    /// A rule names its row by the table's name, so it takes this for the table.
    fn as_own_name(&self, select: Sql) -> Sql {
        let name = self.session.model.structure.quote(&self.config.table.name);
        sql!("(" {select} ") AS {name}")
    }

    fn asking(&self, questions: &[Question]) -> Sql {
        let answer = |question: &Question| {
            let test = match question {
                Question::Rule(rule) => self.session.locking_sql(rule),
                Question::Filter(filter) => self.sql(filter),
            };
            sql!("CASE WHEN " {test} " THEN '1' ELSE '0' END")
        };
        Sql::join(distinct(questions).into_iter().map(answer), ", ")
    }

    /// A row whose key can be no id is left out, as it is from every read.
    async fn rows(&self, statement: Sql) -> Result<Vec<Row>> {
        Ok(self
            .session
            .rows(statement)
            .await?
            .iter()
            .filter_map(|it| Row::of(self.config.table, it, 0, &self.columns))
            .collect())
    }

    fn outputs(&self) -> String {
        self.list(&self.columns, |it| self.shown(it))
    }

    fn list(&self, columns: &[&Column], each: impl Fn(&Column) -> String) -> String {
        Vec::from_iter(columns.iter().map(|it| each(it))).join(", ")
    }

    fn shown(&self, column: &Column) -> String {
        ColumnCodec::apply(&column.ty.shown, &self.name(column))
    }

    fn name(&self, column: &Column) -> String {
        self.session.model.structure.quote(&column.name)
    }

    fn table(&self) -> String {
        self.session.model.structure.qualified(self.config.table)
    }

    fn sql(&self, filter: &Predicate) -> Sql {
        filter.sql(self.session.model.structure.backend)
    }
}

impl Question {
    fn as_constant(&self) -> Option<bool> {
        let (Self::Rule(predicate) | Self::Filter(predicate)) = self;
        predicate.as_constant()
    }
}

fn keys_of(rows: &[Row]) -> Vec<Key> {
    rows.iter().map(|row| row.key.clone()).collect()
}

/// Those that the database must be asked. A section's rule is often its table's own.
fn distinct(questions: &[Question]) -> Vec<&Question> {
    let is_first = |(at, it): &(usize, &Question)| {
        it.as_constant().is_none() && !questions[..*at].contains(it)
    };
    questions.iter().enumerate().filter(is_first).map(|(_, it)| it).collect()
}

fn answers_in(found: &QueryResult, questions: &[Question]) -> Result<Vec<bool>> {
    let asked = distinct(questions);
    let answer = |question: &Question| match asked.iter().position(|it| *it == question) {
        Some(at) => Ok(found.try_get_by_index::<String>(at)? == "1"),
        None => Ok(question.as_constant() == Some(true)),
    };
    questions.iter().map(answer).collect()
}
