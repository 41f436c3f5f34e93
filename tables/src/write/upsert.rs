//! Updates the row that has a unique key, or else inserts one.
//!
//! Invariant: the answer tells the caller nothing of a value that they are not shown.

use std::slice;

use freshet_cache::query::{Predicate, Test};
use freshet_graphql::Code;
use freshet_host::Result;

use super::{
    assignment::Assignment, forecast::Forecast, plan::Draft, refusal::about, row::Row,
    statements::TableWriter,
};
use crate::{file::Verb, model::Columns};

impl TableWriter<'_> {
    /// A row that the caller cannot see is as good as absent, so they meet its key as an insert would.
    pub async fn upsert(&self, draft: &Draft, key: &Columns) -> Result<Vec<Row>> {
        let (insert, update) = (self.section(Verb::Insert)?, self.section(Verb::Update)?);
        let is_needed = |column| {
            key.contains(column) || insert.references.iter().any(|it| it.columns.contains(column))
        };
        let presets = insert.rules.presets.iter().filter(|(column, _)| is_needed(column));
        let mut known = presets
            .map(|(column, it)| self.session.preset(column, it))
            .collect::<Result<Vec<_>>>()?;
        known.extend_from_slice(&draft.values);
        self.refuse_guesses(&known, None).await?;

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

        // The rest of a foreign key may be known only now.
        self.refuse_guesses(&draft.values, Some(slice::from_ref(&row))).await?;
        for (value, is_equal) in fixed.iter().zip(passes) {
            // A relation is null both for no row and for one that the caller may not read.
            let is_shown = self.config.shows(value.column)
                || self.config.links_by(value.column) && value.text().is_some();
            let is_kept = is_shown && (is_equal || row.has(value));
            if let Some(field) = value.field.as_ref().filter(|_| !is_kept) {
                let problem = "cannot be changed in a row that is there";
                return Err(about(Code::Forbidden, field, problem));
            }
        }
        self.change(vec![row], (&values, &[]), draft).await
    }

    /// Fails if the caller has given a key that only a relation shows, and may not read the row that it names.
    async fn refuse_guesses(&self, values: &[Assignment], rows: Option<&[Row]>) -> Result<()> {
        let is_hidden = |it: &Assignment| {
            it.field.is_some() && self.config.links_by(it.column) && !self.config.shows(it.column)
        };
        let mut requirements = Vec::new();
        for reference in &self.section(Verb::Insert)?.references {
            if Assignment::all_among(values, &reference.columns).any(is_hidden) {
                requirements.extend(self.visibility_of(reference, values, &[]).await?);
            }
        }
        Forecast::of(self, &requirements, values, rows).await.map(drop)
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
}
