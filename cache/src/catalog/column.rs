//! SeaORM's tables and columns, as plain values.

use std::{fmt, sync::Arc};

use sea_orm::{
    ColumnTrait, EntityName, EntityTrait, IdenStatic, Iterable, PrimaryKeyToColumn, Value,
};

use super::verdict::ensure;
use crate::{Key, scalar::Kind};

/// A column of a SeaORM entity, such as `product::Column::Price`.
pub trait EntityColumn: ColumnTrait<EntityName: EntityTrait> {}

impl<C: ColumnTrait<EntityName: EntityTrait>> EntityColumn for C {}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Table {
    pub schema: Option<String>,
    pub name: &'static str,
    pub primary_key: Vec<&'static str>,
    /// The other columns that are each a key.
    pub unique: Vec<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Column {
    pub table: Table,
    pub name: &'static str,
    pub kind: Option<Kind>,
    pub nullable: bool,
    pub unique: bool,
    /// `None` for an entity's column, whose kind says how it is read.
    pub codec: Option<Arc<ColumnCodec>>,
}

/// How a column of any type travels as an integer or as text. Each is SQL, with `{}` for its operand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ColumnCodec {
    /// Gives a value's one form, whatever the session's settings. Changes are reported in it too.
    pub read: String,
    /// Turns that form back into what the column compares with.
    pub bound: String,
    /// Does that for a test of equality, if `bound` would go wrong there after a migration.
    pub matched: Option<String>,
    /// Whether the form is an integer, and not text.
    pub is_integer: bool,
    /// Whether the forms sort as the database sorts the values.
    pub keeps_order: bool,
    /// What it takes to be in a partition.
    pub equality: Equality,
}

/// How a column is compared with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Equality {
    /// Equal values have one form.
    Exact,
    /// The database equates different forms, such as `a` and `A`, and so shall its lists.
    Loose,
    /// The database equates different forms, and its lists must not.
    Strict,
}

impl ColumnCodec {
    /// Fills in an operand.
    pub fn apply(template: &str, operand: &str) -> String {
        template.replace("{}", operand)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Condition {
    pub column: Column,
    pub test: Test,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test {
    Null,
    NotNull,
    Compare(&'static str, Value),
}

impl Column {
    pub fn of<C: EntityColumn>(column: C) -> Self {
        Self::in_entity::<C::EntityName>(column)
    }

    pub fn all<E: EntityTrait>() -> impl Iterator<Item = Self> {
        E::Column::iter().map(Self::in_entity::<E>)
    }

    fn in_entity<E: EntityTrait>(column: impl ColumnTrait) -> Self {
        let (entity, def) = (E::default(), column.def());
        let table = Table {
            schema: EntityName::schema_name(&entity).map(str::to_owned),
            name: entity.table_name(),
            primary_key: E::PrimaryKey::iter().map(|key| key.into_column().as_str()).collect(),
            unique: E::Column::iter()
                .filter(|it| it.def().is_unique())
                .map(|it| it.as_str())
                .collect(),
        };
        Self {
            table,
            name: column.as_str(),
            kind: Kind::of(def.get_column_type()),
            nullable: def.is_null(),
            unique: def.is_unique(),
            codec: None,
        }
    }

    /// Whether it is an entity's column of text, which has whatever collation its table gave it.
    pub fn is_plain_text(&self) -> bool {
        self.kind == Some(Kind::Text) && self.codec.is_none()
    }

    pub fn equality(&self) -> Option<Equality> {
        self.codec.as_ref().map(|it| it.equality)
    }

    /// The type of a key's or an order's column, which validation has shown to have one.
    pub fn checked_kind(&self) -> Kind {
        self.kind.unwrap_or(Kind::Text)
    }
}

impl Table {
    /// Whether at most one row has any given values in `columns`.
    pub fn is_identified_by<'a>(&self, columns: impl Iterator<Item = &'a Column> + Clone) -> bool {
        let mut own = columns.filter(|column| column.table == *self);
        self.primary_key.iter().all(|key| own.clone().any(|column| column.name == *key))
            || own.any(|column| column.unique)
    }
}

pub(super) fn check_key<'a, K: Key>(
    role: &str,
    columns: impl IntoIterator<Item = &'a Column>,
) -> Result<(), String> {
    let columns: Vec<_> = columns.into_iter().collect();
    ensure(columns.iter().map(|column| column.kind).eq(K::kinds().into_iter().map(Some)), || {
        let names: Vec<_> = columns.iter().map(ToString::to_string).collect();
        format!(
            "its {role} type `{}` does not match the columns [{}]; give it one integer, String, Uuid or bool for each",
            std::any::type_name::<K>(),
            names.join(", ")
        )
    })
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.table.name, self.name)
    }
}
