//! The rankings.

use std::sync::Arc;

use async_graphql::Enum;
use freshet_cache::{Page, PageArgs};
use freshet_graphql::{Arg, QUERY, Query};

use crate::{
    api::{
        backend::{SchemaBuilder, Timed},
        objects,
        scalars::DateTime,
    },
    calendar::{self, Millis, Unit},
    domain::browsing,
    error::Result,
};

/// Calendar periods in the site's time zone (default UTC).
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum Period {
    /// From midnight to midnight.
    Day,
    /// From Monday to Sunday.
    Week,
    /// A calendar month.
    Month,
    /// A calendar year.
    Year,
    /// Every published article.
    AllTime,
}

pub fn define(schema: &mut SchemaBuilder) {
    schema
        .extend(QUERY)
        .field("trending", "Articles published in one period: by `heat`, then newest first. An article whose rank changes between two pages can repeat or be passed over.")
        .nullable()
        .takes((
            Arg::new("period", "The kind of period.").or(Some(Period::Week)),
            Arg::new("at", "Any instant in the period; by default now."),
        ))
        .paged(&objects::articles(), trending);
}

async fn trending(
    cx: Timed,
    _: Arc<Query>,
    (period, at): (Option<Period>, Option<DateTime>),
    page: PageArgs,
) -> Result<Page<i64>> {
    let at = at.map(|at| at.read("at")).transpose()?;
    let unit = match period.unwrap_or(Period::Week) {
        Period::Day => Some(Unit::Day),
        Period::Week => Some(Unit::Week),
        Period::Month => Some(Unit::Month),
        Period::Year => Some(Unit::Year),
        Period::AllTime => None,
    };
    let period = unit.map(|unit| (unit, at.unwrap_or_else(|| now_until_end_of(&cx, unit))));
    browsing::trending(cx.declared(), cx.loader(), period, &page).await
}

fn now_until_end_of(cx: &Timed, unit: Unit) -> Millis {
    let end = |now| cx.declared().calendar.period(unit, calendar::millis_at(now)).end;
    calendar::millis_at(cx.now_until(|now| calendar::time_at(end(now))))
}
