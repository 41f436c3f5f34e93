//! `aggregate` and `groups`, which cover all of a connection's rows. Only the figures that are selected are worked out.

use std::sync::Arc;

use async_graphql::Value;
use bigdecimal::{BigDecimal, RoundingMode};
use freshet_cache::query::{self, Measure, Query, Summary};
use freshet_graphql::{
    Code, Connection, Error, ObjectBuilder, Selected, Shape, Type, dynamic::ValueType,
};
use freshet_host::Result;
use serde_json::value::RawValue;

use super::{
    Tables,
    backend::{SchemaBuilder, Shared},
    objects, rows, values,
};
use crate::{
    cached::{Queryable, TableCache, access, json_of},
    names,
    types::Scalar,
};

const AGGREGATE_COST: usize = 20;
const GROUPS_COST: usize = 50;
/// How many groups a list is taken to have, for its cost.
const TYPICAL_GROUPS: usize = 20;
/// An average has this many more decimals than its sum, unless it ends sooner.
const FURTHER_DECIMALS: i64 = 20;
/// What a figure takes besides its text, roughly.
const FIGURE_BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Function {
    Key,
    Sum,
    Avg,
    Min,
    Max,
}

const MEASURES: [Function; 4] = [Function::Sum, Function::Avg, Function::Min, Function::Max];

struct Group {
    count: i32,
    /// One for each [`Function`].
    figures: [Arc<Figures>; 5],
}

/// By the place of a queryable column, its figure. That is `None` if it does not fit its field's type.
#[derive(Default)]
struct Figures(Vec<(usize, Option<Box<RawValue>>)>);

/// The figures that a document selects, in the order of the summary's measures, which start with the count.
struct Wanted {
    summary: Summary,
    by: Vec<usize>,
    figures: Vec<(Function, usize)>,
}

pub fn define(schema: &mut SchemaBuilder, cache: &'static TableCache) {
    let (name, label) = (&cache.config.type_name, &cache.config.table.label);
    let [whole, group] =
        ["Aggregate", "AggregateGroup"].map(|it| Type::<Group>::new(format!("{name}{it}")));
    for function in [Function::Key, Function::Sum, Function::Avg, Function::Min] {
        define_figures(schema, cache, function);
    }
    define_group(
        schema.define(whole.clone(), format!("Figures over some rows of `{label}`.")),
        cache,
        &MEASURES,
    );
    let object = schema
        .define(group.clone(), format!("Figures over the rows of `{label}` that have one key."));
    define_group(object, cache, &[&[Function::Key], &MEASURES[..]].concat());

    let mut connection = schema.extend(rows::type_of(cache).connection());
    let field = connection.field("aggregate", "Figures over the whole list, whatever the page.");
    field.cost(AGGREGATE_COST).resolve_selected(
        whole.nullable(),
        move |cx: Shared, pages, (), selected| async move {
            let lists =
                summarise(&cx, cache, &pages, Wanted::new(cache, Vec::new(), &selected)).await?;
            Ok(lists.into_iter().map(|groups| Ok(groups?.pop())).collect())
        },
    );

    let columns = cache
        .config
        .queryable_fields()
        .map(|it| (names::of_enum_value(&it.name), objects::describe(it)));
    let by = ValueType::enumeration(
        &format!("{name}GroupBy"),
        &format!("The columns of `{label}` to group by."),
        columns,
    );
    let field = connection
        .field("groups", "The whole list in up to 1,000 groups, in the order of their keys.");
    let field =
        field.takes(vec![by.list().parameter("by", "There is a group for each value of these.")]);
    field.cost(GROUPS_COST).repeats(TYPICAL_GROUPS).resolve_selected(
        group.list().nullable(),
        move |cx: Shared, pages, given: Vec<Value>, selected| async move {
            let lists = summarise(
                &cx,
                cache,
                &pages,
                Wanted::new(cache, read_by(cache, &given[0])?, &selected),
            )
            .await?;
            Ok(lists.into_iter().map(|groups| groups.map(Some)).collect())
        },
    );
}

