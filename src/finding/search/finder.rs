//! The SQL of a search.

use std::collections::HashSet;

use sea_orm::{ConnectionTrait, DbBackend, Value};

use super::{Clause, clause, replacements::Watch, weights};
use crate::{calendar::Millis, database::statement, error::Result, finding::filter::Filter};

const MOST_RESULTS: usize = 1000;
/// It refuses more pairs of brackets in one expression as "too many nested", even side by side.
const MOST_GROUPS_ON_MYSQL: usize = 32;

/// An article's score, when it was published, and its id.
pub type Hit = (i64, Millis, i64);

/// A table called `found`, of the ids of the articles that satisfy all the clauses, drafts included.
pub fn matches_sql(backend: DbBackend, clauses: &[Clause], values: &mut Vec<Value>) -> String {
    let (select, condition, most_clauses) = match backend {
        DbBackend::Postgres => {
            ("article_id AS id FROM search_documents", "terms @@ CAST(? AS TSQUERY)", usize::MAX)
        }
        DbBackend::MySql => (
            "article_id AS id FROM search_documents",
            "MATCH (terms) AGAINST (? IN BOOLEAN MODE)",
            MOST_GROUPS_ON_MYSQL,
        ),
        _ => ("rowid AS id FROM search_index", "search_index MATCH ?", usize::MAX),
    };
    let parts = clauses.chunks(most_clauses);
    let conditions = vec![condition; parts.len()].join(" AND ");
    values.extend(parts.map(|part| clause::expression(backend, part).into()));
    format!("(SELECT {select} WHERE {conditions}) AS found")
}

/// Only as many clauses are scored as have a rarity.
pub async fn hits(
    db: &impl ConnectionTrait,
    clauses: &[Clause],
    rarities: &[u8],
    filter: &Filter,
) -> Result<Vec<Hit>> {
    let replacements = Watch::begin(db).await?;
    let first = select_hits(db, clauses, rarities, filter).await?;
    if !replacements.has_seen_any(db).await? {
        return Ok(first);
    }
    let mut hits = select_hits(db, clauses, rarities, filter).await?;
    let found_again: HashSet<_> = hits.iter().map(|(.., id)| *id).collect();
    hits.extend(first.into_iter().filter(|(.., id)| !found_again.contains(id)));
    hits.sort_unstable_by(|a, b| b.cmp(a));
    hits.truncate(MOST_RESULTS);
    Ok(hits)
}

async fn select_hits(
    db: &impl ConnectionTrait,
    clauses: &[Clause],
    rarities: &[u8],
    filter: &Filter,
) -> Result<Vec<Hit>> {
    let (backend, mut values) = (db.get_database_backend(), Vec::<Value>::new());
    let scored = scored_sql(backend, clauses, rarities, &mut values);
    // With the best first, only they are looked up in `articles`. A filter is better applied before scoring.
    let is_presorted = !rarities.is_empty() && *filter == Filter::default();
    let presort = match backend {
        DbBackend::Postgres if is_presorted => "ORDER BY score DESC",
        DbBackend::Sqlite if is_presorted => "ORDER BY score DESC LIMIT -1",
        _ => "",
    };
    // This keeps SQLite from walking the articles, and asking the index about each.
    let join = if backend == DbBackend::Sqlite { "CROSS JOIN" } else { "JOIN" };
    let sql = format!(
        "SELECT score, published_at, articles.id FROM ({scored} {presort}) AS scored {join} articles ON articles.id = scored.id \
         WHERE {} ORDER BY score DESC, published_at DESC, articles.id DESC LIMIT {MOST_RESULTS}",
        filter.condition(["articles.id", "articles.published_at"], &mut values),
    );
    let rows = db.query_all_raw(statement(db, &sql, values)).await?;
    Ok(rows.iter().map(|row| row.try_get_many_by_index()).collect::<Result<_, _>>()?)
}

/// Selects the `score` and the `id` of each match.
fn scored_sql(
    backend: DbBackend,
    clauses: &[Clause],
    rarities: &[u8],
    values: &mut Vec<Value>,
) -> String {
    let mut score = "0".to_owned();
    for (clause, rarity) in clauses.iter().zip(rarities) {
        for keys in clause.scored_keys() {
            score += &format!(" + ? * {}", weights::level_sql(backend, keys.len()));
            values.push(i32::from(*rarity).into());
            values.extend(keys.iter().map(|key| key.to_vec().into()));
        }
    }
    let found = matches_sql(backend, clauses, values);
    let integer = if backend == DbBackend::MySql { "SIGNED" } else { "BIGINT" };
    let weights = match rarities {
        [] => "",
        _ => "LEFT JOIN search_weights ON search_weights.article_id = found.id",
    };
    format!("SELECT CAST({score} AS {integer}) AS score, found.id FROM {found} {weights}")
}
