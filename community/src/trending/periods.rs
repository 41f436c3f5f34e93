//! The arguments that choose the period of a ranking.

use async_graphql::Enum;
use freshet_graphql::Arg;
use freshet_host::Result;

use crate::{
    api::{DateTime, Timed},
    calendar,
    calendar::{Calendar, Span, Unit},
};

/// Calendar periods in the site's time zone (default UTC).
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub enum Period {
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
    /// The 7 calendar days that end with the day of `at`.
    PastWeek,
    /// The same with 30.
    PastMonth,
}

pub fn arguments() -> (Arg<Option<Period>>, Arg<Option<DateTime>>) {
    (
        Arg::new("period", "The kind of period.").or(Some(Period::Week)),
        Arg::new(
            "at",
            "Any instant in the period, or in the last day of a past one; by default now.",
        ),
    )
}

/// `None` for all time.
pub fn read(
    cx: &Timed,
    site: &Calendar,
    (period, at): (Option<Period>, Option<DateTime>),
) -> Result<Option<Span>> {
    let at = at.map(|at| at.read("at")).transpose()?;
    let (unit, count) = match period.unwrap_or(Period::Week) {
        Period::Day => (Unit::Day, 1),
        Period::Week => (Unit::Week, 1),
        Period::Month => (Unit::Month, 1),
        Period::Year => (Unit::Year, 1),
        Period::PastWeek => (Unit::Day, 7),
        Period::PastMonth => (Unit::Day, 30),
        Period::AllTime => return Ok(None),
    };
    let end = |now| site.period(unit, calendar::millis_at(now)).end;
    let now = || calendar::millis_at(cx.now_until(|now| calendar::time_at(end(now))));
    Ok(Some(Span { unit, count, at: at.unwrap_or_else(now) }))
}
