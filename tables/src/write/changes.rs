//! Inserts, updates, upserts and deletes, each held to its section.

use std::collections::BTreeMap;

use freshet_cache::query::{Predicate, Test};
use freshet_graphql::Code;
use freshet_host::{Error, Result};

use super::{
    assignment::Assignment,
    forecast::{Forecast, Requirement, Stage},
    plan::{Change, Draft, Increment},
    refusal::{about, forbidden, invalid, not_found},
    row::Row,
    session::Ancestors,
    statements::TableWriter,
};
use crate::{
    cached::access::rows::ensure_there,
    file::Verb,
    model::{Columns, Section, rules::Rule},
    structure::Column,
};

impl TableWriter<'_> {
    /// Gives the rows that it has written.
    pub async fn make(&self, change: &Change) -> Result<Vec<Row>> {
        match change {
            Change::Insert(drafts) => {
                let mut rows = Vec::new();
                for draft in drafts {
                    rows.push(self.create(draft, Vec::new(), &[]).await?);
                }
                Ok(rows)
            }
            Change::Upsert(draft, key) => self.upsert(draft, key).await,
            Change::Update(target, draft, increments) => {
                let rows = self.take(self.section(Verb::Update)?, target).await?;
                self.change(rows, (&draft.values, increments), draft).await
            }
            Change::Delete(target) => {
                let rows = self.take(self.section(Verb::Delete)?, target).await?;
                self.remove(&rows).await.map(|()| rows)
            }
        }
    }

    /// `inherited` are the values that refer to the row which it is nested in.
    pub async fn create(
        &self,
        draft: &Draft,
        inherited: Vec<Assignment>,
        ancestors: &Ancestors,
    ) -> Result<Row> {
        let (session, section) = (self.session, self.section(Verb::Insert)?);
        session.journal.count_rows(1)?;
        let readable = session.demand(&Rule::Readable(self.place), ancestors).await?;
        let values = self.with_presets(section, [inherited, draft.values.clone()].concat())?;
        let mut requirements = self.requirements(section, &values, &[], ancestors).await?;
        requirements.push(Requirement {
            predicate: readable,
            refusal: forbidden(Verb::Insert, self.config),
            stage: Stage::Nested,
        });
        session.journal.note(self.place, Verb::Insert, &values);
        let forecast = Forecast::of(self, &requirements, &values, None).await?;
        let rows = [self.insert(&values).await.map_err(|it| forecast.in_place_of(it))?];
        forecast.confirm(Stage::Written, &rows).await?;
        self.nest(draft, &rows[0], &[ancestors, &[(self.place, rows[0].key.clone())]].concat())
            .await?;
        forecast.confirm(Stage::Nested, &rows).await?;
        let [row] = rows;
        Ok(row)
    }

    /// The rows have been taken for the delete. With presets they stay, and get those.
    pub async fn remove(&self, rows: &[Row]) -> Result<()> {
        self.session.journal.count_rows(rows.len())?;
        let values = self.with_presets(self.section(Verb::Delete)?, Vec::new())?;
        self.session.journal.note(self.place, Verb::Delete, &values);
        if values.is_empty() {
            self.delete(rows).await
        } else {
            self.update(rows, &values).await.map(drop)
        }
    }

    pub fn section(&self, verb: Verb) -> Result<&'static Section> {
        self.config.section(verb).ok_or_else(|| forbidden(verb, self.config))
    }

    /// The rows have been taken for the update. Each is forecast before any is written, so that none grants another.
    async fn change(
        &self,
        rows: Vec<Row>,
        (values, increments): (&[Assignment], &[Increment]),
        draft: &Draft,
    ) -> Result<Vec<Row>> {
        let (journal, section) = (self.session.journal, self.section(Verb::Update)?);
        journal.count_rows(rows.len())?;
        let values = self.with_presets(section, values.to_vec())?;
        let requirements = self.requirements(section, &values, &rows, &[]).await?;
        let (batches, mut forecasts, mut changed) =
            (batches(rows, &values, increments)?, Vec::new(), Vec::new());
        for (values, rows) in &batches {
            journal.note(self.place, Verb::Update, values);
            forecasts.push(Forecast::of(self, &requirements, values, Some(rows)).await?);
        }
        for ((values, rows), forecast) in batches.iter().zip(&forecasts) {
            journal.note(self.place, Verb::Update, values);
            let rows = self.update(rows, values).await.map_err(|it| forecast.in_place_of(it))?;
            forecast.confirm(Stage::Written, &rows).await?;
            changed.extend(rows);
        }
        for row in &changed {
            self.nest(draft, row, &[]).await?;
        }
        changed.sort_by(|one, other| one.key.cmp(&other.key));
        Ok(changed)
    }

    /// A row that the caller cannot see is as good as absent, so they meet its key as an insert would.
    async fn upsert(&self, draft: &Draft, key: &Columns) -> Result<Vec<Row>> {
        let (insert, update) = (self.section(Verb::Insert)?, self.section(Verb::Update)?);
        let presets = insert.rules.presets.iter().filter(|(column, _)| key.contains(column));
        let mut known = presets
            .map(|(column, it)| self.session.preset(column, it))
            .collect::<Result<Vec<_>>>()?;
        known.extend_from_slice(&draft.values);
        let config = self.config;
        if draft.values.iter().any(|it| config.links_by(it.column) && !config.shows(it.column)) {
            // Or the row that is found would tell whether a key that the caller has guessed is its own.
            let references = self.references(insert, &known, &[], &[]).await?;
            Forecast::of(self, &references, &known, None).await?;
        }
        let parts =
            key.iter().map(|it| Assignment::among(&known, it)?.part()).collect::<Option<_>>();
        let is_it = self.config.table.has_any_key(key, &Vec::from_iter(parts));
        let others = draft.values.iter().filter(|it| !key.contains(&it.column)).cloned();
        let (values, fixed): (Vec<_>, Vec<_>) =
            others.partition(|it| update.input_of(it.column).is_some());
        let guards = fixed.iter().map(|it| self.equals(it)).collect();
        let rights = self.rights(update).await?;
        let Some((row, passes)) = self.reading(&fixed).take_one(&rights, is_it, guards).await?
        else {
            self.session.journal.note_race();
            return Ok(vec![self.create(draft, Vec::new(), &[]).await?]);
        };
        for (value, is_equal) in fixed.iter().zip(passes) {
            // A value that the caller is not shown never counts as the same, or they could guess it.
            let is_shown = config.shows(value.column) || config.links_by(value.column);
            let is_kept = is_shown && (is_equal || row.has(value));
            if let Some(field) = value.field.as_ref().filter(|_| !is_kept) {
                return Err(about(
                    Code::Forbidden,
                    field,
                    "cannot be changed in a row that is there",
                ));
            }
        }
        self.change(vec![row], (&values, &[]), draft).await
    }

    /// Passes a row that has this value. It is false for a type that the database cannot compare, such as JSON.
    fn equals(&self, value: &Assignment) -> Predicate {
        let (column, table) = (value.column, self.config.table);
        let compared = if column.ty.compared.is_some() {
            table.compared_column(column)
        } else {
            table.exact_column(column)
        };
        match value.text().map(|text| column.ty.operand(text)) {
            None => compared.passes(Test::Null),
            Some(Ok(Some(part))) if column.ty.is_ordered => compared.equals(part),
            Some(_) => Predicate::constant(false),
        }
    }

    /// A nested row may inherit a column that is preset too, and then the two must agree.
    fn with_presets(
        &self,
        section: &Section,
        mut values: Vec<Assignment>,
    ) -> Result<Vec<Assignment>> {
        for (column, preset) in &section.rules.presets {
            let preset = self.session.preset(column, preset)?;
            match Assignment::among(&values, column) {
                Some(inherited) if inherited.part() == preset.part() => {}
                Some(_) => return Err(forbidden(section.verb, self.config)),
                None => values.push(preset),
            }
        }
        ensure_there(self.config, &Vec::from_iter(values.iter().map(|it| it.column)))?;
        Ok(values)
    }

    /// The caller must see each row that they name, and then the section's check must hold.
    async fn requirements(
        &self,
        section: &Section,
        values: &[Assignment],
        old_rows: &[Row],
        ancestors: &Ancestors,
    ) -> Result<Vec<Requirement>> {
        let check = self.session.demand(&section.rules.after, ancestors).await?;
        let mut requirements = self.references(section, values, old_rows, ancestors).await?;
        requirements.push(Requirement {
            predicate: check,
            refusal: forbidden(section.verb, self.config),
            stage: Stage::Written,
        });
        Ok(requirements)
    }

    /// One for each foreign key that is given, unless the `old_rows` show that they have it already.
    async fn references(
        &self,
        section: &Section,
        values: &[Assignment],
        old_rows: &[Row],
        ancestors: &Ancestors,
    ) -> Result<Vec<Requirement>> {
        let (session, table, mut requirements) = (self.session, self.config.table, Vec::new());
        for reference in &section.references {
            let given = || reference.columns.iter().filter_map(|it| Assignment::among(values, it));
            let Some(field) = given().filter_map(|it| it.field.as_ref()).next_back() else {
                continue;
            };
            let is_kept = |it: &Assignment| old_rows.iter().all(|row| self.shows_value(row, it));
            if given().any(|it| it.text().is_none()) || !old_rows.is_empty() && given().all(is_kept)
            {
                continue;
            }
            let target = &session.model.tables[reference.target];
            let pairs = reference.columns.iter().zip(&reference.target_columns);
            let on = pairs
                .map(|(own, far)| (table.declared_column(own), target.table.declared_column(far)));
            let is_visible =
                Predicate::exists(on, session.visible(reference.target, ancestors).await?);
            let may_be_null =
                |it: &&&Column| it.is_nullable && Assignment::among(values, it).is_none();
            let names_none = reference
                .columns
                .iter()
                .filter(may_be_null)
                .map(|it| table.declared_column(it).passes(Test::Null));
            let predicate = Predicate::any(names_none.chain([is_visible])).simplified();
            requirements.push(Requirement {
                predicate,
                refusal: not_found(field, target),
                stage: Stage::Written,
            });
        }
        Ok(requirements)
    }
}

