//! Finds the mistakes in a schema's definitions that Rust's types cannot.

use async_graphql::registry::{MetaType, MetaTypeName};

use super::{definition::ObjectDef, draft::Draft};
use crate::Backend;

pub(super) fn problems<B: Backend>(draft: &Draft<B>) -> Vec<String> {
    let mut problems = draft.problems.clone();
    for (name, rust_type) in &draft.named.composites {
        match (rust_type, draft.objects.get(name)) {
            (None, _) if draft.interfaces.contains_key(name) => {}
            (Some(rust_type), Some(object)) if object.rust_type == *rust_type => {}
            (_, Some(_)) => problems.push(format!("{name} is the name of two types")),
            (_, None) => problems.push(format!("{name} is not defined")),
        }
    }
    for object in draft.objects.values() {
        let name = &object.name;
        if draft.named.registry.types.contains_key(name) || draft.interfaces.contains_key(name) {
            problems.push(format!("{name} is the name of two types"));
        }
        if object.fields.is_empty() {
            problems.push(format!("{name} has no fields"));
        }
        let misnamed = names(object).filter(|name| !is_name(name));
        problems.extend(misnamed.map(|name| format!("{name:?} is no GraphQL name")));
    }
    for (name, interface) in &draft.interfaces {
        let objects = draft.objects.values().filter(|object| object.interfaces.contains(name));
        for (field, _) in &interface.fields {
            let mut types = objects.clone().map(|it| it.fields.get(field).map(|it| &it.output.ty));
            let first = types.next().flatten();
            if first.is_none() || types.any(|ty| ty != first) {
                problems
                    .push(format!("the objects of {name} must all have {field}, with one type"));
            }
        }
    }
    problems.extend(undefined_inputs(draft).map(|name| format!("{name} is not defined")));
    problems.sort();
    problems.dedup();
    problems
}

fn undefined_inputs<B: Backend>(draft: &Draft<B>) -> impl Iterator<Item = &str> {
    let types = &draft.named.registry.types;
    let of_inputs = types.values().filter_map(|ty| match ty {
        MetaType::InputObject { input_fields, .. } => Some(input_fields.values()),
        _ => None,
    });
    let fields = draft.objects.values().flat_map(|object| object.fields.values());
    let values = fields.flat_map(|field| &field.arguments).chain(of_inputs.flatten());
    values
        .map(|it| MetaTypeName::concrete_typename(&it.ty))
        .filter(|name| !types.contains_key(*name))
}

fn names<B: Backend>(object: &ObjectDef<B>) -> impl Iterator<Item = &String> {
    let arguments = object.fields.values().flat_map(|field| &field.arguments);
    object.fields.keys().chain(arguments.map(|argument| &argument.name)).chain([&object.name])
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && !name.starts_with("__")
        && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_')
}
