//! PostgreSQL's types.

use freshet_cache::query::Sorting;

use crate::types::{Capacity, ColumnType, KeyFormat, Scalar, Storage};

const TEXT: &str = "CAST({} AS TEXT)";
/// Unlike a cast, this does not depend on `DateStyle`.
const ISO: &str = r#"btrim(CAST(to_json({}) AS TEXT), '"')"#;
const IN_UTC: &str = "(CAST({} AS TIMESTAMP) AT TIME ZONE 'UTC')";
/// Seventeen digits tell any two floats apart, and unlike a cast this does not depend on `extra_float_digits`.
const EVERY_DIGIT: &str = "(CASE WHEN {} > '-Infinity' AND {} < 'Infinity' \
    THEN ltrim(to_char({}, '9.9999999999999999EEEE')) ELSE CAST({} AS TEXT) END)";

/// `name` is that of the type under any domains, or `enum`, with `[]` for an array. `qualified` names it in
/// SQL, and `declared` is the column's own, with its length. `collation` is `bytes`, `loose` or empty.
pub fn of([name, qualified, declared, collation]: [&str; 4], labels: Vec<String>) -> ColumnType {
    let mut ty = in_queries(name, qualified, collation, labels);
    ty.storage = storage(name, qualified, declared);
    ty.codec.has_nulls_last = true;
    match name {
        "date" | "timestamp" | "timestamptz" | "time" => ty.sorted_as(Sorting::Time),
        "numeric" => ty.sorted_as(Sorting::Decimal),
        "float4" | "float8" => ty.sorted_as(Sorting::Float),
        _ => ty,
    }
}

fn in_queries(name: &str, qualified: &str, collation: &str, labels: Vec<String>) -> ColumnType {
    if let Some(item) = name.strip_suffix("[]") {
        return array_of(in_queries(item, qualified, "", Vec::new()).scalar, item);
    }
    let (plain, cast) =
        (|scalar| ColumnType::shown_as(scalar, TEXT), &format!("CAST({{}} AS {qualified})"));
    let integer = |scalar| {
        plain(scalar).keyed(KeyFormat::Integer, "{}").read_as_integer("CAST({} AS BIGINT)")
    };
    match name {
        "int2" | "int4" => integer(Scalar::Int),
        "int8" => integer(Scalar::BigInt),
        "bool" => plain(Scalar::Boolean)
            .keyed(KeyFormat::Flag, "({} <> 0)")
            .read_as_integer("CAST(CAST({} AS INTEGER) AS BIGINT)"),
        "float4" | "float8" => {
            pinned(Scalar::Float, TEXT).ordered(cast).read_as(EVERY_DIGIT).uncertain()
        }
        "numeric" => plain(Scalar::Decimal)
            .keyed(KeyFormat::Decimal, cast)
            .read_as("CAST(trim_scale({}) AS TEXT)"),
        "money" => ColumnType::shown_as(Scalar::Decimal, "CAST(CAST({} AS NUMERIC) AS TEXT)"),
        "text" | "varchar" => plain(Scalar::String)
            .keyed(KeyFormat::Text, "{}")
            .keeping_order(collation == "bytes")
            .loose(collation == "loose"),
        "bpchar" => {
            plain(Scalar::String).keyed(KeyFormat::Trimmed, cast).loose(collation == "loose")
        }
        "citext" => plain(Scalar::String).keyed(KeyFormat::Text, cast).loose(true),
        "uuid" => plain(Scalar::Uuid).keyed(KeyFormat::Uuid, cast).keeping_order(true),
        "bytea" => ColumnType::shown_as(Scalar::Base64, "encode({}, 'hex')")
            .keyed(KeyFormat::Hex, "decode({}, 'hex')")
            .keeping_order(true),
        "date" => ColumnType::shown_as(Scalar::Date, ISO).keyed(KeyFormat::Date, cast),
        "timestamp" => {
            ColumnType::shown_as(Scalar::LocalDateTime, ISO).keyed(KeyFormat::LocalDateTime, cast)
        }
        "timestamptz" => {
            ColumnType::shown_as(Scalar::DateTime, &ISO.replace("{}", "{} AT TIME ZONE 'UTC'"))
                .keyed(KeyFormat::DateTime, IN_UTC)
        }
        "time" | "timetz" => plain(Scalar::Time).ordered(cast),
        "interval" => pinned(Scalar::String, TEXT).ordered(cast),
        // A cast would add `/32` to a host.
        "inet" => ColumnType::shown_as(Scalar::String, "abbrev({})").ordered(cast).read_as(TEXT),
        "cidr" | "macaddr" => plain(Scalar::String).ordered(cast),
        "json" | "jsonb" => plain(Scalar::Json),
        "enum" => {
            // A cast would fail on an unknown label, and labels may be added at any time.
            let label = format!(
                "(SELECT it FROM unnest(enum_range(CAST(NULL AS {qualified}))) AS it WHERE CAST(it AS TEXT) = {{}})"
            );
            ColumnType { labels, ..plain(Scalar::String).keyed(KeyFormat::Text, &label) }
        }
        _ => pinned(Scalar::String, TEXT),
    }
}

/// A cast to the declared type would cut long text short, where an assignment refuses it.
fn storage(name: &str, qualified: &str, declared: &str) -> Storage {
    let assigned = match name {
        "timestamptz" => IN_UTC.to_owned(),
        // The text of money depends on the session's locale.
        "money" => "CAST(CAST({} AS NUMERIC) AS MONEY)".to_owned(),
        "money[]" => "CAST(CAST({} AS NUMERIC[]) AS MONEY[])".to_owned(),
        _ => format!("CAST({{}} AS {qualified})"),
    };
    let probe = Some(format!("CAST({assigned} AS {declared})"));
    Storage { assigned, compared: None, probe, capacity: Capacity::of(declared) }
}

/// For a type whose text depends on settings. They are set within the statement and end with it, since a
/// pooler lends the session to others. Triggers must not do that to a writer, so only `shown` does.
fn pinned(scalar: Scalar, text: &str) -> ColumnType {
    let settings = "SELECT set_config('extra_float_digits', '3', true) || set_config('IntervalStyle', 'postgres', true) \
        || set_config('bytea_output', 'hex', true)";
    let shown = format!("(CASE WHEN ({settings}) IS NOT NULL THEN {text} END)");
    ColumnType::shown_as(scalar, &shown).read_as(text)
}

/// Any array may have several dimensions.
fn array_of(scalar: Scalar, item: &str) -> ColumnType {
    let texts = match (scalar, item) {
        (Scalar::Date | Scalar::LocalDateTime | Scalar::DateTime, _) | (_, "inet") => "{}",
        (_, "money") => "CAST(CAST({} AS NUMERIC[]) AS TEXT[])",
        _ => "CAST({} AS TEXT[])",
    };
    ColumnType {
        is_list: true,
        ..pinned(scalar, &format!("CAST(to_json({texts}) AS TEXT)")).uncertain()
    }
}
