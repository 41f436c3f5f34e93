//! Declarations that are made at run time, over the tables of another application.

use std::sync::Arc;

use sea_orm::{
    DbErr, QueryResult, Value,
    sea_query::{Expr, Query},
};
use serde::{Serialize, de::DeserializeOwned};

pub use super::column::{ColumnCodec, Equality};
use super::{
    Catalog, Condition, Function, FunctionDef, List, ListDef, Partition, Row, Rows, RowsDef, Test,
    Watch,
};
use crate::{
    encoding::{Direction, Encoded},
    key::Parts,
    scalar::{Kind, Scalar, Values},
};

/// Any change in such a list means filling it again, so that must be cheap.
const REFILLED_WINDOW: usize = 200;

/// A table.
#[derive(Clone, Debug)]
pub struct Table(super::Table);

/// A column, and how it is read.
#[derive(Clone, Debug)]
pub struct Column(super::Column);

/// A test that a row must pass to be served.
#[derive(Clone, Debug)]
pub struct Filter(Condition);

/// One value of a key, as its column's [`ColumnCodec`] reads it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// For a codec that `is_integer`.
    Integer(i64),
    /// For any other.
    Text(String),
}

/// The key of a row, of a partition or of a member.
pub type Key = Vec<Part>;

/// A list, which [`Loader::listing`](crate::Loader::listing) reads.
#[derive(Clone, Copy, Debug)]
pub struct Listing(pub(crate) List<Key, Key>);

/// What a list holds.
#[derive(Clone, Debug, Default)]
pub struct ListSpec {
    /// There is a list for each value of these.
    pub partition: Vec<Column>,
    /// What each member must pass.
    pub filter: Vec<Filter>,
    /// Each column of the order, and whether it descends. The last `id_length` are a member's id.
    pub order: Vec<(Column, bool)>,
    /// See `order`.
    pub id_length: usize,
    /// Joins another table, which the partition and the filter may use: its own column, then the other's.
    pub through: Vec<(Column, Column)>,
}

impl Table {
    /// Only PostgreSQL's tables have a schema.
    pub fn new(schema: Option<&str>, name: &'static str) -> Self {
        let (primary_key, unique) = Default::default();
        Self(super::Table { schema: schema.map(str::to_owned), name, primary_key, unique })
    }

    /// One of its columns.
    pub fn column(&self, name: &'static str, nullable: bool, codec: ColumnCodec) -> Column {
        let kind = Some(if codec.is_integer { Kind::Int } else { Kind::Text });
        let (table, codec) = (self.0.clone(), Some(Arc::new(codec)));
        Column(super::Column { table, name, kind, nullable, unique: false, codec })
    }
}

impl Column {
    /// Its name.
    pub fn name(&self) -> &'static str {
        self.0.name
    }

    /// Passes the rows where it is null, or else those where it is not.
    pub fn is_null(self, wanted: bool) -> Filter {
        Filter(Condition { column: self.0, test: if wanted { Test::Null } else { Test::NotNull } })
    }

    /// Passes the rows where it has this value.
    pub fn equals(self, value: Part) -> Filter {
        let value = match value {
            Part::Integer(number) => Value::from(number),
            Part::Text(text) => Value::from(text),
        };
        Filter(Condition { column: self.0, test: Test::Compare("=", value) })
    }
}

impl Catalog {
    /// Caches what `build` makes of the SQL expressions `select`. `key` must be unique and not empty.
    pub fn runtime_rows<V: Serialize + DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: &str,
        (key, filter): (Vec<Column>, Vec<Filter>),
        select: &[String],
        build: impl Fn(&QueryResult) -> Result<V, DbErr> + Send + Sync + 'static,
    ) -> Rows<Key, V> {
        let key: Vec<_> = key.into_iter().map(|it| it.0).collect();
        let (table, mut query) = (&key[0].table, Query::select());
        match &table.schema {
            Some(schema) => query.from((schema.clone(), table.name)),
            None => query.from(table.name),
        };
        for (at, expression) in select.iter().enumerate() {
            query.expr_as(Expr::cust(expression.clone()), format!("v{at}"));
        }
        self.admit(name, Ok(()));
        self.rows.push(RowsDef {
            name: name.to_owned(),
            sources: Vec::new(),
            key,
            select: query,
            filter: filter.into_iter().map(|it| it.0).collect(),
            build: Arc::new(move |row| Row::with_json(build(row)?)),
            computed: false,
            parse: Row::parse::<V>,
            companions: Vec::new(),
        });
        Rows::at(self.rows.len() - 1)
    }

    /// Caches a list. The name is part of its cursors.
    pub fn runtime_list(&mut self, name: &str, spec: ListSpec) -> Listing {
        let ListSpec { partition, filter, order, id_length, through } = spec;
        let direction =
            |descends| if descends { Direction::Descending } else { Direction::Ascending };
        let mut def = ListDef {
            partition: Partition::Columns(partition.into_iter().map(|it| it.0).collect()),
            filter: filter.into_iter().map(|it| it.0).collect(),
            order: order.into_iter().map(|(it, descends)| (it.0, direction(descends))).collect(),
            id_length,
            through: through.into_iter().map(|(own, other)| (own.0, other.0)).collect(),
            ..ListDef::new(name)
        };
        // The databases differ in where they put null.
        let keeps_order =
            |it: &super::Column| !it.nullable && it.codec.iter().all(|it| it.keeps_order);
        def.is_ranked = !def.order.iter().all(|(column, _)| keeps_order(column));
        let is_loose = |it: &super::Column| it.equality() == Some(Equality::Loose);
        if !def.through.is_empty() || def.partition_columns().iter().any(is_loose) {
            def.generation = Some(self.generation_of(&def));
        }
        if def.is_ranked || def.generation.is_some() {
            def.window = REFILLED_WINDOW;
        }
        self.admit(name, Ok(()));
        self.lists.push(def);
        Listing(List::at(self.lists.len() - 1))
    }

    /// A function that is cleared by any change to a column that the list uses.
    fn generation_of(&mut self, list: &ListDef) -> Function<(), i64> {
        let columns = list.order.iter().map(|(column, _)| column).chain(list.partition_columns());
        let columns = columns.chain(list.filter.iter().map(|it| &it.column));
        let columns = columns.chain(list.through.iter().flat_map(|(own, other)| [own, other]));
        let watch = |table: &super::Table| Watch {
            columns: columns.clone().filter(|it| it.table == *table).cloned().collect(),
            partition: Vec::new(),
            partition_of: Arc::new(|_| Some(Encoded::new())),
        };
        let tables = list.tables().chain(list.through.first().map(|(_, other)| &other.table));
        let name = format!("{}__generation", list.name);
        self.functions.push(FunctionDef::new(name, tables.map(watch).collect()));
        Function::at(self.functions.len() - 1)
    }
}

impl Parts for Key {
    /// Only the declarations of entities ask.
    fn kinds() -> Vec<Kind> {
        Vec::new()
    }

    fn push(&self, values: &mut Values) {
        values.extend(self.iter().map(|part| match part {
            Part::Integer(number) => Scalar::Int(*number),
            Part::Text(text) => Scalar::Text(text.clone()),
        }));
    }

    fn take(values: &mut impl Iterator<Item = Scalar>) -> Option<Self> {
        let part = |value| match value {
            Scalar::Int(number) => Some(Part::Integer(number)),
            Scalar::Text(text) => Some(Part::Text(text)),
            _ => None,
        };
        values.map(part).collect()
    }
}
