//! The operators that a client's `where` and a file's rules share.

use freshet_cache::{
    guest::Part,
    query::{Column, Comparison, Predicate, Test, TextMatch},
};

use super::ColumnType;

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    /// `_eq`, or with a list `_in`.
    Among {
        takes_list: bool,
    },
    /// `_neq` or `_nin`.
    NotAmong {
        takes_list: bool,
    },
    Compare(Comparison),
    Search(TextMatch),
    IsNull,
}

impl Operator {
    pub const EQUAL: Self = Self::Among { takes_list: false };
    pub const CONTAINS: Self = Self::Search(TextMatch::Contains);

    /// Each with its name, and with the words for it.
    pub const ALL: [(Self, &str, &str); 12] = [
        (Self::EQUAL, "_eq", "is"),
        (Self::NotAmong { takes_list: false }, "_neq", "is not"),
        (Self::Among { takes_list: true }, "_in", "is one of"),
        (Self::NotAmong { takes_list: true }, "_nin", "is none of"),
        (Self::Compare(Comparison::Greater), "_gt", "is greater than"),
        (Self::Compare(Comparison::AtLeast), "_gte", "is at least"),
        (Self::Compare(Comparison::Less), "_lt", "is less than"),
        (Self::Compare(Comparison::AtMost), "_lte", "is at most"),
        (Self::CONTAINS, "_contains", "contains"),
        (Self::Search(TextMatch::ContainsInAnyCase), "_icontains", "contains, in capitals or not,"),
        (Self::Search(TextMatch::StartsWith), "_startsWith", "starts with"),
        (Self::IsNull, "_isNull", "is null"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, it, _)| *it == name).map(|(operator, ..)| *operator)
    }

    pub fn words(self) -> &'static str {
        Self::ALL.iter().find(|(it, ..)| *it == self).map_or("", |(.., words)| words)
    }

    pub fn takes_list(self) -> bool {
        matches!(self, Self::Among { takes_list: true } | Self::NotAmong { takes_list: true })
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Among { .. } | Self::NotAmong { .. })
    }

    /// `None` if no row can have that value. The error says what the value should have been.
    pub fn operand(self, ty: &ColumnType, text: &str) -> Result<Option<Part>, &'static str> {
        match self {
            Self::Search(_) => Ok((!text.contains('\0')).then(|| Part::Text(text.to_owned()))),
            Self::Compare(_) => {
                ty.operand(text)?.ok_or("a value that the column can hold").map(Some)
            }
            _ => ty.operand(text),
        }
    }

    /// `operands` are what [`operand`](Self::operand) has given.
    pub fn applied_to(self, column: &Column, mut operands: Vec<Option<Part>>) -> Predicate {
        match self {
            Self::Among { .. } => equal_to_any(column, operands),
            Self::NotAmong { .. } => !equal_to_any(column, operands),
            Self::IsNull => column.passes(Test::Null),
            _ => match (self, operands.pop().flatten()) {
                (Self::Compare(comparison), Some(value)) => {
                    column.passes(Test::Compare(comparison, value.into()))
                }
                (Self::Search(place), Some(Part::Text(text))) => {
                    column.passes(Test::Text(place, text.into()))
                }
                _ => equal_to_any(column, vec![None]),
            },
        }
    }
}

/// `None` is a value that the column cannot hold. No row has it, and a null is not known to lack it, as `_not` shows.
fn equal_to_any(column: &Column, given: Vec<Option<Part>>) -> Predicate {
    let is_empty = given.is_empty();
    match <[_; 1]>::try_from(Vec::from_iter(given.into_iter().flatten())) {
        Ok([value]) => column.equals(value),
        Err(values) if is_empty || !values.is_empty() => column.is_among(values),
        Err(_) => Predicate::all([column.passes(Test::Null), Predicate::Unknown]),
    }
}
