//! Selects the positions of lists by keyset. Many queries about one list share a statement.

mod segment;

use sea_orm::{ConnectionTrait, DbErr};

pub(crate) use self::segment::Segment;
use self::segment::{filter, members};
use super::{Renderer, Sql, union, witness::Select};
use crate::{
    catalog::ListDef, encoding, encoding::Encoded, query::Column, scalar::Scalar, sql,
    store::window::Member,
};

/// Well within every database's limit on bound values.
const JOINED_PER_STATEMENT: usize = 1000;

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
    let select = renderer.select_list(columns());
    let terms = queries.iter().map(|query| sql!("{select} " {query.source(renderer, def)}));
    let rows = union::select(db, renderer, terms.collect());

    let mut answers = vec![Vec::new(); queries.len()];
    for (index, row) in rows.await? {
        let values = renderer.read(&row, 1, columns())?;
        let id_bytes = def.encode(&values[values.len() - def.id_length..]).len();
        answers[index].push(Member { position: def.encode(&values), id_bytes });
    }
    // A union need not keep the order of its terms' rows.
    answers.iter_mut().for_each(|members| members.sort_unstable());
    Ok(answers)
}

pub(crate) async fn count(
    db: &impl Select,
    renderer: &Renderer,
    def: &ListDef,
    segments: &[Segment],
) -> Result<Vec<u64>, DbErr> {
    let rows =
        union::select(db, renderer, segments.iter().map(|it| it.length(renderer, def)).collect());
    let mut counts = vec![0; segments.len()];
    for (index, row) in rows.await? {
        counts[index] = row.try_get_by_index::<i64>(1)?.try_into().unwrap_or(0);
    }
    Ok(counts)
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
    for values in values.chunks(JOINED_PER_STATEMENT) {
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
    /// Everything from `FROM` on.
    fn source(&self, renderer: &Renderer, def: &ListDef) -> Sql {
        match self {
            Self::Positions { segment, offset, limit } => {
                let order = segment.order(renderer, def);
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
