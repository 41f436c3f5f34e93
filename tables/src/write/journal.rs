//! Notes what an operation has tried, and puts a refusal of the database in the client's terms.

use freshet_cache::{Pool, sql};
use freshet_graphql::Code;
use freshet_host::{Error, Result};
use parking_lot::Mutex;

use super::{
    assignment::Assignment,
    plan::MOST_ROWS,
    refusal::{about, forbidden, invalid, not_found},
};
use crate::{
    file::Verb,
    model::{Model, TableConfig},
    structure::{Constraint, Violation, is_named_in},
};

#[derive(Default)]
pub struct Journal(Mutex<Notes>);

#[derive(Default)]
struct Notes {
    /// The place of the field that is being written. `None` once only the commit is left.
    field: Option<usize>,
    rows: usize,
    attempts: Vec<Attempt>,
    may_have_raced: bool,
}

/// One statement that writes.
struct Attempt {
    field: usize,
    place: usize,
    verb: Verb,
    values: Vec<Assignment>,
}

impl Journal {
    pub fn start_anew(&self) {
        *self.0.lock() = Notes { field: Some(0), ..Notes::default() };
    }

    pub fn turn_to(&self, field: Option<usize>) {
        self.0.lock().field = field;
    }

    pub fn count_rows(&self, more: usize) -> Result<()> {
        let mut notes = self.0.lock();
        notes.rows += more;
        let problem = || {
            freshet_graphql::Error::new(
                Code::QueryTooComplex,
                format!("an operation may write at most {MOST_ROWS} rows"),
            )
        };
        if notes.rows <= MOST_ROWS { Ok(()) } else { Err(problem().into()) }
    }

    pub fn note(&self, place: usize, verb: Verb, values: &[Assignment]) {
        let mut notes = self.0.lock();
        let field = notes.field.unwrap_or_default();
        notes.attempts.push(Attempt { field, place, verb, values: values.to_vec() });
    }

    /// A row is being inserted because none was found, and another writer may be doing the same.
    pub fn note_race(&self) {
        self.0.lock().may_have_raced = true;
    }

    pub fn may_have_raced(&self) -> bool {
        self.0.lock().may_have_raced
    }

    /// The field to blame for a failure, and what to tell the client. The transaction must have ended.
    pub async fn explain(self, model: &Model, db: &Pool, failure: Error) -> (usize, Error) {
        let notes = self.0.into_inner();
        let violation = match failure.refusal() {
            Some(refusal) => model.structure.dialect.violation(db, refusal).await,
            None => None,
        };
        let culprit = violation.as_ref().and_then(|it| Some((it, notes.culprit(model, it)?)));
        let Some((violation, attempt)) = culprit else {
            return (notes.field.unwrap_or_default(), failure);
        };
        tracing::debug!(code = ?failure.refusal().and_then(|it| it.code()), "the database refused a write");
        let value = match attempt.named_by(violation) {
            None if violation.kind == Constraint::Other => attempt.misfit(db).await,
            named => named,
        };
        (attempt.field, attempt.refusal(model, violation.kind, value))
    }
}

impl Notes {
    /// A deferred constraint fails the commit, and does not say for which statement.
    fn culprit(&self, model: &Model, violation: &Violation) -> Option<&Attempt> {
        let last = self.attempts.last();
        if let Some(field) = self.field {
            return last.filter(|it| it.field == field);
        }
        let deleting = self
            .attempts
            .iter()
            .find(|it| it.verb == Verb::Delete && it.is_target_of(model, violation));
        deleting
            .or_else(|| self.attempts.iter().rfind(|it| it.named_by(violation).is_some()))
            .or(last)
    }
}

impl Attempt {
    /// Of the client's values that a constraint names, the last. That is the name in a key of a tenant and a name.
    fn named_by(&self, violation: &Violation) -> Option<&Assignment> {
        let subject = violation.subject.to_lowercase();
        self.values.iter().rfind(|it| it.field.is_some() && is_named_in(&subject, &it.column.name))
    }

    /// Whether the broken foreign key may refer to its table. SQLite does not say which key that is.
    fn is_target_of(&self, model: &Model, Violation { kind, subject }: &Violation) -> bool {
        let (label, subject) = (&model.tables[self.place].table.label, subject.to_lowercase());
        let mut keys = model.structure.tables.iter().flat_map(|it| &it.foreign_keys);
        let is_named = |column: &String| subject.is_empty() || is_named_in(&subject, column);
        *kind == Constraint::ForeignKey
            && keys.any(|it| it.target == *label && it.columns.iter().all(is_named))
    }

    /// The first of the client's values that its column's type refuses.
    async fn misfit(&self, db: &Pool) -> Option<&Assignment> {
        for value in self.values.iter().filter(|it| it.field.is_some()) {
            let Some(probe) = &value.column.ty.storage.probe else { continue };
            if sql!("SELECT " {value.within(probe)} " IS NULL").rows(db).await.is_err() {
                return Some(value);
            }
        }
        None
    }

    fn refusal(&self, model: &Model, kind: Constraint, value: Option<&Assignment>) -> Error {
        let config = &model.tables[self.place];
        let name = &config.type_name;
        let unnamed =
            |code, problem: String| Error::from(freshet_graphql::Error::new(code, problem));
        match (kind, value.and_then(|it| Some((it, it.field.as_deref()?)))) {
            (Constraint::Unique, Some((_, field))) => {
                about(Code::Conflict, field, format!("is taken by another {name}"))
            }
            (Constraint::Unique, None) => {
                unnamed(Code::Conflict, format!("there is such a row of {name} already"))
            }
            (Constraint::ForeignKey, Some((value, field)))
                if config.table.refers_by(value.column) =>
            {
                match self.target_of(model, value) {
                    Some(target) => not_found(field, target),
                    None => about(Code::NotFound, field, "names no row"),
                }
            }
            (Constraint::ForeignKey, _)
                if self.verb == Verb::Insert
                    || self.verb == Verb::Update && !self.changes_a_key(config) =>
            {
                unnamed(Code::NotFound, format!("the {name} refers to a row that is not there"))
            }
            (Constraint::ForeignKey, _) => {
                unnamed(Code::Conflict, format!("other rows still refer to this {name}"))
            }
            (Constraint::Policy, _) => forbidden(self.verb, config),
            (Constraint::Other, Some((_, field))) => {
                invalid(field, "has a value that the database does not allow")
            }
            (Constraint::Other, None) => unnamed(
                Code::BadUserInput,
                format!("the database does not allow this write to {name}"),
            ),
        }
    }

    fn target_of<'m>(&self, model: &'m Model, value: &Assignment) -> Option<&'m TableConfig> {
        let references = &model.tables[self.place].section(self.verb)?.references;
        Some(&model.tables[references.iter().find(|it| it.columns.contains(&value.column))?.target])
    }

    fn changes_a_key(&self, config: &TableConfig) -> bool {
        config.table.unique_keys().flatten().any(|it| Assignment::among(&self.values, it).is_some())
    }
}
