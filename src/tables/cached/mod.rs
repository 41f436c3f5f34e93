//! Declares the model's rows and lists to the cache. `record` is a cached row, and `lists` has the lists.

mod lists;
mod record;

use std::collections::HashMap;

use freshet_cache::{
    Catalog, Rows,
    runtime::{self, Filter, Key, Listing},
};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    APPLICATION,
    model::{Columns, Model, Served, Test},
    names,
    structure::{Column, Table},
};
pub use lists::Choice;
use record::Contents;
pub use record::Record;

/// What is cached of one table.
pub struct Source {
    pub served: &'static Served,
    /// The columns of each [`Record`]'s links.
    pub links: Columns,
    /// The first is by the table's key.
    pub ways: Vec<Way>,
    /// For each field whose values may be long, the records of those, by the table's key.
    pub long_values: Vec<Option<Way>>,
    pub choices: Vec<Choice>,
    /// One for each of its junctions.
    pub junctions: Vec<Listing>,
}

/// Its rows by one unique key.
pub struct Way {
    pub columns: Columns,
    pub rows: Rows<Key, Record>,
    /// Where the database equates different texts, this finds the row that another spelling means.
    pub respelling: Option<Listing>,
}

struct Declaring {
    model: &'static Model,
    catalog: Catalog,
    lists: HashMap<String, Listing>,
}

/// The sources are in the order of the model's tables.
pub fn declare(model: &'static Model) -> (Catalog, &'static [Source]) {
    let mut declaring =
        Declaring { model, catalog: Catalog::guest(APPLICATION), lists: HashMap::new() };
    let sources: Vec<_> = (0..model.tables.len()).map(|place| declaring.source(place)).collect();
    (declaring.catalog, sources.leak())
}

impl Source {
    /// A row's text in one of the `links`, or `None` for null.
    pub fn link<'a>(&self, record: &'a Record, column: &Column) -> Option<&'a str> {
        record.link(self.links.iter().position(|it| std::ptr::eq(*it, column))?)
    }

    /// The key that a row's `columns` hold, for the columns `far` that they are equal to.
    pub fn key_in(&self, record: &Record, columns: &Columns, far: &Columns) -> Option<Key> {
        columns.iter().zip(far).map(|(own, far)| far.ty.part(self.link(record, own)?)).collect()
    }

    pub fn way(&self, columns: &Columns) -> &Way {
        self.ways.iter().find(|it| it.columns == *columns).expect("each key in use is declared")
    }
}

impl Declaring {
    fn source(&mut self, place: usize) -> Source {
        let (served, links) = (&self.model.tables[place], self.model.links_of(place));
        let whole = Contents { served, links: links.clone(), only: None };
        let ways = self.model.keys_of(place).into_iter().map(|key| Way {
            rows: self.rows(&key, whole.clone()),
            respelling: self.respelling(served, &key),
            columns: key,
        });
        let ways = ways.collect();
        let long_values = (0..served.fields.len()).map(|at| {
            let (columns, alone) =
                (served.table.key(), Contents { only: Some(at), ..whole.clone() });
            let rows = whole.measures(at).then(|| self.rows(&columns, alone))?;
            Some(Way { columns, rows, respelling: None })
        });
        Source {
            served,
            ways,
            long_values: long_values.collect(),
            choices: self.choices(served),
            junctions: served.junctions.iter().map(|it| self.junction(served, it)).collect(),
            links,
        }
    }

    fn rows(&mut self, key: &Columns, contents: Contents) -> Rows<Key, Record> {
        let Contents { served, only, .. } = contents;
        let types = Vec::from_iter(served.fields.iter().map(|it| (it.ty.scalar, it.ty.is_list)));
        let names = Vec::from_iter(key.iter().map(|it| &it.name));
        let name = name_for(served.table, &format!("{names:?} {types:?} {only:?}"));

        let key = key.iter().map(|it| spelt(served.table, it)).collect();
        let select = contents.select(self.model.structure);
        let build = move |row: &_| Ok(contents.read(row));
        self.catalog.runtime_rows(&name, (key, filter_of(served)), &select, build)
    }
}

/// A declaration's name: its table for those who read a trace, and a hash of what tells it from others.
fn name_for(table: &Table, identity: &str) -> String {
    let hash = xxh3_64(format!("{} {identity}", table.label).as_bytes()) >> 16;
    format!("{}_{hash:012x}", format!("{:.17}", names::words(&table.name)).trim_end_matches('_'))
}

fn declared(table: &'static Table) -> runtime::Table {
    runtime::Table::new(table.schema.as_deref(), &table.name)
}

fn spelt(table: &'static Table, column: &'static Column) -> runtime::Column {
    declared(table).column(&column.name, column.is_nullable, column.ty.spelling.clone())
}

fn filter_of(served: &Served) -> Vec<Filter> {
    let filter =
        |(column, test): &(&'static Column, Test)| match (spelt(served.table, column), test) {
            (column, Test::Null) => column.is_null(true),
            (column, Test::NotNull) => column.is_null(false),
            (column, Test::Equal(value)) => column.equals(value.clone()),
        };
    served.conditions.iter().map(filter).collect()
}
