//! The tables, conditions and order that pick out a part of a list.

use crate::{
    catalog::{Column, Equality, ListDef, Partition, Table},
    encoding,
    encoding::{Direction, Encoded},
    scalar::Scalar,
    sql,
    sql::{Renderer, Sql, comparable, join},
};

/// The part of a list that lies beyond a position, seen in one direction.
#[derive(Clone, Default)]
pub(crate) struct Segment {
    pub partition: Encoded,
    /// `None` is the list's start, or its end when reading backward.
    pub from: Option<Encoded>,
    pub inclusive: bool,
    /// The position to stop short of.
    pub until: Option<Encoded>,
    pub backward: bool,
}

impl Segment {
    pub fn whole(partition: Encoded) -> Self {
        Self { partition, ..Self::default() }
    }

    pub(super) fn source(&self, renderer: &Renderer, def: &ListDef) -> Sql {
        let members = members(renderer, def, &self.partition);
        let from_the_end =
            Self { from: self.until.clone(), backward: !self.backward, ..Self::default() };
        let bounds = [self.start(renderer, def), from_the_end.start(renderer, def)];
        sql!({members} " AND " {Sql::all_of(bounds.into_iter().flatten())})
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
        Some(self.beyond(renderer, def, &values))
    }

    fn beyond(&self, renderer: &Renderer, def: &ListDef, values: &[Scalar]) -> Sql {
        let rises = |direction| (direction == Direction::Ascending) != self.backward;
        let (first_column, first_direction) = &def.order[0];
        let operator = |direction| if rises(direction) { ">" } else { "<" };

        // A row comparison lets an index seek past many ties.
        let uniform = def
            .order
            .iter()
            .all(|(column, direction)| direction == first_direction && !def.may_be_null(column));
        if uniform && renderer.dialect.seeks_by_row_comparison() {
            let columns = join(def.order.iter().map(|(column, _)| renderer.sortable(column)), ", ");
            let values =
                values.iter().zip(&def.order).map(|(value, (it, _))| comparable(it, value));
            let (past, or_at) = (operator(*first_direction), if self.inclusive { "=" } else { "" });
            return sql!("({columns}) {past}{or_at} " {Sql::tuple(values)});
        }

        let nulls_are_last = |direction| rises(direction) == puts_nulls_high(renderer, def);
        let mut condition = Sql::default();
        if !def.may_be_null(first_column)
            || values[0] != Scalar::Null && !nulls_are_last(*first_direction)
        {
            let (name, past) = (renderer.sortable(first_column), operator(*first_direction));
            condition = sql!("{name} {past}= " {comparable(first_column, &values[0])} " AND ");
        }
        for ((column, direction), value) in def.order.iter().zip(values) {
            let (name, is_null_last) = (renderer.sortable(column), nulls_are_last(*direction));
            let (past, tied) = match value {
                Scalar::Null if is_null_last => (sql!("1 = 0"), sql!("{name} IS NULL")),
                Scalar::Null => (sql!("{name} IS NOT NULL"), sql!("{name} IS NULL")),
                _ => {
                    let (operator, value) = (operator(*direction), comparable(column, value));
                    let mut past = sql!("{name} {operator} " {&value});
                    if def.may_be_null(column) && is_null_last {
                        past.push(sql!(" OR {name} IS NULL"));
                    }
                    (past, sql!("{name} = " {value}))
                }
            };
            condition.push(sql!("(" {past} " OR " {tied} " AND "));
        }
        let (is_inclusive, brackets) = (u8::from(self.inclusive), ")".repeat(values.len()));
        sql!({condition} "1 = {is_inclusive}{brackets}")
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
    if let Some((_, other)) = def.through.first() {
        let equal =
            |(own, other): &_| format!("{} = {}", renderer.column(own), renderer.column(other));
        tables += &format!(
            " JOIN {} ON {}",
            renderer.table(&other.table),
            join(def.through.iter().map(equal), " AND ")
        );
    }

    let conditions = filter(renderer, def, None).chain(in_partition(renderer, def, partition));
    sql!("FROM {tables} WHERE " {Sql::all_of(conditions)})
}

fn in_partition(renderer: &Renderer, def: &ListDef, partition: &Encoded) -> Vec<Sql> {
    let mut conditions = Vec::new();
    let length = def.partition_columns().len() + usize::from(def.generation.is_some());
    let values = encoding::decode_key(partition, length)
        .expect("a value for each of the partition's columns");
    if let (Partition::Ranges { column, range_of, .. }, [Scalar::Int(start)]) =
        (&def.partition, &values[..])
    {
        let (name, range) = (renderer.column(column), range_of(*start));
        conditions.push(sql!("{name} >= " {range.start} " AND {name} < " {range.end}));
    } else {
        for (column, value) in def.partition_columns().iter().zip(&values) {
            conditions.push(renderer.any_of(column, [value]));
            // The test above can use an index, but may ignore case and accents.
            let bytes = match column.equality() {
                None if column.is_plain_text() && renderer.dialect.may_equate_texts() => {
                    renderer.sortable(column)
                }
                Some(Equality::Strict) if renderer.can_hold(value) => {
                    renderer.dialect.as_bytes(&renderer.readable(column))
                }
                _ => continue,
            };
            conditions.push(sql!("{bytes} = " {value.to_value()}));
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

/// Only a ranked list leaves the place of null to the database.
fn puts_nulls_high(renderer: &Renderer, def: &ListDef) -> bool {
    renderer.dialect.sorts_nulls_high() && def.is_ranked
}

pub(super) fn order_by(renderer: &Renderer, def: &ListDef, backward: bool) -> String {
    let terms = def.order.iter().map(|(column, direction)| {
        let place_nulls = renderer.dialect.sorts_nulls_high()
            && def.may_be_null(column)
            && !puts_nulls_high(renderer, def);
        let suffix = match ((*direction == Direction::Ascending) != backward, place_nulls) {
            (true, false) => "ASC",
            (true, true) => "ASC NULLS FIRST",
            (false, false) => "DESC",
            (false, true) => "DESC NULLS LAST",
        };
        format!("{} {suffix}", renderer.sortable(column))
    });
    join(terms, ", ")
}
