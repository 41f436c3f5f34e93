//! The rows that come with another: its new children, and the rows of its junctions.

use freshet_cache::{guest::Key, query::Predicate};
use freshet_host::Result;
use futures_util::future::BoxFuture;

use super::{
    assignment::Assignment,
    plan::{Draft, Nested},
    refusal::{invalid, not_found},
    row::Row,
    session::Ancestors,
    statements::TableWriter,
};
use crate::{
    file::Verb,
    model::{Nesting, Relation},
};

impl TableWriter<'_> {
    /// Writes what a draft has besides its own values, now that its row is there.
    pub fn nest<'s>(
        &'s self,
        draft: &'s Draft,
        row: &'s Row,
        ancestors: &'s Ancestors,
    ) -> BoxFuture<'s, Result<()>> {
        Box::pin(async move {
            for (nesting, nested) in &draft.nested {
                let table = self.session.table(nesting.place);
                let inherited = referring_to(row, nesting.back, nesting.name)?;
                match nested {
                    Nested::Child(child) => _ = table.create(child, inherited, ancestors).await?,
                    Nested::Added(key, field) => {
                        let ends =
                            table.with_far_end(inherited, nesting, (key, field), ancestors).await?;
                        table.link(ends, ancestors).await?;
                    }
                    Nested::Removed(key, field) => {
                        table
                            .unlink(
                                &table
                                    .with_far_end(inherited, nesting, (key, field), ancestors)
                                    .await?,
                            )
                            .await?;
                    }
                }
            }
            Ok(())
        })
    }

    /// Adds to a junction's near values those that refer to the far row with this key.
    async fn with_far_end(
        &self,
        mut values: Vec<Assignment>,
        nesting: &Nesting<'static>,
        (key, field): (&Key, &str),
        ancestors: &Ancestors,
    ) -> Result<Vec<Assignment>> {
        let Some(onward) = nesting.onward else { return Ok(values) };
        let far = self.session.table(onward.target);
        let is_it = [
            far.has_keys(std::slice::from_ref(key)),
            self.session.visible(far.place, ancestors).await?,
        ];
        let row = far
            .select(&Predicate::all(is_it), "")
            .await?
            .pop()
            .ok_or_else(|| not_found(field, far.config))?;
        for value in referring_to(&row, onward, field)? {
            // Two relations may share a column, such as their tenant.
            match Assignment::among(&values, value.column) {
                Some(shared) if shared.part() == value.part() => {}
                Some(_) => return Err(not_found(field, far.config)),
                None => values.push(value.given_in(field)),
            }
        }
        Ok(values)
    }

    /// A link that is there stays, so that a request can be sent again.
    async fn link(&self, ends: Vec<Assignment>, ancestors: &Ancestors) -> Result<()> {
        let is_it = [self.has_values(&ends), self.session.visible(self.place, ancestors).await?];
        if !self.find(&Predicate::all(is_it), 1).await?.is_empty() {
            return self.session.journal.count_rows(1);
        }
        self.session.journal.note_race();
        self.create(&Draft::default(), ends, ancestors).await.map(drop)
    }

    async fn unlink(&self, ends: &[Assignment]) -> Result<()> {
        let rights = self.rights(self.section(Verb::Delete)?).await?;
        match self.take_one(&rights, self.has_values(ends), Vec::new()).await? {
            Some((row, _)) => self.remove(&[row]).await,
            None => self.session.journal.count_rows(1),
        }
    }

    fn has_values(&self, values: &[Assignment]) -> Predicate {
        let (columns, key) = (
            Vec::from_iter(values.iter().map(|it| it.column)),
            values.iter().map(Assignment::part),
        );
        self.config.table.has_any_key(&columns, &Vec::from_iter(key.collect::<Option<Key>>()))
    }
}

fn referring_to(row: &Row, relation: &Relation, field: &str) -> Result<Vec<Assignment>> {
    let value = |(column, target): (&&'static _, &&'static _)| {
        let assignment = row.text(target).and_then(|text| Assignment::new(column, Some(text)).ok());
        assignment.ok_or_else(|| invalid(field, "cannot refer to a row that has no such key"))
    };
    relation.columns.iter().zip(&relation.target_columns).map(value).collect()
}
