//! Reads the input for one row, with all that is nested in it.

use async_graphql::Value;
use freshet_cache::guest::Key;
use freshet_graphql::Code;
use freshet_host::Result;

use crate::{
    api::{node, values},
    file::Verb,
    model::{Input, Model, Nesting, TableConfig},
    types::Scalar,
    write::{Assignment, Draft, Nested, invalid, not_found},
};

const DEEPEST: usize = 8;

#[derive(Clone, Copy)]
pub struct DraftReader {
    pub model: &'static Model,
    /// That of the row's table.
    pub place: usize,
    pub depth: usize,
}

impl DraftReader {
    /// `path` goes before the name of each field in an error, as `comments.0.` does.
    pub fn draft(self, verb: Verb, given: &Value, path: &str) -> Result<Draft> {
        if self.depth > DEEPEST {
            let problem = format!("an input may nest at most {DEEPEST} levels of rows");
            return Err(freshet_graphql::Error::new(Code::QueryTooComplex, problem).into());
        }
        let (section, mut draft) = (self.model.tables[self.place].section(verb), Draft::default());
        let (Some(section), Value::Object(given)) = (section, given) else { return Ok(draft) };
        for (input, value) in
            section.inputs.iter().filter_map(|it| Some((it, given.get(&*it.name)?)))
        {
            let field = format!("{path}{}", input.name);
            draft.values.push(
                assignment(input, value)
                    .map_err(|problem| invalid(&field, problem))?
                    .given_in(&field),
            );
        }
        let mut nestings = self.model.nestings(self.place);
        nestings.retain(|it| given.contains_key(it.name));
        for nesting in self.model.in_order_of_writing(nestings) {
            let nested =
                self.nested(nesting, &given[nesting.name], &format!("{path}{}", nesting.name))?;
            draft.nested.extend(nested.into_iter().map(|it| (nesting, it)));
        }
        Ok(draft)
    }

    fn nested(self, nesting: Nesting, given: &Value, path: &str) -> Result<Vec<Nested>> {
        let Some(onward) = nesting.onward else {
            let inner = Self { place: nesting.place, depth: self.depth + 1, ..self };
            let child = |(at, it)| {
                inner.draft(Verb::Insert, it, &format!("{path}.{at}.")).map(Nested::Child)
            };
            return values::items_of(given).iter().enumerate().map(child).collect();
        };
        let (Value::Object(given), mut nested) = (given, Vec::new()) else { return Ok(Vec::new()) };
        for (name, make) in [("remove", Nested::Removed as fn(_, _) -> _), ("add", Nested::Added)] {
            for (at, id) in given.get(name).map_or(&[][..], values::items_of).iter().enumerate() {
                let field = format!("{path}.{name}.{at}");
                nested.push(make(key_of(&self.model.tables[onward.target], &field, id)?, field));
            }
        }
        Ok(nested)
    }
}

/// The key in an id of this table.
pub fn key_of(config: &TableConfig, field: &str, id: &Value) -> Result<Key> {
    match id {
        Value::String(id) if id.contains(':') => {
            node::key_in(config, id).ok_or_else(|| not_found(field, config))
        }
        _ => {
            Err(invalid(field, format!("must be a row's `id`, such as \"{}:1\"", config.type_name)))
        }
    }
}

/// The error is the rest of a sentence about the value.
fn assignment(input: &Input, value: &Value) -> Result<Assignment, String> {
    let text = |value: &Value| (*value != Value::Null).then(|| text_of(input, value)).transpose();
    if input.column.ty.is_list && *value != Value::Null {
        return Assignment::of_array(
            input.column,
            &values::items_of(value).iter().map(text).collect::<Result<Vec<_>, _>>()?,
        );
    }
    Assignment::new(input.column, text(value)?.as_deref())
}

/// The text that its field would be made from.
pub fn text_of(input: &Input, value: &Value) -> Result<String, String> {
    match (input.ty.scalar, value) {
        (Scalar::Json, _) => serde_json::to_string(value).map_err(|_| "must be JSON".to_owned()),
        (Scalar::Float, Value::Number(number)) => Ok(number.to_string()),
        (Scalar::Boolean, Value::Boolean(flag)) if input.column.ty.is_number() => {
            Ok(u8::from(*flag).to_string())
        }
        _ => values::text_of(value).map_err(|expected| format!("must be {expected}")),
    }
}
