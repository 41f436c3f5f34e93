//! A hash that differs between any two catalogs that cannot share a log or cached values.
//!
//! It is stored with the triggers. What goes into it is written out here, so that no change of a private type
//! makes an application install them again.

use sea_orm::DbBackend;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use crate::{
    Catalog,
    catalog::{FunctionDef, ListDef, Partition, RowsDef, VersionedTable, ViewDef},
    encoding::Direction,
    process::lease::LEASE,
    query::{Column, Condition},
    sql::Renderer,
    tracking::Tracked,
};

/// Raise it when the format of anything in Redis or in the log changes, or what a declaration has logged.
const PROTOCOL: u32 = 3;

pub(crate) fn of(catalog: &Catalog, tables: &[Tracked], backend: DbBackend) -> String {
    let renderer = &Renderer::new(backend);
    let dependents = (catalog.functions.iter().map(function))
        .chain(catalog.versioned.iter().map(versioned))
        .chain(catalog.views.iter().map(view));
    let form = json!([
        PROTOCOL,
        LEASE.as_millis(),
        Vec::from_iter(tables.iter().map(table)),
        Vec::from_iter(catalog.rows.iter().map(|def| rows(renderer, def))),
        Vec::from_iter(catalog.lists.iter().map(|def| list(renderer, def))),
        Vec::from_iter(dependents),
    ]);
    format!("{:032x}", xxh3_128(form.to_string().as_bytes()))
}

fn table(Tracked { table, .. }: &Tracked) -> Value {
    json!([table.schema, table.name, table.primary_key, table.unique])
}

fn rows(renderer: &Renderer, def: &RowsDef) -> Value {
    let select = renderer.backend.build(&def.select).to_string();
    json!([
        def.name,
        columns(&def.key),
        columns(&def.sources),
        select,
        filter(renderer, &def.filter)
    ])
}

fn list(renderer: &Renderer, def: &ListDef) -> Value {
    let pair = |(near, far): &(Column, Column)| columns([near, far]);
    let term =
        |(it, direction): &(Column, Direction)| (column(it), *direction == Direction::Descending);
    json!([
        def.name,
        def.join.as_ref().map(pair),
        // Without it, each application with a list would have to install its triggers again.
        [],
        columns(def.partition_columns()),
        matches!(def.partition, Partition::Ranges { .. }),
        filter(renderer, &def.filter),
        Vec::from_iter(def.order.iter().map(term)),
        def.id_length,
        def.window,
    ])
}

fn function(def: &FunctionDef) -> Value {
    let watches = def.watches.iter().map(|it| [columns(&it.columns), columns(&it.partition)]);
    json!([def.name, def.lifetime.map(|it| it.as_millis().to_string()), Vec::from_iter(watches)])
}

fn versioned(def: &VersionedTable) -> Value {
    json!([columns(&def.columns), columns(&def.anchors)])
}

fn view(ViewDef { table, reads }: &ViewDef) -> Value {
    let reads = reads.as_ref().map(|reads| {
        Vec::from_iter(
            reads.iter().map(|(table, it)| json!([table.schema, table.name, columns(it)])),
        )
    });
    json!([table.schema, table.name, reads])
}

fn filter(renderer: &Renderer, conditions: &[Condition]) -> Value {
    conditions.iter().map(|it| json!([column(&it.column), renderer.condition(it, "")])).collect()
}

fn columns<'a>(columns: impl IntoIterator<Item = &'a Column>) -> Value {
    columns.into_iter().map(column).collect()
}

fn column(it: &Column) -> Value {
    let codec = it
        .codec
        .as_ref()
        .map(|it| json!([it.read, it.bound, it.matched, it.sorting as u8, it.equality as u8]));
    json!([
        it.table.schema,
        it.table.name,
        it.name,
        it.kind.map(|kind| kind as u8),
        it.nullable,
        codec
    ])
}
