//! Reduces a filter to the values that it *pins*: each row that passes has one of them, whatever the tables hold.

use crate::{
    query::{Column, Comparison, Condition, Predicate, Test},
    scalar::Scalar,
};

/// With more values than this, reading their versions would cost more than the precision gains.
const MOST_PINS: usize = 16;

/// A column's place among those that were asked about, and a value.
pub(super) type Pin = (usize, Scalar);

/// Each row that passes all of `filter` has one of the pins. They come from the first part that has any, and may
/// be of several `columns`, as those of `author = 1 OR editor = 1` are.
pub(super) fn of_all(filter: &[Predicate], columns: &[Column]) -> Option<Vec<Pin>> {
    filter.iter().find_map(|predicate| of(predicate, columns))
}

fn of(predicate: &Predicate, columns: &[Column]) -> Option<Vec<Pin>> {
    let place_of = |column: &Column| columns.iter().position(|it| it.is(column));
    let pins = match predicate {
        Predicate::All(parts) => of_all(parts, columns)?,
        Predicate::Any(parts) => {
            parts.iter().map(|part| of(part, columns)).collect::<Option<Vec<_>>>()?.concat()
        }
        Predicate::Not(_) => return None,
        Predicate::Unknown => Vec::new(),
        Predicate::Condition(condition) => {
            let place = place_of(&condition.column)?;
            values(condition)?.into_iter().map(|value| (place, value)).collect()
        }
        Predicate::Exists(subquery) => subquery.on.iter().find_map(|(outer, inner)| {
            let place = place_of(outer).filter(|_| outer.joins_exactly(inner))?;
            let pins = of_all(&subquery.filter, std::slice::from_ref(inner))?;
            Some(pins.into_iter().map(|(_, value)| (place, value)).collect::<Vec<_>>())
        })?,
    };
    (pins.len() <= MOST_PINS).then_some(pins)
}

fn values(Condition { column, test }: &Condition) -> Option<Vec<Scalar>> {
    let values = match test {
        Test::Compare(Comparison::Equal, value) => std::slice::from_ref(value),
        Test::Among(values) if values.len() <= MOST_PINS => values,
        _ => return None,
    };
    let exact = |it: &Scalar| column.has_exact_tests() && it.kind() == column.kind;
    values.iter().map(|value| Scalar::of(value).filter(exact)).collect()
}
