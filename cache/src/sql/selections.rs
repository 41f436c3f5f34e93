//! Selects the members and the summaries of any query. Selections that are alike share a statement.

use sea_orm::{DbErr, QueryResult};

use super::{Renderer, Sql, join, keyset::Keyset, predicate, union, witness::Select};
use crate::{
    encoding::{self, Direction, Encoded},
    query::{
        Column, MOST_GROUPS, Measure, Members, Query, Selection, Sorting, Summary, Wanted, sorting,
    },
    scalar::{Kind, Scalar},
    sql,
};

/// One column of a result: its SQL, and how that is read.
struct Output<'a> {
    sql: String,
    reading: Reading<'a>,
}

enum Reading<'a> {
    As(&'a Column),
    Count,
    Sum,
}

/// Gives each selection's rows in the database's order: positions as cursors have them, or a group's values.
pub(crate) async fn select(
    db: &impl Select,
    renderer: &Renderer,
    selections: &[&Selection],
) -> Result<Vec<Vec<Encoded>>, DbErr> {
    let Some(first) = selections.first() else { return Ok(Vec::new()) };
    let outputs = outputs(renderer, first);
    let terms = selections.iter().map(|selection| term(renderer, selection, &outputs)).collect();

    let mut results = vec![Vec::new(); selections.len()];
    for (at, row) in union::select(db, renderer, terms).await? {
        let values = (2..).zip(&outputs).map(|(at, output)| output.read(renderer, &row, at));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        let bytes = match &first.wanted {
            Wanted::Members(_) => sorting::encode_plain(&first.query.order, &values),
            Wanted::Summary(_) => encoding::encode_key(&values),
        };
        results[at].push((row.try_get_by_index::<i64>(1)?, bytes));
    }
    let in_order = |mut rows: Vec<(i64, Encoded)>| {
        rows.sort_unstable_by_key(|(rank, _)| *rank);
        rows.into_iter().map(|(_, bytes)| bytes).collect()
    };
    Ok(results.into_iter().map(in_order).collect())
}

fn outputs<'a>(renderer: &Renderer, selection: &'a Selection) -> Vec<Output<'a>> {
    let plain = |column| Output { sql: renderer.column(column), reading: Reading::As(column) };
    let Wanted::Summary(summary) = &selection.wanted else {
        return selection.query.order.iter().map(|(column, _)| plain(column)).collect();
    };
    let sorted = |it| Output { sql: renderer.sortable_text(it), reading: Reading::As(it) };
    let extreme =
        |function, it| Output { sql: format!("{function}({})", sorted(it).sql), ..sorted(it) };
    let count = |of: &str| Output { sql: format!("COUNT({of})"), reading: Reading::Count };
    let measure = |measure: &'a Measure| match measure {
        Measure::Count => count("*"),
        Measure::CountOf(column) => count(&renderer.column(column)),
        Measure::Min(column) => extreme("MIN", column),
        Measure::Max(column) => extreme("MAX", column),
        Measure::Sum(column) => {
            let is_float = column.sorting() == Sorting::Float || column.kind == Some(Kind::Double);
            let sql = renderer.dialect.sum(&renderer.column(column), is_float);
            Output { sql, reading: Reading::Sum }
        }
    };
    summary.by.iter().map(sorted).chain(summary.measures.iter().map(measure)).collect()
}

/// All that follows `SELECT`, with each row's rank first. Only the rows that have been found are numbered and
/// turned into text, or the database would do that to the whole table.
fn term(renderer: &Renderer, Selection { query, wanted }: &Selection, outputs: &[Output]) -> Sql {
    let (keyset, rest) = match wanted {
        Wanted::Members(members) => of_members(renderer, query, members),
        Wanted::Summary(summary) => of_summary(renderer, query, summary),
    };
    let rank = match keyset.order_of(|at, _| format!("o{at}")) {
        order if order.is_empty() => renderer.big_integer(0),
        order => renderer.big_integer(format!("ROW_NUMBER() OVER (ORDER BY {order})")),
    };
    let each = || outputs.iter().enumerate();
    let found = join(each().map(|(at, it)| format!("{} AS o{at}", it.sql)), ", ");
    let read = join(each().map(|(at, it)| format!("{} AS c{at}", it.readable(renderer, at))), ", ");
    let (table, filter) = (renderer.table(query.table()), predicate::all(renderer, &query.filter));
    sql!("{rank} AS place, {read} FROM (SELECT {found} FROM {table} WHERE " {filter} {rest} ") AS head")
}

/// The order of the rows, and all that follows the filter.
fn of_members<'a>(
    renderer: &'a Renderer,
    query: &'a Query,
    members: &Members,
) -> (Keyset<'a>, Sql) {
    let Members { from, is_inclusive, until, backward, offset, limit, .. } = members;
    let keyset = |is_backward| {
        let order = query.order.iter().map(|(column, direction)| (column, *direction));
        Keyset::new(renderer, order, |it| query.may_be_null(it)).reversed_if(is_backward)
    };
    let mut rest = Sql::default();
    for (position, is_backward, is_inclusive) in
        [(from, *backward, *is_inclusive), (until, !backward, false)]
    {
        if let Some(values) =
            position.as_ref().and_then(|it| sorting::decode_plain(&query.order, it))
        {
            rest.push(sql!(" AND " {keyset(is_backward).beyond(&values, is_inclusive)}));
        }
    }
    rest.push_text(format_args!(" ORDER BY {} LIMIT {limit}", keyset(*backward).order()));
    if *offset > 0 {
        rest.push(sql!(" OFFSET " {*offset as i64}));
    }
    (keyset(*backward), rest)
}

/// One group too many shows that there are.
fn of_summary<'a>(
    renderer: &'a Renderer,
    query: &Query,
    summary: &'a Summary,
) -> (Keyset<'a>, Sql) {
    let order = summary.by.iter().map(|column| (column, Direction::Ascending));
    let rest = match join((1..=summary.by.len()).map(|place| place.to_string()), ", ") {
        by if by.is_empty() => Sql::default(),
        by => Sql::text(format!(" GROUP BY {by} LIMIT {}", MOST_GROUPS + 1)),
    };
    (Keyset::new(renderer, order, |it| query.may_be_null(it)), rest)
}

impl Output<'_> {
    fn readable(&self, renderer: &Renderer, at: usize) -> String {
        match self.reading {
            Reading::As(column) => renderer.readable_as(column, format!("o{at}")),
            Reading::Count | Reading::Sum => format!("o{at}"),
        }
    }

    fn read(&self, renderer: &Renderer, row: &QueryResult, at: usize) -> Result<Scalar, DbErr> {
        match self.reading {
            Reading::As(column) => renderer.read_one(row, at, column),
            Reading::Count => row.try_get_by_index(at).map(Scalar::Int),
            Reading::Sum => {
                let sum = row.try_get_by_index::<Option<String>>(at)?;
                Ok(sum.map_or(Scalar::Null, |it| Scalar::Text(renderer.dialect.finish_sum(it))))
            }
        }
    }
}
