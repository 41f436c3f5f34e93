//! Instants as milliseconds since 1970, and the calendar periods of the site's time zone.

use std::{
    fmt,
    ops::Range,
    str::FromStr,
    time::{Duration, SystemTime},
};

use freshet_host::Result;
use jiff::{Timestamp, ToSpan, civil::Date, fmt::temporal::DateTimePrinter, tz::TimeZone};

pub use freshet_host::clock::{Millis, now};

pub const MINUTE: Millis = 60_000;
/// Its length.
pub const DAY: Millis = 24 * 60 * MINUTE;
/// The years 1 to 9998, whose periods RFC 3339 can write in every time zone.
const SUPPORTED: Range<Millis> = -62_135_596_800_000..253_370_764_800_000;

pub fn millis_at(time: SystemTime) -> Millis {
    Timestamp::try_from(time).unwrap_or_default().as_millisecond()
}

pub fn time_at(millis: Millis) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_millis(millis.try_into().unwrap_or(0))
}

/// Reads RFC 3339 with any offset, and drops digits past the millisecond.
pub fn parse_instant(text: &str) -> Result<Millis, &'static str> {
    let instant: Timestamp =
        text.parse().map_err(|_| "must be a time with an offset, such as 2016-01-31T08:00:00Z")?;
    let millis = Millis::try_from(instant.as_nanosecond().div_euclid(1_000_000)).ok();
    millis.filter(|millis| SUPPORTED.contains(millis)).ok_or("must be in the years 1 to 9998")
}

pub fn format_instant(millis: Millis) -> String {
    const PRINTER: DateTimePrinter = DateTimePrinter::new().precision(Some(3));
    PRINTER.timestamp_to_string(&timestamp(millis))
}

/// An outside writer can store any number, which then reads as the nearest supported time.
fn timestamp(millis: Millis) -> Timestamp {
    Timestamp::from_millisecond(millis.clamp(SUPPORTED.start, SUPPORTED.end - 1))
        .unwrap_or_default()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Day,
    /// From Monday.
    Week,
    Month,
    Year,
}

/// Some periods in a row, of which the last holds `at`.
#[derive(Clone, Copy)]
pub struct Span {
    pub unit: Unit,
    pub count: usize,
    pub at: Millis,
}

impl Span {
    /// Latest first.
    pub fn periods(self, calendar: &Calendar) -> impl Iterator<Item = Range<Millis>> {
        let last = calendar.period(self.unit, self.at);
        let earlier = move |it: &Range<Millis>| {
            Some(calendar.period(self.unit, it.start - 1))
                .filter(|earlier| earlier.start < it.start)
        };
        std::iter::successors(Some(last), earlier).take(self.count)
    }

    pub fn range(self, calendar: &Calendar) -> Range<Millis> {
        self.periods(calendar).reduce(|all, earlier| earlier.start..all.end).unwrap_or_default()
    }
}

/// A month, as its first day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Month(Date);

impl Month {
    pub fn in_words(self) -> String {
        self.0.strftime("%B %Y").to_string()
    }
}

impl FromStr for Month {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let first_day =
            (text.len() == "2016-01".len()).then(|| format!("{text}-01").parse().ok()).flatten();
        first_day
            .filter(|day: &Date| (1..=9998).contains(&day.year()))
            .map(Self)
            .ok_or("must be a month, such as 2016-01")
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}", self.0.year(), self.0.month())
    }
}

/// A site's time zone, which decides its days, weeks and months.
#[derive(Clone, Debug)]
pub struct Calendar(TimeZone);

impl Default for Calendar {
    fn default() -> Self {
        Self(TimeZone::UTC)
    }
}

impl FromStr for Calendar {
    type Err = &'static str;

    /// Uses the zone rules built into the binary, so that instances on different systems agree.
    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let zone = jiff::tz::TimeZoneDatabase::bundled().get(name);
        zone.map(Self).map_err(|_| "use an IANA time zone, such as Europe/Berlin")
    }
}

