//! The SQL of a search.

use std::collections::HashSet;

use freshet_cache::{sql, sql::Sql};
use freshet_host::Result;
use sea_orm::ConnectionTrait;

use super::{clause, clause::Clause};
use crate::{
    calendar::Millis,
    dialect,
    dialect::{Dialect, interface::FullText},
    listing::Filter,
    search_index::{ReplacementWatch, WeightKey},
};

const MOST_RESULTS: usize = 1000;

/// An article's score, when it was published, and its id.
pub type Hit = (i64, Millis, i64);

/// Only as many clauses are scored as have a rarity.
pub async fn hits(
    db: &impl ConnectionTrait,
    clauses: &[Clause],
    rarities: &[u8],
    filter: &Filter,
) -> Result<Vec<Hit>> {
    let replacements = ReplacementWatch::begin(db).await?;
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
    let dialect = dialect::of(db);
    let FullText { presort, join, .. } = dialect.full_text();
    // With the best first, only they are looked up in `articles`. A filter is better applied before scoring.
    let presort = if !rarities.is_empty() && *filter == Filter::default() { presort } else { "" };
    let query = sql!(
        "SELECT score, published_at, articles.id FROM (" {scored(dialect, clauses, rarities)} " {presort}) AS scored \
         {join} articles ON articles.id = scored.id WHERE " {filter.condition()} " \
         ORDER BY score DESC, published_at DESC, articles.id DESC LIMIT {MOST_RESULTS}"
    );
    Ok(query.all(db).await?)
}

/// Selects the `score` and the `id` of each match.
fn scored(dialect: &dyn Dialect, clauses: &[Clause], rarities: &[u8]) -> Sql {
    let mut score = sql!("0");
    for (clause, rarity) in clauses.iter().zip(rarities) {
        for keys in clause.scored_keys() {
            score.push(sql!(" + " {i32::from(*rarity)} " * " {first_level(dialect, &keys)}));
        }
    }
    let (integer, found) = (dialect.integer_type(), matches(dialect, clauses));
    let weights = match rarities {
        [] => "",
        _ => "LEFT JOIN search_weights ON search_weights.article_id = found.id",
    };
    sql!("SELECT CAST(" {score} " AS {integer}) AS score, found.id FROM " {found} " {weights}")
}

/// The level of the first of these keys that an article has. A document that has not been rebuilt has none.
fn first_level(dialect: &dyn Dialect, keys: &[WeightKey]) -> Sql {
    let levels = keys.iter().map(|key| sql!("NULLIF(" {dialect.level_after(key.to_vec())} ", 0)"));
    sql!("COALESCE(" {Sql::join(levels, ", ")} ", 0)")
}

/// A table called `found`, of the ids of the articles that satisfy all the clauses, drafts included.
pub fn matches(dialect: &dyn Dialect, clauses: &[Clause]) -> Sql {
    let index @ FullText { ids, most_groups, .. } = &dialect.full_text();
    let conditions =
        clauses.chunks(*most_groups).map(|part| dialect.matching(clause::expression(index, part)));
    sql!("(SELECT {ids} WHERE " {Sql::all_of(conditions)} ") AS found")
}
