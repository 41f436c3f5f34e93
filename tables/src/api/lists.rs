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
use freshet_host::Result;

use super::{
    access::Reach,
    backend::{Personal, SchemaBuilder, Shared},
    objects, rows,
};
use crate::{
    cached::{ListVariant, TableCache},
    model::{Access, Exposed, TableConfig, names_of},
};

const RESERVED_ARGUMENTS: [&str; 6] = ["first", "after", "last", "before", "skip", "orderBy"];

/// A connection that needs a token is nullable, so that a refusal leaves its parent.
pub fn define(
    schema: &mut SchemaBuilder,
    caches: &'static [TableCache],
    cache: &'static TableCache,
) {
    let (config, label) = (cache.config, &cache.config.table.label);
    let (finder, is_open) = (&rows::finder(cache, &cache.by_key[0]), |it: &TableConfig| {
        matches!(it.access, Access::Public)
    });

    if let Some(name) = &config.list_name {
        let filters: &[_] = config
            .fields
            .iter()
            .filter(|it| config.lists.iter().any(|list| list.filter.contains(&it.column)))
            .collect::<Vec<_>>()
            .leak();
        let parameter = |it: &&Exposed| {
            it.ty.scalar.leaf().nullable_if(true).parameter(
                argument(it),
                format!("Keeps the rows with this value. {}", objects::describe(it)),
            )
        };
        let parameters: Vec<_> =
            [order_by(cache)].into_iter().chain(filters.iter().map(parameter)).collect();
        let mut query = schema.extend(QUERY);
        let field = query.field(name, format!("The rows of `{label}`.")).takes(parameters);
        let field = if is_open(config) { field } else { field.nullable() };
        field.paged(finder, move |cx: Personal, _, values: Vec<Value>, args| async move {
            let given: Vec<_> = filters
                .iter()
                .copied()
                .zip(&values[1..])
                .filter(|(_, it)| **it != Value::Null)
                .collect();
            let is_given = |it: &ListVariant| {
                it.filter.len() == given.len()
                    && given.iter().all(|(field, _)| it.filter.contains(&field.column))
            };
            let variant = choose(cache, is_given, &values[0])?;
            let in_order = variant
                .filter
                .iter()
                .filter_map(|column| given.iter().find(|(it, _)| it.column == *column).copied());
            page(&cx, &[config], variant.listing, rows::key_of(in_order)?, &args).await
        });
    }

    for relation in &config.relations {
        let (Some(name), parent) = (&relation.back, &caches[relation.target]) else { continue };
        let mut object = schema.extend(rows::type_of(parent));
        let field = object.field(
            name,
            format!("The rows of `{label}` whose {} refers to this.", names_of(&relation.columns)),
        );
        let field = if is_open(config) { field } else { field.nullable() };
        let variants: &[_] = cache
            .variants
            .iter()
            .filter(|it| it.filter == relation.columns)
            .collect::<Vec<_>>()
            .leak();
        field.takes(vec![order_by(cache)]).paged(
            finder,
            move |cx: Personal, it, values: Vec<Value>, args| async move {
                rows::ensure_there(parent.config, &relation.target_columns)?;
                let variant = choose(
                    cache,
                    |it| variants.iter().any(|own| std::ptr::eq(*own, it)),
                    &values[0],
                )?;
                page(
                    &cx,
                    &[config],
                    variant.listing,
                    parent.key_in(&it, &relation.target_columns, &relation.columns),
                    &args,
                )
                .await
            },
        );
    }

    for (junction, &listing) in config.junctions.iter().zip(&cache.junctions) {
        let (from, to) = (&config.relations[junction.from], &config.relations[junction.to]);
        let (parent, far) = (&caches[from.target], &caches[to.target]);
        let mut object = schema.extend(rows::type_of(parent));
        let description = format!(
            "The rows of `{}` that `{label}` joins to this, in the order of their key.",
            far.config.table.label
        );
        let field = object.field(&junction.name, description);
        let field = if is_open(config) && is_open(far.config) { field } else { field.nullable() };
        field.paged(
            &rows::finder(far, far.rows_by(&to.target_columns)),
            move |cx: Personal, it, (), args| async move {
                rows::ensure_there(parent.config, &from.target_columns)?;
                let partition = parent.key_in(&it, &from.target_columns, &from.columns);
                let mut page = page(&cx, &[config, far.config], listing, partition, &args).await?;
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
    tables: &[&TableConfig],
    listing: Listing,
    mut partition: Option<Key>,
    args: &PageArgs,
) -> Result<Page<Key>> {
    for config in tables {
        if let Some(owner) = Reach::of(cx, config)?.part() {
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
    cache: &'a TableCache,
    has_filter: impl Fn(&ListVariant) -> bool,
    order: &Value,
) -> Result<&'a ListVariant> {
    let order = match order {
        Value::Enum(name) => name.as_str(),
        Value::String(name) => name,
        _ => ListVariant::DEFAULT_ORDER,
    };
    let fitting = || cache.variants.iter().filter(|it| has_filter(it));
    fitting().find(|it| it.order == order).ok_or_else(|| {
        let problem = match Vec::from_iter(fitting().map(|it| it.order.as_str())).join(", ") {
            orders if orders.is_empty() => {
                format!("these filters have no list together; use one of {}", filters_of(cache))
            }
            orders => format!("this list has no order {order}; use one of {orders}"),
        };
        freshet_graphql::Error::new(Code::BadUserInput, problem).into()
    })
}

fn filters_of(TableCache { config, .. }: &TableCache) -> String {
    let arguments = |it: &crate::model::List| {
        Vec::from_iter(it.filter.iter().filter_map(|it| config.field_of(it)).map(argument))
            .join(" with ")
    };
    let filters: std::collections::BTreeSet<_> =
        config.lists.iter().map(arguments).filter(|it| !it.is_empty()).collect();
    Vec::from_iter(filters).join(", ")
}

fn argument(Exposed { name, .. }: &Exposed) -> String {
    if RESERVED_ARGUMENTS.contains(&name.as_str()) { format!("{name}Is") } else { name.clone() }
}

fn order_by(cache: &TableCache) -> Parameter {
    let value = |variant: &ListVariant| {
        let is_general =
            cache.variants.iter().any(|it| it.order == variant.order && it.filter.is_empty());
        let scope = if is_general {
            "Ties go by the key.".to_owned()
        } else {
            format!("Within one value of {}.", names_of(&variant.filter))
        };
        (variant.order.clone(), scope)
    };
    let (name, label) = (format!("{}Order", cache.config.type_name), &cache.config.table.label);
    let orders = Leaf::enumeration(
        &name,
        &format!("The orders of `{label}`, as the database sorts."),
        cache.variants.iter().map(value),
    );
    orders
        .nullable_if(true)
        .parameter("orderBy", format!("Without it, {}.", ListVariant::DEFAULT_ORDER))
}
