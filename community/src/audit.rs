//! Computes the stored counts and the search index from scratch: after an import, and to find and mend
//! what an outside writer has left behind.

use freshet_cache::{sql, sql::Sql};
use freshet_host::{Database, LockKey, Result, Tx};
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr, Value};

use crate::{articles::tally, calendar::Calendar, declarations, dialect, search_index};

/// A table's counters, each with the rows that it counts for the row `t`.
struct Tally {
    table: &'static str,
    key: &'static str,
    counters: &'static [(&'static str, &'static str)],
}

const TALLIES: [Tally; 4] = [
    Tally {
        table: "articles",
        key: "id",
        counters: &[
            ("like_count", "likes c WHERE c.article_id = t.id"),
            (
                "comment_count",
                "comments c WHERE c.article_id = t.id AND c.author_id IS NOT NULL AND c.hidden_by = 0",
            ),
            ("repost_count", "reposts c WHERE c.article_id = t.id"),
        ],
    },
    Tally {
        table: "comments",
        key: "id",
        counters: &[("reply_count", "comments c WHERE c.parent_id = t.id AND c.hidden_by = 0")],
    },
    Tally {
        table: "users",
        key: "id",
        counters: &[
            ("article_count", "articles c WHERE c.author_id = t.id AND c.published_at IS NOT NULL"),
            ("follower_count", "follows c WHERE c.target_id = t.id"),
            ("following_count", "follows c WHERE c.user_id = t.id"),
        ],
    },
    Tally {
        table: "tags",
        key: "name",
        counters: &[("article_count", "article_tags c WHERE c.tag = t.name")],
    },
];

const UNCOUNTED_TAGS: &str =
    "FROM article_tags c WHERE NOT EXISTS (SELECT 1 FROM tags WHERE name = c.tag)";

impl Tally {
    fn each(&self, operator: &str, separator: &str) -> String {
        let parts = self
            .counters
            .iter()
            .map(|(column, rows)| format!("{column} {operator} (SELECT COUNT(*) FROM {rows})"));
        parts.collect::<Vec<_>>().join(separator)
    }

    fn is_wrong(&self) -> String {
        self.each("<>", " OR ")
    }
}

/// Sets every count, where nobody else is writing the rows that are counted.
pub(crate) async fn compute_counts(tx: &DatabaseTransaction) -> Result<(), DbErr> {
    tx.execute_unprepared(&format!("INSERT INTO tags (name) SELECT DISTINCT tag {UNCOUNTED_TAGS}"))
        .await?;
    for tally in &TALLIES {
        let Tally { table, .. } = tally;
        let general =
            format!("UPDATE {table} AS t SET {} WHERE {}", tally.each("=", ", "), tally.is_wrong());
        let sql = dialect::of(tx)
            .counting_replies()
            .filter(|_| *table == "comments")
            .map_or(general, str::to_owned);
        tx.execute_unprepared(&sql).await?;
    }
    Ok(())
}

/// Something stored that the rows it is made from contradict.
pub struct Fault(Wrong);

enum Wrong {
    Count { tally: usize, key: Value },
    SearchIndex { article_id: i64 },
    PublishedTally,
}

/// Finds what is wrong. One statement sees a count and its rows as of one moment, so live writes raise no false alarm.
pub async fn faults(db: &Database) -> Result<Vec<Fault>> {
    let db = db.pool();
    let mut faults = Vec::new();
    for (index, tally) in TALLIES.iter().enumerate() {
        let mut sql =
            format!("SELECT {} FROM {} t WHERE {}", tally.key, tally.table, tally.is_wrong());
        if tally.table == "tags" {
            sql += &format!(" UNION SELECT tag {UNCOUNTED_TAGS}");
        }
        for row in Sql::text(sql).rows(db).await? {
            let key = if tally.key == "id" {
                row.try_get_by_index::<i64>(0)?.into()
            } else {
                row.try_get_by_index::<String>(0)?.into()
            };
            faults.push(Wrong::Count { tally: index, key });
        }
    }

    if tally::shortfall(db).await? != 0 {
        faults.push(Wrong::PublishedTally);
    }

    // What an upgrade has yet to reach is no fault.
    let reached = search_index::remaining_after(db).await?.unwrap_or(i64::MAX);
    let mut last = Some(i64::MIN);
    while let Some(after) = last.filter(|last| *last < reached) {
        let outdated;
        (outdated, last) = search_index::outdated_after(db, after).await?;
        let outdated = outdated.into_iter().filter(|id| *id <= reached);
        faults.extend(outdated.map(|article_id| Wrong::SearchIndex { article_id }));
    }
    Ok(faults.into_iter().map(Fault).collect())
}

/// Abandons all that is cached, after a write that no trigger saw.
pub async fn reset_cache(db: &Database) -> Result<()> {
    tally::mend(db.pool()).await?;
    Ok(declarations::catalog(&Calendar::default()).reset(&db.pool().connection()).await?)
}

impl Fault {
    /// Whether the cache must be reset after it is mended, since no change of an article tells of that.
    pub fn needs_cache_reset(&self) -> bool {
        matches!(self.0, Wrong::PublishedTally | Wrong::SearchIndex { .. })
    }

    /// Safe beside live writes.
    pub async fn mend(&self, db: &Database) -> Result<()> {
        db.transaction(LockKey::None, |tx| async move {
            match &self.0 {
                Wrong::Count { tally, key } => Ok(recount(&tx, &TALLIES[*tally], key).await?),
                Wrong::SearchIndex { article_id } => search_index::reindex(&tx, *article_id).await,
                Wrong::PublishedTally => Ok(tally::mend(&tx).await?),
            }
        })
        .await
    }
}

/// Locks the row before counting, so that a write which commits meanwhile is counted exactly once.
async fn recount(
    tx: &Tx,
    Tally { table, key: column, counters }: &Tally,
    key: &Value,
) -> Result<(), DbErr> {
    let ((first, _), row) = (counters[0], &sql!("WHERE {column} = " {key.clone()}));
    let locked = sql!("UPDATE {table} SET {first} = {first} " {row}).execute(tx).await?;
    if locked == 0 && *table == "tags" {
        sql!("INSERT INTO tags (name) VALUES (" {key.clone()} ")").execute(tx).await?;
    }
    for (counter, rows) in *counters {
        let count = sql!("SELECT (SELECT COUNT(*) FROM {rows}) FROM {table} t " {row});
        let Some(count) = count.one::<i64>(tx).await? else { break };
        sql!("UPDATE {table} SET {counter} = " {count} " " {row}).execute(tx).await?;
    }
    Ok(())
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.0 {
            Wrong::Count { tally, key } => {
                write!(f, "wrong count: {} {key}", TALLIES[*tally].table)
            }
            Wrong::SearchIndex { article_id } => {
                write!(f, "outdated search index: article {article_id}")
            }
            Wrong::PublishedTally => write!(f, "wrong count: all published articles"),
        }
    }
}
