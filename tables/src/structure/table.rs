//! A table, its columns, its indexes and its foreign keys.

use std::collections::HashSet;

use super::view::View;
use crate::types::{ColumnType, FieldType, Scalar};

#[derive(Default)]
pub struct Table {
    /// What the file calls it: its name, after its schema if that is not the default one.
    pub label: String,
    pub schema: Option<String>,
    pub name: String,
    pub comment: String,
    /// Why it cannot be read or followed.
    pub obstacle: Option<String>,
    pub view: Option<View>,
    pub has_row_security: bool,
    /// It holds its rows' earlier states too, unseen by queries.
    pub is_versioned: bool,
    /// On PostgreSQL, each `UPDATE` in the text of its triggers: the kind of statement that sets it off, and the name of its table.
    pub triggered_updates: Vec<(String, String)>,
    /// On SQLite, a row that breaks a unique key takes the other's place.
    pub replaces_on_conflict: bool,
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
    pub fill: Fill,
    pub ty: ColumnType,
}

/// What a column gets if an insert leaves it out.
#[derive(Debug, PartialEq)]
pub enum Fill {
    Null,
    Default,
    /// MySQL's `AUTO_INCREMENT`.
    Counter,
    /// The value of this SQL, on a database that does not return what it has inserted.
    Expression(String),
    /// A value of the database's own, and it takes no other.
    Always,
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
    pub(super) name: String,
    pub columns: Vec<String>,
    /// A table's label.
    pub target: String,
    pub target_columns: Vec<String>,
    /// On MySQL, whether a change of the target may change this table, of which its log says nothing.
    pub acts_on_update: bool,
    pub acts_on_delete: bool,
}

impl ForeignKey {
    /// One of a single column, which the database does not know of.
    pub fn assumed(column: &str, target: &str, target_column: &str) -> Self {
        let [columns, target_columns] = [column, target_column].map(|it| vec![it.to_owned()]);
        Self { columns, target: target.to_owned(), target_columns, ..Self::default() }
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

    /// Whether an `insert`, an `update` or a `delete` here is known to update the other, as it may to keep a count.
    pub fn updates_by_trigger(&self, statement: &str, other: &Self) -> bool {
        let mut updates = self.triggered_updates.iter();
        updates.any(|(on, name)| on == statement && name.eq_ignore_ascii_case(&other.name))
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

    pub(super) fn unseen_cascade(&self, labels: &HashSet<String>) -> Option<String> {
        let mut acting =
            self.foreign_keys.iter().filter(|it| it.acts_on_update || it.acts_on_delete);
        let target = &acting.find(|it| !labels.contains(&it.target))?.target;
        Some(format!(
            "a cascade may change it unseen, from `{target}`, which is in another database or closed to this user"
        ))
    }

    /// Why it cannot be served. A view gets its key from the file.
    pub fn unfitness(&self) -> Option<&str> {
        let problem = match self.indexes.iter().any(|it| it.is_primary) {
            true => "its primary key has a type or a prefix that cannot be a key here",
            false => "it has no primary key",
        };
        self.obstacle
            .as_deref()
            .or((self.view.is_none() && self.key().is_empty()).then_some(problem))
    }

    /// Takes these columns of a view for its primary key.
    pub fn assume_key(&mut self, names: &[&String]) {
        let is_in_key = |it: &&mut Column| names.contains(&&it.name);
        self.columns.iter_mut().filter(is_in_key).for_each(|it| it.is_nullable = false);
        let columns = names.iter().map(|it| ((*it).clone(), false)).collect();
        let (is_primary, is_unique, is_plain) = (true, true, true);
        self.indexes
            .insert(0, Index { name: String::new(), is_primary, is_unique, is_plain, columns });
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
            fill: Fill::Null,
            ty: ColumnType::lost(recorded.unwrap_or(text)),
        }
    }

    /// That of its field, unless the file says otherwise.
    pub fn field_type(&self) -> FieldType {
        FieldType::showing(&self.ty, self.is_nullable, self.ty.scalar)
    }

    /// Whether an insert must give it.
    pub fn is_required(&self) -> bool {
        !self.is_nullable && self.fill == Fill::Null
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

impl Fill {
    /// From a word of the catalog, or from `=` and an expression.
    pub(super) fn named(name: &str) -> Self {
        match name {
            "default" => Self::Default,
            "counter" => Self::Counter,
            "always" => Self::Always,
            _ => name.strip_prefix('=').map_or(Self::Null, |it| Self::Expression(it.to_owned())),
        }
    }
}
