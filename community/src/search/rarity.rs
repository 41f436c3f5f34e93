//! How much each word of a query counts: more for each halving of the articles that have it.
//!
//! So a rarity moves only when a count passes a power of two, and most writes reorder nothing.

use freshet_cache::sql;
use freshet_host::Result;
use futures_util::future::try_join_all;
use sea_orm::{ConnectionTrait, DbErr};
use serde::{Deserialize, Serialize};

use super::{
    clause::Clause,
    finder,
    history::{Change, Dated, History, Verdict},
};
use crate::{
    articles::ArticleCache,
    dialect,
    result_cache::{ResultCache, ResultKey},
};

/// A longer sum would overflow MariaDB's stack, and each length is one more prepared statement.
const MOST_SCORED: usize = 16;
/// Words in this many articles or more are all as common.
const COMMON: i64 = 2048;
/// Counting goes on past that, so that the count outlasts many changes.
const MOST_COUNTED: i64 = 3000;
/// That of a word in every article. Each halving adds one.
const LOWEST: u8 = 4;

/// Bounds on how many public articles satisfy a clause.
#[derive(Clone, Serialize, Deserialize)]
pub struct Count {
    least: i64,
    most: i64,
    /// No later article was counted, so its going cannot lower `least`.
    highest_id: i64,
}

/// One for each clause that is scored.
pub async fn of(
    counts: &ResultCache<Dated<Count>>,
    articles: &ArticleCache,
    history: &History<'_>,
    clauses: &[Clause],
    rebuilt_until: Option<i64>,
) -> Result<Vec<u8>> {
    if clauses.len() == 1 {
        return Ok(vec![1]);
    }
    let published = history.loader.total(articles.newest, &()).get(history.loader).await?;
    let rarity = async |clause: &Clause| {
        let count = |db| async move { Ok(count(&db, clause).await?) };
        let carry = |count: &Count, changes: &[Change]| count.after(clause, changes);
        let count =
            history.keep(counts, ResultKey::new((clause, rebuilt_until)), carry, count).await?;
        Ok(LOWEST + step(published.cast_signed()).saturating_sub(step(count.value.answer.least)))
    };
    try_join_all(clauses.iter().take(MOST_SCORED).map(rarity)).await
}

fn step(count: i64) -> u8 {
    count.clamp(1, COMMON).ilog2() as u8
}

impl Count {
    /// It ends if the changes may have taken it to another step. What an article had before is not known.
    fn after(&self, clause: &Clause, changes: &[Change]) -> Verdict<Self> {
        let mut count = self.clone();
        for change in changes {
            count.least -= i64::from(change.article_id <= self.highest_id);
            count.most += i64::from(change.may_satisfy(clause));
        }
        if step(count.least) == step(count.most) {
            Verdict::StandsAs(count)
        } else {
            Verdict::Ended
        }
    }
}

async fn count(db: &impl ConnectionTrait, clause: &Clause) -> Result<Count, DbErr> {
    let found = finder::matches(dialect::of(db), std::slice::from_ref(clause));
    let query = sql!(
        "SELECT COUNT(*), (SELECT MAX(article_id) FROM article_changes) FROM (SELECT 1 FROM " {found} " WHERE \
         (SELECT is_public FROM article_changes WHERE article_id = found.id) LIMIT {MOST_COUNTED}) AS counted"
    );
    let (count, highest_id): (i64, Option<i64>) = query.one(db).await?.unwrap_or_default();
    Ok(Count { least: count, most: count, highest_id: highest_id.unwrap_or(i64::MIN) })
}
