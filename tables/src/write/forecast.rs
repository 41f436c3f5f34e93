//! Tests rows by their new values, and by everything else as it was.
//!
//! Invariant: no write grants itself. Testing afterwards would not do:
//!
//! 1. A stranger inserts their own membership of an organisation.
//! 2. Its check asks whether they are a member of that organisation, and finds the new row.
//!
//! Nor would testing beforehand, since defaults and triggers have their say in a row. So each step to other rows is taken
//! before the write, from the values that the row is expected to have. Its answer counts if the row has got those.
//! Tests of the row's own columns come afterwards.

use freshet_cache::query::Predicate;
use freshet_host::{Error, Result};

use super::{
    assignment::Assignment,
    predicates::{columns_of, leaves, tables_in, with_leaves},
    row::Row,
    statements::{Question, TableWriter},
};
use crate::structure::Column;

/// What a row must pass once it is written, and the answer if it does not.
#[derive(Clone)]
pub struct Requirement {
    pub predicate: Predicate,
    pub refusal: Error,
    pub stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// As soon as the row is written.
    Written,
    /// Once its nested rows are too, since those may be what lets its maker read it.
    Nested,
}

/// What is known of some rows before they get the same values.
pub struct Forecast<'a> {
    table: &'a TableWriter<'a>,
    requirements: &'a [Requirement],
    values: &'a [Assignment],
    /// `None` for a row that is to be inserted.
    old_rows: Option<&'a [Row]>,
    /// The steps that have been taken, each with whether it lets a row through by holding.
    steps: Vec<(Predicate, bool)>,
    /// For each row, whether each step has let it through.
    outcomes: Vec<Vec<bool>>,
    /// The refusal that the write is heading for.
    doubt: Option<Error>,
}

impl<'a> Forecast<'a> {
    /// Fails if the steps alone rule a row out.
    pub async fn of(
        table: &'a TableWriter<'a>,
        requirements: &'a [Requirement],
        values: &'a [Assignment],
        old_rows: Option<&'a [Row]>,
    ) -> Result<Self> {
        let (steps, outcomes) = Default::default();
        let mut forecast =
            Self { table, requirements, values, old_rows, steps, outcomes, doubt: None };
        for requirement in requirements {
            let mut steps = leaves(&requirement.predicate);
            steps.retain(|(leaf, _)| {
                matches!(leaf, Predicate::Exists(_)) && forecast.foresees(requirement, leaf)
            });
            forecast.steps.extend(steps);
        }
        let let_through = forecast
            .steps
            .iter()
            .map(|(step, admits)| if *admits { step.clone() } else { !step.clone() });
        let hopes = requirements.iter().map(|it| forecast.hope(it));
        let questions = Vec::from_iter(let_through.chain(hopes).map(Question::Rule));
        forecast.outcomes = match old_rows {
            Some(rows) => table.test(rows, values, &questions).await?,
            None => vec![table.test_new(values, &questions).await?],
        };
        for (at, requirement) in requirements.iter().enumerate() {
            if (0..forecast.outcomes.len()).any(|row| forecast.rules_out(requirement, row)) {
                return Err(requirement.refusal.clone());
            }
            if forecast.outcomes.iter().any(|it| !it[forecast.steps.len() + at]) {
                forecast.doubt.get_or_insert_with(|| requirement.refusal.clone());
            }
        }
        Ok(forecast)
    }

    /// What to say if the write has failed. A broken unique key would give away a row where the caller may not write.
    pub fn in_place_of(&self, failure: Error) -> Error {
        self.doubt
            .clone()
            .filter(|_| failure.is_duplicate() || failure.is_dangling_reference())
            .unwrap_or(failure)
    }

