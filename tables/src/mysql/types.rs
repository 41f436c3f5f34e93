//! The types of MySQL and MariaDB.

use freshet_cache::query::Sorting;

use crate::types::{BinlogEncoding, Capacity, ColumnType, KeyFormat, Notation, Scalar, Storage};

const TEXT: &str = "CAST({} AS CHAR)";
/// Adding zero drops the padding of `ZEROFILL`, and gives the number of a bit string.
const NUMBER: &str = "CAST({} + 0 AS CHAR)";
const SIGNED: &str = "CAST({} + 0 AS SIGNED)";
/// Without the sum, a `FLOAT` would be cut to six digits. A plain cast keeps 23 characters, and a double may need more.
const DOUBLE: &str =
    "IF({} IS NULL, NULL, CAST(JSON_EXTRACT(JSON_ARRAY({} + 0E0), '$[0]') AS CHAR(40)))";

/// `name` is the bare type, such as `int`, and `declared` the whole, such as `int(10) unsigned`.
pub fn of(name: &str, declared: &str, collation: &str) -> ColumnType {
    let ty = in_queries(name, declared, collation);
    ColumnType {
        stored: stored(name, declared, collation),
        storage: storage(name, declared, collation, &ty),
        ..ty
    }
}

/// Text goes in as it is, so that a character which the column lacks is refused and not replaced.
fn storage(name: &str, declared: &str, collation: &str, ty: &ColumnType) -> Storage {
    let assigned = match ty.form {
        Some(KeyFormat::Unsigned) => &ty.codec.bound,
        // MariaDB makes null of a text that is no shape. The text itself is refused.
        _ if is_geometry(name) => "COALESCE(ST_GeomFromText({}), {})",
        _ => "{}",
    };
    let compared = match name {
        "decimal" | "uuid" => Some(ty.codec.bound.clone()),
        _ => (!collation.is_empty()).then(|| in_collation(collation)),
    };
    Storage {
        assigned: assigned.to_owned(),
        compared,
        probe: None,
        capacity: Capacity::of(declared),
    }
}

fn is_geometry(name: &str) -> bool {
    ["geom", "point", "linestring", "polygon"].iter().any(|it| name.contains(it))
}

fn in_collation(collation: &str) -> String {
    let characters = collation.split('_').next().unwrap_or_default();
    format!("CONVERT({{}} USING {characters}) COLLATE {collation}")
}

fn in_queries(name: &str, declared: &str, collation: &str) -> ColumnType {
    let plain = |scalar| ColumnType::shown_as(scalar, TEXT);
    let integer = |scalar, form| {
        ColumnType::shown_as(scalar, NUMBER).keyed(form, "{}").read_as_integer(SIGNED)
    };
    let double = || {
        ColumnType::shown_as(Scalar::Float, DOUBLE).ordered("({} + 0E0)").sorted_as(Sorting::Float)
    };
    let dated = |scalar, form, shown: &str| {
        let notation = Notation::UncheckedDay { is_utc: scalar == Scalar::DateTime };
        ColumnType::shown_as(scalar, shown)
            .keyed(form, "{}")
            .written_in(notation)
            .uncertain()
            .sorted_as(Sorting::Time)
    };
    match (name, declared.contains("unsigned")) {
        _ if declared == "bit(1)" => integer(Scalar::Boolean, KeyFormat::Flag),
        _ if declared == "tinyint(1)" => integer(Scalar::Boolean, KeyFormat::Flag).uncertain(),
        ("tinyint" | "smallint" | "mediumint" | "year", _) | ("int", false) => {
            integer(Scalar::Int, KeyFormat::Integer)
        }
        ("int", true) | ("bigint", false) => integer(Scalar::BigInt, KeyFormat::Integer),
        // MySQL takes a parameter that is cast straight to an integer for a signed one.
        ("bigint" | "bit", _) => ColumnType::shown_as(Scalar::BigInt, NUMBER)
            .keyed(KeyFormat::Unsigned, "CAST(CAST({} AS CHAR) AS UNSIGNED)")
            .read_as("CAST(LPAD({} + 0, 20, '0') AS CHAR)")
            .keeping_order(true),
        ("decimal", _) => ColumnType::shown_as(Scalar::Decimal, NUMBER)
            .keyed(KeyFormat::Decimal, "CAST({} AS DECIMAL(65, 30))")
            .read_as(&format!("IF(INSTR({NUMBER}, '.'), {}, {NUMBER})", without_zeros(NUMBER)))
            .sorted_as(Sorting::Decimal),
        ("float", _) => double().written_in(Notation::WidenedFloat),
        ("double", _) => double(),
        ("char" | "varchar" | "tinytext" | "text" | "mediumtext" | "longtext", _) => {
            let is_bytewise = matches!(collation, "utf8mb4_0900_bin" | "utf8mb4_nopad_bin");
            plain(Scalar::String)
                .keyed(KeyFormat::Text, &in_collation(collation))
                .keeping_order(is_bytewise)
                .loose(!is_bytewise)
        }
        ("enum", _) => enumeration(labels(declared)),
        ("binary" | "varbinary" | "tinyblob" | "blob" | "mediumblob" | "longblob", _) => {
            ColumnType::shown_as(Scalar::Base64, "CAST(LOWER(HEX({})) AS CHAR)")
                .keyed(KeyFormat::Hex, "UNHEX({})")
                .keeping_order(true)
        }
        ("uuid", _) => plain(Scalar::Uuid).keyed(KeyFormat::Uuid, "CAST({} AS UUID)"),
        ("date", _) => dated(Scalar::Date, KeyFormat::Date, TEXT),
        ("datetime", _) => dated(Scalar::LocalDateTime, KeyFormat::LocalDateTime, &iso("{}")),
        // The server's own sessions are in UTC. No instant has the number 0, which stands for the zero date.
        ("timestamp", _) => {
            let in_utc = "TIMESTAMPADD(MICROSECOND, UNIX_TIMESTAMP({}) * 1000000, TIMESTAMP '1970-01-01 00:00:00')";
            let shown =
                format!("IF(UNIX_TIMESTAMP({{}}) = 0, '0000-00-00T00:00:00', {})", iso(in_utc));
            dated(Scalar::DateTime, KeyFormat::DateTime, &shown)
        }
        ("time", _) => plain(Scalar::Time).ordered("CAST({} AS TIME(6))"),
        ("json", _) => plain(Scalar::Json),
        _ if is_geometry(name) => {
            ColumnType::shown_as(Scalar::String, "CAST(ST_AsText({}) AS CHAR)")
        }
        _ => plain(Scalar::String),
    }
}

