//! The connections: of a whole table, back along a relation, and through a junction.

use async_graphql::Value;
use freshet_cache::{
    Page,
    guest::Key,
    query::{Predicate, Query},
};
use freshet_graphql::{Field, PageRequest, QUERY, dynamic::Parameter};
use freshet_host::Result;

use super::{
    Tables,
    backend::{SchemaBuilder, Shared},
    filter::Filters,
    objects, orders,
    orders::ChosenList,
    rows, values,
};
use crate::{
    cached::{
        TableCache,
        access::{self, Listing, Passage, Scope},
    },
    model::{Exposed, Relation, TableConfig, names_of},
};

/// The page of each parent, with the query of all its rows if their aggregates are wanted.
type Pages = Vec<Result<(Page<Key>, Option<Query>)>>;

/// What a connection has been asked for, apart from its page.
struct Narrowing<'a> {
    orders: Vec<&'a str>,
    filter: Option<Predicate>,
    /// The values of any further arguments.
    rest: &'a [Value],
}

/// Whether any connection has this table's rows.
pub fn has_any(caches: &[TableCache], cache: &TableCache) -> bool {
    let leads_here = |it: &TableCache| {
        let mut targets = it.config.junctions.iter().map(|way| it.config.relations[way.to].target);
        targets.any(|target| std::ptr::eq(&caches[target], cache))
    };
    !cache.variants.is_empty() || caches.iter().any(leads_here)
}

pub fn define(schema: &mut SchemaBuilder, filters: &'static Filters, place: usize) {
    let cache = &filters.caches[place];
    if let Some(name) = &cache.config.list_name {
        define_whole(schema, filters, place, name);
    }
    for relation in &cache.config.relations {
        if let Some(name) = &relation.back {
            define_back(schema, filters, place, (name, relation));
        }
    }
    for (junction, shape) in cache.config.junctions.iter().zip(&cache.junctions) {
        let [from, to] = [junction.from, junction.to].map(|at| &cache.config.relations[at]);
        define_through(
            schema,
            filters,
            &junction.name,
            Passage { junction: cache, shape, from, to },
        );
    }
}

fn define_whole(schema: &mut SchemaBuilder, filters: &'static Filters, place: usize, name: &str) {
    let (cache, config) = (&filters.caches[place], filters.caches[place].config);
    let is_listed =
        |it: &&Exposed| config.lists.iter().any(|list| list.filter.contains(&it.column));
    let fields: &[_] = Vec::from_iter(config.fields.iter().filter(is_listed)).leak();
    let parameter = |it: &&Exposed| {
        let description = format!("Keeps the rows with this value. {}", objects::describe(it));
        it.ty.scalar.leaf().nullable_if(true).parameter(orders::argument(config, it), description)
    };
    let parameters = [parameters(filters, place), fields.iter().map(parameter).collect()].concat();

    let mut query = schema.extend(QUERY);
    let field = query.field(name, format!("The rows of `{}`.", config.table.label));
    let finder = rows::finder(cache, &cache.by_key[0]);
    taking(field, parameters, &[config]).paged_all(
        &finder,
        move |cx: Shared, _, given, request| async move {
            let Narrowing { orders, filter, rest } =
                Narrowing::read(&cx, filters, place, &given).await?;
            let given: Vec<_> =
                fields.iter().copied().zip(rest).filter(|(_, it)| **it != Value::Null).collect();
            let columns = Vec::from_iter(given.iter().map(|(field, _)| field.column));
            let may_be_any = columns.iter().all(|it| config.can_query(it));
            let list = orders::choose(cache, &columns, may_be_any, &orders)?;
            let in_order = list
                .filter
                .iter()
                .filter_map(|it| given.iter().find(|(field, _)| field.column == *it));
            let scopes =
                Scope::of(&cx, cache, &list.filter, vec![values::key_of(in_order.copied())?])
                    .await?;
            read(&cx, config, listings(&list, scopes, filter), &request).await
        },
    );
}

