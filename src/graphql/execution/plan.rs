//! Rewrites an operation into the plainest form that means the same.
//!
//! Fragments are spread, `@skip` and `@include` applied, and fields with one response key merged, as
//! the specification asks. Left to itself, async-graphql would run `mutation { a a }` twice, and could
//! not merge two selections of an object that is a reused part.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use async_graphql::{
    Name, Positioned, ServerError, Value as Constant, Variables,
    indexmap::IndexMap,
    parser::types::{
        DocumentOperations, ExecutableDocument, Field, InlineFragment, OperationDefinition,
        OperationType, Selection, SelectionSet, TypeCondition, TypeKind,
    },
};
use async_graphql_value::Value;

use super::{
    document::Document,
    types::{self, Types},
};
use crate::{
    error::Error,
    graphql::{error, reuse::SHAPE_ARGUMENT},
};

/// One operation, with fields only, and below an interface one inline fragment for each type.
pub struct Plan {
    operation: Positioned<OperationDefinition>,
    /// Roughly its size in memory.
    pub bytes: usize,
}

impl Plan {
    pub fn new(
        types: &Types,
        document: &Document,
        operation: &Positioned<OperationDefinition>,
        variables: &Variables,
        max_literal_bytes: usize,
    ) -> Result<Self, ServerError> {
        let mut planner = Planner {
            types,
            document: &document.parsed,
            variables,
            bytes: 0,
            literal_bytes_left: max_literal_bytes,
        };
        let OperationDefinition { ty, variable_definitions, selection_set, .. } = &operation.node;
        let (selections, _) = planner.flatten(Types::root(*ty), &[&selection_set.node])?;
        if *ty == OperationType::Subscription && selections.items.len() != 1 {
            return Err(error::bad_input(
                ServerError::new("a subscription selects exactly one field", Some(operation.pos)),
                None,
            ));
        }
        let planned = OperationDefinition {
            ty: *ty,
            variable_definitions: variable_definitions.clone(),
            directives: Vec::new(),
            selection_set: selection_set.position_node(selections),
        };
        Ok(Self { operation: operation.position_node(planned), bytes: planner.bytes })
    }

    pub fn operation(&self) -> &OperationDefinition {
        &self.operation.node
    }

    /// An argument or input field whose variable has no value is left out, so that it counts as omitted
    /// and not as null.
    pub fn executable(&self, variables: &Variables) -> ExecutableDocument {
        let mut operation = self.operation.clone();
        if variables.len() < operation.node.variable_definitions.len() {
            omit_unset(&mut operation.node.selection_set.node, variables);
        }
        ExecutableDocument {
            operations: DocumentOperations::Single(operation),
            fragments: Default::default(),
        }
    }
}

type Grouped<'a> = IndexMap<&'a Name, Vec<&'a Positioned<Field>>>;

struct Planner<'a> {
    types: &'a Types,
    document: &'a ExecutableDocument,
    variables: &'a Variables,
    bytes: usize,
    /// Spreading a fragment copies its arguments, and they may be megabytes long.
    literal_bytes_left: usize,
}