/// Groups rows by the values that they get. They are locked, so sums can be made here, where none is rounded or wraps.
fn batches(
    rows: Vec<Row>,
    values: &[Assignment],
    increments: &[Increment],
) -> Result<Vec<(Vec<Assignment>, Vec<Row>)>> {
    let mut by_counts = BTreeMap::<_, Vec<Row>>::new();
    for row in rows {
        let counts = Vec::from_iter(
            increments.iter().map(|it| row.text(it.input.column).map(str::to_owned)),
        );
        by_counts.entry(counts).or_default().push(row);
    }
    let batch = |(counts, rows): (Vec<Option<String>>, _)| {
        let sums = increments.iter().zip(counts).filter_map(|(it, count)| Some(sum(it, &count?)));
        Ok::<_, Error>((values.iter().cloned().map(Ok).chain(sums).collect::<Result<_>>()?, rows))
    };
    by_counts.into_iter().map(batch).collect()
}

fn sum(Increment { input, amount }: &Increment, count: &str) -> Result<Assignment> {
    let sum = input.column.ty.sum(count, amount).filter(|it| input.ty.scalar.json(it).is_some());
    let assignment = sum.and_then(|it| Assignment::new(input.column, Some(&it)).ok());
    Ok(assignment.ok_or_else(|| invalid(&input.name, "cannot hold the sum"))?.given_in(&input.name))
}
