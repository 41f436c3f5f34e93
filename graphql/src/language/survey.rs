//! Walks a parsed document once, to hold it to the limits and to note where its arguments stand.

use async_graphql::{
    Name, Pos,
    parser::types::{ExecutableDocument, Field, Selection, SelectionSet},
};
use async_graphql_value::Value;
use foldhash::HashMap;

use crate::{
    error::{Error, Result},
    limits::Limits,
};

/// Suggesting corrections for an unknown name that is longer is slow.
const LONGEST_CORRECTED_NAME: usize = 40;

/// Where arguments stand in the text, so that errors can name them.
#[derive(Default)]
pub struct Arguments {
    pub by_position: HashMap<Pos, Name>,
    pub by_variable: HashMap<Name, Name>,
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
pub struct Survey<'a> {
    document: &'a ExecutableDocument,
    limits: &'a Limits,
    longest_name: usize,
    /// `None` while a fragment is being measured.
    fragments: HashMap<&'a Name, Option<Size>>,
    pub conditions: Vec<Name>,
    pub arguments: Arguments,
}

impl<'a> Survey<'a> {
    /// `longest_name` is that of the schema's fields and arguments.
    pub fn of(
        document: &'a ExecutableDocument,
        limits: &'a Limits,
        longest_name: usize,
    ) -> Result<Self> {
        within(document.fragments.len(), limits.max_fragments, "fragments")?;
        let mut survey = Self {
            document,
            limits,
            longest_name: longest_name.max(LONGEST_CORRECTED_NAME),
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
                    check_names(&field.node, self.longest_name)?;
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

fn check_names(field: &Field, longest: usize) -> Result<()> {
    if field.name.node == "__typename"
        && !(field.arguments.is_empty() && field.selection_set.node.items.is_empty())
    {
        return Err(Error::invalid("query", "gives `__typename` arguments or a selection"));
    }
    let mut names = field.arguments.iter().map(|(name, _)| name).chain([&field.name]);
    match names.find(|name| name.node.len() > longest) {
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
        Err(Error::too_complex(format!("the document has more than {most} {what}")))
    }
}
