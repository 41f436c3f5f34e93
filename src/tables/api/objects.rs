//! Each table's type, its references to others, and its look-ups.

use async_graphql::{ID, Value};
use freshet_graphql::QUERY;

use super::{SchemaBuilder, Shared, fields, node, rows};
use crate::tables::{
    cached::Source,
    model::{Exposed, names_of},
};

pub fn define(schema: &mut SchemaBuilder, sources: &'static [Source], source: &'static Source) {
    let (served, table) = (source.served, source.served.table);
    let description = or(&table.comment, format!("A row of `{}`.", table.label));
    let mut object = schema.define(rows::type_of(source), description);
    object.implements(node::NODE);
    object.field("id", node::DESCRIPTION).computed(move |it| ID(node::id_of(source, it)));

    for (at, field) in served.fields.iter().enumerate() {
        fields::define(object.field(&field.name, describe(field)), source, at);
    }

    for relation in &served.relations {
        let target = &sources[relation.target];
        let description = format!(
            "The row of `{}` that {} refers to.",
            target.served.table.label,
            names_of(&relation.columns)
        );
        let field = object.field(&relation.name, description);
        if served.loss_among(&relation.columns).is_some() {
            field.optional(&rows::failing_finder(target, served, &relation.columns), |_| Some(()));
            continue;
        }
        let finder = rows::finder(target, target.way(&relation.target_columns));
        field.optional(&finder, move |it| {
            source.key_in(it, &relation.columns, &relation.target_columns)
        });
    }

    for (name, columns) in &served.lookups {
        let fields: &[_] =
            Vec::from_iter(columns.iter().filter_map(|it| served.field_of(it))).leak();
        let parameters: Vec<_> =
            fields.iter().map(|it| it.ty.scalar.leaf().parameter(&it.name, describe(it))).collect();
        let key = move |_: Shared, values: Vec<Value>| async move {
            rows::key_of(fields.iter().copied().zip(&values))
        };
        schema
            .extend(QUERY)
            .field(name, format!("The row of `{}` with this key, or null.", table.label))
            .takes(parameters)
            .lookup(&rows::finder(source, source.way(columns)), key);
    }
}

pub fn describe(Exposed { column, .. }: &Exposed) -> String {
    let description = or(&column.comment, format!("The column `{}`.", column.name));
    match &column.ty.labels[..] {
        [] => description,
        labels => format!("{description} One of `{}`.", labels.join("`, `")),
    }
}

fn or(comment: &str, otherwise: String) -> String {
    if comment.trim().is_empty() { otherwise } else { comment.to_owned() }
}
