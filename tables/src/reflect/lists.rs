//! The filters and orders that a table's indexes can serve.

use super::syntax::{array, text};
use crate::{
    credentials::Credentials,
    structure::{Column, Table},
    types::Scalar,
};

pub fn of(table: &Table, credentials: &Credentials) -> Vec<String> {
    let (mut lists, key) = (Vec::new(), table.key());
    let is_grouping = |column: &&&Column| {
        table.refers_by(column)
            || column.ty.scalar == Scalar::Boolean
            || !column.ty.labels.is_empty()
    };
    for index in &table.indexes {
        let Some(columns) = table.columns_of(index) else { continue };
        if columns.iter().any(|it| credentials.are_in(table, it) || !it.ty.is_ordered) {
            continue;
        }
        let grouping = columns.iter().take_while(is_grouping).count();
        for split in if grouping == 0 { [0, 1] } else { [1, grouping] } {
            let (filter, order) = columns.split_at(split);
            let is_one_row = index.is_unique && order.is_empty();
            let is_key_order = key.ends_with(order) && key.iter().all(|it| columns.contains(it));
            if is_one_row
                || filter.is_empty() && is_key_order
                || !filter.iter().all(|it| it.ty.is_key())
            {
                continue;
            }
            let terms = index.columns[split..].iter().map(|(name, descends)| {
                text(&format!("{name}{}", if *descends { " desc" } else { "" }))
            });
            let order = (!order.is_empty() && !is_key_order)
                .then(|| format!("order = [{}]", Vec::from_iter(terms).join(", ")));
            let filter = (!filter.is_empty()).then(|| format!("filter = {}", array(filter)));
            let list =
                format!("{{ {} }}", Vec::from_iter(filter.into_iter().chain(order)).join(", "));
            if !lists.contains(&list) {
                lists.push(list);
            }
        }
    }
    lists
}
