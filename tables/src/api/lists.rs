//! The connections: of a whole table, back along a relation, and through a junction.

use std::sync::Arc;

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
    access::{self, Reach},
    backend::{SchemaBuilder, Shared},
    filter::Filters,
    objects, orders,
    orders::ChosenList,
    rows, values,
};
use crate::{
    cached::{ListShape, Record, TableCache},
    model::{Access, Exposed, Relation, TableConfig, names_of},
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

/// One parent's list.
struct Listing {
    /// `None` if no row can be in it.
    members: Option<Query>,
    /// The same rows as a query of their own table, if `members` is of a junction.
    far_rows: Option<Query>,
}

/// A way through a junction table, from one of its relations' tables to another's.
#[derive(Clone, Copy)]
struct Passage {
    junction: &'static TableCache,
    shape: &'static ListShape,
    from: &'static Relation,
    to: &'static Relation,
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
            let Narrowing { orders, filter, rest } = Narrowing::read(&cx, filters, place, &given)?;
            let given: Vec<_> =
                fields.iter().copied().zip(rest).filter(|(_, it)| **it != Value::Null).collect();
            let columns = Vec::from_iter(given.iter().map(|(field, _)| field.column));
            let may_be_any = columns.iter().all(|it| config.can_query(it));
            let list = orders::choose(cache, &columns, may_be_any, &orders)?;
            let in_order = list
                .filter
                .iter()
                .filter_map(|it| given.iter().find(|(field, _)| field.column == *it));
            let key = with_owners(&cx, &[config], values::key_of(in_order.copied())?)?;
            read(&cx, config, vec![Listing::of(&list, key, filter)], &request).await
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
            rows::ensure_there(parent.config, &relation.target_columns)?;
            let Narrowing { orders, filter, .. } = Narrowing::read(&cx, filters, place, &given)?;
            let list = orders::choose(cache, &relation.columns, true, &orders)?;
            let listing = |it: &Arc<Record>| {
                let key = parent.key_in(it, &relation.target_columns, &relation.columns);
                Ok(Listing::of(&list, with_owners(&cx, &[config], key)?, filter.clone()))
            };
            read(&cx, config, parents.iter().map(listing).collect::<Result<_>>()?, &request).await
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
        rows::ensure_there(parent.config, &from.target_columns)?;
        let narrowing = Narrowing::read(&cx, filters, to.target, &given)?;
        let keys = parents.iter().map(|it| parent.key_in(it, &from.target_columns, &from.columns));
        let listings = passage.listings(&cx, far, keys, narrowing, request.wants_source)?;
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
    if tables.iter().all(|it| matches!(it.access, Access::Public)) {
        field
    } else {
        field.nullable()
    }
}

impl<'a> Narrowing<'a> {
    fn read(cx: &Shared, filters: &Filters, place: usize, given: &'a [Value]) -> Result<Self> {
        Ok(match given {
            [order_by, then_by, filter, rest @ ..]
                if filters.caches[place].config.is_queryable() =>
            {
                Self {
                    orders: orders::names(order_by, then_by)?,
                    filter: filters.read(cx, place, filter)?,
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

impl Listing {
    fn of(list: &ChosenList, key: Option<Key>, filter: Option<Predicate>) -> Self {
        let is_indexed = list.is_declared && filter.is_none();
        let query = key.map(|key| list.shape.query(&key, filter));
        Self { members: query.map(|it| if is_indexed { it.indexed() } else { it }), far_rows: None }
    }
}

impl Passage {
    /// With no order of its own, a list is read from the junction, whose index has the far keys in order.
    fn listings(
        self,
        cx: &Shared,
        far: &TableCache,
        keys: impl Iterator<Item = Option<Key>>,
        Narrowing { orders, filter, .. }: Narrowing,
        wants_far_rows: bool,
    ) -> Result<Vec<Listing>> {
        let Self { junction, shape, from, to } = self;
        let (far_is_seen, junction_is_seen) =
            (access::readable(cx, far)?, access::readable(cx, junction)?);
        let far_shape = match wants_far_rows || !orders.is_empty() {
            true => Some(ListShape::new(
                far.columns,
                &[],
                &orders::combined(far, &orders)?,
                &to.target_columns,
            )),
            false => None,
        };
        let far_rows = |key: &Key| {
            let is_parents = from
                .columns
                .iter()
                .zip(key)
                .map(|(it, part)| junction.columns.get(it).equals(part.clone()));
            let on = far.columns.joined_to(&to.target_columns, (junction.columns, &to.columns));
            let is_joined =
                Predicate::exists(on, Predicate::all(is_parents.chain(junction_is_seen.clone())));
            // The far owner is the last of the key.
            let owner = far.columns.owner.iter().flat_map(|_| key.last().cloned()).collect();
            Some(far_shape.as_ref()?.query(&owner, [is_joined].into_iter().chain(filter.clone())))
        };
        let has_far_row = (filter.is_some() || far.columns.hides_rows()).then(|| {
            let on = junction.columns.joined_to(&to.columns, (far.columns, &to.target_columns));
            Predicate::exists(on, Predicate::all(far_is_seen.into_iter().chain(filter.clone())))
        });
        let listing = |key: Option<Key>| {
            let Some(key) = with_owners(cx, &[junction.config, far.config], key)? else {
                return Ok(Listing { members: None, far_rows: None });
            };
            if !orders.is_empty() {
                return Ok(Listing { members: far_rows(&key), far_rows: None });
            }
            let query = shape.query(&key, has_far_row.clone());
            Ok(Listing {
                members: Some(if filter.is_none() { query.indexed() } else { query }),
                far_rows: far_rows(&key),
            })
        };
        keys.map(listing).collect()
    }
}

/// The owner of each of `tables` is part of the partition, so its total and its cursors are theirs alone.
fn with_owners(
    cx: &Shared,
    tables: &[&TableConfig],
    mut partition: Option<Key>,
) -> Result<Option<Key>> {
    for config in tables {
        if let Some(owner) = Reach::of(cx, config)?.part() {
            partition = partition.zip(owner).map(|(key, owner)| [key, vec![owner]].concat());
        }
    }
    Ok(partition)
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
    let mut pages = pages.map_err(|it| rows::explain(config, it))?.into_iter();
    let page = |Listing { members, far_rows }: Listing| {
        let page = members
            .as_ref()
            .and_then(|_| pages.next())
            .unwrap_or_else(|| Page::of_ranking("", &[], args));
        Ok((page?, far_rows.or(members).filter(|_| request.wants_source)))
    };
    Ok(listings.into_iter().map(page).collect())
}
