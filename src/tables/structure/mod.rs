//! What a database has: its tables, columns, indexes and foreign keys. This only reads.
//!
//! Each database answers the same four [`Questions`]. `sea-schema` is not used, since it lacks
//! PostgreSQL's plain indexes, comments, collations and partitions.

mod mysql;
mod postgres;
mod sqlite;

use std::collections::HashSet;

use sea_orm::{ConnectionTrait, DbBackend, DbErr, Statement};

use super::{
    APPLICATION, INTERNAL_SCHEMA,
    types::{ColumnType, FieldType, Scalar},
};

pub struct Structure {
    pub backend: DbBackend,
    pub tables: Vec<Table>,
}

#[derive(Default)]
pub struct Table {
    /// What the file calls it: its name, after its schema if that is not the default one.
    pub label: String,
    pub schema: Option<String>,
    pub name: String,
    pub comment: String,
    /// Why it cannot be served.
    pub obstacle: Option<String>,
    pub has_row_security: bool,
    /// It holds its rows' earlier states too, unseen by queries.
    pub is_versioned: bool,
    pub columns: Vec<Column>,
    /// The primary key comes first.
    pub indexes: Vec<Index>,
    pub foreign_keys: Vec<ForeignKey>,
}

#[derive(Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub comment: String,
    pub is_nullable: bool,
    /// Its type allows at most 255 characters.
    pub is_short: bool,
    /// It is computed as it is read, so no change shows its value.
    pub is_virtual: bool,
    /// It stands in for one that the file names, and that the table no longer has.
    pub is_lost: bool,
    pub ty: ColumnType,
}

#[derive(Default)]
pub struct Index {
    pub name: String,
    pub is_primary: bool,
    pub is_unique: bool,
    /// It orders every row, by nothing but whole columns.
    pub is_plain: bool,
    /// Each with whether it descends. An expression has no name.
    pub columns: Vec<(String, bool)>,
}

#[derive(Default)]
pub struct ForeignKey {
    name: String,
    pub columns: Vec<String>,
    /// A table's label.
    pub target: String,
    pub target_columns: Vec<String>,
    /// On MySQL, whether a change of the target may change this table, of which its log says nothing.
    pub acts_on_update: bool,
    pub acts_on_delete: bool,
}

/// Queries whose rows start with a table's label. Each value is text, and `1` stands for true.
struct Questions {
    /// Then schema, name, comment, obstacle, row security, versioned.
    tables: &'static str,
    /// Then name, comment, nullable, short, virtual, and four values for `column_type`.
    columns: &'static str,
    /// One row for each column, in order: index, primary, unique, plain, column, descending.
    indexes: &'static str,
    /// One row for each column, in order: key, column, target, its column, acts on update, on delete.
    foreign_keys: &'static str,
    column_type: fn([&str; 4]) -> ColumnType,
}

impl Structure {
    pub async fn read(db: &impl ConnectionTrait) -> Result<Self, DbErr> {
        let backend = db.get_database_backend();
        let questions = match backend {
            DbBackend::Postgres => postgres::QUESTIONS,
            DbBackend::MySql => mysql::QUESTIONS,
            _ => sqlite::QUESTIONS,
        };
        let mut structure = Self { backend, tables: Vec::new() };
        for [label, schema, name, comment, obstacle, secured, versioned] in
            ask(db, questions.tables).await?
        {
            let [schema, obstacle] =
                [schema, obstacle].map(|it| Some(it).filter(|it| !it.is_empty()));
            let (has_row_security, is_versioned) = (secured == "1", versioned == "1");
            if !name.starts_with(APPLICATION) && schema.as_deref() != Some(INTERNAL_SCHEMA) {
                structure.tables.push(Table {
                    label,
                    schema,
                    name,
                    comment,
                    obstacle,
                    has_row_security,
                    is_versioned,
                    ..Table::default()
                });
            }
        }
        structure.tables.sort_by(|a, b| a.label.cmp(&b.label));

        for [label, name, comment, nullable, short, computed, a, b, c, d] in
            ask(db, questions.columns).await?
        {
            let Some(table) = structure.table_mut(&label) else { continue };
            let ty = (questions.column_type)([&a, &b, &c, &d]);
            let [is_nullable, is_short, is_virtual] =
                [nullable, short, computed].map(|it| it == "1");
            let is_lost = false;
            table.columns.push(Column {
                name,
                comment,
                is_nullable,
                is_short,
                is_virtual,
                is_lost,
                ty,
            });
        }
        for [label, name, primary, unique, plain, column, descends] in
            ask(db, questions.indexes).await?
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
            ask(db, questions.foreign_keys).await?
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
            if backend == DbBackend::Sqlite {
                sqlite::complete(db, table).await?;
            }
            table.obstacle = table.obstacle.take().or_else(|| table.key_problem());
            table.obstacle = table.obstacle.take().or_else(|| table.unseen_cascade(&labels));
        }
        Ok(structure)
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

