//! What SQLite's refusals mean. They name their subject only in their text.

use freshet_cache::{Pool, sql};
use regex::RegexBuilder;
use sea_orm::prelude::async_trait::async_trait;
use sqlx::{
    error::{DatabaseError, ErrorKind},
    sqlite::SqliteError,
};

use super::Sqlite;
use crate::structure::{Constraint, Lock, Violation, WriteDialect};

const TOO_BIG: u32 = 18;
const CONSTRAINT: u32 = 19;
const MISMATCH: u32 = 20;

#[async_trait]
impl WriteDialect for Sqlite {
    fn lock_clause(&self, _: Lock) -> &'static str {
        ""
    }

    async fn violation(&self, db: &Pool, refusal: &dyn DatabaseError) -> Option<Violation> {
        let code = refusal.try_downcast_ref::<SqliteError>()?.code()?.parse::<u32>().ok()?;
        let (start, named) = refusal.message().split_once(": ").unwrap_or((refusal.message(), ""));
        let kind = match refusal.kind() {
            ErrorKind::UniqueViolation => Constraint::Unique,
            // `RESTRICT` has the code of a trigger.
            _ if start == "FOREIGN KEY constraint failed" => Constraint::ForeignKey,
            _ if start == "malformed JSON" => Constraint::Other,
            // The low byte is the primary code.
            _ if [TOO_BIG, CONSTRAINT, MISMATCH].contains(&(code & 0xff)) => Constraint::Other,
            _ => return None,
        };
        let name = named.strip_prefix("index '").map_or(named, |it| it.trim_end_matches('\''));
        Some(Violation {
            kind,
            subject: definition(db, name).await.unwrap_or_else(|| named.to_owned()),
        })
    }
}

/// What stands in the brackets of the check or the index with this name.
async fn definition(db: &Pool, name: &str) -> Option<String> {
    let pattern = format!(
        r"(?:CONSTRAINT|INDEX(?: IF NOT EXISTS)?)\W+{}\W+(?:CHECK|ON)[^(]*\(",
        regex::escape(name)
    );
    let opening = RegexBuilder::new(&pattern).case_insensitive(true).build().ok()?;
    let scripts = sql!("SELECT sql FROM sqlite_master WHERE INSTR(sql, " {name} ")")
        .all::<String>(db)
        .await
        .ok()?;
    let rest = scripts.iter().find_map(|script| Some(&script[opening.find(script)?.end()..]))?;
    let mut depth = 1;
    let is_inside = |letter: &char| {
        depth += i32::from(*letter == '(') - i32::from(*letter == ')');
        depth > 0
    };
    Some(rest.chars().take_while(is_inside).collect())
}
