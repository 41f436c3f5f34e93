//! Plans `__schema` and `__type`, which async-graphql answers.

use async_graphql::{
    Positioned, Variables,
    parser::types::{
        DocumentOperations, ExecutableDocument, Field, OperationDefinition, OperationType,
        Selection, SelectionSet,
    },
};

use super::{collection::Collector, selection::Planned};
use crate::{Backend, error::Located, schema::arguments::Given};

/// Introspection has no interfaces, so every valid fragment applies.
pub(super) fn flatten<'a>(
    collector: &mut Collector<'a>,
    sets: &[&'a SelectionSet],
) -> Result<SelectionSet, Located> {
    let mut items = Vec::new();
    for (first, sets) in collector.collect(sets, |_| true)? {
        let Field { alias, name, arguments, .. } = &first.node;
        let field = Field {
            alias: alias.clone(),
            name: name.clone(),
            arguments: arguments.clone(),
            directives: Vec::new(),
            selection_set: first.position_node(flatten(collector, &sets)?),
        };
        items.push(first.position_node(Selection::Field(first.position_node(field))));
    }
    Ok(SelectionSet { items })
}

pub(super) fn cost(asked: &SelectionSet) -> usize {
    fields(asked).fold(0, |total: usize, field| {
        let times = match field.name.node.as_str() {
            "types" => 50,
            "fields" => 6,
            "interfaces" | "possibleTypes" | "enumValues" | "directives" => 2,
            _ => 1,
        };
        total
            .saturating_add(cost(&field.selection_set.node).saturating_mul(times).saturating_add(1))
    })
}

/// A query of this field alone, with the values of its variables written in.
pub(crate) fn document<B: Backend>(
    planned: &Planned<B>,
    variables: &Variables,
) -> ExecutableDocument {
    fn at<B: Backend, T>(planned: &Planned<B>, node: T) -> Positioned<T> {
        Positioned::new(node, planned.position)
    }
    let field = Field {
        alias: None,
        name: at(planned, async_graphql::Name::new(&planned.def.name)),
        arguments: planned.arguments.clone(),
        directives: Vec::new(),
        selection_set: at(planned, planned.introspection.clone()),
    };
    let mut asked = SelectionSet { items: vec![at(planned, Selection::Field(at(planned, field)))] };
    write_in(&mut asked, planned.given(variables));
    let operation = OperationDefinition {
        ty: OperationType::Query,
        variable_definitions: Vec::new(),
        directives: Vec::new(),
        selection_set: at(planned, asked),
    };
    let operations = DocumentOperations::Single(at(planned, operation));
    ExecutableDocument { operations, fragments: Default::default() }
}

fn write_in(asked: &mut SelectionSet, given: Given<'_>) {
    for selection in &mut asked.items {
        if let Selection::Field(Positioned { node: field, .. }) = &mut selection.node {
            field.arguments.retain_mut(|(_, value)| {
                given.constant(&value.node).map(|it| value.node = it.into_value()).is_some()
            });
            write_in(&mut field.selection_set.node, given);
        }
    }
}

fn fields(asked: &SelectionSet) -> impl Iterator<Item = &Field> {
    asked.items.iter().filter_map(|selection| match &selection.node {
        Selection::Field(field) => Some(&field.node),
        _ => None,
    })
}
