//! The articles of each calendar period, and the reads that take more than one of those lists.

use std::{ops::RangeInclusive, sync::Arc};

use freshet_cache::{Catalog, Function, List, ListBuilder, Loader, Page, PageArgs, sql, sql::Sql};
use freshet_entity::article;
use freshet_host::Result;
use sea_orm::ConnectionTrait;

use crate::{
    articles::newest_first,
    calendar::{Calendar, Millis, Month, Unit},
};

const MONTHS_PER_STATEMENT: usize = 24;

pub struct ArchiveCache {
    /// It decides which period a list holds.
    pub calendar: Calendar,
    pub newest: PeriodLists,
    /// An instant in each month that has a published article, newest first, by time zone.
    months: Function<String, Vec<Millis>>,
}

/// A list for each day, week, month and year. Any instant in a period names its list.
pub struct PeriodLists([List<Millis, i64>; 4]);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Older,
    Newer,
}

impl PeriodLists {
    pub fn declare(
        catalog: &mut Catalog,
        calendar: &Calendar,
        prefix: &str,
        order: fn(ListBuilder<'_>) -> ListBuilder<'_>,
    ) -> Self {
        let units = [
            ("day", Unit::Day),
            ("week", Unit::Week),
            ("month", Unit::Month),
            ("year", Unit::Year),
        ];
        Self(units.map(|(name, unit)| {
            let (zone, calendar) = (calendar.name(), calendar.clone());
            let list = catalog.list(&format!("{prefix}_{name}"));
            let period = move |at| calendar.period(unit, at);
            order(list.partition_by_range(article::Column::PublishedAt, zone, period)).declare()
        }))
    }

    pub fn by(&self, unit: Unit) -> List<Millis, i64> {
        let Self([days, weeks, months, years]) = *self;
        match unit {
            Unit::Day => days,
            Unit::Week => weeks,
            Unit::Month => months,
            Unit::Year => years,
        }
    }
}

impl ArchiveCache {
    pub fn declare(catalog: &mut Catalog, calendar: &Calendar) -> Self {
        Self {
            calendar: calendar.clone(),
            newest: PeriodLists::declare(catalog, calendar, "articles", newest_first),
            months: catalog.function("months").reads_column(article::Column::PublishedAt).declare(),
        }
    }

    pub async fn page(
        &self,
        loader: &Loader,
        range: RangeInclusive<Month>,
        args: &PageArgs,
    ) -> Result<Page<i64>> {
        let months: Vec<_> = match range.start() == range.end() {
            true => vec![self.calendar.start_of(*range.start())],
            false => self
                .months(loader)
                .await?
                .iter()
                .copied()
                .filter(|at| range.contains(&self.calendar.month(*at)))
                .collect(),
        };
        Ok(loader.chained_page(self.newest.by(Unit::Month), &months, args).await?)
    }

    /// The published article next to one. Months are short lists, so an old article's is cached too.
    pub async fn neighbour(
        &self,
        loader: &Loader,
        position @ (published_at, _): (Millis, i64),
        side: Side,
    ) -> Result<Option<i64>> {
        let list = self.newest.by(Unit::Month);
        let cursor = Some(loader.cursor(list, &published_at, &position).to_string());
        let args = match side {
            Side::Older => PageArgs { first: Some(1), after: cursor, ..PageArgs::default() },
            Side::Newer => PageArgs { last: Some(1), before: cursor, ..PageArgs::default() },
        };
        if let Some(id) = loader.page(list, &published_at, &args).await?.ids().pop() {
            return Ok(Some(id));
        }
        let (months, own) =
            (self.months(loader).await?, self.calendar.period(Unit::Month, published_at));
        let next = match side {
            Side::Older => months.iter().find(|at| **at < own.start),
            Side::Newer => months.iter().rfind(|at| **at >= own.end),
        };
        let Some(next) = next else { return Ok(None) };
        Ok(loader
            .page(list, next, &PageArgs { after: None, before: None, ..args })
            .await?
            .ids()
            .pop())
    }

    /// An instant in each month that has a published article, newest first.
    pub async fn months(&self, loader: &Loader) -> Result<Arc<Vec<Millis>>> {
        loader
            .call(self.months, &self.calendar.name().to_owned(), async |db| {
                find_months(&db, &self.calendar).await
            })
            .await
    }
}

/// Hops from month to month along the index, so that the cost does not depend on the articles in them.
async fn find_months(db: &impl ConnectionTrait, calendar: &Calendar) -> Result<Vec<Millis>> {
    let probe =
        |bound| sql!("(SELECT MAX(published_at) FROM articles WHERE published_at < " {bound} ")");
    let month_start = |at| calendar.period(Unit::Month, at).start;
    let mut months = vec![Millis::MAX];
    loop {
        let earliest = months.last().copied();
        let bounds = std::iter::successors(earliest, |bound| Some(month_start(bound - 1)))
            .take(MONTHS_PER_STATEMENT);
        let row = sql!("SELECT " {Sql::join(bounds.map(probe), ", ")}).rows(db).await?.pop();
        for at in 0..MONTHS_PER_STATEMENT {
            let latest: Option<Millis> =
                row.as_ref().map(|row| row.try_get_by_index(at)).transpose()?.flatten();
            months.extend(latest.map(month_start).filter(|start| Some(start) < months.last()));
        }
        if months.last().copied() == earliest {
            return Ok(months.split_off(1));
        }
    }
}
