//! SQLite's types. A column there can hold any value, and its declared type is only a hint.

use freshet_cache::query::{Equality, Sorting};

use crate::types::{Capacity, ColumnType, KeyFormat, Scalar, Storage};

/// A cast alone would round a real to 15 digits. Compared with the column, this text becomes a value again.
const TEXT: &str = "(CASE typeof({}) WHEN 'real' THEN quote({}) WHEN 'blob' THEN hex({}) ELSE CAST({} AS TEXT) END)";
/// A time is kept as its writer has spelt it, and `T` sorts after a space. This is one spelling, to the millisecond.
const INSTANT: &str = "COALESCE(strftime('%Y-%m-%d %H:%M:%f', {}, 'auto'), {})";

pub fn of(declared: &str, is_in_primary_key: bool) -> ColumnType {
    let ty = in_queries(declared, is_in_primary_key);
    // Only what has a number's affinity is compared with text as a number.
    let compared =
        (ty.is_number() || ty.scalar == Scalar::Boolean).then(|| "CAST({} AS NUMERIC)".to_owned());
    ColumnType {
        storage: Storage { compared, capacity: Capacity::Binary, ..Storage::default() },
        ..ty
    }
}

/// The tests are in the order in which SQLite decides a column's affinity.
fn in_queries(declared: &str, is_in_primary_key: bool) -> ColumnType {
    let declared = declared.to_uppercase();
    let has = |parts: &[&str]| parts.iter().any(|part| declared.contains(part));
    let keyed = |scalar, form| ColumnType::shown_as(scalar, TEXT).keyed(form, "{}");
    // Text that looks like a number is compared as one.
    let as_stored = |scalar| {
        let mut ty = keyed(scalar, KeyFormat::Text);
        ty.codec.equality = Equality::Strict;
        ty
    };
    match declared.as_str() {
        _ if has(&["INT"]) => {
            let ty = keyed(
                if has(&["BIG", "INT8"]) { Scalar::BigInt } else { Scalar::Int },
                KeyFormat::Integer,
            )
            .uncertain();
            if is_in_primary_key { ty.read_as_integer("CAST({} AS INTEGER)") } else { ty }
        }
        _ if has(&["CHAR", "CLOB", "TEXT"]) => {
            keyed(Scalar::String, KeyFormat::Text).keeping_order(true)
        }
        _ if has(&["BLOB"]) => ColumnType::shown_as(
            Scalar::Base64,
            "(CASE WHEN {} IS NOT NULL THEN lower(hex({})) END)",
        )
        .keyed(KeyFormat::Hex, "unhex({})"),
        "" | "ANY" => ColumnType::shown_as(Scalar::String, TEXT),
        _ if has(&["REAL", "FLOA", "DOUB"]) => ColumnType::shown_as(Scalar::Float, TEXT)
            .ordered("{}")
            .sorted_as(Sorting::Float)
            .uncertain(),
        _ if has(&["BOOL"]) => keyed(Scalar::Boolean, KeyFormat::Flag).uncertain(),
        _ if has(&["DEC", "NUM"]) => keyed(Scalar::Decimal, KeyFormat::Decimal),
        _ if has(&["JSON"]) => ColumnType::shown_as(Scalar::Json, TEXT),
        _ if has(&["DATETIME", "TIMESTAMP"]) => {
            ColumnType { compared: Some(INSTANT), ..as_stored(Scalar::LocalDateTime) }
        }
        _ if has(&["DATE"]) => as_stored(Scalar::Date),
        _ if has(&["TIME"]) => as_stored(Scalar::Time),
        _ if has(&["UUID"]) => as_stored(Scalar::Uuid),
        _ => as_stored(Scalar::String),
    }
}
