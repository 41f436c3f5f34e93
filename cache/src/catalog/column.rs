//! SeaORM's tables and columns, as plain values.

use std::fmt;

use sea_orm::{
    ColumnTrait, EntityName, EntityTrait, IdenStatic, Iterable, PrimaryKeyToColumn, Value,
};

use super::ensure;
use crate::{Key, scalar::Kind};

/// A column of a SeaORM entity, such as `product::Column::Price`.
pub trait EntityColumn: ColumnTrait<EntityName: EntityTrait> {}

impl<C: ColumnTrait<EntityName: EntityTrait>> EntityColumn for C {}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Table {
    pub schema: Option<String>,
    pub name: &'static str,
    pub primary_key: Vec<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Column {
    pub table: Table,
    pub name: &'static str,
    pub kind: Option<Kind>,
    pub nullable: bool,
    pub unique: bool,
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
        };
        Self {
            table,
            name: column.as_str(),
            kind: Kind::of(def.get_column_type()),
            nullable: def.is_null(),
            unique: def.is_unique(),
        }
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