/// An enum sorts by the numbers of its labels. It is matched by their text, which outlasts a new first label.
fn enumeration(labels: Vec<String>) -> ColumnType {
    let plain = ColumnType::shown_as(Scalar::String, TEXT);
    let mut ty = plain.keyed(KeyFormat::Label, "{}").read_as_integer(SIGNED);
    let texts = labels.iter().map(|it| format!("_utf8mb4 x'{}'", hex::encode(it)));
    ty.codec.matched = Some(format!("ELT({{}}, {})", Vec::from_iter(texts).join(", ")));
    ColumnType { labels, ..ty }
}

fn stored(name: &str, declared: &str, collation: &str) -> BinlogEncoding {
    let unsigned = |bits| BinlogEncoding::Unsigned { bits, is_padded: bits == 64 };
    let characters = collation.split('_').next().unwrap_or_default();
    match (name, declared.contains("unsigned")) {
        ("mediumint", false) => BinlogEncoding::Signed { bits: 24 },
        ("enum", _) | ("tinyint" | "smallint" | "int" | "bigint", false) => {
            BinlogEncoding::Signed { bits: 64 }
        }
        _ if declared == "bit(1)" => unsigned(1),
        ("tinyint", _) => unsigned(8),
        ("smallint", _) => unsigned(16),
        ("mediumint", _) => unsigned(24),
        ("int", _) => unsigned(32),
        ("bigint" | "bit", _) => unsigned(64),
        ("year", _) if declared != "year(2)" => BinlogEncoding::Year,
        ("decimal", _) => BinlogEncoding::Decimal,
        ("uuid", _) => BinlogEncoding::Uuid,
        ("date", _) => BinlogEncoding::Date,
        ("datetime", _) => BinlogEncoding::DateTime,
        ("timestamp", _) => BinlogEncoding::Timestamp,
        ("binary", _) => {
            let width = declared.trim_matches(|c: char| !c.is_ascii_digit()).parse();
            width.map_or(BinlogEncoding::Unknown, |width| BinlogEncoding::Bytes { width })
        }
        _ if name == "varbinary" || name.ends_with("blob") => BinlogEncoding::Bytes { width: 0 },
        _ if characters.starts_with("utf8") => BinlogEncoding::Utf8,
        _ if characters.starts_with("latin") || characters == "ascii" => BinlogEncoding::Ascii,
        _ => BinlogEncoding::Unknown,
    }
}

fn iso(time: &str) -> String {
    without_zeros(&format!("CAST(DATE_FORMAT({time}, '%Y-%m-%dT%H:%i:%s.%f') AS CHAR)"))
}

/// For text that has a decimal point.
fn without_zeros(text: &str) -> String {
    format!("TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM {text}))")
}

/// From `enum('a','it''s')`.
fn labels(declared: &str) -> Vec<String> {
    let quoted = regex::Regex::new("'((?:[^']|'')*)'").expect("a pattern");
    quoted.captures_iter(declared).map(|it| it[1].replace("''", "'").replace(r"\\", r"\")).collect()
}
