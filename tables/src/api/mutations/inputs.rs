//! The input types of one table's mutations.

use async_graphql::ID;
use freshet_graphql::dynamic::{Parameter, ValueType};

use super::Writable;
use crate::{
    api::{backend::SchemaBuilder, objects},
    file::Verb,
    model::{Columns, Input, Model, Nesting, TableConfig, names_of},
    names,
    structure::Column,
};

/// Each is `None` if it would be empty, which GraphQL does not allow.
pub struct Inputs {
    pub create: Option<ValueType>,
    pub update: Option<ValueType>,
    pub increment: Option<ValueType>,
    pub unique_key: Option<ValueType>,
}

impl Inputs {
    pub(super) fn define(
        schema: &mut SchemaBuilder,
        Writable { model, place, config, .. }: Writable,
    ) -> Self {
        let (name, label) = (&config.type_name, &config.table.label);
        let mut define = |name: String, description: String, fields: Vec<Parameter>| {
            (!fields.is_empty()).then(|| {
                schema.input(&name, &description, fields);
                ValueType::input(&name)
            })
        };
        if config.sections.iter().any(|it| it.verb != Verb::Delete) {
            for nesting in model.nestings(place) {
                let (description, fields) = nested(model, nesting);
                define(names::of_nested_input(name, nesting.name), description, fields);
            }
        }
        let amount = |it: &Input| {
            it.ty
                .scalar
                .leaf()
                .nullable_if(true)
                .parameter(&it.name, objects::describe_column(it.column))
        };
        let keys = config
            .upsert_keys()
            .into_iter()
            .map(|it| (key_name(config, &it), format!("By {}.", names_of(&it))));
        let keys = Vec::from_iter(keys);
        Self {
            create: define(
                format!("Create{name}Input"),
                format!("A new row of `{label}`. A column that is left out takes its default."),
                fields(model, place, Verb::Insert, &[]),
            ),
            update: define(
                format!("Update{name}Input"),
                format!("New values for `{label}`."),
                fields(model, place, Verb::Update, &[]),
            ),
            increment: define(
                format!("Increment{name}Input"),
                format!("Amounts to add in `{label}`."),
                config.counters().map(amount).collect(),
            ),
            unique_key: (!keys.is_empty()).then(|| {
                ValueType::enumeration(
                    &format!("{name}UniqueKey"),
                    &format!("The unique keys of `{label}`."),
                    keys,
                )
            }),
        }
    }
}

/// `ORGANISATION_ID_NAME`, or `ROW_ID`.
pub fn key_name(config: &TableConfig, key: &Columns) -> String {
    let name = |column: &&Column| {
        config.field_of(column).map_or_else(|| names::of_column(&column.name), |it| it.name.clone())
    };
    Vec::from_iter(key.iter().map(|it| names::of_enum_value(&name(it)))).join("_")
}

/// Those of a row's input, which has `inherited` from the row that it is nested in.
fn fields(model: &Model, place: usize, verb: Verb, inherited: &[&Column]) -> Vec<Parameter> {
    let config = &model.tables[place];
    let Some(section) = config.section(verb) else { return Vec::new() };
    let column = |Input { column, name, ty, .. }: &Input| {
        let leaf =
            if ty.is_list { ty.scalar.leaf().nullable_if(true).list() } else { ty.scalar.leaf() };
        leaf.nullable_if(verb == Verb::Update || !column.is_required())
            .parameter(name, objects::describe_column(column))
    };
    let connection = |nesting: Nesting| {
        let ty = ValueType::input(&names::of_nested_input(&config.type_name, nesting.name));
        match nesting.onward {
            Some(_) => ty.nullable_if(true).parameter(nesting.name, "Changes to this connection."),
            None => {
                ty.list().nullable_if(true).parameter(nesting.name, "New rows for this connection.")
            }
        }
    };
    section
        .inputs_besides(inherited)
        .map(column)
        .chain(model.nestings(place).into_iter().map(connection))
        .collect()
}

fn nested(model: &Model, nesting: Nesting) -> (String, Vec<Parameter>) {
    let label = &model.tables[nesting.place].table.label;
    let Some(onward) = nesting.onward else {
        let description =
            format!("A new row of `{label}`, which refers to the row that it is nested in.");
        return (description, fields(model, nesting.place, Verb::Insert, &nesting.back.columns));
    };
    let ids = |name: &str, description: &str| {
        ValueType::of::<ID>().list().nullable_if(true).parameter(name, description)
    };
    let fields = [
        nesting.can_add(model).then(|| ids("add", "Those to join, unless they are joined.")),
        nesting
            .can_remove(model)
            .then(|| ids("remove", "Those to part from, if they are joined. This comes first.")),
    ];
    let description = format!("Ids of {}, for `{label}`.", model.tables[onward.target].type_name);
    (description, fields.into_iter().flatten().collect())
}
