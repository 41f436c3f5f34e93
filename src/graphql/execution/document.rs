//! Parses, measures and validates a document, which is done once for each distinct text.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use async_graphql::{
    Name, Pos, Positioned, Request, Response, ServerError, async_trait,
    extensions::{Extension, ExtensionContext, ExtensionFactory, NextExecute},
    parser::{
        parse_query,
        types::{
            DocumentOperations, ExecutableDocument, Field, InlineFragment, OperationDefinition,
            Selection, SelectionSet,
        },
    },
};
use async_graphql_value::Value;
use foldhash::HashMap;

use super::nesting;
use crate::{
    error::{Error, Result},
    graphql::{Schema, error},
    limits::Limits,
};

/// No field or argument has a longer name, and suggesting corrections for one is slow.
const LONGEST_SCHEMA_NAME: usize = 40;

/// A valid document.
pub struct Document {
    /// Never used for another document.
    pub id: u64,
    pub parsed: ExecutableDocument,
    /// The variables that `@skip` and `@include` read.
    pub conditions: Vec<Name>,
    arguments: Arguments,
}

/// Where arguments stand in the text, so that errors can name them.
#[derive(Default)]
struct Arguments {
    by_position: HashMap<Pos, Name>,
    by_variable: HashMap<Name, Name>,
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

/// A selection's size once its fragments are spread.
#[derive(Clone, Copy, Default)]
struct Size {
    fields: usize,
    aliases: usize,
    /// In arguments. Validation looks at each once for every operation that reaches it.
    values: usize,
    depth: usize,
}

/// Measures each fragment once. Spreading them, as validation does, can take exponential time.
struct Survey<'a> {
    document: &'a ExecutableDocument,
    limits: &'a Limits,
    /// `None` while a fragment is being measured.
    fragments: HashMap<&'a Name, Option<Size>>,
    conditions: Vec<Name>,
    arguments: Arguments,
}

impl<'a> Survey<'a> {
    fn of(document: &'a ExecutableDocument, limits: &'a Limits) -> Result<Self> {
        within(document.fragments.len(), limits.max_fragments, "fragments")?;
        let mut survey = Self {
            document,
            limits,
            fragments: HashMap::default(),
            conditions: Vec::new(),
            arguments: Arguments::default(),
        };
        let mut total = Size::default();
        for (_, operation) in document.operations.iter() {
            let size = survey.measure(&operation.node.selection_set.node, 1)?;
            survey.grow(&mut total, size)?;
        }
        // Unused ones are validated too.
        for name in document.fragments.keys() {
            survey.measure_fragment(name, 1)?;
        }
        Ok(survey)
    }

    fn measure(&mut self, selections: &'a SelectionSet, level: usize) -> Result<Size> {
        if selections.items.is_empty() {
            return Ok(Size::default());
        }
        within(level, self.limits.max_depth, "levels of nesting")?;
        let mut total = Size::default();
        for selection in &selections.items {
            for (_, value) in
                selection.node.directives().iter().flat_map(|directive| &directive.node.arguments)
            {
                if let Value::Variable(name) = &value.node
                    && !self.conditions.contains(name)
                {
                    self.conditions.push(name.clone());
                }
            }
            let (inner, is_alias) = match &selection.node {
                Selection::Field(field) => {
                    check_names(&field.node)?;
                    self.note_arguments(&field.node);
                    (
                        self.measure(&field.node.selection_set.node, level + 1)?,
                        field.node.alias.is_some(),
                    )
                }
                Selection::InlineFragment(fragment) => {
                    (self.measure(&fragment.node.selection_set.node, level + 1)?, false)
                }
                Selection::FragmentSpread(spread) => {
                    (self.measure_fragment(&spread.node.fragment_name.node, level + 1)?, false)
                }
            };
            let size = Size {
                fields: inner.fields + 1,
                aliases: inner.aliases + usize::from(is_alias),
                values: inner.values + values_in(&selection.node),
                depth: inner.depth + 1,
            };
            self.grow(&mut total, size)?;
        }
        Ok(total)
    }

    fn measure_fragment(&mut self, name: &'a Name, level: usize) -> Result<Size> {
        // Validation reports a fragment that is not defined.
        let Some(fragment) = self.document.fragments.get(name) else { return Ok(Size::default()) };
        if let Some(known) = self.fragments.get(name) {
            return known.ok_or_else(|| {
                Error::invalid("query", format!("has a fragment, {name}, that spreads itself"))
            });
        }
        self.fragments.insert(name, None);
        let size = self.measure(&fragment.node.selection_set.node, level)?;
        self.fragments.insert(name, Some(size));
        Ok(size)
    }

    fn grow(&self, total: &mut Size, by: Size) -> Result<()> {
        *total = Size {
            fields: total.fields + by.fields,
            aliases: total.aliases + by.aliases,
            values: total.values + by.values,
            depth: total.depth.max(by.depth),
        };
        within(total.fields, self.limits.max_fields, "fields")?;
        within(total.aliases, self.limits.max_aliases, "aliases")?;
        within(total.values, self.limits.max_tokens, "values once its fragments are spread")?;
        within(total.depth, self.limits.max_depth, "levels of nesting")
    }

    fn note_arguments(&mut self, field: &Field) {
        for (name, value) in &field.arguments {
            self.arguments
                .by_position
                .extend([name.pos, value.pos].map(|position| (position, name.node.clone())));
            self.note_variables(&name.node, &value.node);
        }
    }

    fn note_variables(&mut self, name: &Name, value: &Value) {
        match value {
            Value::Variable(variable) => {
                _ = self.arguments.by_variable.insert(variable.clone(), name.clone())
            }
            Value::List(items) => items.iter().for_each(|item| self.note_variables(name, item)),
            Value::Object(fields) => {
                fields.iter().for_each(|(name, value)| self.note_variables(name, value))
            }
            _ => {}
        }
    }
}

fn check_names(field: &Field) -> Result<()> {
    if field.name.node == "__typename"
        && !(field.arguments.is_empty() && field.selection_set.node.items.is_empty())
    {
        return Err(Error::invalid("query", "gives `__typename` arguments or a selection"));
    }
    let mut names = field.arguments.iter().map(|(name, _)| name).chain([&field.name]);
    match names.find(|name| name.node.len() > LONGEST_SCHEMA_NAME) {
        Some(name) => Err(Error::invalid("query", format!("has an unknown name, {name}"))),
        None => Ok(()),
    }
}

fn values_in(selection: &Selection) -> usize {
    fn count(value: &Value) -> usize {
        1 + match value {
            Value::List(items) => items.iter().map(count).sum(),
            Value::Object(fields) => fields.values().map(count).sum(),
            _ => 0,
        }
    }
    let own = if let Selection::Field(field) = selection { &field.node.arguments[..] } else { &[] };
    let of_directives = selection.directives().iter().flat_map(|it| &it.node.arguments);
    own.iter().chain(of_directives).map(|(_, value)| count(&value.node)).sum()
}

fn within(count: usize, most: usize, what: &str) -> Result<()> {
    if count <= most {
        Ok(())
    } else {
        Err(Error::TooComplex(format!("the document has more than {most} {what}")))
    }
}
