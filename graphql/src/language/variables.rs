//! Checks variables against their declared types and fills in their defaults, as async-graphql does not.

use async_graphql::{
    Name, Value, Variables,
    parser::types::{BaseType, OperationDefinition, Type},
};

use super::document::Document;
use crate::{
    error::{Error, Located},
    schema::inputs::{Input, InputField, Inputs},
};

/// Up to here, a number with a point is a whole number exactly.
const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;

/// Returns the declared variables that have a value.
pub fn coerce(
    inputs: &Inputs,
    document: &Document,
    operation: &OperationDefinition,
    mut given: Variables,
) -> Result<Variables, Located> {
    let mut variables = Variables::default();
    for definition in &operation.variable_definitions {
        let (name, ty) = (&definition.node.name.node, &definition.node.var_type.node);
        let default = || definition.node.default_value.as_ref().map(|it| it.node.clone());
        let mut value = given.remove(name).or_else(default);
        if let Err(Mismatch { field, problem }) =
            check(inputs, ty, value.as_mut(), document.use_of(name))
        {
            let message = match value {
                Some(_) => format!("`{field}`, in the variable ${name}, {problem}"),
                None => format!("the variable ${name} is required, and was not given"),
            };
            return Err(Error::bad_input(message).about(field).at(definition.pos));
        }
        variables.extend(value.map(|value| (name.clone(), value)));
    }
    Ok(variables)
}

struct Mismatch {
    field: String,
    problem: String,
}

fn check(
    inputs: &Inputs,
    ty: &Type,
    value: Option<&mut Value>,
    field: &str,
) -> Result<(), Mismatch> {
    let refuse = |problem| Err(Mismatch { field: field.to_owned(), problem });
    let fits = match (&ty.base, value) {
        (_, None) if !ty.nullable => return refuse("is required, and was not given".to_owned()),
        (_, None | Some(Value::Null)) => ty.nullable,
        (BaseType::List(item), Some(Value::List(items))) => {
            return items.iter_mut().try_for_each(|value| check(inputs, item, Some(value), field));
        }
        (BaseType::List(item), single) => return check(inputs, item, single, field),
        (BaseType::Named(name), Some(value)) => match inputs.get(name) {
            Some(Input::Object(fields)) if matches!(value, Value::Object(_)) => {
                return check_fields(inputs, fields, value);
            }
            input => fits_leaf(name, input, value),
        },
    };
    if fits { Ok(()) } else { refuse(format!("must be of type {ty}")) }
}

fn fits_leaf(name: &Name, input: Option<&Input>, value: &mut Value) -> bool {
    // JSON has one kind of number, and some encoders write every number with a point.
    if let ("Int" | "ID", Value::Number(number)) = (name.as_str(), &mut *value)
        && let Some(whole) =
            number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < LARGEST_EXACT)
    {
        *number = (whole as i64).into();
    }
    match (name.as_str(), input, &*value) {
        ("Int", _, Value::Number(number)) => {
            number.as_i64().is_some_and(|it| i32::try_from(it).is_ok())
        }
        ("ID", _, Value::Number(number)) => number.is_i64(),
        ("Float", _, Value::Number(_))
        | ("Boolean", _, Value::Boolean(_))
        | ("ID" | "String", _, Value::String(_)) => true,
        (_, Some(Input::Enum(values)), Value::String(text)) => values.contains(text),
        // Only a default is written as an enum, and validation has checked that.
        (_, Some(Input::Enum(_)), Value::Enum(_)) => true,
        (_, Some(Input::Scalar(is_valid)), value) => {
            is_valid.as_ref().is_none_or(|is_valid| is_valid(value))
        }
        _ => false,
    }
}

fn check_fields(inputs: &Inputs, fields: &[InputField], value: &mut Value) -> Result<(), Mismatch> {
    let Value::Object(given) = value else { return Ok(()) };
    if let Some(unknown) =
        given.keys().find(|name| fields.iter().all(|field| **name != *field.name))
    {
        let field = unknown[..unknown.floor_char_boundary(100)].to_owned();
        return Err(Mismatch { field, problem: "is not a field of this input".to_owned() });
    }
    fields.iter().try_for_each(|field| match given.get_mut(field.name.as_str()) {
        None if field.has_default => Ok(()),
        value => check(inputs, &field.ty, value, &field.name),
    })
}
