//! What MySQL's views read. The catalog has each definition in one form: `*` is spelt out, and every name is quoted.

use std::{collections::BTreeMap, sync::LazyLock};

use freshet_cache::Pool;
use regex::Regex;
use sea_orm::DbErr;

use crate::structure::{Definition, Doubt, Table, ask, is_named_in};

const DEFINITIONS: &str = "SELECT CAST(table_name AS CHAR), CAST(view_definition AS CHAR), CAST(table_schema AS CHAR) \
    FROM information_schema.views WHERE table_schema = DATABASE()";
const NAME: &str = "`((?:[^`]|``)*)`";

static TEXT_OR_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"{NAME}|'(?:[^'\\]|\\.|'')*'")));
/// Also finds what follows the `from` of a function. That is a column, unless it is led by the database.
static TABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"(extract\(\w+ |trim\([^()]*)?(?:from|join) \(*{NAME}\.{NAME}(\.)?"))
});
static STORED_FUNCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"`\("));
static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"@|\b(?:unix_timestamp\(\)|(?:now|cur(?:date|time)|current_\w+|sys(?:date|_guid)|utc_\w+|localtime\w*|rand|random_bytes|uuid(?:_short|_v\d)?|(?:session_|system_)?user|connection_id|last_insert_id|found_rows|row_count|(?:next|last|set)val|load_file|\w+_lock)\()",
    )
});

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?is){text}")).expect("a pattern")
}

pub async fn definitions(
    db: &Pool,
    tables: &[Table],
) -> Result<BTreeMap<String, Definition>, DbErr> {
    let rows = ask(db, DEFINITIONS).await?.into_iter();
    Ok(rows.map(|[label, sql, database]| (label, definition(&sql, &database, tables))).collect())
}

fn definition(sql: &str, database: &str, tables: &[Table]) -> Definition {
    if sql.is_empty() {
        let doubt = Doubt::Opaque("a definition that this user needs SHOW VIEW to see".to_owned());
        return Definition { reads: Vec::new(), doubt: Some(doubt) };
    }
    let without_text =
        TEXT_OR_NAME.replace_all(sql, |found: &regex::Captures| match found.get(1) {
            Some(_) => found[0].to_owned(),
            None => "''".to_owned(),
        });
    let (lowered, mut reads) = (without_text.to_lowercase(), Vec::new());
    for found in TABLE.captures_iter(&without_text).filter(|it| it.get(4).is_none()) {
        let [schema, name] = [2, 3].map(|at| found[at].replace("``", "`"));
        if schema == database {
            let columns = tables.iter().filter(|it| it.name == name).flat_map(|it| &it.columns);
            let named = columns.map(|it| it.name.clone()).filter(|it| is_named_in(&lowered, it));
            let named = named.collect();
            reads.push((name, Some(named)));
        } else if found.get(1).is_none() {
            reads.push((format!("{schema}.{name}"), None));
        }
    }
    let bare = TEXT_OR_NAME.replace_all(sql, |found: &regex::Captures| match found.get(1) {
        Some(_) => "``",
        None => "''",
    });
    let doubt = match VOLATILE.find(&bare) {
        _ if STORED_FUNCTION.is_match(&bare) => Some(Doubt::Opaque("a stored function".to_owned())),
        found => {
            found.map(|it| Doubt::Volatile(it.as_str().trim_end_matches(['(', ')']).to_owned()))
        }
    };
    Definition { reads, doubt }
}