fn define_group(
    mut object: ObjectBuilder<'_, Tables, Group>,
    cache: &TableCache,
    functions: &[Function],
) {
    object.field("count", "The number of rows.").leaf(|it| &it.count);
    for &function in functions.iter().filter(|it| it.columns(cache).next().is_some()) {
        let field = object.field(function.name(), function.description());
        field.child(function.figures(cache), move |it| it.figures[function as usize].clone());
    }
}

fn define_figures(schema: &mut SchemaBuilder, cache: &'static TableCache, function: Function) {
    if function.columns(cache).next().is_none() {
        return;
    }
    let mut object =
        schema.define(function.figures(cache), "A figure for each column, or null if it has none.");
    for (at, column) in function.columns(cache) {
        let misfit = move || {
            let problem =
                format!("the {} of `{}` does not fit its type", function.name(), column.field.name);
            Error::new(Code::InternalServerError, problem)
        };
        let field = object.field(&column.field.name, objects::describe(column.field));
        field.raw(&function.scalar(column).leaf().nullable_if(true), move |Figures(figures)| {
            let found = figures.iter().find(|(place, _)| *place == at);
            found.map_or(Some(RawValue::NULL), |(_, json)| json.as_deref()).ok_or_else(misfit)
        });
    }
}

fn read_by(cache: &TableCache, given: &Value) -> Result<Vec<usize>> {
    let mut by = Vec::new();
    for name in values::items_of(given).iter().filter_map(values::name_of) {
        let place =
            cache.config.queryable_fields().position(|it| names::of_enum_value(&it.name) == name);
        by.extend(place.filter(|it| !by.contains(it)));
    }
    if by.is_empty() {
        return Err(freshet_host::Error::invalid(
            "by",
            "needs a column; for the whole list, use `aggregate`",
        ));
    }
    Ok(by)
}

async fn summarise(
    cx: &Shared,
    cache: &TableCache,
    pages: &[Arc<Connection>],
    wanted: Wanted,
) -> Result<Vec<Result<Vec<Arc<Group>>>>> {
    let queries = Vec::from_iter(pages.iter().filter_map(|page| page.source::<Query>()));
    let found = cx.loader().summarise_many(&queries, &wanted.summary).await;
    let mut found = found.map_err(|error| access::rows::explain(cache.config, error))?.into_iter();
    let groups = |page: &Arc<Connection>| {
        // A list that can have no rows has no query.
        let Some(groups) = page.source::<Query>().and_then(|_| found.next()) else {
            let nothing = Group { count: 0, figures: Default::default() };
            return Ok(Vec::from_iter(wanted.by.is_empty().then(|| Arc::new(nothing))));
        };
        let groups =
            Vec::from_iter(groups?.into_iter().map(|it| Arc::new(wanted.group(cache, it))));
        cx.count_loaded(groups.iter().map(|it| it.bytes()).sum())?;
        Ok(groups)
    };
    Ok(pages.iter().map(groups).collect())
}

impl Wanted {
    fn new(cache: &TableCache, by: Vec<usize>, selected: &Selected) -> Self {
        let (mut figures, mut measures) = (Vec::new(), vec![Measure::Count]);
        for function in MEASURES {
            let is_selected = |it: &Queryable| {
                selected.below(function.name()).any(|below| below.has(&it.field.name))
            };
            for (at, Queryable { shown, .. }) in
                function.columns(cache).filter(|(_, it)| is_selected(it))
            {
                figures.push((function, at));
                measures.extend(match function {
                    Function::Min => vec![Measure::Min(shown.clone())],
                    Function::Max => vec![Measure::Max(shown.clone())],
                    Function::Avg => {
                        vec![Measure::Sum(shown.clone()), Measure::CountOf(shown.clone())]
                    }
                    _ => vec![Measure::Sum(shown.clone())],
                });
            }
        }
        let columns = by.iter().map(|&at| cache.columns.queryable[at].shown.clone()).collect();
        Self { summary: Summary { by: columns, measures }, by, figures }
    }

