//! The connections: of a whole table, back along a relation, and through a junction.

use async_graphql::Value;
use freshet_cache::{
    Page, PageArgs,
    runtime::{Key, Listing},
};
use freshet_graphql::{
    Code, QUERY,
    runtime::{Leaf, Parameter},
};

use super::{Personal, SchemaBuilder, Shared, access::Reach, objects, rows};
use crate::{
    error::Result,
    tables::{
        cached::{Choice, Source},
        model::{Access, Exposed, Served, names_of},
    },
};

const RESERVED_ARGUMENTS: [&str; 6] = ["first", "after", "last", "before", "skip", "orderBy"];

/// A connection that needs a token is nullable, so that a refusal leaves its parent.
pub fn define(schema: &mut SchemaBuilder, sources: &'static [Source], source: &'static Source) {
    let (served, label) = (source.served, &source.served.table.label);
    let (finder, is_open) =
        (&rows::finder(source, &source.ways[0]), |it: &Served| matches!(it.access, Access::Public));

    if let Some(name) = &served.list_name {
        let filters: &[_] = served
            .fields
            .iter()
            .filter(|it| served.lists.iter().any(|list| list.filter.contains(&it.column)))
            .collect::<Vec<_>>()
            .leak();
        let parameter = |it: &&Exposed| {
            it.ty.scalar.leaf().nullable_if(true).parameter(
                argument(it),
                format!("Keeps the rows with this value. {}", objects::describe(it)),
            )
        };
        let parameters: Vec<_> =
            [order_by(source)].into_iter().chain(filters.iter().map(parameter)).collect();
        let mut query = schema.extend(QUERY);
        let field = query.field(name, format!("The rows of `{label}`.")).takes(parameters);
        let field = if is_open(served) { field } else { field.nullable() };
        field.paged(finder, move |cx: Personal, _, values: Vec<Value>, args| async move {
            let given: Vec<_> = filters
                .iter()
                .copied()
                .zip(&values[1..])
                .filter(|(_, it)| **it != Value::Null)
                .collect();
            let is_given = |it: &Choice| {
                it.filter.len() == given.len()
                    && given.iter().all(|(field, _)| it.filter.contains(&field.column))
            };
            let choice = choose(source, is_given, &values[0])?;
            let in_order = choice
                .filter
                .iter()
                .filter_map(|column| given.iter().find(|(it, _)| it.column == *column).copied());
            page(&cx, &[served], choice.listing, rows::key_of(in_order)?, &args).await
        });
    }

    for relation in &served.relations {
        let (Some(name), parent) = (&relation.back, &sources[relation.target]) else { continue };
        let mut object = schema.extend(rows::type_of(parent));
        let field = object.field(
            name,
            format!("The rows of `{label}` whose {} refers to this.", names_of(&relation.columns)),
        );
        let field = if is_open(served) { field } else { field.nullable() };
        let choices: &[_] = source
            .choices
            .iter()
            .filter(|it| it.filter == relation.columns)
            .collect::<Vec<_>>()
            .leak();
        field.takes(vec![order_by(source)]).paged(
            finder,
            move |cx: Personal, it, values: Vec<Value>, args| async move {
                rows::ensure_there(parent.served, &relation.target_columns)?;
                let choice = choose(
                    source,
                    |it| choices.iter().any(|own| std::ptr::eq(*own, it)),
                    &values[0],
                )?;
                page(
                    &cx,
                    &[served],
                    choice.listing,
                    parent.key_in(&it, &relation.target_columns, &relation.columns),
                    &args,
                )
                .await
            },
        );
    }

    for (junction, &listing) in served.junctions.iter().zip(&source.junctions) {
        let (from, to) = (&served.relations[junction.from], &served.relations[junction.to]);
        let (parent, far) = (&sources[from.target], &sources[to.target]);
        let mut object = schema.extend(rows::type_of(parent));
        let description = format!(
            "The rows of `{}` that `{label}` joins to this, in the order of their key.",
            far.served.table.label
        );
        let field = object.field(&junction.name, description);
        let field = if is_open(served) && is_open(far.served) { field } else { field.nullable() };
        field.paged(
            &rows::finder(far, far.way(&to.target_columns)),
            move |cx: Personal, it, (), args| async move {
                rows::ensure_there(parent.served, &from.target_columns)?;
                let partition = parent.key_in(&it, &from.target_columns, &from.columns);
                let mut page = page(&cx, &[served, far.served], listing, partition, &args).await?;
                let adopt = |key: Key| {
                    key.into_iter()
                        .zip(&to.target_columns)
                        .map(|(part, it)| it.ty.adopt(part))
                        .collect::<Option<_>>()
                };
                page.edges = page
                    .edges
                    .into_iter()
                    .filter_map(|(cursor, key)| Some((cursor, adopt(key)?)))
                    .collect();
                Ok(page)
            },
        );
    }
}

