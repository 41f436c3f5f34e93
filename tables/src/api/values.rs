//! Reads the values of arguments.

use async_graphql::Value;
use freshet_cache::guest::Key;
use freshet_graphql::Code;
use freshet_host::{Error, Result};

use crate::model::Exposed;

pub fn bad_input(problem: String) -> Error {
    freshet_graphql::Error::new(Code::BadUserInput, problem).into()
}

/// The key for some arguments. `None` if no row can have those values.
pub fn key_of<'a>(
    values: impl IntoIterator<Item = (&'a Exposed, &'a Value)>,
) -> Result<Option<Key>> {
    let part = |(Exposed { column, name, .. }, value): (&Exposed, &Value)| {
        text_of(value)
            .and_then(|text| column.ty.part_for_argument(&text))
            .map_err(|expected| bad_input(format!("`{name}` must be {expected}")))
    };
    let parts = values.into_iter().map(part).collect::<Result<Vec<_>>>()?;
    Ok(parts.into_iter().collect())
}

/// Validation lets anything pass for a scalar that GraphQL does not define itself.
pub fn text_of(value: &Value) -> Result<String, &'static str> {
    let is_rounded =
        |text: &str| text.bytes().filter(u8::is_ascii_digit).count() > f64::DIGITS as usize;
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(number) if number.is_f64() && is_rounded(&number.to_string()) => {
            Err("in a string, since a number with so many digits is rounded")
        }
        Value::Number(_) | Value::Boolean(_) => Ok(value.to_string()),
        _ => Err("one string or number"),
    }
}

/// The items of a list argument. GraphQL lets one item stand for a list of it.
pub fn items_of(value: &Value) -> &[Value] {
    match value {
        Value::List(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// That of an enum's value, which comes as a string in a variable.
pub fn name_of(value: &Value) -> Option<&str> {
    match value {
        Value::Enum(name) => Some(name),
        Value::String(name) => Some(name),
        _ => None,
    }
}
