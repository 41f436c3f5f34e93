//! Reads the values that a client compares a column with.

use std::sync::LazyLock;

use freshet_cache::guest::Part;
use jiff::fmt::temporal::Pieces;
use regex::Regex;

use super::{ColumnType, KeyFormat, Scalar};

impl ColumnType {
    /// `None` if no row can have that value. The error says what the value should have been.
    ///
    /// A type such as PostgreSQL's `interval` is left for the database to judge. Unlike a key, such a value is in no
    /// statement of another request's.
    pub fn operand(&self, text: &str) -> Result<Option<Part>, &'static str> {
        let is_as_stored = self.form == Some(KeyFormat::Text);
        match self.scalar {
            _ if !self.labels.is_empty() && !self.labels.iter().any(|it| it == text) => Ok(None),
            Scalar::Float => {
                self.float(text).map(|it| Some(Part::Text(format!("{it:e}")))).ok_or("a number")
            }
            Scalar::Time if !is_time_of_day(text) => Err("a time of day, such as \"08:30:00\""),
            // SQLite would take any text, and for `now` would read the clock.
            Scalar::Date | Scalar::LocalDateTime if is_as_stored && !is_day(text) => {
                Err("a day with or without a time, such as \"2016-01-31T08:30:00\"")
            }
            _ if self.is_key() => self.part_for_argument(text),
            _ => Ok(KeyFormat::Text.canonical(text, &[]).map(Part::Text)),
        }
    }

    /// Whether two texts are known to be one value. Those of an array are JSON.
    pub fn is_same(&self, one: &str, other: &str) -> bool {
        if self.is_list {
            return self.items_in(one).is_some_and(|items| Some(items) == self.items_in(other));
        }
        if self.scalar == Scalar::Json {
            let [one, other] = [one, other].map(|it| it.parse::<serde_json::Value>().ok());
            return one.is_some() && one == other;
        }
        one == other
            || matches!([one, other].map(|it| self.operand(it)), [Ok(Some(one)), Ok(Some(other))] if one == other)
    }

    /// Those of an array, each in one form whichever way it is spelled.
    fn items_in(&self, array: &str) -> Option<Vec<Option<String>>> {
        let canonical = |text: &str| match self.scalar {
            Scalar::Decimal => KeyFormat::Decimal.canonical(text, &[]),
            Scalar::DateTime => KeyFormat::DateTime.canonical(text, &[]),
            Scalar::LocalDateTime => KeyFormat::LocalDateTime.canonical(text, &[]),
            Scalar::Uuid => KeyFormat::Uuid.canonical(text, &[]),
            Scalar::Float => self.float(text).map(|it| format!("{it:e}")),
            _ => None,
        };
        let items = serde_json::from_str::<Vec<Option<String>>>(array).ok()?;
        Some(items.into_iter().map(|item| item.map(|it| canonical(&it).unwrap_or(it))).collect())
    }
}

/// MySQL's times are spans too, so they may be negative or longer than a day.
fn is_time_of_day(text: &str) -> bool {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"^-?[0-9]{1,3}:[0-5][0-9](:[0-5][0-9](\.[0-9]{1,6})?)?([+-][0-9]{2}(:[0-9]{2})?)?$";
        Regex::new(pattern).expect("a pattern")
    });
    TIME.is_match(text)
}

/// SQLite may keep one as a number of seconds or of days.
fn is_day(text: &str) -> bool {
    Pieces::parse(text).is_ok() || text.parse::<f64>().is_ok_and(f64::is_finite)
}