impl Calendar {
    /// The IANA name of its zone.
    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    /// Such as `May 3, 2019`.
    pub(crate) fn day_in_words(&self, at: Millis) -> String {
        self.date(at).strftime("%b %-d, %Y").to_string()
    }

    /// The rules of its zone.
    pub fn zone(&self) -> &TimeZone {
        &self.0
    }

    /// The period that contains an instant. With daylight saving, a day may have 23 or 25 hours.
    pub(crate) fn period(&self, unit: Unit, at: Millis) -> Range<Millis> {
        let date = self.date(at);
        let (first, length) = match unit {
            Unit::Day => (date, 1.day()),
            Unit::Week => {
                (date.saturating_sub(date.weekday().to_monday_zero_offset().days()), 1.week())
            }
            Unit::Month => (date.first_of_month(), 1.month()),
            Unit::Year => (date.first_of_year(), 1.year()),
        };
        self.start(first)..self.start(first.saturating_add(length))
    }

    pub(crate) fn month(&self, at: Millis) -> Month {
        Month(self.date(at).first_of_month())
    }

    pub(crate) fn start_of(&self, month: Month) -> Millis {
        self.start(month.0)
    }

    /// Where clocks go back across midnight the old date returns for an hour, which counts as the new day.
    fn date(&self, at: Millis) -> Date {
        let date = self.0.to_datetime(timestamp(at)).date();
        date.tomorrow().ok().filter(|tomorrow| self.start(*tomorrow) <= at).unwrap_or(date)
    }

    fn start(&self, day: Date) -> Millis {
        self.0.to_timestamp(day.into()).map_or(Millis::MAX, |start| start.as_millisecond())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn period(zone: &str, unit: Unit, at: &str) -> [String; 2] {
        let period = zone.parse::<Calendar>().unwrap().period(unit, parse_instant(at).unwrap());
        [period.start, period.end].map(format_instant)
    }

    #[test]
    fn periods_follow_daylight_saving() {
        let short_day = ["2016-03-26T23:00:00.000Z", "2016-03-27T22:00:00.000Z"];
        assert_eq!(period("Europe/Berlin", Unit::Day, "2016-03-27T12:00:00Z"), short_day);
        let long_week = ["2016-10-31T04:00:00.000Z", "2016-11-07T05:00:00.000Z"];
        assert_eq!(period("America/New_York", Unit::Week, "2016-11-07T04:30:00Z"), long_week);
        let day_without_midnight = ["2016-10-16T03:00:00.000Z", "2016-10-17T02:00:00.000Z"];
        assert_eq!(
            period("America/Sao_Paulo", Unit::Day, "2016-10-16T12:00:00Z"),
            day_without_midnight
        );
    }

    #[test]
    fn an_instant_loses_its_offset_and_its_microseconds() {
        for (text, expected) in [
            ("2016-01-31T09:30:00.1239+01:30", "2016-01-31T08:00:00.123Z"),
            ("1969-12-31 23:59:59.9999z", "1969-12-31T23:59:59.999Z"),
        ] {
            assert_eq!(parse_instant(text).map(format_instant).as_deref(), Ok(expected));
        }
        assert!(parse_instant("2016-01-31T08:00:00").is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn periods_hold_their_instants_and_do_not_overlap(
            zone in prop::sample::select(&["UTC", "America/St_Johns", "Pacific/Apia", "Australia/Lord_Howe"][..]),
            unit in prop::sample::select(&[Unit::Day, Unit::Week, Unit::Month, Unit::Year][..]),
            at in prop_oneof![SUPPORTED, 1_194_143_400_000..1_194_147_000_000_i64],
        ) {
            let calendar: Calendar = zone.parse().unwrap();
            let period = calendar.period(unit, at);
            prop_assert!(period.contains(&at));
            prop_assert_eq!(calendar.period(unit, period.end - 1), period);
        }

        #[test]
        fn a_month_is_read_only_as_it_is_written(text in "[0-9+-]{3,5}-[0-9]{1,2}|\\PC{0,8}") {
            if let Ok(month) = text.parse::<Month>() {
                prop_assert_eq!(month.to_string(), text);
            }
        }
    }
}
