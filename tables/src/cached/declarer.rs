//! What the declarations of rows and of lists share.

use std::collections::HashMap;

use freshet_cache::{
    Catalog, runtime,
    runtime::{Filter, Listing},
};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    model::{Model, TableConfig, Test},
    names,
    structure::{Column, Table},
};

pub struct Declarer {
    pub model: &'static Model,
    pub catalog: Catalog,
    pub lists: HashMap<String, Listing>,
}

/// A declaration's name: its table for those who read a trace, and a hash of what tells it from others.
pub fn name_for(table: &Table, identity: &str) -> String {
    let hash = xxh3_64(format!("{} {identity}", table.label).as_bytes()) >> 16;
    format!("{}_{hash:012x}", format!("{:.17}", names::words(&table.name)).trim_end_matches('_'))
}

pub fn declared_table(table: &'static Table) -> runtime::Table {
    runtime::Table::new(table.schema.as_deref(), &table.name)
}

pub fn declared_column(table: &'static Table, column: &'static Column) -> runtime::Column {
    declared_table(table).column(&column.name, column.is_nullable, column.ty.codec.clone())
}

pub fn filter_of(config: &TableConfig) -> Vec<Filter> {
    let filter = |(column, test): &(&'static Column, Test)| match (
        declared_column(config.table, column),
        test,
    ) {
        (column, Test::Null) => column.is_null(true),
        (column, Test::NotNull) => column.is_null(false),
        (column, Test::Equal(value)) => column.equals(value.clone()),
    };
    config.conditions.iter().map(filter).collect()
}
