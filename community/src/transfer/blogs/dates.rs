//! Reads a date in any common spelling that has only one meaning.

use jiff::{
    Timestamp, ZonedDateTime,
    civil::DateTime,
    fmt::{rfc2822, strtime, temporal::Pieces},
    tz::TimeZone,
};

use crate::calendar::Millis;

/// None begins with a day or a month in digits, since countries differ on which that is.
const DAYS: [&str; 7] =
    ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y"];
const TIMES: [&str; 5] = ["", " %H:%M", " %H:%M:%S%.f", "T%H:%M:%S%.f", " %I:%M %p"];
const OFFSETS: [&str; 3] = ["", " %z", " %:z"];

/// `zone` is for a time without an offset.
pub fn parse(text: &str, zone: &TimeZone) -> Option<Millis> {
    parse_zoned(text, zone).map(|time| time.timestamp().as_millisecond())
}

/// Keeps the offset that it is written with, which decides the day in a post's address.
pub fn parse_zoned(text: &str, zone: &TimeZone) -> Option<ZonedDateTime> {
    let text = text.trim();
    let time = parse_with_offset(text)
        .or_else(|| zone.to_zoned_datetime(text.parse::<DateTime>().ok()?).ok())
        .or_else(|| rfc2822::parse(text).ok())
        .or_else(|| parse_loosely(text, zone))?;
    // An earlier year is the day of 01/02/03, or a system's way to say that there is no date.
    let year = TimeZone::UTC.to_datetime(time.timestamp()).year();
    (1000..9999).contains(&year).then_some(time)
}

fn parse_with_offset(text: &str) -> Option<ZonedDateTime> {
    let offset = Pieces::parse(text).ok()?.to_numeric_offset()?;
    Some(text.parse::<Timestamp>().ok()?.to_zoned_datetime(TimeZone::fixed(offset)))
}

fn parse_loosely(text: &str, zone: &TimeZone) -> Option<ZonedDateTime> {
    let mut text = text.to_uppercase().replace(',', " ");
    // Go writes the zone's name after the offset.
    let unnamed = text.trim_end_matches(char::is_alphabetic).trim_end();
    if unnamed.rsplit(' ').next().is_some_and(|last| last.starts_with(['+', '-'])) {
        text.truncate(unnamed.len());
    } else if let Some(local) = ["UTC", "GMT", "Z"].iter().find_map(|it| text.strip_suffix(it)) {
        text = format!("{local} +0000");
    }
    let formats = DAYS.iter().flat_map(|day| TIMES.map(|time| format!("{day}{time}")));
    let mut formats = formats.flat_map(|local| OFFSETS.map(|offset| format!("{local}{offset}")));
    let parts = formats.find_map(|format| strtime::parse(format, &text).ok())?;
    let zone = parts.offset().map_or_else(|| zone.clone(), TimeZone::fixed);
    zone.to_zoned_datetime(parts.to_datetime().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::calendar::format_instant;

    #[test]
    fn spellings_of_one_time_agree_and_ambiguous_ones_are_refused() {
        let read = |text| parse(text, &TimeZone::fixed(jiff::tz::offset(2))).map(format_instant);
        for text in [
            "2019-05-03",
            "2019-5-3",
            "2019/05/03",
            "2019-05-03T00:00",
            "2019-05-02t22:00:00z",
            "2019-05-02 22:00:00 UTC",
            "2019-05-02 15:00:00 -0700",
            "2019-05-02 15:00 -07:00",
            "2019-05-02 15:00:00 -0700 PDT",
            "2019-05-02 22:00:00+00",
            "Thu, 02 May 2019 22:00:00 +0000",
            "May 3, 2019",
            "3 may 2019",
            "May 03 2019 12:00 am",
        ] {
            assert_eq!(read(text).as_deref(), Some("2019-05-02T22:00:00.000Z"), "{text}");
        }
        for text in ["03/05/2019", "03/05/19", "0000-00-00 00:00:00", "2019-02-30", "soon", ""] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
