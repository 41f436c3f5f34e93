//! A declared list, as the rest of the crate sees it.

use std::{ops::Range, sync::Arc};

use super::{check_key, verdict::ensure};
use crate::{
    Key, encoding,
    encoding::{Direction, Encoded},
    query::{Column, Condition, Table, sorting},
    scalar::{Kind, Scalar, Values},
};

const DEFAULT_WINDOW: usize = 1000;

#[derive(Clone)]
pub(crate) enum Partition {
    Columns(Vec<Column>),
    Ranges {
        column: Column,
        variant: String,
        range_of: Arc<dyn Fn(i64) -> Range<i64> + Send + Sync>,
    },
}

#[derive(Clone)]
pub(crate) struct ListDef {
    pub name: String,
    /// The column of the ordered table, then that of the other.
    pub join: Option<(Column, Column)>,
    pub partition: Partition,
    pub filter: Vec<Condition>,
    pub order: Vec<(Column, Direction)>,
    /// How many columns at the end of the order make up a member's id.
    pub id_length: usize,
    pub window: usize,
    /// A column whose sum is the list's length.
    pub tally: Option<Column>,
}

impl ListDef {
    pub(super) fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            join: None,
            partition: Partition::Columns(Vec::new()),
            filter: Vec::new(),
            order: Vec::new(),
            id_length: 0,
            window: DEFAULT_WINDOW,
            tally: None,
        }
    }

    pub(super) fn check<P: Key, K: Key>(&self) -> Result<(), String> {
        ensure((1..=self.order.len()).contains(&self.id_length), || {
            "its order must end in its id; add `.asc(Column::Id)`".into()
        })?;
        ensure((2..=100_000).contains(&self.window), || "choose a window of 2 to 100,000".into())?;
        ensure(self.tally.is_none() || self.partition_columns().is_empty(), || {
            "one sum cannot be the length of each partition; remove `length_from`".into()
        })?;
        check_key::<P>("partition", self.partition_columns())?;
        check_key::<K>("id", self.id_columns())?;
        if let Partition::Ranges { column, .. } = &self.partition {
            ensure(column.kind == Some(Kind::Int), || {
                format!("{column} has no ranges; use an integer column")
            })?;
        }
        for (column, _) in &self.order {
            ensure(column.kind.is_some(), || {
                format!(
                    "{column} has no order that Redis can keep; use an integer, text, decimal, UUID or time"
                )
            })?;
            ensure(column.table == *self.table(), || {
                format!("order by one table only, not also by {column}")
            })?;
        }
        if let Some(column) = self.id_columns().find(|column| self.may_be_null(column)) {
            return Err(format!("its id {column} may be null; add `where_not_null`"));
        }
        self.check_tables()
    }

    fn check_tables(&self) -> Result<(), String> {
        if let Some((near, far)) = &self.join {
            ensure(near.table == *self.table() && far.table != near.table, || {
                "join the ordered table to one other table".into()
            })?;
            let is_key = matches!(near.kind, Some(Kind::Int | Kind::Uuid)) && near.kind == far.kind;
            ensure(is_key, || {
                format!(
                    "join {near} and {far} cannot be compared exactly; join on integers or UUIDs"
                )
            })?;
        }
        let mut used = self
            .partition_columns()
            .iter()
            .chain(self.filter.iter().map(|condition| &condition.column));
        if let Some(stray) = used.find(|column| !self.tables().any(|table| *table == column.table))
        {
            return Err(format!("{stray} is not in the ordered table; add a `join`"));
        }
        ensure(
            self.partition_columns().windows(2).all(|pair| pair[0].table == pair[1].table),
            || "partition by the columns of one table only".into(),
        )?;

        let exact = match &self.partition {
            Partition::Columns(columns) => columns.as_slice(),
            Partition::Ranges { .. } => &[],
        };
        let fixed = self.id_columns().chain(exact).chain(self.join.iter().map(|(_, far)| far));
        match self.tables().find(|table| !table.is_identified_by(fixed.clone())) {
            Some(table) => Err(format!(
                "two rows of {} could share a position; end the order with the rest of its primary key",
                table.name
            )),
            None => Ok(()),
        }
    }

    /// The table that the order comes from.
    pub fn table(&self) -> &Table {
        let (leading, _) = &self.order[0];
        &leading.table
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        std::iter::once(self.table()).chain(self.join.iter().map(|(_, far)| &far.table))
    }

    pub fn partition_columns(&self) -> &[Column] {
        match &self.partition {
            Partition::Columns(columns) => columns,
            Partition::Ranges { column, .. } => std::slice::from_ref(column),
        }
    }

    /// The join, if each row of the partition's table brings in a whole run of members.
    pub fn fan_in(&self) -> Option<&(Column, Column)> {
        self.join.as_ref().filter(|(near, far)| {
            self.partition_columns().first().is_some_and(|column| column.table == far.table)
                && !near.table.is_identified_by(std::iter::once(near))
        })
    }

    pub fn variant(&self) -> Option<&str> {
        match &self.partition {
            Partition::Columns(_) => None,
            Partition::Ranges { variant, .. } => Some(variant),
        }
    }

    /// Names the list that holds rows with these values in the partition's columns.
    pub fn partition_key(&self, values: &[Scalar]) -> Encoded {
        match (&self.partition, values) {
            (Partition::Ranges { range_of, .. }, [Scalar::Int(value)]) => {
                encoding::encode_key([&Scalar::Int(range_of(*value).start)])
            }
            _ => encoding::encode_key(values),
        }
    }

    /// Whether a member's position is nothing but its id.
    pub fn is_ordered_by_id(&self) -> bool {
        self.id_length == self.order.len()
    }

    pub fn id_order(&self) -> &[(Column, Direction)] {
        &self.order[self.order.len() - self.id_length..]
    }

    pub fn id_columns(&self) -> impl Iterator<Item = &Column> + Clone {
        self.id_order().iter().map(|(column, _)| column)
    }

    pub fn may_be_null(&self, column: &Column) -> bool {
        column.nullable && !self.filter.iter().any(|it| it.excludes_null_in(column))
    }

    /// Encodes the values of the order's last columns: all for a position, `id_length` for an id.
    pub fn encode(&self, values: &[Scalar]) -> Encoded {
        sorting::encode(&self.order[self.order.len() - values.len()..], values)
    }

    pub fn decode_position(&self, position: &[u8]) -> Option<Values> {
        sorting::decode(&self.order, position)
    }

    pub fn decode_id(&self, id: &[u8]) -> Option<Values> {
        sorting::decode(self.id_order(), id)
    }
}