fn define_back(
    schema: &mut SchemaBuilder,
    filters: &'static Filters,
    place: usize,
    (name, relation): (&str, &'static Relation),
) {
    let (cache, parent) = (&filters.caches[place], &filters.caches[relation.target]);
    let (config, label) = (cache.config, &cache.config.table.label);
    let mut object = schema.extend(rows::type_of(parent));
    let description =
        format!("The rows of `{label}` whose {} refers to this.", names_of(&relation.columns));
    let field = taking(object.field(name, description), parameters(filters, place), &[config]);
    field.paged_all(
        &rows::finder(cache, &cache.by_key[0]),
        move |cx: Shared, parents, given, request| async move {
            let Narrowing { orders, filter, .. } =
                Narrowing::read(&cx, filters, place, &given).await?;
            let list = orders::choose(cache, &relation.columns, true, &orders)?;
            let scopes = Scope::below(&cx, cache, relation, parents).await?;
            read(&cx, config, listings(&list, scopes, filter), &request).await
        },
    );
}

fn define_through(
    schema: &mut SchemaBuilder,
    filters: &'static Filters,
    name: &str,
    passage: Passage,
) {
    let Passage { junction, from, to, .. } = passage;
    let (parent, far) = (&filters.caches[from.target], &filters.caches[to.target]);
    let mut object = schema.extend(rows::type_of(parent));
    let description = format!(
        "The rows of `{}` that `{}` joins to this, in the order of their key.",
        far.config.table.label, junction.config.table.label
    );
    let parameters =
        if far.config.is_queryable() { parameters(filters, to.target) } else { Vec::new() };
    let field = taking(object.field(name, description), parameters, &[junction.config, far.config]);
    let finder = rows::finder(far, far.rows_by(&to.target_columns));
    field.paged_all(&finder, move |cx: Shared, parents, given, request| async move {
        let Narrowing { orders, filter, .. } =
            Narrowing::read(&cx, filters, to.target, &given).await?;
        let order = (!orders.is_empty()).then(|| orders::combined(far, &orders)).transpose()?;
        let listings = passage.listings(&cx, parents, order, filter, request.wants_source).await?;
        let mut pages = read(&cx, junction.config, listings, &request).await?;
        let adopt = |key: Key| {
            key.into_iter().zip(&to.target_columns).map(|(part, it)| it.ty.adopt(part)).collect()
        };
        for (page, _) in pages.iter_mut().flatten() {
            let edges = std::mem::take(&mut page.edges).into_iter();
            page.edges = edges.filter_map(|(cursor, key)| Some(cursor).zip(adopt(key))).collect();
        }
        Ok(pages)
    });
}

/// `orderBy`, and for a queryable table `thenBy` and `where`.
fn parameters(filters: &Filters, place: usize) -> Vec<Parameter> {
    orders::parameters(&filters.caches[place]).into_iter().chain(filters.parameter(place)).collect()
}

/// A connection that needs a token is nullable, so that a refusal leaves its parent.
fn taking<'s, T: Send + Sync + 'static>(
    field: Field<'s, Tables, T>,
    parameters: Vec<Parameter>,
    tables: &[&TableConfig],
) -> Field<'s, Tables, T, Vec<Parameter>> {
    let field = field.takes(parameters).weighing("where");
    if tables.iter().all(|it| it.rule.is_public()) { field } else { field.nullable() }
}

impl<'a> Narrowing<'a> {
    async fn read(
        cx: &Shared,
        filters: &Filters,
        place: usize,
        given: &'a [Value],
    ) -> Result<Self> {
        Ok(match given {
            [order_by, then_by, filter, rest @ ..]
                if filters.caches[place].config.is_queryable() =>
            {
                Self {
                    orders: orders::names(order_by, then_by)?,
                    filter: filters.read(cx, place, filter).await?,
                    rest,
                }
            }
            [order_by, rest @ ..] => {
                Self { orders: orders::names(order_by, &Value::Null)?, filter: None, rest }
            }
            [] => Self { orders: Vec::new(), filter: None, rest: given },
        })
    }
}

fn listings(
    list: &ChosenList,
    scopes: Vec<Option<Scope>>,
    filter: Option<Predicate>,
) -> Vec<Listing> {
    let listing = |scope: Scope| scope.listing(&list.shape, list.is_declared, filter.clone());
    scopes.into_iter().map(|scope| scope.map(listing).unwrap_or_default()).collect()
}

async fn read(
    cx: &Shared,
    config: &TableConfig,
    listings: Vec<Listing>,
    request: &PageRequest,
) -> Result<Pages> {
    let (loader, args) = (cx.loader(), &request.args);
    let queries = Vec::from_iter(listings.iter().filter_map(|it| it.members.as_ref()));
    let pages = match request.wants_members {
        true if request.wants_total => loader.select_with_totals(&queries, args).await,
        true => loader.select_many(&queries, args).await,
        false => Ok(queries.iter().map(|query| loader.select_total(query, args)).collect()),
    };
    let mut pages = pages.map_err(|it| access::rows::explain(config, it))?.into_iter();
    let page = |Listing { members, far_rows }: Listing| {
        let page = members
            .as_ref()
            .and_then(|_| pages.next())
            .unwrap_or_else(|| Page::of_ranking("", &[], args));
        Ok((page?, far_rows.or(members).filter(|_| request.wants_source)))
    };
    Ok(listings.into_iter().map(page).collect())
}