/// The owner of each of `tables` is part of the partition, so its total and its cursors are theirs alone.
async fn page(
    cx: &Shared,
    tables: &[&Served],
    listing: Listing,
    mut partition: Option<Key>,
    args: &PageArgs,
) -> Result<Page<Key>> {
    for served in tables {
        if let Some(owner) = Reach::of(cx, served)?.part() {
            partition = partition.zip(owner).map(|(key, owner)| [key, vec![owner]].concat());
        }
    }
    match partition {
        Some(partition) => cx
            .loader()
            .listing(listing, partition, args)
            .await
            .map_err(|error| rows::explain(tables[0], error)),
        None => Ok(Page::of_ranking("", &[], args)?),
    }
}

fn choose<'a>(
    source: &'a Source,
    has_filter: impl Fn(&Choice) -> bool,
    order: &Value,
) -> Result<&'a Choice> {
    let order = match order {
        Value::Enum(name) => name.as_str(),
        Value::String(name) => name,
        _ => Choice::DEFAULT_ORDER,
    };
    let fitting = || source.choices.iter().filter(|it| has_filter(it));
    fitting().find(|it| it.order == order).ok_or_else(|| {
        let problem = match Vec::from_iter(fitting().map(|it| it.order.as_str())).join(", ") {
            orders if orders.is_empty() => {
                format!("these filters have no list together; use one of {}", filters_of(source))
            }
            orders => format!("this list has no order {order}; use one of {orders}"),
        };
        freshet_graphql::Error::new(Code::BadUserInput, problem).into()
    })
}

fn filters_of(Source { served, .. }: &Source) -> String {
    let arguments = |it: &crate::tables::model::List| {
        Vec::from_iter(it.filter.iter().filter_map(|it| served.field_of(it)).map(argument))
            .join(" with ")
    };
    let filters: std::collections::BTreeSet<_> =
        served.lists.iter().map(arguments).filter(|it| !it.is_empty()).collect();
    Vec::from_iter(filters).join(", ")
}

fn argument(Exposed { name, .. }: &Exposed) -> String {
    if RESERVED_ARGUMENTS.contains(&name.as_str()) { format!("{name}Is") } else { name.clone() }
}

fn order_by(source: &Source) -> Parameter {
    let value = |choice: &Choice| {
        let is_general =
            source.choices.iter().any(|it| it.order == choice.order && it.filter.is_empty());
        let scope = if is_general {
            "Ties go by the key.".to_owned()
        } else {
            format!("Within one value of {}.", names_of(&choice.filter))
        };
        (choice.order.clone(), scope)
    };
    let (name, label) = (format!("{}Order", source.served.type_name), &source.served.table.label);
    let orders = Leaf::enumeration(
        &name,
        &format!("The orders of `{label}`, as the database sorts."),
        source.choices.iter().map(value),
    );
    orders.nullable_if(true).parameter("orderBy", format!("Without it, {}.", Choice::DEFAULT_ORDER))
}
