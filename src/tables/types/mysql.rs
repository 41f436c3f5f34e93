//! The types of MySQL and MariaDB.

use super::{ColumnType, Form, Notation, Scalar};

const TEXT: &str = "CAST({} AS CHAR)";
/// Adding zero drops the padding of `ZEROFILL`, and gives the number of a bit string.
const NUMBER: &str = "CAST({} + 0 AS CHAR)";
const SIGNED: &str = "CAST({} + 0 AS SIGNED)";
/// Without the sum, a `FLOAT` would be cut to six digits.
const DOUBLE: &str = "CAST({} + 0E0 AS CHAR)";

/// `name` is the bare type, such as `int`, and `declared` the whole, such as `int(10) unsigned`.
pub fn of(name: &str, declared: &str, collation: &str) -> ColumnType {
    let plain = |scalar| ColumnType::shown_as(scalar, TEXT);
    let integer = |scalar, form| {
        ColumnType::shown_as(scalar, NUMBER).keyed(form, "{}").read_as_integer(SIGNED)
    };
    let double = || ColumnType::shown_as(Scalar::Float, DOUBLE).ordered("({} + 0E0)");
    let dated = |scalar, form, shown: &str| {
        let notation = Notation::UncheckedDay { is_utc: scalar == Scalar::DateTime };
        ColumnType::shown_as(scalar, shown).keyed(form, "{}").written_in(notation).uncertain()
    };
    match (name, declared.contains("unsigned")) {
        _ if declared == "bit(1)" => integer(Scalar::Boolean, Form::Flag),
        _ if declared == "tinyint(1)" => integer(Scalar::Boolean, Form::Flag).uncertain(),
        ("tinyint" | "smallint" | "mediumint" | "year", _) | ("int", false) => {
            integer(Scalar::Int, Form::Integer)
        }
        ("int", true) | ("bigint", false) => integer(Scalar::BigInt, Form::Integer),
        // MySQL takes a parameter that is cast straight to an integer for a signed one.
        ("bigint" | "bit", _) => ColumnType::shown_as(Scalar::BigInt, NUMBER)
            .keyed(Form::Unsigned, "CAST(CAST({} AS CHAR) AS UNSIGNED)")
            .read_as("CAST(LPAD({} + 0, 20, '0') AS CHAR)")
            .keeping_order(true),
        ("decimal", _) => ColumnType::shown_as(Scalar::Decimal, NUMBER)
            .keyed(Form::Decimal, "CAST({} AS DECIMAL(65, 30))")
            .read_as(&format!("IF(INSTR({NUMBER}, '.'), {}, {NUMBER})", without_zeros(NUMBER))),
        ("float", _) => double().written_in(Notation::WidenedFloat),
        ("double", _) => double(),
        ("char" | "varchar" | "tinytext" | "text" | "mediumtext" | "longtext", _) => {
            let characters = collation.split('_').next().unwrap_or_default();
            let is_bytewise = matches!(collation, "utf8mb4_0900_bin" | "utf8mb4_nopad_bin");
            let bound = format!("CONVERT({{}} USING {characters}) COLLATE {collation}");
            plain(Scalar::String)
                .keyed(Form::Text, &bound)
                .keeping_order(is_bytewise)
                .loose(!is_bytewise)
        }
        // An enum sorts by the numbers of its labels, and compares with text by their spelling.
        ("enum", _) => ColumnType {
            labels: labels(declared),
            ..plain(Scalar::String).keyed(Form::Label, "{}").read_as_integer(SIGNED)
        },
        ("binary" | "varbinary" | "tinyblob" | "blob" | "mediumblob" | "longblob", _) => {
            ColumnType::shown_as(Scalar::Base64, "CAST(LOWER(HEX({})) AS CHAR)")
                .keyed(Form::Hex, "UNHEX({})")
                .keeping_order(true)
        }
        ("uuid", _) => plain(Scalar::Uuid).keyed(Form::Uuid, "CAST({} AS UUID)"),
        ("date", _) => dated(Scalar::Date, Form::Date, TEXT),
        ("datetime", _) => dated(Scalar::LocalDateTime, Form::LocalDateTime, &iso("{}")),
        // A writer's session may be in any zone. The server's own are in UTC. No instant has the number 0,
        // which stands for the zero date.
        ("timestamp", _) => {
            let in_utc = "TIMESTAMPADD(MICROSECOND, UNIX_TIMESTAMP({}) * 1000000, TIMESTAMP '1970-01-01 00:00:00')";
            let shown =
                format!("IF(UNIX_TIMESTAMP({{}}) = 0, '0000-00-00T00:00:00', {})", iso(in_utc));
            dated(Scalar::DateTime, Form::DateTime, &shown)
        }
        ("time", _) => plain(Scalar::Time).ordered("CAST({} AS TIME(6))"),
        ("json", _) => plain(Scalar::Json),
        _ if ["geom", "point", "linestring", "polygon"].iter().any(|it| name.contains(it)) => {
            ColumnType::shown_as(Scalar::String, "CAST(ST_AsText({}) AS CHAR)")
        }
        _ => plain(Scalar::String),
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
