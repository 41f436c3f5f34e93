//! Parses, measures and validates a document, which is done once for each distinct text.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use async_graphql::{
    Name, Positioned, ServerError,
    parser::types::{
        DocumentOperations, ExecutableDocument, InlineFragment, OperationDefinition, Selection,
        SelectionSet,
    },
};

use super::{
    nesting,
    survey::{Arguments, Survey},
    syntax,
};
use crate::{
    Backend, Schema,
    error::{Error, Located, Result},
    limits::Limits,
};

/// The most that a token grows to when parsed, apart from its text.
const BYTES_PER_TOKEN: usize = 400;
const MOST_ERRORS: usize = 20;

/// A valid document.
pub struct Document {
    /// Never used for another document.
    pub id: u64,
    pub parsed: ExecutableDocument,
    /// The variables that `@skip` and `@include` read.
    pub conditions: Vec<Name>,
    /// Roughly its size in memory.
    pub bytes: usize,
    arguments: Arguments,
}

impl Document {
    pub async fn new<B: Backend>(
        text: &str,
        schema: &Schema<B>,
        limits: &Limits,
    ) -> Result<Self, Vec<Located>> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let refuse = |error: Error| vec![error.into()];
        let tokens =
            nesting::check(text.as_bytes(), limits.max_depth, limits.max_tokens).map_err(refuse)?;
        let parsed = syntax::parse(text).map_err(|error| vec![error])?;
        let Survey { conditions, arguments, .. } =
            Survey::of(&parsed, limits, schema.longest_name).map_err(refuse)?;
        let errors = schema.mirror.validate(for_validation(parsed.clone())).await;
        if !errors.is_empty() {
            return Err(errors
                .into_iter()
                .take(MOST_ERRORS)
                .map(|it| with_argument(it, &arguments))
                .collect());
        }
        let (id, bytes) = (NEXT_ID.fetch_add(1, Relaxed), text.len() + tokens * BYTES_PER_TOKEN);
        Ok(Self { id, parsed, conditions, bytes, arguments })
    }

    pub fn operation(&self, name: Option<&str>) -> Result<&Positioned<OperationDefinition>> {
        let mut operations = self.parsed.operations.iter();
        let found = match name {
            Some(name) => operations.find(|(it, _)| it.is_some_and(|it| it == name)),
            None if operations.len() == 1 => operations.next(),
            None => None,
        };
        found.map(|(_, operation)| operation).ok_or_else(|| {
            Error::invalid("operationName", "must name one of the document's operations")
        })
    }

    /// The argument or input field that a variable is given for.
    pub fn use_of<'a>(&'a self, variable: &'a Name) -> &'a Name {
        self.arguments.by_variable.get(variable).unwrap_or(variable)
    }
}

/// The validator never visits `__typename`, so its directives move to a fragment around it.
fn for_validation(mut document: ExecutableDocument) -> ExecutableDocument {
    fn lift(selections: &mut Positioned<SelectionSet>) {
        for selection in &mut selections.node.items {
            match &mut selection.node {
                Selection::Field(field) if field.node.name.node == "__typename" => {
                    let directives = std::mem::take(&mut field.node.directives);
                    let items = vec![selection.clone()];
                    let selection_set = selection.position_node(SelectionSet { items });
                    let around = InlineFragment { type_condition: None, directives, selection_set };
                    selection.node = Selection::InlineFragment(selection.position_node(around));
                }
                Selection::Field(field) => lift(&mut field.node.selection_set),
                Selection::InlineFragment(fragment) => lift(&mut fragment.node.selection_set),
                Selection::FragmentSpread(_) => {}
            }
        }
    }
    match &mut document.operations {
        DocumentOperations::Single(operation) => lift(&mut operation.node.selection_set),
        DocumentOperations::Multiple(operations) => {
            operations.values_mut().for_each(|operation| lift(&mut operation.node.selection_set));
        }
    }
    document.fragments.values_mut().for_each(|fragment| lift(&mut fragment.node.selection_set));
    document
}

/// Names the argument that stands at the error's position, if one does.
fn with_argument(error: ServerError, arguments: &Arguments) -> Located {
    let located = Located::from(error);
    match located.locations.first().and_then(|position| arguments.by_position.get(position)) {
        Some(name) => Located { error: located.error.about(name.to_string()), ..located },
        None => located,
    }
}