    fn group(
        &self,
        cache: &TableCache,
        query::Group { key, figures: found }: query::Group,
    ) -> Group {
        let (mut found, mut figures) = (found.into_iter(), <[Figures; 5]>::default());
        let count = number(found.next());
        let mut values = key.into_iter().chain(found);
        for (function, at) in
            self.by.iter().map(|&at| (Function::Key, at)).chain(self.figures.iter().copied())
        {
            let (column, value) = (&cache.columns.queryable[at], values.next());
            let divisor = (function == Function::Avg).then(|| number(values.next()));
            let Some(query::Scalar::Text(text)) = value else { continue };
            let json = match function {
                Function::Sum | Function::Avg => quotient(&text, divisor, function.scalar(column)),
                _ => json_of(column.field, Some(text)),
            };
            figures[function as usize].0.push((at, json));
        }
        Group { count: count.try_into().unwrap_or(i32::MAX), figures: figures.map(Arc::new) }
    }
}

fn number(count: Option<query::Scalar>) -> i64 {
    if let Some(query::Scalar::Int(count)) = count { count } else { 0 }
}

/// A sum, or with a divisor an average. The databases' own averages each round in their own way.
fn quotient(sum: &str, divisor: Option<i64>, scalar: Scalar) -> Option<Box<RawValue>> {
    let text = match (scalar, sum.parse::<BigDecimal>().ok(), divisor.filter(|it| *it > 0)) {
        (Scalar::Float, _, divisor) => {
            (sum.parse::<f64>().ok()? / divisor.unwrap_or(1) as f64).to_string()
        }
        // PostgreSQL's decimals may be `NaN` or infinite.
        (_, None, _) => sum.to_owned(),
        (_, Some(sum), None) => sum.to_plain_string(),
        (_, Some(sum), Some(divisor)) => {
            let decimals = sum.fractional_digit_count().max(0) + FURTHER_DECIMALS;
            (sum / divisor)
                .with_scale_round(decimals, RoundingMode::HalfEven)
                .normalized()
                .to_plain_string()
        }
    };
    scalar.json(&text)
}

impl Group {
    fn bytes(&self) -> usize {
        let figures =
            self.figures.iter().flat_map(|it| &it.0).filter_map(|(_, json)| json.as_ref());
        FIGURE_BYTES + figures.map(|json| FIGURE_BYTES + json.get().len()).sum::<usize>()
    }
}

impl Function {
    fn name(self) -> &'static str {
        ["key", "sum", "avg", "min", "max"][self as usize]
    }

    fn description(self) -> &'static str {
        match self {
            Self::Key => "Its value in each column that it is grouped by. The others are null.",
            Self::Sum => "Sums, with every digit.",
            Self::Avg => "Averages of the values that are not null.",
            Self::Min => "The smallest values.",
            Self::Max => "The largest values.",
        }
    }

    fn figures(self, cache: &TableCache) -> Type<Figures> {
        let suffix = ["Key", "Sum", "Avg", "Extreme", "Extreme"][self as usize];
        Type::new(format!("{}Aggregate{suffix}", cache.config.type_name))
    }

    /// The queryable columns that it applies to, with their places.
    fn columns(
        self,
        cache: &TableCache,
    ) -> impl Iterator<Item = (usize, &'static Queryable)> + use<> {
        cache.columns.queryable.iter().enumerate().filter(move |(_, it)| match self {
            Self::Key => true,
            Self::Sum | Self::Avg => it.field.column.ty.is_number(),
            Self::Min | Self::Max => it.field.column.ty.has_extremes(),
        })
    }

    fn scalar(self, Queryable { field, .. }: &Queryable) -> Scalar {
        match (self, field.column.ty.scalar) {
            (Self::Key | Self::Min | Self::Max, _) => field.ty.scalar,
            (_, Scalar::Float) => Scalar::Float,
            (Self::Sum, Scalar::Int | Scalar::BigInt) => Scalar::BigInt,
            _ => Scalar::Decimal,
        }
    }
}
