//! Gathers the fields of selections by their response keys: the specification's `CollectFields`.

use async_graphql::{
    Name, Positioned, Value as Constant, Variables,
    indexmap::IndexMap,
    parser::types::{ExecutableDocument, Field, Selection, SelectionSet},
};
use async_graphql_value::Value;

use crate::{
    error::{Error, Located},
    limits::Limits,
};

/// A plan has a copy of a field for each type of an interface, so it can be larger than its document.
const COPIES_OF_A_FIELD: usize = 10;
/// A planned field, its key and its share of the vectors around it.
const FIELD_BYTES: usize = 400;

pub(super) struct Collector<'a> {
    document: &'a ExecutableDocument,
    variables: &'a Variables,
    limits: &'a Limits,
    fields: usize,
    /// Spreading a fragment copies its arguments, and they may be megabytes long.
    literal_bytes: usize,
}

/// The first field with one key, and what all of those select.
pub(super) type Merged<'a> = (&'a Positioned<Field>, Vec<&'a SelectionSet>);

type Grouped<'a> = IndexMap<&'a Name, Vec<&'a Positioned<Field>>>;

impl<'a> Collector<'a> {
    pub fn new(
        document: &'a ExecutableDocument,
        variables: &'a Variables,
        limits: &'a Limits,
    ) -> Self {
        Self { document, variables, limits, fields: 0, literal_bytes: 0 }
    }

    /// About what a plan of all the fields so far holds.
    pub fn bytes(&self) -> usize {
        self.fields * FIELD_BYTES + self.literal_bytes
    }

    /// `applies` says whether a fragment on the type of that name applies.
    pub fn collect(
        &mut self,
        sets: &[&'a SelectionSet],
        applies: impl Fn(&str) -> bool,
    ) -> Result<Vec<Merged<'a>>, Located> {
        let mut grouped = Grouped::new();
        sets.iter().for_each(|set| self.group(set, &applies, &mut grouped));
        grouped.values().map(|fields| self.merge(fields)).collect()
    }

    fn group(
        &self,
        set: &'a SelectionSet,
        applies: &impl Fn(&str) -> bool,
        grouped: &mut Grouped<'a>,
    ) {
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
            if condition.is_none_or(|condition| applies(&condition.node.on.node)) {
                self.group(&inner.node, applies, grouped);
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

    fn merge(&mut self, fields: &[&'a Positioned<Field>]) -> Result<Merged<'a>, Located> {
        let first = &fields[0].node;
        if let Some(other) = fields[1..].iter().find(|other| !asks_the_same(first, &other.node)) {
            let key = first.response_key();
            let message = format!("two different fields are named `{key}`; give one an alias");
            return Err(Error::bad_input(message).at(other.pos));
        }
        self.fields += 1;
        self.literal_bytes +=
            first.arguments.iter().map(|(_, value)| size(&value.node)).sum::<usize>();
        self.literal_bytes += 2 * first.response_key().node.len();
        if self.literal_bytes > self.limits.max_body_bytes.max(1 << 20) {
            let problem = "the document's arguments are too long once its fragments are spread";
            return Err(Error::too_complex(problem.into()).into());
        }
        if self.fields > self.limits.max_fields.saturating_mul(COPIES_OF_A_FIELD) {
            let problem = "the document has too many fields once its interfaces are spread";
            return Err(Error::too_complex(problem.into()).into());
        }
        Ok((fields[0], fields.iter().map(|it| &it.node.selection_set.node).collect()))
    }
}

pub(crate) fn is_true(variables: &Variables, name: &Name) -> bool {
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
            Value::Enum(name) | Value::Variable(name) => name.len(),
            Value::List(items) => items.iter().map(size).sum(),
            Value::Object(fields) => fields.iter().map(|(name, it)| name.len() + size(it)).sum(),
            _ => 0,
        }
}
