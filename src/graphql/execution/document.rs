//! Parses, measures and validates a document, which is done once for each distinct text.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use async_graphql::{
    Name, Positioned, Request, Response, ServerError, async_trait,
    extensions::{Extension, ExtensionContext, ExtensionFactory, NextExecute},
    parser::{
        parse_query,
        types::{
            DocumentOperations, ExecutableDocument, InlineFragment, OperationDefinition, Selection,
            SelectionSet,
        },
    },
};

use super::{
    nesting,
    survey::{Arguments, Survey},
};
use crate::{
    error::{Error, Result},
    graphql::{Schema, error},
    limits::Limits,
};

/// A valid document.
pub struct Document {
    /// Never used for another document.
    pub id: u64,
    pub parsed: ExecutableDocument,
    /// The variables that `@skip` and `@include` read.
    pub conditions: Vec<Name>,
    arguments: Arguments,
}

/// A schema that validates strictly and executes nothing.
pub struct Validator(Schema);

struct SkipExecution;

impl ExtensionFactory for SkipExecution {
    fn create(&self) -> Arc<dyn Extension> {
        Arc::new(Self)
    }
}

#[async_trait::async_trait]
impl Extension for SkipExecution {
    async fn execute(
        &self,
        _: &ExtensionContext<'_>,
        _: Option<&str>,
        _: NextExecute<'_>,
    ) -> Response {
        Response::default()
    }
}

impl Validator {
    pub fn new(limits: &Limits) -> Self {
        Self(
            crate::graphql::schema()
                .limit_recursive_depth(limits.max_depth + 1)
                .extension(SkipExecution)
                .finish(),
        )
    }
}

impl Document {
    pub async fn new(
        text: &str,
        validator: &Validator,
        limits: &Limits,
    ) -> Result<Self, Vec<ServerError>> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let refuse = |error| vec![error::of_request(error)];
        nesting::check(text.as_bytes(), limits.max_depth, limits.max_tokens).map_err(refuse)?;
        let parsed = parse_query(text)
            .map_err(|error| vec![error::bad_input(shortened(unquoted(error.into())), None)])?;
        let Survey { conditions, arguments, .. } = Survey::of(&parsed, limits).map_err(refuse)?;

        // Every operation is validated, whichever one is named.
        let mut request = Request::new("");
        request.operation_name =
            parsed.operations.iter().find_map(|(name, _)| name.map(Name::to_string));
        request.set_parsed_query(for_validation(parsed.clone()));
        let errors = validator.0.execute(request).await.errors;

        let document = Self { id: NEXT_ID.fetch_add(1, Relaxed), parsed, conditions, arguments };
        if errors.is_empty() {
            Ok(document)
        } else {
            Err(document.classify(errors.into_iter().take(20).map(shortened)))
        }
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

    pub fn classify(&self, errors: impl IntoIterator<Item = ServerError>) -> Vec<ServerError> {
        let argument_at = |error: &ServerError| {
            self.arguments.by_position.get(error.locations.first()?).map(Name::as_str)
        };
        errors.into_iter().map(|error| error::classify(error, argument_at)).collect()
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

/// A syntax error quotes its whole line, which may hold a password. Its location says as much.
fn unquoted(mut error: ServerError) -> ServerError {
    if let Some((_, problem)) = error.message.rsplit_once(" = ") {
        error.message = format!("the document's syntax is wrong: {problem}");
    }
    error
}

/// A message may quote the request, which can be megabytes long.
fn shortened(mut error: ServerError) -> ServerError {
    error.message.truncate(error.message.floor_char_boundary(1000));
    error
}
