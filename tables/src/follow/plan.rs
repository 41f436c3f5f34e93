//! What a source must report of each table.

use std::collections::{BTreeMap, BTreeSet};

use freshet_cache::{Catalog, guest::Followed};

use crate::{
    model::{Columns, Model},
    structure::Table,
};

pub struct Plan {
    /// In the order that the cache knows them by.
    pub tables: Vec<Watched>,
    /// Differs between any two servers that cannot share an epoch.
    pub fingerprint: String,
    /// Of each table that the file serves, whether the database has it or not, and of all that its rules and views read.
    pub labels: BTreeSet<String>,
    pub field_types: BTreeMap<String, String>,
}

pub struct Watched {
    pub table: &'static Table,
    /// An update says which of these it has changed.
    pub compared: Columns,
    /// A change gives the old and the new values of these.
    pub logged: Columns,
}

impl Plan {
    pub fn of(model: &'static Model, catalog: &Catalog) -> Self {
        let watched = |Followed { schema, name, compared, logged }| {
            let table =
                model.structure.tables.iter().find(|it| it.name == name && it.schema == schema);
            let table = table.expect("only the database's tables are declared");
            let column = |name| table.column(name).expect("only its columns are declared");
            let columns = |names: Vec<_>| names.into_iter().map(column).collect();
            Watched { table, compared: columns(compared), logged: columns(logged) }
        };
        let tables = model.tables_read();
        let views = tables.iter().filter_map(|it| it.view.as_ref());
        let read = views.flat_map(|view| view.tables.keys().chain(&view.views));
        Self {
            tables: catalog.followed().into_iter().map(watched).collect(),
            fingerprint: catalog.guest_fingerprint(model.structure.backend),
            labels: model
                .file
                .config()
                .map(|(label, _)| label.get_ref())
                .chain(tables.iter().map(|it| &it.label))
                .chain(read)
                .cloned()
                .collect(),
            field_types: model.field_types(),
        }
    }
}

/// Logs each field that clients have known by another type.
pub fn report_retypings(before: &BTreeMap<String, String>, now: &BTreeMap<String, String>) {
    for (field, now) in now {
        if let Some(before) = before.get(field).filter(|before| *before != now) {
            tracing::warn!("the type of the field `{field}` has changed from {before} to {now}");
        }
    }
}

/// Past this many rows, a transaction counts as having changed their whole table.
pub const ROWS_PER_TRANSACTION: usize = 2000;
