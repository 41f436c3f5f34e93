//! Inserts, updates and deletes, each held to its section.

use std::collections::BTreeMap;

use freshet_cache::query::{Predicate, Test};
use freshet_host::{Error, Result};

use super::{
    assignment::Assignment,
    forecast::{Forecast, Requirement, Stage},
    plan::{Change, Draft, Increment},
    refusal::{forbidden, invalid, not_found},
    row::Row,
    session::Ancestors,
    statements::TableWriter,
};
use crate::{
    cached::access::rows::ensure_there,
    file::Verb,
    model::{Reference, Section, rules::Rule},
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
    pub async fn change(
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
            // The database may refuse a value as soon as it is asked about one.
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
        let is_kept = |value: &Assignment| {
            // One that the caller is not shown never counts, or they could guess it.
            let is_shown = value.field.is_none() || self.config.shows(value.column);
            is_shown && !old_rows.is_empty() && old_rows.iter().all(|row| row.has(value))
        };
        let mut requirements = Vec::new();
        for reference in &section.references {
            if !Assignment::all_among(values, &reference.columns).all(is_kept) {
                requirements.extend(self.visibility_of(reference, values, ancestors).await?);
            }
        }
        requirements.push(Requirement {
            predicate: check,
            refusal: forbidden(section.verb, self.config),
            stage: Stage::Written,
        });
        Ok(requirements)
    }

    /// That the caller may read the row which a foreign key names. `None` unless they have given it, and without a null.
    pub async fn visibility_of(
        &self,
        reference: &Reference,
        values: &[Assignment],
        ancestors: &Ancestors,
    ) -> Result<Option<Requirement>> {
        let given = || Assignment::all_among(values, &reference.columns);
        let field = given().filter_map(|it| it.field.as_ref()).last();
        let Some(field) = field.filter(|_| given().all(|it| it.text().is_some())) else {
            return Ok(None);
        };
        let (table, target) = (self.config.table, &self.session.model.tables[reference.target]);
        let pairs = reference.columns.iter().zip(&reference.target_columns);
        let on =
            pairs.map(|(own, far)| (table.declared_column(own), target.table.declared_column(far)));
        let is_visible =
            Predicate::exists(on, self.session.visible(reference.target, ancestors).await?);
        let may_be_null = |it: &&&Column| it.is_nullable && Assignment::among(values, it).is_none();
        let nullable = reference.columns.iter().filter(may_be_null);
        let names_none = nullable.map(|it| table.declared_column(it).passes(Test::Null));
        Ok(Some(Requirement {
            predicate: Predicate::any(names_none.chain([is_visible])).simplified(),
            refusal: not_found(field, target),
            stage: Stage::Written,
        }))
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
