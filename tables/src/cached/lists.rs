//! Declares a table's lists. Where it has owners, each list is first partitioned by the owner.

use freshet_cache::{
    runtime,
    runtime::{ColumnCodec, Equality, ListSpec, Listing},
};

use super::{
    declarer::{Declarer, declared_column, declared_table, filter_of, name_for},
    table_cache::ListVariant,
};
use crate::{
    model::{Columns, Junction, TableConfig},
    names,
    structure::Column,
};

type Order = Vec<(&'static Column, bool)>;

impl Declarer {
    /// Each filter has the key's order and its own. The whole table's orders serve its relations too.
    pub(super) fn variants(&mut self, config: &'static TableConfig) -> Vec<ListVariant> {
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
            for order in [Order::new()].into_iter().chain(fitting.map(|it| it.order.clone())) {
                for is_reversed in [false, true] {
                    let turned = |(column, descends): (_, bool)| (column, descends != is_reversed);
                    let order: Order = order.iter().copied().map(turned).collect();
                    let descends = order.last().map_or(is_reversed, |(_, descends)| *descends);
                    let name = order_name(config, &order, descends);
                    if !variants.iter().any(|it| it.filter == *filter && it.order == name) {
                        let mut list_spec =
                            list_spec(config, filter, order, (config.table.key(), descends));
                        list_spec.partition.extend(owner_of(config));
                        variants.push(ListVariant {
                            filter: filter.clone(),
                            order: name,
                            listing: self.list(config, list_spec),
                        });
                    }
                }
            }
        }
        variants
    }

    /// Its members are the far rows' keys. It joins their table only if some of them may not be seen.
    pub(super) fn junction(
        &mut self,
        config: &'static TableConfig,
        junction: &Junction,
    ) -> Listing {
        let (from, to) = (&config.relations[junction.from], &config.relations[junction.to]);
        let far = &self.model.tables[to.target];
        let mut list_spec =
            list_spec(config, &from.columns, Order::new(), (to.columns.clone(), false));
        let nullable = to.columns.iter().filter(|it| it.is_nullable);
        list_spec
            .filter
            .extend(nullable.map(|it| declared_column(config.table, it).is_null(false)));
        list_spec.partition.extend(owner_of(config).into_iter().chain(owner_of(far)));
        if far.owner().is_some() || !far.conditions.is_empty() {
            let pairs = to.columns.iter().zip(&to.target_columns);
            list_spec.through = pairs
                .map(|(own, other)| {
                    (declared_column(config.table, own), declared_column(far.table, other))
                })
                .collect();
            list_spec.filter.extend(filter_of(far));
        }
        self.list(config, list_spec)
    }

    pub(super) fn loose_lookup(
        &mut self,
        config: &'static TableConfig,
        key: &Columns,
    ) -> Option<Listing> {
        let is_loose = key.iter().any(|it| it.ty.codec.equality == Equality::Loose);
        is_loose.then(|| {
            self.list(config, list_spec(config, key, Order::new(), (config.table.key(), false)))
        })
    }

    /// Cursors carry the name, so it follows only from the columns, and outlasts other edits of the file.
    fn list(&mut self, config: &TableConfig, list_spec: ListSpec) -> Listing {
        let names = |columns: &mut dyn Iterator<Item = &runtime::Column>| {
            Vec::from_iter(columns.map(runtime::Column::name))
        };
        let order =
            Vec::from_iter(list_spec.order.iter().map(|(it, descends)| (it.name(), descends)));
        let (partition, through) = (
            names(&mut list_spec.partition.iter()),
            names(&mut list_spec.through.iter().map(|(_, other)| other)),
        );
        let name = name_for(
            config.table,
            &format!("{partition:?} {order:?} {through:?} {}", list_spec.id_length),
        );
        *self
            .lists
            .entry(name)
            .or_insert_with_key(|name| self.catalog.runtime_list(name, list_spec))
    }
}

fn list_spec(
    config: &TableConfig,
    filter: &Columns,
    order: Order,
    (id, descends): (Columns, bool),
) -> ListSpec {
    let id_length = id.len();
    let order = order.into_iter().chain(id.into_iter().map(|it| (it, descends)));
    ListSpec {
        partition: filter.iter().map(|it| declared_column(config.table, it)).collect(),
        filter: filter_of(config),
        order: order.map(|(it, descends)| (declared_column(config.table, it), descends)).collect(),
        id_length,
        through: Vec::new(),
    }
}

/// `Alice` and `alice` are two owners, whatever the column's collation.
fn owner_of(config: &TableConfig) -> Option<runtime::Column> {
    let column = config.owner()?;
    let ColumnCodec { equality, .. } = column.ty.codec;
    let equality = if equality == Equality::Loose { Equality::Strict } else { equality };
    Some(declared_table(config.table).column(
        &column.name,
        column.is_nullable,
        ColumnCodec { equality, ..column.ty.codec.clone() },
    ))
}

/// `LAST_NAME_FIRST_NAME_ASC`, or with mixed directions `SCORE_DESC_NAME_ASC`.
fn order_name(config: &TableConfig, order: &Order, last_descends: bool) -> String {
    let direction = |descends| if descends { "desc" } else { "asc" };
    let is_uniform = order.iter().all(|(_, descends)| *descends == last_descends);
    let mut words = Vec::new();
    for (column, descends) in order {
        let field = config.field_of(column).map_or("", |it| &it.name);
        words.push(format!(
            "{}{}",
            if field.starts_with('_') { "_" } else { "" },
            names::words(field)
        ));
        words.extend((!is_uniform).then(|| direction(*descends).to_owned()));
    }
    words.extend(order.is_empty().then(|| "primary_key".to_owned()));
    words.extend(is_uniform.then(|| direction(last_descends).to_owned()));
    words.join("_").to_uppercase()
}
