//! Makes the values of a record's row.

use freshet_host::Result;

use crate::validation;

macro_rules! row {
    ($($value:expr),* $(,)?) => { vec![$(Value::from($value)),*] };
}
pub(super) use row;

pub(super) fn hash(field: &'static str, text: String) -> Result<String> {
    validation::text(field, &text, 1..=64).map(|()| text)
}
