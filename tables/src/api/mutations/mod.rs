//! The fields of `Mutation`. A table has those that its sections allow, and a schema with none has no such type.
//!
//! `inputs` and `payloads` define the types. `reading` turns arguments into a plan, and `drafts` the inputs among them.

mod drafts;
mod inputs;
mod payloads;
mod reading;

use async_graphql::{ID, Value};
use freshet_graphql::{
    MUTATION,
    dynamic::{Parameter, ValueType},
};

use super::{
    backend::{SchemaBuilder, Shared},
    filter::Filters,
};
use crate::{
    file::Verb,
    model::{Model, TableConfig},
    names,
    write::{MOST_ROWS, Write},
};
use inputs::Inputs;
use reading::Arguments;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Create,
    CreateMany,
    Upsert,
    Update,
    UpdateMany,
    Delete,
    DeleteMany,
}

/// One served table, with what its mutations' arguments are read by.
#[derive(Clone, Copy)]
struct Writable {
    model: &'static Model,
    filters: &'static Filters,
    place: usize,
    config: &'static TableConfig,
}

pub fn define(schema: &mut SchemaBuilder, model: &'static Model, filters: &'static Filters) {
    for (place, config) in model.tables.iter().enumerate().filter(|(_, it)| !it.sections.is_empty())
    {
        let table = Writable { model, filters, place, config };
        let (inputs, kinds) = (Inputs::define(schema, table), Kind::ALL);
        let kinds = Vec::from_iter(
            kinds.into_iter().filter_map(|kind| Some((kind, kind.parameters(table, &inputs)?))),
        );
        payloads::define(schema, &filters.caches[place], kinds.iter().map(|(kind, _)| *kind));
        for (kind, parameters) in kinds {
            define_field(schema, table, kind, parameters);
        }
    }
}

fn define_field(
    schema: &mut SchemaBuilder,
    table: Writable,
    kind: Kind,
    parameters: Vec<(&'static str, Parameter)>,
) {
    let (names, parameters): (Vec<_>, Vec<_>) = parameters.into_iter().unzip();
    let names: &[_] = names.leak();
    let mut mutation = schema.extend(MUTATION);
    let mut field =
        mutation.field(kind.name(table.config), kind.description(table.config)).takes(parameters);
    field = match kind {
        Kind::CreateMany => field.repeats_for_each("input"),
        Kind::UpdateMany | Kind::DeleteMany => field.repeats_up_to("atMost"),
        _ => field,
    };
    names.iter().fold(field, |field, name| field.weighing(*name)).mutate_jointly(
        payloads::type_of(kind, table.config),
        move |cx: Shared, values: Vec<Value>| async move {
            let change = Arguments { cx: &cx, table, names, values: &values }.change(kind).await?;
            Ok(Write { place: table.place, change })
        },
    );
}

impl Kind {
    const ALL: [Self; 7] = [
        Self::Create,
        Self::CreateMany,
        Self::Upsert,
        Self::Update,
        Self::UpdateMany,
        Self::Delete,
        Self::DeleteMany,
    ];

    fn is_bulk(self) -> bool {
        matches!(self, Self::CreateMany | Self::UpdateMany | Self::DeleteMany)
    }

    fn verb(self) -> Verb {
        match self {
            Self::Create | Self::CreateMany | Self::Upsert => Verb::Insert,
            Self::Update | Self::UpdateMany => Verb::Update,
            Self::Delete | Self::DeleteMany => Verb::Delete,
        }
    }

    /// The table's type, in the plural for a bulk.
    fn subject(self, config: &TableConfig) -> String {
        if self.is_bulk() {
            names::plural_type(&config.type_name)
        } else {
            config.type_name.clone()
        }
    }

    fn name(self, config: &TableConfig) -> String {
        let start = match (self, self.verb()) {
            (Self::Upsert, _) => "upsert",
            (_, Verb::Insert) => "create",
            (_, verb) => verb.name(),
        };
        format!("{start}{}", self.subject(config))
    }

    fn description(self, config: &TableConfig) -> String {
        let label = &config.table.label;
        match self {
            Self::Create => format!("Adds a row to `{label}`."),
            Self::CreateMany => format!("Adds rows to `{label}`."),
            Self::Upsert => {
                format!("Changes the row of `{label}` that has the input's key, or else adds one.")
            }
            Self::Update => format!("Changes a row of `{label}`."),
            Self::UpdateMany => format!(
                "Changes the rows of `{label}` that pass a filter. You must have the right to each."
            ),
            Self::Delete => format!("Deletes a row of `{label}`."),
            Self::DeleteMany => format!(
                "Deletes the rows of `{label}` that pass a filter. You must have the right to each."
            ),
        }
    }

    /// `None` if the table has no such mutation.
    fn parameters(
        self,
        table: Writable,
        inputs: &Inputs,
    ) -> Option<Vec<(&'static str, Parameter)>> {
        table.config.section(self.verb())?;
        let named = |name, ty: Option<ValueType>, description: &str| {
            Some((name, ty?.parameter(name, description)))
        };
        let optional = |ty: &Option<ValueType>| Some(ty.clone()?.nullable_if(true));
        let filter = table.config.is_queryable().then(|| table.filters.input(table.place, "Where"));
        // A test that went missing with its variable would widen the write.
        let named_filter = |name, ty, description| {
            named(name, ty, description).map(|(name, it)| (name, it.keeping_unset_fields()))
        };
        let input = named("input", inputs.create.clone(), "The new row.");
        let (id, guard) = (
            named("id", Some(ValueType::of::<ID>()), "The row's `id`."),
            named_filter(
                "if",
                optional(&filter),
                "What the row must pass now, or the answer is `CONFLICT`.",
            ),
        );
        let (set, inc) = (
            named(
                "set",
                optional(&inputs.update),
                "New values. A column that is left out keeps its own.",
            ),
            named(
                "inc",
                optional(&inputs.increment),
                "Amounts to add, which may be negative. Null stays null.",
            ),
        );
        let filter = named_filter("where", filter, "Chooses among the rows that you may read.");
        let description =
            format!("If more rows than this pass, none is written. Up to {MOST_ROWS}.");
        let at_most = named("atMost", Some(ValueType::of::<i32>()), &description);
        let parameters = match self {
            Self::Create => vec![input],
            Self::CreateMany => {
                vec![named("input", Some(inputs.create.clone()?.list()), "The new rows.")]
            }
            Self::Upsert => vec![
                input,
                named("on", Some(inputs.unique_key.clone()?), "The key to find the row by."),
            ],
            Self::Update => vec![id, set, inc, guard],
            Self::UpdateMany => vec![Some(filter?), set, inc, at_most],
            Self::Delete => vec![id, guard],
            Self::DeleteMany => vec![Some(filter?), at_most],
        };
        Some(parameters.into_iter().flatten().collect())
    }
}
