//! Relay's `Node`. An id is a type's name and the values of its key, with `:` between.

use async_graphql::ID;
use freshet_cache::guest::Key;
use freshet_graphql::{AnyObject, Arg, Interface, QUERY, Shape};
use freshet_host::{Error, Result};
use futures_util::future::try_join_all;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::{
    backend::{SchemaBuilder, Shared},
    rows,
};
use crate::{
    cached::{Record, TableCache},
    model::TableConfig,
    structure::Column,
};

pub const NODE: Interface = Interface::named("Node");
pub const DESCRIPTION: &str = "Unique among all objects. `node` takes it.";

const ESCAPED: &AsciiSet = &CONTROLS.add(b':').add(b'%');
const MOST_IDS: usize = 100;

pub fn define(schema: &mut SchemaBuilder, caches: &'static [TableCache]) {
    schema.interface(NODE, "An object that can be fetched by its id.", &[("id", DESCRIPTION)]);
    let mut query = schema.extend(QUERY);
    query
        .field("node", "The object with this id, or null.")
        .takes(Arg::new("id", "An object's `id`."))
        .resolve(
            NODE.nullable(),
            move |cx: Shared, id: ID| async move { find(&cx, caches, &id).await },
        );
    query
        .field(
            "nodes",
            "The objects with these ids, in order, with null for each that is not found.",
        )
        .takes(Arg::new("ids", "Up to 100 ids."))
        .repeats_for_each("ids")
        .resolve(NODE.nullable().list(), move |cx: Shared, ids: Vec<ID>| async move {
            if ids.len() > MOST_IDS {
                return Err(Error::invalid("ids", format!("may have at most {MOST_IDS} ids")));
            }
            try_join_all(ids.iter().map(|id| find(&cx, caches, id))).await
        });
}

pub fn id_of(cache: &TableCache, record: &Record) -> String {
    let columns = cache.by_key[0].columns.iter();
    id_with(cache.config, columns.map(|it| cache.link(record, it).unwrap_or_default()))
}

/// The id of the row whose key has these values.
pub fn id_with<'a>(config: &TableConfig, texts: impl IntoIterator<Item = &'a str>) -> String {
    let mut id = config.type_name.clone();
    for text in texts {
        id.push(':');
        id.extend(utf8_percent_encode(text, ESCAPED));
    }
    id
}

/// `None` if no row of this table can have the id.
pub fn key_in(config: &TableConfig, id: &str) -> Option<Key> {
    let (values, columns) =
        (id.strip_prefix(&config.type_name)?.strip_prefix(':')?.split(':'), config.table.key());
    let part = |(column, it): (&&Column, &str)| {
        column.ty.part(&percent_decode_str(it).decode_utf8().ok()?)
    };
    columns
        .iter()
        .zip(values.clone())
        .map(part)
        .collect::<Option<_>>()
        .filter(|_| values.count() == columns.len())
}

async fn find(cx: &Shared, caches: &'static [TableCache], id: &str) -> Result<Option<AnyObject>> {
    let Some((cache, key)) = caches.iter().find_map(|it| Some((it, key_in(it.config, id)?))) else {
        return Ok(None);
    };
    let found = rows::find(cx, cache, &cache.by_key[0], &[key]).await?.pop().flatten();
    Ok(found.map(|record| AnyObject::new(rows::type_of(cache), record)))
}
