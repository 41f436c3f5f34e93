//! Tables and columns as plain values: those of SeaORM's entities, and those that are known only at run time.

use std::{
    fmt,
    hash::{Hash, Hasher},
    sync::Arc,
};

use sea_orm::{ColumnTrait, EntityName, EntityTrait, IdenStatic, Iterable, PrimaryKeyToColumn};

use super::codec::{ColumnCodec, Equality, Sorting};
use crate::scalar::Kind;

/// A column of a SeaORM entity, such as `product::Column::Price`.
pub trait EntityColumn: ColumnTrait<EntityName: EntityTrait> {}

impl<C: ColumnTrait<EntityName: EntityTrait>> EntityColumn for C {}

/// A table or a view.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    pub(crate) name: &'static str,
    pub(crate) schema: Option<Arc<str>>,
    pub(crate) primary_key: Arc<[&'static str]>,
    /// The other columns that are each a key.
    pub(crate) unique: Arc<[&'static str]>,
}

/// A column, from which [conditions](super::Predicate) and [orders](super::Term) are made. Clones are cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub(crate) name: &'static str,
    pub(crate) table: Table,
    pub(crate) kind: Option<Kind>,
    pub(crate) nullable: bool,
    pub(crate) unique: bool,
    /// `None` for an entity's column, whose kind says how it is read.
    pub(crate) codec: Option<Arc<ColumnCodec>>,
}

impl Table {
    /// One that has no entity, for a [guest](crate::guest). Only PostgreSQL's tables have a schema.
    pub fn new(schema: Option<&str>, name: &'static str) -> Self {
        let (primary_key, unique) = Default::default();
        Self { schema: schema.map(Arc::from), name, primary_key, unique }
    }

    /// One of its columns.
    pub fn column(&self, name: &'static str, nullable: bool, codec: ColumnCodec) -> Column {
        let kind = Some(if codec.is_integer { Kind::Int } else { Kind::Text });
        let (table, codec) = (self.clone(), Some(Arc::new(codec)));
        Column { table, name, kind, nullable, unique: false, codec }
    }

    /// Whether at most one row has any given values in `columns`.
    pub(crate) fn is_identified_by<'a>(
        &self,
        columns: impl Iterator<Item = &'a Column> + Clone,
    ) -> bool {
        let mut own = columns.filter(|column| column.table == *self);
        self.primary_key.iter().all(|key| own.clone().any(|column| column.name == *key))
            || own.any(|column| column.unique)
    }
}

impl Column {
    /// That of an entity.
    pub fn of<C: EntityColumn>(column: C) -> Self {
        Self::in_entity::<C::EntityName>(column)
    }

    /// Its name in the database.
    pub fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn all<E: EntityTrait>() -> impl Iterator<Item = Self> {
        E::Column::iter().map(Self::in_entity::<E>)
    }

    fn in_entity<E: EntityTrait>(column: impl ColumnTrait) -> Self {
        let (entity, def) = (E::default(), column.def());
        let table = Table {
            schema: EntityName::schema_name(&entity).map(Arc::from),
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

    /// Whether both are one column of the database, however each is read.
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.name == other.name && self.table == other.table
    }

    /// Whether it is an entity's column of text, which has whatever collation its table gave it.
    pub(crate) fn is_plain_text(&self) -> bool {
        self.kind == Some(Kind::Text) && self.codec.is_none()
    }

    pub(crate) fn equality(&self) -> Option<Equality> {
        self.codec.as_ref().map(|it| it.equality)
    }

    /// Whether a row that passes a test of equality has the very value that a change of it reports.
    pub(crate) fn has_exact_tests(&self) -> bool {
        match &self.codec {
            Some(codec) => codec.equality != Equality::Loose && codec.compared.is_none(),
            None => matches!(self.kind, Some(Kind::Int | Kind::Text | Kind::Uuid | Kind::Bool)),
        }
    }

    /// Whether the two have the very same value wherever SQL finds them equal.
    pub(crate) fn joins_exactly(&self, other: &Self) -> bool {
        let is_exact = self.has_exact_tests()
            && !self.is_plain_text()
            && self.equality() != Some(Equality::Strict);
        is_exact && (self.kind, &self.codec) == (other.kind, &other.codec)
    }

    pub(crate) fn sorting(&self) -> Sorting {
        match (&self.codec, self.kind) {
            (Some(codec), _) => codec.sorting,
            (None, Some(_)) => Sorting::Plain,
            (None, None) => Sorting::Unknown,
        }
    }

    pub(crate) fn has_nulls_last(&self) -> bool {
        self.codec.as_ref().is_some_and(|it| it.has_nulls_last)
    }

    /// The type of a key's or an order's column, which validation has shown to have one.
    pub(crate) fn checked_kind(&self) -> Kind {
        self.kind.unwrap_or(Kind::Text)
    }
}

impl<C: EntityColumn> From<C> for Column {
    fn from(column: C) -> Self {
        Self::of(column)
    }
}

/// A codec is long, and its name is enough to tell most columns apart.
impl Hash for Column {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.table.name, self.name).hash(state);
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.table.name, self.name)
    }
}
