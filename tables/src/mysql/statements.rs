//! What a statement in the binary log means for the cache.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use crate::own_names::INTERNAL_SCHEMA;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    Harmless,
    /// It changes only the tables that it names.
    Definition,
    /// Through views, triggers and functions it may change any row.
    Write,
    Unknown,
}

/// A comment that starts with `!` or `M!` is run, so it is no comment.
fn starting_with(words: &str) -> Regex {
    let pattern =
        format!(r"^(?:\s|/\*[^!M*](?:[^*]|\*+[^*/])*\*+/|(?:#|--\s)[^\n]*\n)*(?:{words})");
    RegexBuilder::new(&pattern)
        .case_insensitive(true)
        .dot_matches_new_line(true)
        .build()
        .expect("a pattern")
}

pub fn meaning(statement: &str) -> Meaning {
    static PATTERNS: LazyLock<[(Regex, Meaning); 4]> = LazyLock::new(|| {
        let harmless = format!(
            r"(?:begin|commit|rollback|savepoint|release|xa (?:start|begin|end|prepare|rollback)|flush|analyze\s+(?:no_write_to_binlog\s+|local\s+)?tables?|optimize)\b|(?:update|insert ignore into) {INTERNAL_SCHEMA}\."
        );
        let writes = r"(?:insert|update|delete|replace|select|with|load|do|call|xa)\b|create\s[^(]*\btable\b.*\bselect\b";
        [
            (starting_with(&harmless), Meaning::Harmless),
            // The log spells the definition of a view so. Its query may have any word.
            (starting_with(r"create\s+(?:or\s+replace\s+)?algorithm\b"), Meaning::Definition),
            (starting_with(writes), Meaning::Write),
            (
                starting_with(
                    r"(?:create|alter|drop|rename|truncate|repair|grant|revoke|set (?:password|default))\b",
                ),
                Meaning::Definition,
            ),
        ]
    });
    let found = PATTERNS.iter().find(|(pattern, _)| pattern.is_match(statement));
    found.map_or(Meaning::Unknown, |(_, meaning)| *meaning)
}

#[cfg(test)]
mod tests {
    use super::{Meaning::*, meaning};

    #[test]
    fn only_what_is_understood_is_passed_over() {
        for (statement, expected) in [
            ("BEGIN", Harmless),
            ("XA END X'61',X'',1", Harmless),
            ("XA COMMIT X'61',X'',1", Write),
            ("/* app: shop */ -- why\n  Truncate item", Definition),
            ("CREATE TABLE copy AS SELECT renumber()", Write),
            ("CREATE ALGORITHM=UNDEFINED VIEW `table` AS SELECT 1", Definition),
            ("/* commit */ DELETE FROM item", Write),
            ("/* app */ DELETE FROM item WHERE note = '*/ commit'", Write),
            ("ANALYZE TABLE item", Harmless),
            ("ANALYZE DELETE FROM item", Unknown),
            ("/*!40000 ALTER TABLE item DISABLE KEYS */", Unknown),
            ("SET STATEMENT max_statement_time = 1 FOR DELETE FROM item", Unknown),
        ] {
            assert_eq!(meaning(statement), expected, "{statement}");
        }
    }
}
