//! Each table's type, its references to others, and its look-ups.

use async_graphql::{ID, Value};
use freshet_graphql::{Code, Error, QUERY, runtime::Leaf};

use super::{SchemaBuilder, Shared, node, rows};
use crate::tables::{
    cached::Source,
    model::{Exposed, names_of},
    types::Scalar,
};

pub fn define(schema: &mut SchemaBuilder, sources: &'static [Source], source: &'static Source) {
    let (served, table) = (source.served, source.served.table);
    let description = or(&table.comment, format!("A row of `{}`.", table.label));
    let mut object = schema.define(rows::type_of(source), description);
    object.implements(node::NODE);
    object.field("id", node::DESCRIPTION).computed(move |it| ID(node::id_of(source, it)));

    for (at, field) in served.fields.iter().enumerate() {
        let mut defined = object.field(&field.name, describe(field));
        if matches!(field.scalar, Scalar::String | Scalar::Json | Scalar::Base64) {
            defined = defined.long();
        }
        defined.raw(&leaf_of(field), move |it| {
            let problem = || {
                format!(
                    "the value of `{}.{}` does not fit the type of this field",
                    table.label, field.column.name
                )
            };
            it.field(at).ok_or_else(|| Error::new(Code::InternalServerError, problem()))
        });
    }

    for relation in &served.relations {
        let target = &sources[relation.target];
        let description = format!(
            "The row of `{}` that {} refers to.",
            target.served.table.label,
            names_of(&relation.columns)
        );
        let finder = rows::finder(target, target.way(&relation.target_columns));
        object.field(&relation.name, description).optional(&finder, move |it| {
            source.key_in(it, &relation.columns, &relation.target_columns)
        });
    }

    for (name, columns) in &served.lookups {
        let fields: &[_] =
            Vec::from_iter(columns.iter().filter_map(|it| served.field_of(it))).leak();
        let parameters: Vec<_> =
            fields.iter().map(|it| it.scalar.leaf().parameter(&it.name, describe(it))).collect();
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

/// A field whose value may not fit is nullable, so that its error is its own.
fn leaf_of(Exposed { column, scalar, .. }: &Exposed) -> Leaf {
    let holds_any = matches!(scalar, Scalar::String | Scalar::Decimal) && !column.ty.is_list;
    let may_not_fit = !holds_any && (column.ty.may_not_fit || *scalar != column.ty.scalar);
    let leaf =
        if column.ty.is_list { scalar.leaf().nullable_if(true).list() } else { scalar.leaf() };
    leaf.nullable_if(column.is_nullable || may_not_fit)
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
