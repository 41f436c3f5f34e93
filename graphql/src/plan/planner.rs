//! Makes a plan from a valid operation.

use async_graphql::{
    Positioned, Variables,
    parser::types::{ExecutableDocument, OperationDefinition, OperationType, SelectionSet},
};

use super::{
    collection::{Collector, Merged},
    introspection,
    selection::{Plan, Planned, Selection},
};
use crate::{
    Backend, Schema,
    error::{Error, Located},
    limits::Limits,
    schema::{
        LIVE,
        definition::{Ahead, FieldDef, ObjectDef, Resolver},
        selected::Selected,
        shape::name_in,
    },
};

impl<B: Backend> Plan<B> {
    pub fn new(
        schema: &Schema<B>,
        document: &ExecutableDocument,
        operation: &Positioned<OperationDefinition>,
        variables: &Variables,
        limits: &Limits,
    ) -> Result<Self, Located> {
        let OperationDefinition { ty, selection_set, directives, .. } = &operation.node;
        let refuse = |problem: String| Error::bad_input(problem).at(operation.pos);
        let object = schema.root(*ty).ok_or_else(|| refuse(format!("the schema has no {ty}")))?;
        let mut planner =
            Planner { schema, collector: Collector::new(document, variables, limits) };
        let root = planner.selection(object, &[&selection_set.node])?;
        if *ty == OperationType::Subscription && root.fields.len() != 1 {
            return Err(refuse("a subscription selects exactly one field".into()));
        }
        let is_live = directives.iter().any(|directive| directive.node.name.node == LIVE);
        Ok(Self { kind: *ty, is_live, root, bytes: planner.collector.bytes() })
    }
}

struct Planner<'a, B: Backend> {
    schema: &'a Schema<B>,
    collector: Collector<'a>,
}

impl<'a, B: Backend> Planner<'a, B> {
    fn selection(
        &mut self,
        object: &ObjectDef<B>,
        sets: &[&'a SelectionSet],
    ) -> Result<Selection<B>, Located> {
        let applies = |on: &str| on == object.name || object.interfaces.iter().any(|it| it == on);
        let (mut fields, mut columns) = (Vec::<Planned<B>>::new(), Vec::<usize>::new());
        for merged in self.collector.collect(sets, applies)? {
            let mut field = self.field(object, merged, fields.is_empty())?;
            let is_at_hand = matches!(field.def.resolver, Resolver::Own | Resolver::Child(_));
            if !is_at_hand || field.has_columns_below() {
                let shared =
                    columns.iter().position(|&at| share_a_load(&fields[at].def, &field.def));
                field.column = Some(shared.unwrap_or(columns.len()));
                columns.extend(shared.is_none().then_some(fields.len()));
            }
            fields.push(field);
        }
        Ok(Selection {
            type_name: object.name.clone(),
            rust_type: object.rust_type,
            fields,
            columns,
        })
    }

    fn field(
        &mut self,
        object: &ObjectDef<B>,
        (field, sets): Merged<'a>,
        is_first: bool,
    ) -> Result<Planned<B>, Located> {
        let (name, key) = (&field.node.name.node, field.node.response_key().node.clone());
        let unknown =
            || Error::bad_input(format!("{} has no field `{name}`", object.name)).at(field.pos);
        let def = object.fields.get(name.as_str()).ok_or_else(unknown)?.clone();

        let (mut below, mut asked) = (Vec::new(), SelectionSet::default());
        if matches!(def.resolver, Resolver::Introspection) {
            asked = introspection::flatten(&mut self.collector, &sets)?;
        } else if def.output.write.is_none() {
            for object in self.schema.objects_of(name_in(&def.output.ty)) {
                below.push(self.selection(object, &sets)?);
            }
        }
        Ok(Planned {
            ahead: ahead(&def, &below),
            selected: selected(&below, def.options.levels_ahead),
            label: format!("{}\"{key}\":", if is_first { "" } else { "," }).into_bytes().into(),
            position: field.pos,
            arguments: field.node.arguments.clone(),
            column: None,
            introspection: asked,
            def,
            key,
            below,
        })
    }
}

fn selected<B: Backend>(below: &[Selection<B>], levels: usize) -> Selected {
    let Some(further) = levels.checked_sub(1) else { return Selected::default() };
    let fields = below.iter().flat_map(|selection| &selection.fields);
    Selected::new(fields.map(|it| (it.def.name.clone(), selected(&it.below, further))))
}

fn share_a_load<B: Backend>(one: &FieldDef<B>, other: &FieldDef<B>) -> bool {
    one.options.load.is_some() && one.options.load == other.options.load
}

/// What can be loaded along with the objects that a field finds. `None` if those are not looked at.
fn ahead<B: Backend>(def: &FieldDef<B>, below: &[Selection<B>]) -> Option<Vec<Ahead<B>>> {
    let mut asked: Vec<_> = below.iter().flat_map(|selection| &selection.fields).collect();
    if def.options.is_paged && !asked.iter().any(|field| field.def.options.shows_found) {
        return None;
    }
    let mut wanted = Vec::<&FieldDef<B>>::new();
    while let Some(field) = asked.pop() {
        if field.def.options.shows_found {
            asked.extend(field.below.iter().flat_map(|selection| &selection.fields));
        } else if field.def.ahead.is_some()
            && !wanted
                .iter()
                .any(|it| std::ptr::eq(*it, &*field.def) || share_a_load(it, &field.def))
        {
            wanted.push(&field.def);
        }
    }
    Some(wanted.iter().rev().filter_map(|def| def.ahead.clone()).collect())
}
