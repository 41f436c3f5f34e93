//! Declares a table's lists. Where it has owners, each list is also partitioned by the owner.

use std::collections::HashSet;

use freshet_cache::query::{Predicate, Test};

use super::{
    Declarer,
    columns::CacheColumns,
    shape::{ListShape, Order},
};
use crate::{
    model::{Columns, Junction, TableConfig},
    names,
    structure::Column,
};

/// A filter and an order that the file declares together.
pub struct ListVariant {
    pub filter: Columns,
    pub order: NamedOrder,
    pub shape: ListShape,
}

/// A value of a table's enum of orders.
#[derive(Clone)]
pub struct NamedOrder {
    pub name: String,
    pub order: Order,
}

impl Declarer {
    /// Each filter has the key's order and its own. The whole table's orders serve its relations too.
    pub(super) fn variants(&mut self, columns: &CacheColumns) -> Vec<ListVariant> {
        let config = columns.config;
        let relations =
            config.relations.iter().filter(|it| it.back.is_some()).map(|it| &it.columns);
        let whole = Columns::new();
        let roots = [&whole]
            .into_iter()
            .chain(config.lists.iter().map(|it| &it.filter))
            .filter(|_| config.list_name.is_some());

        let mut variants = Vec::<ListVariant>::new();
        for filter in roots.chain(relations.clone()) {
            let is_relation = relations.clone().any(|it| it == filter);
            let fitting = config
                .lists
                .iter()
                .filter(|it| it.filter == *filter || is_relation && it.filter.is_empty());
            for terms in [&[][..]].into_iter().chain(fitting.map(|it| &it.order[..])) {
                for order in NamedOrder::both_ways(config, terms) {
                    if !variants
                        .iter()
                        .any(|it| it.filter == *filter && it.order.name == order.name)
                    {
                        let shape =
                            ListShape::new(columns, filter, &order.order, &config.table.key());
                        self.expect(&shape, None);
                        variants.push(ListVariant { filter: filter.clone(), order, shape });
                    }
                }
            }
        }
        variants
    }

    /// It looks at the far table only if some of its rows may not be seen.
    pub(super) fn junction(&mut self, columns: &CacheColumns, junction: &Junction) -> ListShape {
        let [from, to] = [junction.from, junction.to].map(|at| &columns.config.relations[at]);
        let far = &self.columns[to.target];
        let shape = ListShape::of_junction(columns, [from, to], far);
        let is_seen = far.is_served().chain(far.owner.iter().map(|it| it.passes(Test::NotNull)));
        let on = columns.joined_to(&to.columns, (far, &to.target_columns));
        self.expect(
            &shape,
            far.hides_rows().then(|| Predicate::exists(on, Predicate::all(is_seen))),
        );
        shape
    }

    pub(super) fn loose_lookup(
        &mut self,
        columns: &CacheColumns,
        key: &Columns,
    ) -> Option<ListShape> {
        key.iter().find(|it| it.ty.is_loose())?;
        let shape = ListShape::of_lookup(columns, key);
        self.expect(&shape, None);
        Some(shape)
    }

    fn expect(&mut self, shape: &ListShape, filter: Option<Predicate>) {
        if self.lists.insert(shape.name.clone()) {
            self.catalog.expect(&shape.name, &shape.query(&Vec::new(), filter), &shape.partition);
        }
    }
}

impl NamedOrder {
    pub const DEFAULT: &str = "PRIMARY_KEY_ASC";

    /// The declared ones, and each queryable column's.
    pub(super) fn all(config: &TableConfig, variants: &[ListVariant]) -> Vec<Self> {
        let mut orders = Vec::from_iter(variants.iter().map(|it| it.order.clone()));
        if config.is_queryable() {
            orders.extend(Self::both_ways(config, &[]));
            orders.extend(
                config
                    .queryable_fields()
                    .flat_map(|it| Self::both_ways(config, &[(it.column, false)])),
            );
        }
        let mut seen = HashSet::new();
        orders.retain(|it| seen.insert(it.name.clone()));
        orders
    }

    fn both_ways(config: &TableConfig, terms: &[(&'static Column, bool)]) -> [Self; 2] {
        [false, true].map(|is_reversed| {
            let terms =
                Vec::from_iter(terms.iter().map(|(it, descends)| (*it, *descends != is_reversed)));
            let ends_descending = terms.last().map_or(is_reversed, |(_, descends)| *descends);
            let order = Order { terms, ends_descending };
            Self { name: name_of(config, &order), order }
        })
    }
}

/// `LAST_NAME_FIRST_NAME_ASC`, or with mixed directions `SCORE_DESC_NAME_ASC`.
fn name_of(config: &TableConfig, Order { terms, ends_descending }: &Order) -> String {
    let direction = |descends| if descends { "DESC" } else { "ASC" };
    let is_uniform = terms.iter().all(|(_, descends)| descends == ends_descending);
    let mut words = Vec::new();
    for (column, descends) in terms {
        words.push(names::of_enum_value(config.field_of(column).map_or("", |it| &it.name)));
        words.extend((!is_uniform).then(|| direction(*descends).to_owned()));
    }
    words.extend(terms.is_empty().then(|| "PRIMARY_KEY".to_owned()));
    words.extend(is_uniform.then(|| direction(*ends_descending).to_owned()));
    words.join("_")
}