    /// SQL for about the number of bytes in a value, with `{}` for its column.
    pub fn length_of(&self, column: &Column) -> &'static str {
        let is_bytes = column.ty.scalar == Scalar::Base64 && !column.ty.is_list;
        match self.backend {
            DbBackend::Postgres if is_bytes => "CAST(octet_length({}) AS BIGINT)",
            DbBackend::Postgres => "CAST(octet_length(CAST({} AS TEXT)) AS BIGINT)",
            DbBackend::MySql => "CAST(LENGTH({}) AS SIGNED)",
            _ => "octet_length({})",
        }
    }

    pub fn null_text(&self) -> &'static str {
        if self.backend == DbBackend::MySql { "CAST(NULL AS CHAR)" } else { "CAST(NULL AS TEXT)" }
    }
}

impl Table {
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|it| it.name == name)
    }

    /// Whether the column is in a foreign key.
    pub fn refers_by(&self, column: &Column) -> bool {
        self.foreign_keys.iter().any(|it| it.columns.contains(&column.name))
    }

    /// `None` unless it is plain, and all its columns can be read.
    pub fn columns_of(&self, index: &Index) -> Option<Vec<&Column>> {
        index.columns.iter().map(|(name, _)| self.column(name).filter(|_| index.is_plain)).collect()
    }

    /// The sets of columns by which one row can be looked up.
    pub fn unique_keys(&self) -> impl Iterator<Item = Vec<&Column>> {
        let unique =
            self.indexes.iter().filter(|it| it.is_unique).filter_map(|it| self.columns_of(it));
        unique.filter(|columns| columns.iter().all(|it| it.ty.is_key()))
    }

    /// The primary key, or else a unique one that is never null. It is empty if there is neither.
    pub fn key(&self) -> Vec<&Column> {
        self.unique_keys()
            .find(|columns| columns.iter().all(|it| !it.is_nullable))
            .unwrap_or_default()
    }

    fn unseen_cascade(&self, labels: &HashSet<String>) -> Option<String> {
        let mut acting =
            self.foreign_keys.iter().filter(|it| it.acts_on_update || it.acts_on_delete);
        let target = &acting.find(|it| !labels.contains(&it.target))?.target;
        Some(format!(
            "a cascade may change it unseen, from `{target}`, which is in another database or closed to this user"
        ))
    }

    fn key_problem(&self) -> Option<String> {
        let problem = match self.indexes.iter().any(|it| it.is_primary) {
            true => "its primary key has a type or a prefix that cannot be a key here",
            false => "it has no primary key",
        };
        self.key().is_empty().then(|| problem.to_owned())
    }
}

impl Column {
    /// `recorded` is the type that its field has had, if that is known.
    pub fn lost(name: &str, recorded: Option<FieldType>) -> Self {
        let text = FieldType { scalar: Scalar::String, is_list: false, is_nullable: true };
        Self {
            name: name.to_owned(),
            comment: String::new(),
            is_nullable: true,
            is_short: true,
            is_virtual: false,
            is_lost: true,
            ty: ColumnType::lost(recorded.unwrap_or(text)),
        }
    }

    /// That of its field, unless the file says otherwise.
    pub fn field_type(&self) -> FieldType {
        FieldType::showing(&self.ty, self.is_nullable, self.ty.scalar)
    }

    pub fn may_be_long(&self) -> bool {
        !self.is_short && (self.ty.is_list || self.holds_text() && self.ty.scalar != Scalar::Uuid)
    }

    /// Any text or bytes, and not just an enum's labels.
    pub fn holds_text(&self) -> bool {
        matches!(self.ty.scalar, Scalar::String | Scalar::Uuid | Scalar::Json | Scalar::Base64)
            && self.ty.labels.is_empty()
    }
}

pub fn quote(backend: DbBackend, name: &str) -> String {
    let mark = if backend == DbBackend::MySql { "`" } else { "\"" };
    format!("{mark}{}{mark}", name.replace(mark, &mark.repeat(2)))
}

/// Null is read as empty text.
async fn ask<const N: usize>(
    db: &impl ConnectionTrait,
    sql: &str,
) -> Result<Vec<[String; N]>, DbErr> {
    let mut rows = Vec::new();
    for row in db.query_all_raw(Statement::from_string(db.get_database_backend(), sql)).await? {
        let mut texts = [const { String::new() }; N];
        for (at, text) in texts.iter_mut().enumerate() {
            *text = row.try_get_by_index::<Option<String>>(at)?.unwrap_or_default();
        }
        rows.push(texts);
    }
    Ok(rows)
}
