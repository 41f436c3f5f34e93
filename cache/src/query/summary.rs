//! Counts, sums and extremes over a query's rows.

use super::column::Column;
use crate::scalar::Scalar;

/// A [`Summary`] with more groups than this is refused.
pub const MOST_GROUPS: usize = 1000;

/// What to work out over all of a query's rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// There is a group for each value of these. With none there is one group, even of no rows.
    pub by: Vec<Column>,
    /// What is measured of each group.
    pub measures: Vec<Measure>,
}

/// One figure of a group. All but the counts are null for a group that has no value in the column.
#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    /// The number of rows.
    Count,
    /// The number of rows that have a value in the column.
    CountOf(Column),
    /// The sum as text, so that no digit is lost. It may have an exponent.
    Sum(Column),
    /// The smallest value.
    Min(Column),
    /// The largest value.
    Max(Column),
}

/// The figures of one group. Groups come in the order of their keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// A value for each of the summary's `by`.
    pub key: Vec<Scalar>,
    /// One for each of its measures.
    pub figures: Vec<Scalar>,
}

impl Measure {
    pub(crate) fn column(&self) -> Option<&Column> {
        match self {
            Self::Count => None,
            Self::CountOf(it) | Self::Sum(it) | Self::Min(it) | Self::Max(it) => Some(it),
        }
    }
}
