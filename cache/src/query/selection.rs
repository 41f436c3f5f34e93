//! What one `SELECT` gives of a query, and the digest that names that result.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use sea_orm::Value;
use sha2::{Digest, Sha256};

use super::{
    column::Column,
    definition::Query,
    predicate::{Condition, Predicate, Test},
    summary::{Measure, Summary},
};
use crate::{
    encoding::{self, Encoded},
    scalar::Scalar,
};

#[derive(Clone, Debug)]
pub(crate) struct Selection {
    pub query: Arc<Query>,
    pub wanted: Wanted,
}

#[derive(Clone, Debug)]
pub(crate) enum Wanted {
    Members(Members),
    Summary(Arc<Summary>),
}

/// A run of a query's members, in the direction that it is read in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Members {
    /// The position to start beyond, or with `is_inclusive` at.
    pub from: Option<Encoded>,
    pub is_inclusive: bool,
    /// The position to stop short of.
    pub until: Option<Encoded>,
    pub backward: bool,
    pub offset: usize,
    pub limit: usize,
    /// The application wants their values for itself, and not as a page.
    pub is_lookup: bool,
}

impl Wanted {
    pub fn count() -> Self {
        Self::Summary(Arc::new(Summary { by: Vec::new(), measures: vec![Measure::Count] }))
    }

    /// Whether it needs no more of an index than a declared list does.
    pub fn is_page_or_count(&self) -> bool {
        !matches!(self, Self::Summary(it) if !it.by.is_empty() || it.measures != [Measure::Count])
    }
}

impl Selection {
    pub fn is_lookup(&self) -> bool {
        matches!(&self.wanted, Wanted::Members(it) if it.is_lookup)
    }

    /// The columns that it uses besides those of the filter. A summary does not depend on the order.
    pub fn columns(&self) -> Vec<&Column> {
        match &self.wanted {
            Wanted::Members(_) => self.query.order.iter().map(|(column, _)| column).collect(),
            Wanted::Summary(it) => {
                it.by.iter().chain(it.measures.iter().filter_map(Measure::column)).collect()
            }
        }
    }

    /// Whether the rows of both have the same types, so that one statement can give them.
    pub fn is_alike(&self, other: &Self) -> bool {
        match (&self.wanted, &other.wanted) {
            (Wanted::Members(_), Wanted::Members(_)) => self.query.order == other.query.order,
            (Wanted::Summary(own), Wanted::Summary(others)) => own == others,
            _ => false,
        }
    }

    /// The same on every instance. It is cryptographic, or a caller could make up a filter that has the digest
    /// of another tenant's.
    pub fn digest(&self) -> [u8; 32] {
        let (mut form, table) = (CanonicalForm::default(), self.query.table());
        form.bytes(table.schema.as_deref().unwrap_or_default());
        form.bytes(table.name);
        form.predicates(0, &self.query.filter);
        match &self.wanted {
            Wanted::Members(members) => form.members(&self.query, members),
            Wanted::Summary(summary) => form.summary(summary),
        }
        Sha256::digest(form.0).into()
    }
}

impl Hash for Predicate {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let mut form = CanonicalForm::default();
        form.predicate(self);
        form.0.hash(state);
    }
}

/// Each part is led by its kind or its length, so no two selections have the same bytes.
#[derive(Default)]
struct CanonicalForm(Vec<u8>);

impl CanonicalForm {
    fn number(&mut self, number: usize) {
        self.0.extend_from_slice(&(number as u32).to_be_bytes());
    }

    fn bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.number(bytes.as_ref().len());
        self.0.extend_from_slice(bytes.as_ref());
    }

    fn column(&mut self, column: &Column) {
        self.bytes(column.name);
        if let Some(codec) = &column.codec {
            self.0.push(codec.equality as u8);
            self.bytes(&codec.read);
            self.bytes(codec.compared.as_deref().unwrap_or_default());
        }
    }

    fn value(&mut self, value: &Value) {
        match Scalar::of(value) {
            Some(scalar) => self.bytes(encoding::encode_key([&scalar])),
            None => self.bytes(format!("{value:?}")),
        }
    }

    fn predicates(&mut self, kind: u8, parts: &[Predicate]) {
        self.0.push(kind);
        self.number(parts.len());
        parts.iter().for_each(|part| self.predicate(part));
    }

    fn predicate(&mut self, predicate: &Predicate) {
        match predicate {
            Predicate::All(parts) => self.predicates(0, parts),
            Predicate::Any(parts) => self.predicates(1, parts),
            Predicate::Not(inner) => self.predicates(2, std::slice::from_ref(inner)),
            Predicate::Exists(subquery) => {
                self.predicates(3, &subquery.filter);
                self.number(subquery.on.len());
                for (outer, inner) in &subquery.on {
                    self.bytes(inner.table.schema.as_deref().unwrap_or_default());
                    for name in [inner.table.name, inner.name, outer.name] {
                        self.bytes(name);
                    }
                }
            }
            Predicate::Unknown => self.0.push(9),
            Predicate::Condition(condition) => self.condition(condition),
        }
    }

    fn condition(&mut self, Condition { column, test }: &Condition) {
        match test {
            Test::Null => self.0.push(4),
            Test::NotNull => self.0.push(5),
            Test::Compare(comparison, value) => {
                self.0.extend([6, *comparison as u8]);
                self.value(value);
            }
            Test::Among(values) => {
                self.0.push(7);
                self.number(values.len());
                values.iter().for_each(|value| self.value(value));
            }
            Test::Text(place, text) => {
                self.0.extend([8, *place as u8]);
                self.bytes(&**text);
            }
        }
        self.column(column);
    }

    fn members(&mut self, query: &Query, members: &Members) {
        let Members { from, is_inclusive, until, backward, offset, limit, .. } = members;
        self.0.extend([0, u8::from(*is_inclusive), u8::from(*backward)]);
        for position in [from, until] {
            self.bytes(position.as_deref().unwrap_or_default());
        }
        self.number(*offset);
        self.number(*limit);
        for (column, direction) in &query.order {
            self.0.push(*direction as u8);
            self.column(column);
        }
    }

    fn summary(&mut self, Summary { by, measures }: &Summary) {
        self.0.push(1);
        self.number(by.len());
        by.iter().for_each(|column| self.column(column));
        for measure in measures {
            self.0.push(match measure {
                Measure::Count => 0,
                Measure::CountOf(_) => 1,
                Measure::Sum(_) => 2,
                Measure::Min(_) => 3,
                Measure::Max(_) => 4,
            });
            measure.column().into_iter().for_each(|column| self.column(column));
        }
    }
}
