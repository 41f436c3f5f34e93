//! The cost of an operation: about the number of fields that its answer can have, and more for the
//! fields that make the server work.

use async_graphql::{Value as Constant, Variables};
use async_graphql_value::Value;

use super::{
    introspection,
    selection::{Plan, Planned, Selection},
};
use crate::{
    Backend,
    schema::{connection::Paging, definition::Repeats},
};

const LONGEST_LIST: usize = 100;
/// Each field gets its own copy of its arguments, however many share one variable.
const ARGUMENT_BYTES_PER_POINT: usize = 100;
const ITEM_BYTES: usize = size_of::<Constant>();

pub(crate) fn of<B: Backend>(plan: &Plan<B>, variables: &Variables) -> usize {
    of_selection(&plan.root, variables, 0)
}

/// `page` is the size that the field above asked for.
fn of_selection<B: Backend>(selection: &Selection<B>, variables: &Variables, page: usize) -> usize {
    selection
        .fields
        .iter()
        .fold(0, |total, field| total.saturating_add(of_field(field, variables, page)))
}

fn of_field<B: Backend>(field: &Planned<B>, variables: &Variables, page: usize) -> usize {
    let (options, given) = (&field.def.options, field.given(variables));
    let (size, skip) = if options.is_paged { Paging::extent(given) } else { (0, 0) };
    // A page is read even if only its flags are asked for.
    let own = options.cost.unwrap_or(if options.is_paged { 5 + size + skip / 4 } else { 1 });
    let times = match &options.repeats {
        Repeats::Once => 1,
        Repeats::About(times) => *times,
        Repeats::PageSize => page,
        Repeats::LengthOf(name) => length(given.find(name), variables).min(LONGEST_LIST),
        Repeats::ValueOf(name) => match given.find(name).and_then(|it| given.constant(it)) {
            Some(Constant::Number(count)) => count.as_u64().unwrap_or(0) as usize,
            _ => 0,
        },
    };
    // Of an interface's types, one applies.
    let each = field.below.iter().map(|selection| of_selection(selection, variables, size)).max();
    let each = each.unwrap_or_else(|| introspection::cost(&field.introspection));
    let bytes: usize = field.arguments.iter().map(|(_, value)| bytes(&value.node, variables)).sum();
    let weighed = options.weighed.iter().filter_map(|name| given.find(name));
    let weight: usize = weighed.map(|value| parts(value, variables)).sum();
    times.saturating_mul(each).saturating_add(own + weight + bytes / ARGUMENT_BYTES_PER_POINT)
}

fn length(list: Option<&Value>, variables: &Variables) -> usize {
    match list {
        Some(Value::List(items)) => items.len(),
        Some(Value::Variable(name)) => match variables.get(name) {
            Some(Constant::List(items)) => items.len(),
            _ => 1,
        },
        _ => 1,
    }
}

/// How many fields and items it has, at any depth.
fn parts(value: &Value, variables: &Variables) -> usize {
    match value {
        Value::Variable(name) => variables.get(name).map_or(0, constant_parts),
        Value::List(items) => items.iter().map(|item| 1 + parts(item, variables)).sum(),
        Value::Object(fields) => fields.values().map(|field| 1 + parts(field, variables)).sum(),
        _ => 0,
    }
}

fn constant_parts(value: &Constant) -> usize {
    match value {
        Constant::List(items) => items.iter().map(|item| 1 + constant_parts(item)).sum(),
        Constant::Object(fields) => fields.values().map(|field| 1 + constant_parts(field)).sum(),
        _ => 0,
    }
}

fn bytes(value: &Value, variables: &Variables) -> usize {
    match value {
        Value::Variable(name) => variables.get(name).map_or(0, constant_bytes),
        Value::String(text) => text.len(),
        Value::List(items) => items.iter().map(|item| ITEM_BYTES + bytes(item, variables)).sum(),
        Value::Object(fields) => fields.values().map(|field| bytes(field, variables)).sum(),
        _ => 0,
    }
}

fn constant_bytes(value: &Constant) -> usize {
    match value {
        Constant::String(text) => text.len(),
        Constant::List(items) => items.iter().map(|item| ITEM_BYTES + constant_bytes(item)).sum(),
        Constant::Object(fields) => fields.values().map(constant_bytes).sum(),
        _ => 0,
    }
}
