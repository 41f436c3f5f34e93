//! Reads a database's catalog.

use std::collections::HashSet;

use freshet_cache::{Pool, sql::quote};
use sea_orm::{ConnectionTrait, DbBackend, DbErr};

use super::{
    dialect::{Dialect, ask},
    table::{Column, Fill, ForeignKey, Index, Table},
    view::View,
};
use crate::{
    own_names::{APPLICATION, INTERNAL_SCHEMA},
    types::Scalar,
};

pub struct Structure {
    pub backend: DbBackend,
    pub dialect: &'static dyn Dialect,
    pub tables: Vec<Table>,
}

impl Structure {
    pub async fn read(db: &Pool, dialect: &'static dyn Dialect) -> Result<Self, DbErr> {
        let (backend, queries) = (db.get_database_backend(), dialect.catalog());
        let mut structure = Self { backend, dialect, tables: Vec::new() };
        for [
            label,
            schema,
            name,
            comment,
            obstacle,
            secured,
            versioned,
            view,
            triggered,
            replacing,
        ] in ask(db, queries.tables).await?
        {
            let [schema, obstacle] =
                [schema, obstacle].map(|it| Some(it).filter(|it| !it.is_empty()));
            let (has_row_security, is_versioned) = (secured == "1", versioned == "1");
            let triggered = triggered.split_whitespace().filter_map(|it| it.split_once(':'));
            if !name.starts_with(APPLICATION) && schema.as_deref() != Some(INTERNAL_SCHEMA) {
                structure.tables.push(Table {
                    label,
                    schema,
                    name,
                    comment,
                    obstacle,
                    has_row_security,
                    is_versioned,
                    triggered_updates: triggered
                        .map(|(on, name)| (on.to_owned(), name.to_owned()))
                        .collect(),
                    replaces_on_conflict: replacing == "1",
                    view: (view == "1").then(View::default),
                    ..Table::default()
                });
            }
        }
        structure.tables.sort_by(|a, b| a.label.cmp(&b.label));

        for [label, name, comment, nullable, short, computed, fill, a, b, c, d, e] in
            ask(db, queries.columns).await?
        {
            let Some(table) = structure.table_mut(&label) else { continue };
            let ty = (queries.column_type)([&a, &b, &c, &d, &e]);
            let [is_nullable, is_short, is_virtual] =
                [nullable, short, computed].map(|it| it == "1");
            let (is_lost, fill) = (false, Fill::named(&fill));
            table.columns.push(Column {
                name,
                comment,
                is_nullable,
                is_short,
                is_virtual,
                is_lost,
                fill,
                ty,
            });
        }
        for [label, name, primary, unique, plain, column, descends] in
            ask(db, queries.indexes).await?
        {
            let Some(table) = structure.table_mut(&label) else { continue };
            if table.indexes.last().is_none_or(|it| it.name != name) {
                let (is_primary, is_unique) = (primary == "1", unique == "1");
                table.indexes.push(Index {
                    name,
                    is_primary,
                    is_unique,
                    is_plain: true,
                    ..Index::default()
                });
            }
            let index = table.indexes.last_mut().expect("one has been added");
            index.is_plain &= plain == "1" && !column.is_empty();
            index.columns.push((column, descends == "1"));
        }
        for [label, name, column, target, target_column, update, delete] in
            ask(db, queries.foreign_keys).await?
        {
            let Some(table) = structure.table_mut(&label) else { continue };
            if table.foreign_keys.last().is_none_or(|it| it.name != name) {
                let (acts_on_update, acts_on_delete) = (update == "1", delete == "1");
                table.foreign_keys.push(ForeignKey {
                    name,
                    target,
                    acts_on_update,
                    acts_on_delete,
                    ..ForeignKey::default()
                });
            }
            let key = table.foreign_keys.last_mut().expect("one has been added");
            key.columns.push(column);
            key.target_columns.push(target_column);
        }

        let labels: HashSet<_> = structure.tables.iter().map(|it| it.label.clone()).collect();
        for table in &mut structure.tables {
            table.indexes.sort_by_key(|index| !index.is_primary);
            dialect.complete(db, table).await?;
            table.obstacle = table.obstacle.take().or_else(|| table.unseen_cascade(&labels));
        }
        structure.look_into_views(db).await?;
        Ok(structure)
    }

    async fn look_into_views(&mut self, db: &Pool) -> Result<(), DbErr> {
        if self.tables.iter().all(|it| it.view.is_none()) {
            return Ok(());
        }
        let definitions = self.dialect.views(db, &self.tables).await?;
        for at in 0..self.tables.len() {
            if self.tables[at].view.is_some() {
                self.tables[at].view =
                    Some(View::of(&self.tables[at].label, &definitions, &self.tables));
            }
        }
        Ok(())
    }

    pub fn table(&self, label: &str) -> Option<&Table> {
        self.place_of(label).map(|at| &self.tables[at])
    }

    pub fn table_mut(&mut self, label: &str) -> Option<&mut Table> {
        self.place_of(label).map(|at| &mut self.tables[at])
    }

    fn place_of(&self, label: &str) -> Option<usize> {
        self.tables.binary_search_by(|it| it.label.as_str().cmp(label)).ok()
    }

    pub fn quote(&self, name: &str) -> String {
        quote(self.backend, name)
    }

    /// A table's name in SQL, after its schema.
    pub fn qualified(&self, table: &Table) -> String {
        let parts = table.schema.iter().chain([&table.name]);
        Vec::from_iter(parts.map(|it| self.quote(it))).join(".")
    }

    /// SQL for about the number of bytes in a value, with `{}` for its column.
    pub fn length_of(&self, column: &Column) -> &'static str {
        self.dialect.length_of(column.ty.scalar == Scalar::Base64 && !column.ty.is_list)
    }
}
