//! PostgreSQL.

mod hosted_api;
mod import;

use freshet_cache::{sql, sql::Sql};
use freshet_host::LOCK_TIMEOUT;
use sea_orm::{DatabaseTransaction, prelude::async_trait::async_trait};

use super::interface::{Deferrable, Dialect, FullText, LikeToggle};

pub struct Postgres;

#[async_trait]
impl Dialect for Postgres {
    fn tables_query(&self) -> &'static str {
        "SELECT CASE WHEN pg_table_is_visible(c.oid) THEN CAST(relname AS TEXT) ELSE concat(nspname, '.', relname) END
         FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
         WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
           AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')"
    }

    async fn keep_private(&self, tx: &DatabaseTransaction, tables: &[&str]) -> anyhow::Result<()> {
        hosted_api::shut_out(tx, tables).await
    }

    fn deleting_some(&self, table: &str, rows: &str) -> String {
        format!("DELETE FROM {table} WHERE ctid = ANY(ARRAY(SELECT ctid {rows}))")
    }

    /// It holds the article's lock across no round trip, so likes of a hot article wait only for the database.
    fn toggling_like(
        &self,
        LikeToggle { user_id, article_id, liked_at }: LikeToggle,
    ) -> Option<Sql> {
        let change = match liked_at {
            Some(now) => sql!(
                "INSERT INTO likes (user_id, article_id, created_at) SELECT " {user_id} ", id, " {now} " \
                 FROM target WHERE NOT is_blocked ON CONFLICT DO NOTHING"
            ),
            None => sql!(
                "DELETE FROM likes USING target WHERE user_id = " {user_id} " AND article_id = target.id"
            ),
        };
        let (step, patience) = (if liked_at.is_some() { 1 } else { -1 }, LOCK_TIMEOUT.as_millis());
        Some(sql!(
            "WITH target AS (
               SELECT id, like_count, comment_count, repost_count,
                 EXISTS (SELECT FROM blocks WHERE user_id = author_id AND target_id = " {user_id} ") AS is_blocked
               FROM articles WHERE id = " {article_id} " AND published_at IS NOT NULL
                 AND (SELECT set_config('lock_timeout', '{patience}', true)) <> '' FOR NO KEY UPDATE),
             changed AS (" {change} " RETURNING article_id),
             counted AS (UPDATE articles SET like_count = like_count + {step} FROM changed WHERE id = article_id)
             SELECT is_blocked, EXISTS (SELECT FROM changed), like_count + {step}, comment_count, repost_count FROM target"
        ))
    }

    fn full_text(&self) -> FullText {
        FullText {
            ids: "article_id AS id FROM search_documents",
            open: "(",
            or: " | ",
            and: " & ",
            wildcard: ":*",
            most_groups: usize::MAX,
            presort: "ORDER BY score DESC",
            join: "JOIN",
            is_transactional: true,
        }
    }

    fn indexable(&self, terms: &str) -> Sql {
        sql!("CAST(" {terms} " AS TSVECTOR)")
    }

    fn matching(&self, expression: String) -> Sql {
        sql!("terms @@ CAST(" {expression} " AS TSQUERY)")
    }

    fn level_after(&self, key: Vec<u8>) -> Sql {
        sql!("get_byte(weights, position(" {key} " IN weights) + 2)")
    }

    fn deferrable(&self, tables: &str) -> Option<Deferrable> {
        Some(import::deferrable(tables))
    }

    fn after_loading(&self, tables_with_ids: &[&str], tables: &str) -> Vec<String> {
        import::after_loading(tables_with_ids, tables)
    }

    async fn reserve_ids(
        &self,
        tx: DatabaseTransaction,
        [users, articles, comments]: [usize; 3],
    ) -> anyhow::Result<[Vec<i64>; 3]> {
        let ids = [
            import::reserve(&tx, "users", users).await?,
            import::reserve(&tx, "articles", articles).await?,
            import::reserve(&tx, "comments", comments).await?,
        ];
        Ok(tx.commit().await.map(|()| ids)?)
    }
}
