//! Checks variables against their declared types and fills in their defaults, as async-graphql does not.

use async_graphql::{
    Name, ServerError, Value, Variables,
    parser::types::{BaseType, InputObjectType, OperationDefinition, Type, TypeKind},
};

use super::{document::Document, types::Types};
use crate::graphql::error;

/// Returns the declared variables that have a value.
pub fn coerce(
    types: &Types,
    document: &Document,
    operation: &OperationDefinition,
    mut given: Variables,
) -> Result<Variables, ServerError> {
    let mut variables = Variables::default();
    for definition in &operation.variable_definitions {
        let (name, ty) = (&definition.node.name.node, &definition.node.var_type.node);
        let value = given
            .remove(name)
            .or_else(|| definition.node.default_value.as_ref().map(|it| it.node.clone()));
        if let Err(Mismatch { field, problem }) =
            check(types, ty, value.as_ref().unwrap_or(&Value::Null), document.use_of(name))
        {
            let message = format!("`{field}`, in the variable ${name}, {problem}");
            return Err(error::bad_input(
                ServerError::new(message, Some(definition.pos)),
                Some(&field),
            ));
        }
        variables.extend(value.map(|value| (name.clone(), value)));
    }
    Ok(variables)
}

struct Mismatch {
    field: Name,
    problem: String,
}

fn check(types: &Types, ty: &Type, value: &Value, field: &Name) -> Result<(), Mismatch> {
    let fits = match (&ty.base, value) {
        (_, Value::Null) => ty.nullable,
        (BaseType::List(item), Value::List(items)) => {
            return items.iter().try_for_each(|value| check(types, item, value, field));
        }
        (BaseType::List(item), single) => return check(types, item, single, field),
        (BaseType::Named(name), value) => match (name.as_str(), types.kind(name), value) {
            (_, Some(TypeKind::InputObject(input)), Value::Object(_)) => {
                return check_fields(types, input, value);
            }
            (_, Some(TypeKind::Enum(it)), Value::String(text)) => {
                it.values.iter().any(|it| it.node.value.node == **text)
            }
            // Only a default is written as an enum, and validation has checked that.
            (_, Some(TypeKind::Enum(_)), Value::Enum(_)) => true,
            ("Int", _, Value::Number(number)) => {
                number.as_i64().is_some_and(|number| i32::try_from(number).is_ok())
            }
            ("ID", _, Value::Number(number)) => number.is_i64(),
            ("Boolean", _, Value::Boolean(_))
            | ("ID" | "String", _, Value::String(_))
            | (_, Some(TypeKind::Scalar), Value::String(_)) => true,
            _ => false,
        },
    };
    if fits {
        Ok(())
    } else {
        Err(Mismatch { field: field.clone(), problem: format!("must be of type {ty}") })
    }
}

fn check_fields(types: &Types, input: &InputObjectType, value: &Value) -> Result<(), Mismatch> {
    let Value::Object(given) = value else { return Ok(()) };
    if let Some(unknown) =
        given.keys().find(|name| input.fields.iter().all(|field| field.node.name.node != **name))
    {
        let field = Name::new(&unknown[..unknown.floor_char_boundary(100)]);
        return Err(Mismatch { field, problem: "is not a field of this input".to_owned() });
    }
    input.fields.iter().map(|field| &field.node).try_for_each(|field| {
        match given.get(&field.name.node) {
            None if field.default_value.is_some() => Ok(()),
            value => check(types, &field.ty.node, value.unwrap_or(&Value::Null), &field.name.node),
        }
    })
}
