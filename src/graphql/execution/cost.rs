//! The cost of an operation: about the number of fields that its answer can have, and more for the
//! fields that make the server work.

use async_graphql::{
    Value as Constant, Variables,
    parser::types::{BaseType, Field, Selection, SelectionSet},
};
use async_graphql_value::Value;

use super::{
    plan::Plan,
    types::{self, Types},
};

const DEFAULT_PAGE: usize = 20;
const LARGEST_PAGE: usize = 100;
const LARGEST_SKIP: usize = 10_000;
/// Each field gets its own copy of its arguments, however many share one variable.
const ARGUMENT_BYTES_PER_POINT: usize = 100;
const ITEM_BYTES: usize = size_of::<Constant>();

pub fn of(types: &Types, plan: &Plan, variables: &Variables) -> usize {
    let operation = plan.operation();
    Costing { types, variables }.selections(
        Types::root(operation.ty),
        &operation.selection_set.node,
        DEFAULT_PAGE,
    )
}

struct Costing<'a> {
    types: &'a Types,
    variables: &'a Variables,
}

impl Costing<'_> {
    /// `page` is the size that the field above asked for.
    fn selections(&self, parent: &str, selections: &SelectionSet, page: usize) -> usize {
        selections.items.iter().fold(0, |total: usize, selection| match &selection.node {
            Selection::Field(field) => total.saturating_add(self.field(parent, &field.node, page)),
            // These are the alternatives of an interface, of which one applies.
            Selection::InlineFragment(fragment) => {
                let object =
                    fragment.node.type_condition.as_ref().map_or(parent, |it| &it.node.on.node);
                total.max(self.selections(object, &fragment.node.selection_set.node, page))
            }
            Selection::FragmentSpread(_) => total,
        })
    }

    fn field(&self, parent: &str, field: &Field, page: usize) -> usize {
        let name = field.name.node.as_str();
        let ty = self.types.field(parent, name).map(|definition| &definition.ty.node);
        let object = ty.map_or("", types::named);
        let size = self
            .number(field, "first", LARGEST_PAGE)
            .max(self.number(field, "last", LARGEST_PAGE))
            .unwrap_or(DEFAULT_PAGE);
        let own = match (parent, name) {
            ("Mutation", _) | ("Query", "search" | "archive" | "archiveMonths") => 1000,
            ("Query", "preview") => 5000,
            // A page's rows are loaded even if only its flags are asked for.
            _ if object.ends_with("Connection") => {
                5 + size + self.number(field, "skip", LARGEST_SKIP).unwrap_or(0) / 4
            }
            _ => 1,
        };
        let is_list = ty.is_some_and(|ty| matches!(ty.base, BaseType::List(_)));
        let times = match (parent, name) {
            _ if is_list && parent.ends_with("Connection") => page,
            ("Query", "nodes") => self.length(field, "ids"),
            ("Query", "archiveMonths") => 120,
            ("Article", "tags") => 10,
            ("", "types") => 50,
            ("", "fields") => 6,
            ("", "interfaces" | "possibleTypes" | "enumValues" | "directives") => 2,
            _ => 1,
        };
        let bytes: usize = field.arguments.iter().map(|(_, value)| self.bytes(&value.node)).sum();
        times
            .saturating_mul(self.selections(object, &field.selection_set.node, size))
            .saturating_add(own + bytes / ARGUMENT_BYTES_PER_POINT)
    }

    fn argument(&self, field: &Field, name: &str) -> Option<Constant> {
        let value: Value = field.get_argument(name)?.node.clone();
        value.into_const_with(|variable| self.variables.get(&variable).cloned().ok_or(())).ok()
    }

    /// A number out of range is refused by its resolver, and cannot lower the cost here.
    fn number(&self, field: &Field, name: &str, most: usize) -> Option<usize> {
        let Constant::Number(number) = self.argument(field, name)? else { return None };
        Some(number.as_u64().map_or(0, |number| number.min(most as u64) as usize))
    }

    fn length(&self, field: &Field, name: &str) -> usize {
        let length = match field.get_argument(name).map(|value| &value.node) {
            Some(Value::List(items)) => items.len(),
            Some(Value::Variable(name)) => match self.variables.get(name) {
                Some(Constant::List(items)) => items.len(),
                _ => 1,
            },
            _ => 1,
        };
        length.min(LARGEST_PAGE)
    }

    fn bytes(&self, value: &Value) -> usize {
        match value {
            Value::Variable(name) => self.variables.get(name).map_or(0, constant_bytes),
            Value::String(text) => text.len(),
            Value::List(items) => items.iter().map(|item| ITEM_BYTES + self.bytes(item)).sum(),
            Value::Object(fields) => fields.values().map(|field| self.bytes(field)).sum(),
            _ => 0,
        }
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
