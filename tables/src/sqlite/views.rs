//! SQLite's views. Their definitions are kept as they were typed, so any name that one may have counts as read.

use std::{collections::BTreeMap, sync::LazyLock};

use freshet_cache::{Pool, sql};
use regex::Regex;
use sea_orm::DbErr;

use super::types;
use crate::structure::{Column, Definition, Doubt, Fill, Table, ask, is_named_in};

/// With no time to work on, a function of dates takes the present.
static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"['"](?:now|subsec|subsecond)['"]|\bcurrent_(?:date|time|timestamp)\b|\b(?:random|randomblob|changes|total_changes|last_insert_rowid)\s*\(|\b(?:date|time|datetime|julianday|unixepoch)\s*\(\s*\)|\bstrftime\s*\(\s*(?:'[^']*'|[^,'()]*)\s*\)"#;
    Regex::new(pattern).expect("a pattern")
});

pub async fn definitions(
    db: &Pool,
    tables: &[Table],
) -> Result<BTreeMap<String, Definition>, DbErr> {
    let definition = |[label, sql]: [String; 2]| {
        let sql = sql.to_lowercase();
        let named = tables.iter().filter(|it| it.label != label && is_named_in(&sql, &it.name));
        let reads = named.map(|it| (it.label.clone(), None)).collect();
        let doubt = match VOLATILE.find(&sql) {
            _ if sql.contains("pragma_") || sql.contains("sqlite_") => {
                Some(Doubt::Opaque("SQLite's own tables".to_owned()))
            }
            found => found.map(|it| Doubt::Volatile(it.as_str().to_owned())),
        };
        (label, Definition { reads, doubt })
    };
    let rows = ask(db, "SELECT name, sql FROM sqlite_master WHERE type = 'view'").await?;
    Ok(rows.into_iter().map(definition).collect())
}

/// Each is asked for by itself, since one that is broken would fail a query of all.
pub async fn add_columns(db: &Pool, view: &mut Table) -> Result<(), DbErr> {
    let columns = sql!("SELECT name, type FROM pragma_table_xinfo(" {&view.name} ") ORDER BY cid");
    let column = |(name, declared): (String, String)| Column {
        name,
        comment: String::new(),
        is_nullable: true,
        is_short: false,
        is_virtual: false,
        is_lost: false,
        fill: Fill::Always,
        ty: types::of(&declared, false),
    };
    match columns.all(db).await {
        Ok(columns) => view.columns = columns.into_iter().map(column).collect(),
        Err(DbErr::Query(_)) => view.obstacle = Some("its definition no longer works".to_owned()),
        Err(error) => return Err(error),
    }
    Ok(())
}
