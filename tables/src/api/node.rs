//! Relay's `Node`. An id is a type's name and the values of its key, with `:` between.

use async_graphql::ID;
use freshet_graphql::{AnyObject, Arg, Interface, QUERY, Shape};
use freshet_host::{Error, Result};
use futures_util::future::try_join_all;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::{
    backend::{SchemaBuilder, Shared},
    rows,
};
use crate::cached::{Record, TableCache};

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
    let mut id = cache.config.type_name.clone();
    for column in &cache.by_key[0].columns {
        id.push(':');
        id.extend(utf8_percent_encode(cache.link(record, column).unwrap_or_default(), ESCAPED));
    }
    id
}

async fn find(cx: &Shared, caches: &'static [TableCache], id: &str) -> Result<Option<AnyObject>> {
    let (type_name, values) = id.split_once(':').unwrap_or_default();
    let Some(cache) = caches.iter().find(|it| it.config.type_name == type_name) else {
        return Ok(None);
    };
    let (keyed, values) = (&cache.by_key[0], values.split(':'));
    let parts = keyed
        .columns
        .iter()
        .zip(values.clone())
        .map(|(column, it)| column.ty.part(&percent_decode_str(it).decode_utf8().ok()?));
    let Some(key) = parts.collect::<Option<_>>().filter(|_| values.count() == keyed.columns.len())
    else {
        return Ok(None);
    };
    let found = rows::find(cx, cache, keyed, &[key]).await?.pop().flatten();
    Ok(found.map(|record| AnyObject::new(rows::type_of(cache), record)))
}