impl<'a> Planner<'a> {
    /// Also returns whether any argument in the result is a variable.
    fn flatten(
        &mut self,
        parent: &str,
        sets: &[&'a SelectionSet],
    ) -> Result<(SelectionSet, bool), ServerError> {
        let (mut items, mut varies) = (Vec::new(), false);
        if let Some(TypeKind::Interface(_)) = self.types.kind(parent) {
            for object in self.types.implementers(parent) {
                let (selections, inner_varies) = self.flatten(object, sets)?;
                let type_condition =
                    Some(anywhere(TypeCondition { on: anywhere(Name::new(object)) }));
                let fragment = InlineFragment {
                    type_condition,
                    directives: Vec::new(),
                    selection_set: anywhere(selections),
                };
                items.push(anywhere(Selection::InlineFragment(anywhere(fragment))));
                varies |= inner_varies;
            }
        } else {
            let mut grouped = Grouped::new();
            sets.iter().for_each(|set| self.collect(parent, set, &mut grouped));
            for fields in grouped.values() {
                let (field, inner_varies) = self.merge(parent, fields)?;
                items.push(
                    fields[0].position_node(Selection::Field(fields[0].position_node(field))),
                );
                varies |= inner_varies;
            }
        }
        Ok((SelectionSet { items }, varies))
    }

    fn collect(&self, parent: &str, set: &'a SelectionSet, grouped: &mut Grouped<'a>) {
        for selection in set.items.iter().map(|it| &it.node).filter(|it| self.is_included(it)) {
            let (condition, inner) = match selection {
                Selection::Field(field) => {
                    grouped.entry(&field.node.response_key().node).or_default().push(field);
                    continue;
                }
                Selection::InlineFragment(it) => {
                    (it.node.type_condition.as_ref(), &it.node.selection_set)
                }
                Selection::FragmentSpread(spread) => {
                    let fragment = &self.document.fragments[&spread.node.fragment_name.node].node;
                    (Some(&fragment.type_condition), &fragment.selection_set)
                }
            };
            // Introspection's types have no name here, and no interfaces, so any valid condition holds.
            let applies =
                |on: &str| on == parent || parent.is_empty() || self.types.implements(parent, on);
            if condition.is_none_or(|condition| applies(&condition.node.on.node)) {
                self.collect(parent, &inner.node, grouped);
            }
        }
    }

    fn is_included(&self, selection: &Selection) -> bool {
        selection.directives().iter().all(|directive| {
            let holds = match directive.node.get_argument("if").map(|argument| &argument.node) {
                Some(Value::Variable(name)) => is_true(self.variables, name),
                literal => literal == Some(&Value::Boolean(true)),
            };
            holds != (directive.node.name.node == "skip")
        })
    }

    fn merge(
        &mut self,
        parent: &str,
        fields: &[&'a Positioned<Field>],
    ) -> Result<(Field, bool), ServerError> {
        static NEXT_SHAPE: AtomicU64 = AtomicU64::new(0);
        let first = &fields[0].node;
        if let Some(other) = fields.iter().find(|other| !asks_the_same(first, &other.node)) {
            let message = format!(
                "two different fields are named `{}`; give one an alias",
                first.response_key()
            );
            return Err(error::bad_input(ServerError::new(message, Some(other.pos)), None));
        }
        let literals = first.arguments.iter().map(|(_, value)| size(&value.node)).sum();
        let too_long = || {
            error::of_request(Error::TooComplex(
                "the document's arguments are too long once its fragments are spread".into(),
            ))
        };
        self.literal_bytes_left =
            self.literal_bytes_left.checked_sub(literals).ok_or_else(too_long)?;
        self.bytes += size_of::<Positioned<Selection>>() * 2 + literals;
        let ty = self
            .types
            .field(parent, &first.name.node)
            .map_or("", |field| types::named(&field.ty.node));
        let (selections, varies) = self.flatten(
            ty,
            &fields.iter().map(|it| &it.node.selection_set.node).collect::<Vec<_>>(),
        )?;

        let mut arguments = first.arguments.clone();
        let has_variables =
            arguments.iter().any(|(_, value)| value.node.clone().into_const().is_none());
        if !varies && !selections.items.is_empty() {
            arguments.push((
                anywhere(Name::new(SHAPE_ARGUMENT)),
                anywhere(Value::Number(NEXT_SHAPE.fetch_add(1, Relaxed).into())),
            ));
        }
        let selection_set = first.selection_set.position_node(selections);
        let field = Field {
            alias: first.alias.clone(),
            name: first.name.clone(),
            arguments,
            directives: Vec::new(),
            selection_set,
        };
        Ok((field, varies || has_variables))
    }
}

pub fn is_true(variables: &Variables, name: &Name) -> bool {
    variables.get(name) == Some(&Constant::Boolean(true))
}

fn asks_the_same(one: &Field, other: &Field) -> bool {
    one.name.node == other.name.node
        && one.arguments.len() == other.arguments.len()
        && one.arguments.iter().all(|(name, value)| {
            other.get_argument(&name.node).is_some_and(|it| it.node == value.node)
        })
}

fn size(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::List(items) => items.iter().map(size).sum(),
            Value::Object(fields) => fields.values().map(size).sum(),
            _ => 0,
        }
}

fn anywhere<T>(node: T) -> Positioned<T> {
    Positioned::new(node, async_graphql::Pos::default())
}

fn omit_unset(selections: &mut SelectionSet, variables: &Variables) {
    for selection in &mut selections.items {
        match &mut selection.node {
            Selection::Field(field) => {
                field.node.arguments.retain_mut(|(_, value)| keep_set(&mut value.node, variables));
                omit_unset(&mut field.node.selection_set.node, variables);
            }
            Selection::InlineFragment(fragment) => {
                omit_unset(&mut fragment.node.selection_set.node, variables)
            }
            Selection::FragmentSpread(_) => {}
        }
    }
}

/// Returns whether the value itself is set.
fn keep_set(value: &mut Value, variables: &Variables) -> bool {
    match value {
        Value::Variable(name) => return variables.contains_key(name),
        Value::Object(fields) => fields.retain(|_, value| keep_set(value, variables)),
        _ => {}
    }
    true
}
