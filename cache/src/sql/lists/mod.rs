//! Selects the positions of lists by keyset. Many queries about one list share a statement.

mod segment;

use sea_orm::{ConnectionTrait, DbErr, QueryResult};

pub(crate) use self::segment::Segment;
use self::segment::{filter, members, order_by};
use super::{Renderer, Sql, join, witness::Select};
use crate::{
    catalog::{Column, ListDef},
    encoding,
    encoding::{Direction, Encoded},
    scalar::Scalar,
    sql,
    store::window::Member,
};

/// SQLite allows 500 terms in a `UNION`.
const QUERIES_PER_STATEMENT: usize = 200;
/// SQLite allows 32,766 bound values.
const IDS_PER_STATEMENT: usize = 2000;

pub(crate) enum ListQuery {
    Positions {
        segment: Segment,
        offset: usize,
        limit: usize,
    },
    /// Where these members are now, if they are in the partition at all.
    PositionsOf {
        partition: Encoded,
        ids: Vec<Encoded>,
    },
}

/// Answers each query with members in the list's order.
pub(crate) async fn ask(
    db: &impl Select,
    renderer: &Renderer,
    def: &ListDef,
    queries: &[ListQuery],
) -> Result<Vec<Vec<Member>>, DbErr> {
    let columns = || def.order.iter().map(|(column, _)| column);
    let most_ids = queries.iter().map(ListQuery::id_count).max().unwrap_or(0);
    let per_statement = (IDS_PER_STATEMENT / most_ids.max(1)).clamp(1, QUERIES_PER_STATEMENT);
    let select = renderer.select_list(columns());
    let rows =
        union(db, renderer, queries, per_statement, |query| match query.source(renderer, def) {
            source if def.is_ranked => ranked(renderer, def, source),
            source => sql!("{select} " {source}),
        });

    let mut answers = vec![Vec::new(); queries.len()];
    for (index, row) in rows.await? {
        let values = renderer.read(&row, 1, columns())?;
        let id_bytes = def.encode(&values[values.len() - def.id_length..]).len();
        let rank: i64 = if def.is_ranked { row.try_get_by_index(1 + values.len())? } else { 0 };
        answers[index].push(Member { position: def.position(rank as u32, &values), id_bytes });
    }
    // A union need not keep the order of its terms' rows.
    answers.iter_mut().for_each(|members| members.sort_unstable());
    Ok(answers)
}

/// Everything after `SELECT`, with each member's rank last. Only what `source` has found is numbered, or
/// MySQL would first sort the whole list.
fn ranked(renderer: &Renderer, def: &ListDef, source: Sql) -> Sql {
    let each = |term: &dyn Fn(usize, &Column) -> String| {
        join(def.order.iter().enumerate().map(|(at, (column, _))| term(at, column)), ", ")
    };
    let found = each(&|at, column| format!("{} AS o{at}", renderer.column(column)));
    let read =
        each(&|at, column| format!("{} AS c{at}", renderer.readable_as(column, format!("o{at}"))));
    let order = def.order.iter().enumerate().map(|(at, (_, direction))| match direction {
        Direction::Ascending => format!("o{at} ASC"),
        Direction::Descending => format!("o{at} DESC"),
    });
    let order = join(order, ", ");
    let rank = renderer.big_integer(format!("ROW_NUMBER() OVER (ORDER BY {order})"));
    sql!("{read}, {rank} AS place FROM (SELECT {found} " {source} ") AS head")
}

pub(crate) async fn count(
    db: &impl Select,
    renderer: &Renderer,
    def: &ListDef,
    segments: &[Segment],
) -> Result<Vec<u64>, DbErr> {
    let rows = union(db, renderer, segments, QUERIES_PER_STATEMENT, |segment| {
        segment.length(renderer, def)
    });
    let mut counts = vec![0; segments.len()];
    for (index, row) in rows.await? {
        counts[index] = row.try_get_by_index::<i64>(1)?.try_into().unwrap_or(0);
    }
    Ok(counts)
}

/// Runs one `SELECT` for each item, and tells which item each row belongs to.
async fn union<T>(
    db: &impl Select,
    renderer: &Renderer,
    items: &[T],
    per_statement: usize,
    select: impl Fn(&T) -> Sql,
) -> Result<Vec<(usize, QueryResult)>, DbErr> {
    let mut rows = Vec::new();
    for (chunk, items) in items.chunks(per_statement).enumerate() {
        let terms = items.iter().enumerate().map(|(at, item)| {
            let term = renderer.big_integer(at);
            sql!("SELECT * FROM (SELECT {term} AS term, " {select(item)} ") AS t{at}")
        });
        let statement = Sql::join(terms, " UNION ALL ").statement(renderer.backend);
        for row in db.select(statement).await? {
            let Some(term) = row.try_get_by_index::<Option<i64>>(0)? else { continue };
            rows.push((chunk * per_statement + term as usize, row));
        }
    }
    Ok(rows)
}

/// Finds the partitions that a change in the joined table reaches: for each of `values` in `via`, the
/// partition columns of the rows that have it. Returns at most `limit` pairs for each statement.
pub(crate) async fn partitions_via(
    db: &impl ConnectionTrait,
    renderer: &Renderer,
    def: &ListDef,
    via: &Column,
    values: &[Scalar],
    limit: usize,
) -> Result<Vec<(Encoded, Encoded)>, DbErr> {
    let columns = || std::iter::once(via).chain(def.partition_columns());
    let mut pairs = Vec::new();
    for values in values.chunks(IDS_PER_STATEMENT / 2) {
        let conditions =
            filter(renderer, def, Some(&via.table)).chain([renderer.any_of(via, values)]);
        let (select, table) = (renderer.select_list(columns()), renderer.table(&via.table));
        let query =
            sql!("SELECT {select} FROM {table} WHERE " {Sql::all_of(conditions)} " LIMIT {limit}");
        for row in query.rows(db).await? {
            let values = renderer.read(&row, 0, columns())?;
            pairs.push((encoding::encode_key(&values[..1]), def.partition_key(&values[1..])));
        }
        if pairs.len() >= limit {
            break;
        }
    }
    Ok(pairs)
}

impl ListQuery {
    fn id_count(&self) -> usize {
        if let Self::PositionsOf { ids, .. } = self { ids.len() } else { 0 }
    }

    /// Everything from `FROM` on.
    fn source(&self, renderer: &Renderer, def: &ListDef) -> Sql {
        match self {
            Self::Positions { segment, offset, limit } => {
                let order = order_by(renderer, def, segment.backward);
                let source = match def.fan_in().filter(|_| renderer.dialect.has_lateral_joins()) {
                    Some(join) => segment.heads(renderer, def, join, &order, offset + limit),
                    None => segment.source(renderer, def),
                };
                let offset = (*offset > 0).then(|| sql!(" OFFSET " {*offset as i64}));
                sql!({source} " ORDER BY {order} LIMIT {limit}" {offset.unwrap_or_default()})
            }
            Self::PositionsOf { partition, ids } => {
                let ids: Vec<_> = ids.iter().filter_map(|id| def.decode_id(id)).collect();
                let matches = def
                    .id_columns()
                    .enumerate()
                    .map(|(at, it)| renderer.any_of(it, ids.iter().map(|id| &id[at])));
                sql!({members(renderer, def, partition)} " AND " {Sql::all_of(matches)})
            }
        }
    }
}
