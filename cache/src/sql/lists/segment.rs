//! The tables, conditions and order that pick out a part of a list.

use crate::{
    catalog::{ListDef, Partition},
    encoding,
    encoding::Encoded,
    query::{Column, Table},
    scalar::Scalar,
    sql,
    sql::{Renderer, Sql, keyset::Keyset},
};

/// The part of a list that lies beyond a position, seen in one direction.
#[derive(Clone, Default)]
pub(crate) struct Segment {
    pub partition: Encoded,
    /// `None` is the list's start, or its end when reading backward.
    pub from: Option<Encoded>,
    pub inclusive: bool,
    pub backward: bool,
}

impl Segment {
    pub fn whole(partition: Encoded) -> Self {
        Self { partition, ..Self::default() }
    }

    pub(super) fn source(&self, renderer: &Renderer, def: &ListDef) -> Sql {
        let members = members(renderer, def, &self.partition);
        sql!({members} " AND " {Sql::all_of(self.start(renderer, def))})
    }

    /// Everything after `SELECT`. With a tally, only the members that the segment leaves out are counted.
    pub(super) fn length(&self, renderer: &Renderer, def: &ListDef) -> Sql {
        let Some(tally) = &def.tally else {
            return sql!("COUNT(*) AS total " {self.source(renderer, def)});
        };
        let sum = renderer.big_integer(format!("COALESCE(SUM({}), 0)", renderer.column(tally)));
        let whole = format!("(SELECT {sum} FROM {})", renderer.table(&tally.table));
        if self.from.is_none() {
            return sql!("{whole} AS total");
        }
        let left_out =
            Self { backward: !self.backward, inclusive: !self.inclusive, ..self.clone() };
        sql!("{whole} - (SELECT COUNT(*) " {left_out.source(renderer, def)} ") AS total")
    }

    /// Like `source`, with only the first `count` rows of each run that the join brings together. So a
    /// page of a feed costs the same however much its authors have written.
    pub(super) fn heads(
        &self,
        renderer: &Renderer,
        def: &ListDef,
        (near, far): &(Column, Column),
        order: &str,
        count: usize,
    ) -> Sql {
        let joined = format!("{} = {}", renderer.column(near), renderer.column(far));
        let run = filter(renderer, def, Some(&near.table))
            .chain([Sql::text(joined)])
            .chain(self.start(renderer, def));
        let runs = filter(renderer, def, Some(&far.table)).chain(in_partition(
            renderer,
            def,
            &self.partition,
        ));
        let (far, alias, near) = (
            renderer.table(&far.table),
            renderer.quote(near.table.name),
            renderer.table(&near.table),
        );
        let head = sql!("SELECT * FROM {near} WHERE " {Sql::all_of(run)} " ORDER BY {order} LIMIT {count}");
        sql!("FROM {far}, LATERAL (" {head} ") AS {alias} WHERE " {Sql::all_of(runs)})
    }

    fn start(&self, renderer: &Renderer, def: &ListDef) -> Option<Sql> {
        let values = def.decode_position(self.from.as_ref()?)?;
        Some(self.keyset(renderer, def).beyond(&values, self.inclusive))
    }

    pub(super) fn order(&self, renderer: &Renderer, def: &ListDef) -> String {
        self.keyset(renderer, def).order()
    }

    fn keyset<'a>(&self, renderer: &'a Renderer, def: &'a ListDef) -> Keyset<'a> {
        let order = def.order.iter().map(|(column, direction)| (column, *direction));
        Keyset::new(renderer, order, |it| def.may_be_null(it)).reversed_if(self.backward)
    }
}

/// `FROM … WHERE …` for the members of one partition.
pub(super) fn members(renderer: &Renderer, def: &ListDef, partition: &Encoded) -> Sql {
    let mut tables = renderer.table(def.table());
    if let Some((near, far)) = &def.join {
        tables += &format!(
            " JOIN {} ON {} = {}",
            renderer.table(&far.table),
            renderer.column(near),
            renderer.column(far)
        );
    }
    let conditions = filter(renderer, def, None).chain(in_partition(renderer, def, partition));
    sql!("FROM {tables} WHERE " {Sql::all_of(conditions)})
}

fn in_partition(renderer: &Renderer, def: &ListDef, partition: &Encoded) -> Vec<Sql> {
    let mut conditions = Vec::new();
    let values = encoding::decode_key(partition, def.partition_columns().len())
        .expect("a value for each of the partition's columns");
    if let (Partition::Ranges { column, range_of, .. }, [Scalar::Int(start)]) =
        (&def.partition, &values[..])
    {
        let (name, range) = (renderer.column(column), range_of(*start));
        conditions.push(sql!("{name} >= " {range.start} " AND {name} < " {range.end}));
    } else {
        for (column, value) in def.partition_columns().iter().zip(&values) {
            let name = renderer.column(column);
            conditions.push(renderer.equal_to_any(column, name, &[value.to_value()]));
        }
    }
    conditions
}

pub(super) fn filter<'a>(
    renderer: &'a Renderer,
    def: &'a ListDef,
    only: Option<&'a Table>,
) -> impl Iterator<Item = Sql> + 'a {
    let conditions =
        def.filter.iter().filter(move |it| only.is_none_or(|table| *table == it.column.table));
    conditions.map(|it| Sql::text(renderer.condition(it, &renderer.column(&it.column))))
}
