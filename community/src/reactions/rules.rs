//! Adds and removes reactions. The row that is added or removed decides whether a count changes, so racing and
//! repeated calls count once.

use freshet_cache::{Pool, sql, sql::Sql};
use freshet_host::{Error, Result, Tx};

use crate::{
    access::Caller,
    app::{App, Event, lock_key},
    articles,
    articles::{ArticleCounts, NO_ARTICLE},
    blocking, calendar, dialect,
    dialect::LikeToggle,
};

/// What a user can do to an article.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reaction {
    Like,
    Bookmark,
    Repost,
}

impl Reaction {
    /// Its table, and its counter in `articles`.
    fn storage(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::Like => ("likes", Some("like_count")),
            Self::Bookmark => ("bookmarks", None),
            Self::Repost => ("reposts", Some("repost_count")),
        }
    }
}

/// The article's counts just after a like was added or taken back, where one statement does that and returns them.
pub struct LikeChanged(pub ArticleCounts);

/// Adds a reaction to a published article, or with `wanted` false takes it back.
pub async fn react(
    app: &App,
    caller: &Caller,
    reaction: Reaction,
    article_id: i64,
    wanted: bool,
) -> Result<Option<LikeChanged>> {
    let toggle = Toggle { reaction, user_id: caller.user_id, article_id, wanted };

    // One statement cannot choose its isolation level, so if the server's own fails it, the long way follows.
    let write = |is_repeat: bool| async move {
        match toggle.in_one_statement(app.db.pool()).filter(|_| !is_repeat) {
            Some(statement) => toggle.run(statement, app.db.pool()).await,
            None => app.db.once(|tx| async move { toggle.apply(&tx).await.map(|()| None) }).await,
        }
    };
    app.settled(app.db.attempt(lock_key::article(article_id), write)).await
}

#[derive(Clone, Copy)]
struct Toggle {
    reaction: Reaction,
    user_id: i64,
    article_id: i64,
    wanted: bool,
}

impl Toggle {
    async fn apply(self, tx: &Tx) -> Result<()> {
        let Self { reaction, user_id, article_id, wanted } = self;
        let article = articles::lock(tx, article_id).await?;
        let article = article.filter(|it| it.published_at.is_some()).ok_or(NO_ARTICLE)?;
        if wanted && blocking::has_blocked(tx, [article.author_id], user_id).await? {
            return Err(blocking::BLOCKED);
        }

        // Under the article's lock, nobody can add the row between the test and the insert.
        let (table, counter) = reaction.storage();
        let row = sql!("FROM {table} WHERE user_id = " {user_id} " AND article_id = " {article_id});
        if sql!("SELECT 1 " {&row}).rows(tx).await?.is_empty() != wanted {
            return Ok(());
        }
        let values = Sql::tuple([user_id, article_id, calendar::now()]);
        let change = match wanted {
            true => sql!("INSERT INTO {table} (user_id, article_id, created_at) VALUES " {values}),
            false => sql!("DELETE " {row}),
        };
        change.execute(tx).await?;
        if let Some(counter) = counter {
            let step = if wanted { 1 } else { -1 };
            let count = sql!("UPDATE articles SET {counter} = {counter} + " {step} " WHERE id = " {article_id});
            count.execute(tx).await?;
        }
        if wanted && reaction == Reaction::Repost {
            Event::Reposted { article_id, reposter_id: user_id }.record(tx).await?;
        }
        Ok(())
    }

    fn in_one_statement(self, db: &Pool) -> Option<Sql> {
        let Self { reaction: Reaction::Like, user_id, article_id, wanted } = self else {
            return None;
        };
        dialect::of(db).toggling_like(LikeToggle {
            user_id,
            article_id,
            liked_at: wanted.then(calendar::now),
        })
    }

    /// The lock gives the article's latest counts. A like that is there may be unseen by the statement, if it
    /// committed during the wait for that lock, so only a change proves what the caller's like now is.
    async fn run(self, statement: Sql, db: &Pool) -> Result<Option<LikeChanged>> {
        let row = statement.one(db).await.map_err(Error::of_commit)?.ok_or(NO_ARTICLE)?;
        let (is_blocked, has_changed, like_count, comment_count, repost_count): (
            bool,
            bool,
            _,
            _,
            _,
        ) = row;
        if self.wanted && is_blocked {
            return Err(blocking::BLOCKED);
        }
        let counts = ArticleCounts { like_count, comment_count, repost_count };
        Ok(has_changed.then_some(LikeChanged(counts)))
    }
}
