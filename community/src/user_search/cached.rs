//! Finds users, and caches each result until any user changes.

use freshet_cache::{Catalog, Loader, Page, PageArgs, sql};
use freshet_entity::user;
use freshet_host::Result;
use sea_orm::ConnectionTrait;

use super::indexing::{LONGEST_PREFIX, folded, words_of};
use crate::{
    result_cache::{ConcurrencyLimit, ResultCache, ResultKey, Version, with_ids},
    text::words::last_with,
    validation,
};

const MOST_RESULTS: usize = 1000;

pub struct UserSearchCache {
    version: Version,
    /// Each id after the count that it is ranked by.
    by_prefix: ResultCache<Vec<(i32, i64)>>,
}

impl UserSearchCache {
    pub fn declare(catalog: &mut Catalog, limit: &ConcurrencyLimit) -> Self {
        use user::Column::{ContentHidden, FollowerCount, Handle, Name};
        let users = [Handle, Name, FollowerCount, ContentHidden].into_iter();
        Self {
            version: Version::of(
                users.fold(catalog.function("user_names"), |it, column| it.reads_column(column)),
            ),

            by_prefix: ResultCache::declare(catalog, "users_by_prefix", limit),
        }
    }

    pub async fn page(&self, loader: &Loader, prefix: &str, args: &PageArgs) -> Result<Page<i64>> {
        validation::text("prefix", prefix, 0..=LONGEST_PREFIX)?;
        let prefix = &folded(prefix.trim_start().trim_start_matches('@'));
        let key = ResultKey::new((prefix, self.version.get(loader).await?));
        let found = self
            .by_prefix
            .get(loader, key, |db| async move { find_users(&db, prefix).await })
            .await?;
        Ok(with_ids(
            Page::of_ranking(&format!("users {prefix}"), &found.value, args)?,
            |(_, id)| id,
        ))
    }
}

/// One statement, so that a user who is indexed meanwhile is on one side of it.
async fn find_users(db: &impl ConnectionTrait, prefix: &str) -> Result<Vec<(i32, i64)>> {
    if prefix.is_empty() {
        return Ok(Vec::new());
    }
    let shown =
        "SELECT follower_count, id, handle, name FROM users WHERE NOT content_hidden AND id";
    let unindexed = "(SELECT user_id FROM unindexed_users)";
    let query = sql!(
        "SELECT * FROM ({shown} IN (SELECT user_id FROM user_words WHERE word BETWEEN " {prefix} " AND " {last_with(prefix)} ") \
         ORDER BY follower_count DESC, id DESC LIMIT {MOST_RESULTS}) AS found UNION {shown} IN {unindexed}"
    );
    let mut found = Vec::new();
    for (followers, id, handle, name) in query.all::<(i32, i64, String, String)>(db).await? {
        found.extend(
            words_of(&handle, &name)
                .iter()
                .any(|it| it.starts_with(prefix))
                .then_some((followers, id)),
        );
    }
    found.sort_unstable_by(|a, b| b.cmp(a));
    found.truncate(MOST_RESULTS);
    Ok(found)
}
