//! Each table's type, its references to others, and its look-ups.

use async_graphql::{ID, Value};
use freshet_graphql::{QUERY, Shape};

use super::{
    backend::{SchemaBuilder, Shared},
    fields, node, rows, values,
};
use crate::{
    cached::{TableCache, access},
    model::{Exposed, names_of},
    structure::Column,
};

pub fn define(
    schema: &mut SchemaBuilder,
    caches: &'static [TableCache],
    cache: &'static TableCache,
) {
    let (config, table) = (cache.config, cache.config.table);
    let description = or(&table.comment, format!("A row of `{}`.", table.label));
    let mut object = schema.define(rows::type_of(cache), description);
    object.implements(node::NODE);
    object.field("id", node::DESCRIPTION).computed(move |it| ID(node::id_of(cache, it)));

    for (at, field) in config.fields.iter().enumerate() {
        fields::define(object.field(&field.name, describe(field)), cache, at);
    }

    for relation in &config.relations {
        let target = &caches[relation.target];
        let description = format!(
            "The row of `{}` that {} refers to.",
            target.config.table.label,
            names_of(&relation.columns)
        );
        let field = object.field(&relation.name, description);
        if config.loss_among(&relation.columns).is_some() {
            field.optional(&rows::failing_finder(target, config, &relation.columns), |_| Some(()));
            continue;
        }
        let finder = rows::finder(target, target.rows_by(&relation.target_columns));
        field.optional(&finder, move |it| {
            cache.key_in(it, &relation.columns, &relation.target_columns)
        });
    }

    for (name, columns) in &config.lookups {
        let fields: &[_] =
            Vec::from_iter(columns.iter().filter_map(|it| config.field_of(it))).leak();
        let parameters: Vec<_> =
            fields.iter().map(|it| it.ty.scalar.leaf().parameter(&it.name, describe(it))).collect();
        let key = move |_: Shared, values: Vec<Value>| async move {
            values::key_of(fields.iter().copied().zip(&values))
        };
        schema
            .extend(QUERY)
            .field(name, format!("The row of `{}` with this key, or null.", table.label))
            .takes(parameters)
            .lookup(&rows::finder(cache, cache.rows_by(columns)), key);
    }
}

pub fn define_viewer(schema: &mut SchemaBuilder, cache: &'static TableCache) {
    schema
        .extend(QUERY)
        .field("viewer", "The user whom the token leads to, or null without a token.")
        .resolve(rows::type_of(cache).nullable(), move |cx: Shared, ()| async move {
            access::rows::of_viewer(&cx, cache).await
        });
}

pub fn describe(Exposed { column, reveal, .. }: &Exposed) -> String {
    describe_column(column)
        + if reveal.is_some() { " It is null for those who may not see it." } else { "" }
}

pub fn describe_column(column: &Column) -> String {
    let description = or(&column.comment, format!("The column `{}`.", column.name));
    match &column.ty.labels[..] {
        [] => description,
        labels => format!("{description} One of `{}`.", labels.join("`, `")),
    }
}

fn or(comment: &str, otherwise: String) -> String {
    if comment.trim().is_empty() { otherwise } else { comment.to_owned() }
}
