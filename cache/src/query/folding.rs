//! Works out as much of a predicate as can be known without the database.

use std::sync::Arc;

use sea_orm::Value;

use super::{Column, Comparison, Condition, Predicate, Subquery, Test};
use crate::scalar::Scalar;

impl Predicate {
    /// One that every row passes, or none.
    pub fn constant(holds: bool) -> Self {
        if holds { Self::All(Arc::default()) } else { Self::Any(Arc::default()) }
    }

    /// Whether every row passes or none does, if it is a [`constant`](Self::constant).
    pub fn as_constant(&self) -> Option<bool> {
        match self {
            Self::All(parts) if parts.is_empty() => Some(true),
            Self::Any(parts) if parts.is_empty() => Some(false),
            _ => None,
        }
    }

    /// The same filter without the parts that its constants decide.
    #[must_use]
    pub fn simplified(&self) -> Self {
        self.given(&[], &[])
    }

    /// What is left to test of the rows that have these `values` in these `columns`. `None` is a value that is not known.
    ///
    /// Only tests of null and of exact equality are decided, since any other may depend on a collation.
    #[must_use]
    pub fn given(&self, columns: &[Column], values: &[Option<Scalar>]) -> Self {
        Folder { columns, values, is_negated: false }.fold(self)
    }

    /// About what it holds on the heap.
    pub fn bytes(&self) -> usize {
        let of_value = |it: &Value| if let Value::String(Some(text)) = it { text.len() } else { 0 };
        let of_parts = |parts: &[Self]| parts.iter().map(|it| size_of::<Self>() + it.bytes()).sum();
        match self {
            Self::All(parts) | Self::Any(parts) => of_parts(parts),
            Self::Not(inner) => of_parts(std::slice::from_ref(inner)),
            Self::Exists(it) => of_parts(&it.filter) + size_of_val(&*it.on),
            Self::Condition(Condition { test: Test::Compare(_, value), .. }) => of_value(value),
            Self::Condition(Condition { test: Test::Among(values), .. }) => {
                size_of_val(&**values) + values.iter().map(of_value).sum::<usize>()
            }
            Self::Condition(_) | Self::Unknown => 0,
        }
    }
}

#[derive(Clone, Copy)]
struct Folder<'a> {
    columns: &'a [Column],
    values: &'a [Option<Scalar>],
    /// Under an odd number of `Not`s.
    is_negated: bool,
}

impl Folder<'_> {
    fn fold(self, predicate: &Predicate) -> Predicate {
        match predicate {
            Predicate::All(parts) => self.join(parts, true),
            Predicate::Any(parts) => self.join(parts, false),
            Predicate::Not(inner) => {
                let inner = Self { is_negated: !self.is_negated, ..self }.fold(inner);
                inner.as_constant().map_or_else(|| !inner, |holds| Predicate::constant(!holds))
            }
            Predicate::Unknown => Predicate::constant(self.unknown()),
            Predicate::Condition(condition) => {
                self.decide(condition).map_or_else(|| predicate.clone(), Predicate::constant)
            }
            Predicate::Exists(subquery) => {
                let Subquery { on, filter } = &**subquery;
                match (Folder { columns: &[], values: &[], is_negated: false }).join(filter, true) {
                    filter if filter.as_constant() == Some(false) => filter,
                    filter => Predicate::exists(on.iter().cloned(), filter),
                }
            }
        }
    }

    /// `neutral` is the constant that changes nothing: true among what must all hold.
    fn join(self, parts: &[Predicate], neutral: bool) -> Predicate {
        let mut open = Vec::new();
        for part in parts.iter().map(|part| self.fold(part)) {
            match part.as_constant() {
                Some(holds) if holds == neutral => {}
                Some(_) => return part,
                None => open.push(part),
            }
        }
        match <[_; 1]>::try_from(open) {
            Ok([only]) => only,
            Err(none) if none.is_empty() => Predicate::constant(neutral),
            Err(open) if neutral => Predicate::all(open),
            Err(open) => Predicate::any(open),
        }
    }

    /// A filter passes only what is true, so what is neither true nor false counts as whichever lets no row through.
    fn unknown(self) -> bool {
        self.is_negated
    }

    fn decide(self, Condition { column, test }: &Condition) -> Option<bool> {
        if matches!(test, Test::Among(values) if values.is_empty()) {
            return Some(false);
        }
        let place = self.columns.iter().position(|it| it.is(column))?;
        let value = self.values.get(place)?.as_ref()?;
        let wanted = match test {
            Test::Null => return Some(*value == Scalar::Null),
            Test::NotNull => return Some(*value != Scalar::Null),
            _ if *value == Scalar::Null => return Some(self.unknown()),
            Test::Compare(Comparison::Equal, wanted) => std::slice::from_ref(wanted),
            Test::Among(wanted) => wanted,
            Test::Compare(..) | Test::Text(..) => return None,
        };
        if !column.has_exact_tests() || !self.columns[place].has_exact_tests() {
            return None;
        }
        wanted.iter().try_fold(false, |is_found, wanted| match (value, wanted) {
            (Scalar::Int(own), Value::BigInt(Some(it))) => Some(is_found || own == it),
            (Scalar::Text(own), Value::String(Some(it))) => Some(is_found || own == it),
            _ => None,
        })
    }
}
