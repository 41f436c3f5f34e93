//! What mutations answer with. Rows are read as any others are, once the write shows.

use std::{collections::BTreeMap, sync::Arc};

use async_graphql::ID;
use freshet_graphql::{Shape, Type};
use futures_util::future::try_join_all;

use super::Kind;
use crate::{
    api::{
        backend::{SchemaBuilder, Shared},
        node, rows,
    },
    cached::TableCache,
    file::Verb,
    model::TableConfig,
    write::Written,
};

pub(super) fn type_of(kind: Kind, config: &TableConfig) -> Type<Written> {
    let start = if kind.verb() == Verb::Delete { "Delete" } else { "" };
    Type::new(format!("{start}{}Payload", kind.subject(config)))
}

pub(super) fn define(
    schema: &mut SchemaBuilder,
    cache: &'static TableCache,
    kinds: impl Iterator<Item = Kind>,
) {
    let (config, keyed) = (cache.config, &cache.by_key[0]);
    let ids = move |it: &Written| {
        Vec::from_iter(
            it.key_texts
                .iter()
                .map(|key| ID(node::id_with(config, key.iter().map(String::as_str)))),
        )
    };
    for (shape, kind) in
        BTreeMap::from_iter(kinds.map(|it| ((it.verb() == Verb::Delete, it.is_bulk()), it)))
    {
        let mut object = schema.define(
            type_of(kind, config),
            format!("What has been written to `{}`.", config.table.label),
        );
        if kind.is_bulk() {
            object.field("count", "The number of rows.").computed(|it| it.keys.len() as i32);
        }
        match shape {
            (true, false) => object
                .field("deletedId", "The `id` that the row had.")
                .computed(move |it| ids(it).swap_remove(0)),
            (true, true) => object.field("deletedIds", "The `id` that each had.").computed(ids),
            (false, false) => object
                .field("node", "The row as it is now, or null if you may not read that.")
                .optional(&rows::finder(cache, keyed), |it| it.keys.first().cloned()),
            (false, true) => {
                object.field("nodes", "Those that you may read, as they are now.").resolve_all(
                    rows::type_of(cache).list(),
                    move |cx: Shared, payloads: Vec<Arc<Written>>, ()| async move {
                        let found = try_join_all(
                            payloads.iter().map(|it| rows::find(&cx, cache, keyed, &it.keys)),
                        )
                        .await?;
                        Ok(found
                            .into_iter()
                            .map(|rows| rows.into_iter().flatten().collect())
                            .collect())
                    },
                )
            }
        }
    }
}