    /// Tests the written rows, which are in the order of the old ones.
    pub async fn confirm(&self, stage: Stage, rows: &[Row]) -> Result<()> {
        for requirement in self.requirements.iter().filter(|it| it.stage == stage) {
            let mut open = Vec::<(Predicate, Vec<Row>)>::new();
            for (at, row) in rows.iter().enumerate() {
                let rest = with_leaves(&requirement.predicate, &mut |leaf, admits| {
                    self.verdict(requirement, (leaf, admits), (at, row))
                        .map_or_else(|| leaf.clone(), Predicate::constant)
                });
                match open.iter_mut().find(|(other, _)| *other == rest) {
                    Some((_, alike)) => alike.push(row.clone()),
                    None => open.push((rest, vec![row.clone()])),
                }
            }
            for (rest, rows) in open {
                if self
                    .table
                    .test(&rows, &[], &[Question::Rule(rest)])
                    .await?
                    .iter()
                    .any(|it| !it[0])
                {
                    return Err(requirement.refusal.clone());
                }
            }
        }
        Ok(())
    }

    /// Whether a step holds for a written row. `None` if the database can be asked now.
    fn verdict(
        &self,
        requirement: &Requirement,
        (leaf, admits): (&Predicate, bool),
        (at, row): (usize, &Row),
    ) -> Option<bool> {
        let (Predicate::Exists(_), columns) = (leaf, self.columns_of(leaf)) else { return None };
        if columns.iter().any(|it| row.text(it).is_none()) {
            return Some(false);
        }
        let is_as_expected = |column: &&Column| {
            let given = Assignment::among(self.values, column).map(Assignment::text);
            let expected = given.unwrap_or_else(|| self.old_rows?[at].text(column));
            let [expected, actual] = [expected, row.text(column)].map(|text| column.ty.part(text?));
            actual.is_some() && actual == expected
        };
        match self.foresees(requirement, leaf) && columns.iter().all(is_as_expected) {
            true => self.outcome(leaf, admits, at),
            // It is too late to ask anything that the write itself could have changed.
            false => self.leads_back(leaf).then_some(!admits),
        }
    }

    /// Whether a row fails however the tests that are left turn out.
    fn rules_out(&self, requirement: &Requirement, row: usize) -> bool {
        let at_best = with_leaves(&requirement.predicate, &mut |leaf, admits| {
            let outcome =
                self.outcome(leaf, admits, row).filter(|_| self.foresees(requirement, leaf));
            Predicate::constant(outcome.unwrap_or(admits))
        });
        at_best.as_constant() == Some(false)
    }

    /// Holds unless the expected values fail. It is true if the steps say all that is known.
    fn hope(&self, requirement: &Requirement) -> Predicate {
        let is_known_test = |(leaf, _): &(Predicate, bool)| {
            matches!(leaf, Predicate::Condition(_)) && self.foresees(requirement, leaf)
        };
        let is_worth_asking = leaves(&requirement.predicate).iter().any(is_known_test);
        with_leaves(&requirement.predicate, &mut |leaf, admits| match is_worth_asking
            && self.foresees(requirement, leaf)
        {
            true => leaf.clone(),
            false => Predicate::constant(admits),
        })
    }

    fn outcome(&self, leaf: &Predicate, admits: bool, row: usize) -> Option<bool> {
        let at = self.steps.iter().position(|it| (&it.0, it.1) == (leaf, admits))?;
        Some(self.outcomes[row][at] == admits)
    }

    /// Whether a leaf is tested before the write. A new row's own key leads to the rows that are nested in it.
    fn foresees(&self, requirement: &Requirement, leaf: &Predicate) -> bool {
        let (columns, key) = (self.columns_of(leaf), self.table.config.table.key());
        let awaits_children = requirement.stage == Stage::Nested
            && matches!(leaf, Predicate::Exists(_))
            && columns.iter().all(|it| key.contains(it))
            && !self.leads_back(leaf);
        !awaits_children
            && (self.old_rows.is_some()
                || columns.iter().all(|it| Assignment::among(self.values, it).is_some()))
    }

    fn leads_back(&self, leaf: &Predicate) -> bool {
        tables_in(leaf).contains(&self.table.config.table.declared())
    }

    fn columns_of(&self, leaf: &Predicate) -> Vec<&'static Column> {
        columns_of(leaf)
            .into_iter()
            .filter_map(|name| self.table.config.table.column(name))
            .collect()
    }
}
