//! `orderBy` and `thenBy`, and the list that they choose.

use std::{borrow::Cow, collections::BTreeSet};

use async_graphql::Value;
use freshet_graphql::dynamic::{Parameter, ValueType};
use freshet_host::{Error, Result};

use super::values::{bad_input, items_of, name_of};
use crate::{
    cached::{ListShape, ListVariant, NamedOrder, Order, TableCache},
    model::{Exposed, List, TableConfig, names_of},
    structure::Column,
};

const MOST_FURTHER_ORDERS: usize = 8;
const PAGING_ARGUMENTS: [&str; 6] = ["first", "after", "last", "before", "skip", "orderBy"];
const QUERY_ARGUMENTS: [&str; 2] = ["thenBy", "where"];

/// `orderBy`, and for a queryable table `thenBy`.
pub fn parameters(cache: &TableCache) -> Vec<Parameter> {
    let describe = |NamedOrder { name, order }: &NamedOrder| {
        let mut declared = cache.variants.iter().filter(|it| it.order.name == *name);
        let is_general =
            is_free(cache.config, order) || declared.clone().any(|it| it.filter.is_empty());
        let scope = match declared.next_back().filter(|_| !is_general) {
            Some(variant) => format!("Within one value of {}.", names_of(&variant.filter)),
            None => "Ties go by the key.".to_owned(),
        };
        (name.clone(), scope)
    };
    let (name, label) = (format!("{}Order", cache.config.type_name), &cache.config.table.label);
    let description = format!("The orders of `{label}`, as the database sorts.");
    let orders = ValueType::enumeration(&name, &description, cache.orders.iter().map(describe));
    let first = orders
        .clone()
        .nullable_if(true)
        .parameter("orderBy", format!("Without it, {}.", NamedOrder::DEFAULT));
    let further =
        orders.list().nullable_if(true).parameter("thenBy", "Up to 8 more orders, for ties.");
    [first].into_iter().chain(cache.config.is_queryable().then_some(further)).collect()
}

/// The names that a connection has been given, in turn.
pub fn names<'a>(order_by: &'a Value, then_by: &'a Value) -> Result<Vec<&'a str>> {
    if items_of(then_by).len() > MOST_FURTHER_ORDERS {
        return Err(Error::invalid(
            "thenBy",
            format!("may have at most {MOST_FURTHER_ORDERS} orders"),
        ));
    }
    Ok([order_by].into_iter().chain(items_of(then_by)).filter_map(name_of).collect())
}

/// The list of the rows that have values in `filter`, whose columns are in the order that the list wants them.
pub struct ChosenList<'a> {
    pub filter: Vec<&'static Column>,
    pub shape: Cow<'a, ListShape>,
    pub is_declared: bool,
}

/// Takes a list that the file declares, or else makes one if `may_be_any` and the orders are queryable.
pub fn choose<'a>(
    cache: &'a TableCache,
    filter: &[&'static Column],
    may_be_any: bool,
    names: &[&str],
) -> Result<ChosenList<'a>> {
    let names = if names.is_empty() { &[NamedOrder::DEFAULT] } else { names };
    let has_filter = |it: &&ListVariant| {
        it.filter.len() == filter.len() && filter.iter().all(|column| it.filter.contains(column))
    };
    let declared = || cache.variants.iter().filter(has_filter);
    // Where two have the same columns, the one that has them in this order goes first.
    let fitting = declared().filter(|it| names == [it.order.name.as_str()]);
    if let Some(variant) = fitting.min_by_key(|it| it.filter != filter) {
        return Ok(ChosenList {
            filter: variant.filter.clone(),
            shape: Cow::Borrowed(&variant.shape),
            is_declared: true,
        });
    }
    if may_be_any && cache.config.is_queryable() {
        let shape = ListShape::new(
            cache.columns,
            filter,
            &combined(cache, names)?,
            &cache.config.table.key(),
        );
        return Ok(ChosenList {
            filter: filter.to_vec(),
            shape: Cow::Owned(shape),
            is_declared: false,
        });
    }
    Err(bad_input(match Vec::from_iter(declared().map(|it| it.order.name.as_str())).join(", ") {
        orders if orders.is_empty() => {
            format!("these filters have no list together; use one of {}", filters_of(cache.config))
        }
        orders => format!("this list has no order {}; use one of {orders}", names.join(" then ")),
    }))
}

/// One order after another. A column that has had its turn decides nothing more.
pub fn combined(cache: &TableCache, names: &[&str]) -> Result<Order> {
    let mut combined = Order::default();
    for name in names {
        let named = cache.orders.iter().find(|it| it.name == *name);
        let Some(NamedOrder { order, .. }) = named.filter(|it| is_free(cache.config, &it.order))
        else {
            return Err(bad_input(format!(
                "this list has no order {name}, whose columns are not all queryable"
            )));
        };
        let is_new =
            |(column, _): &&(&Column, bool)| combined.terms.iter().all(|(it, _)| it != column);
        let new = Vec::from_iter(order.terms.iter().filter(is_new).copied());
        combined.terms.extend(new);
        combined.ends_descending = order.ends_descending;
        // The key leaves no ties.
        if order.terms.is_empty() {
            break;
        }
    }
    Ok(combined)
}

/// Whether any list of the table can have this order.
fn is_free(config: &TableConfig, order: &Order) -> bool {
    config.is_queryable() && order.terms.iter().all(|(column, _)| config.can_query(column))
}

/// The name of the argument that keeps a list to one value of this field.
pub fn argument(config: &TableConfig, Exposed { name, .. }: &Exposed) -> String {
    let is_taken = PAGING_ARGUMENTS.contains(&name.as_str())
        || config.is_queryable() && QUERY_ARGUMENTS.contains(&name.as_str());
    if is_taken { format!("{name}Is") } else { name.clone() }
}

fn filters_of(config: &TableConfig) -> String {
    let arguments = |it: &List| {
        let fields = it.filter.iter().filter_map(|it| config.field_of(it));
        Vec::from_iter(fields.map(|it| argument(config, it))).join(" with ")
    };
    let filters: BTreeSet<_> =
        config.lists.iter().map(arguments).filter(|it| !it.is_empty()).collect();
    Vec::from_iter(filters).join(", ")
}
