//! Deletes accounts and articles in short steps, so that a large one holds up no other write.
//!
//! The first step takes the thing out of use and records the rest as a row of `removals`. Each later one
//! leaves every public count right. If the instance dies, any other finds the row untouched and goes on.

use freshet_entity::{article, comment, removal, user};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbBackend, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder,
    QuerySelect, sea_query::OnConflict,
};

use super::{
    comments,
    publication::{self, PublicationState},
};
use crate::{
    app::App,
    calendar::{self, Millis},
    database::{Row, Tx, statement},
    error::{Error, Result},
};

const ROWS_PER_STEP: u64 = 500;
/// Each of these takes several statements, or many rows with it.
const TEXTS_PER_STEP: u64 = 50;
const ABANDONED_AFTER: Millis = 3000;

#[derive(Clone, Copy)]
pub(super) enum Doomed {
    Account(i64),
    Article(i64),
}

impl Doomed {
    fn key(self) -> (i64, i64) {
        match self {
            Self::Account(id) => (id, 0),
            Self::Article(id) => (0, id),
        }
    }

    /// Notes that the removal has begun, or is still being worked on.
    pub async fn record(self, tx: &Tx) -> Result<()> {
        let (user_id, article_id) = self.key();
        let row = removal::Model { user_id, article_id, touched_at: calendar::now() };
        let mut or_touch =
            OnConflict::columns([removal::Column::UserId, removal::Column::ArticleId]);
        or_touch.update_column(removal::Column::TouchedAt);
        removal::Entity::insert(row.into_active_model())
            .on_conflict(or_touch)
            .exec_without_returning(tx)
            .await?;
        Ok(())
    }

    /// Takes the remaining steps.
    pub async fn finish(self, app: &App) -> Result<()> {
        let row = match self {
            Self::Account(id) => Row::User(id),
            Self::Article(id) => Row::Article(id),
        };
        let step = |tx| async move { self.step(tx).await.map(|is_done| !is_done) };
        app.write_in_steps(row, step).await.map_err(Error::after_possible_commit)
    }

    /// Returns whether it was the last.
    async fn step(self, tx: Tx) -> Result<bool> {
        let is_done = match self {
            Self::Account(id) => shrink_account(&tx, id).await?,
            Self::Article(id) => {
                shrink_articles(&tx, publication::lock(&tx, id).await?.as_slice()).await?
            }
        };
        if is_done {
            removal::Entity::delete_by_id(self.key()).exec(&tx).await?;
        } else {
            self.record(&tx).await?;
        }
        Ok(is_done)
    }
}

pub async fn resume_abandoned(app: &App) -> Result<()> {
    let untouched = removal::Column::TouchedAt.lt(calendar::now() - ABANDONED_AFTER);
    for row in removal::Entity::find().filter(untouched).all(app.db.pool()).await? {
        match row.user_id {
            0 => Doomed::Article(row.article_id).finish(app).await?,
            id => Doomed::Account(id).finish(app).await?,
        }
    }
    Ok(())
}

/// Deletes locked articles, and returns true. If too much depends on them, it deletes a part of that
/// and makes them drafts, whose counts show nowhere.
pub(super) async fn shrink_articles(tx: &Tx, articles: &[PublicationState]) -> Result<bool> {
    if articles.is_empty() {
        return Ok(true);
    }
    let (ids, mut budget) = (articles.iter().map(|it| it.id).collect::<Vec<_>>(), ROWS_PER_STEP);
    for table in ["comments", "likes", "bookmarks", "reposts"] {
        budget -=
            delete_some(tx, table, &format!("article_id IN ({})", list(&ids)), budget).await?;
        if budget == 0 {
            publication::withdraw(tx, articles).await?;
            return Ok(false);
        }
    }
    article::Entity::delete_many().filter(article::Column::Id.is_in(ids)).exec(tx).await?;
    publication::uncount(tx, articles).await.map(|()| true)
}

/// Takes the first step that has something to do, or else deletes the account and returns true.
async fn shrink_account(tx: &Tx, id: i64) -> Result<bool> {
    // Nothing new can refer to the user while this lock is held.
    user::Entity::find_by_id(id).lock_exclusive().one(tx).await?;
    let own = &format!("user_id = {id}");
    let has_shrunk = delete_articles(tx, id).await?
        || delete_comments(tx, id).await?
        || delete_links(tx, id).await?
        || delete_some(tx, "bookmarks", own, ROWS_PER_STEP).await? > 0
        || delete_some(tx, "notifications", own, ROWS_PER_STEP).await? > 0;
    if !has_shrunk {
        user::Entity::delete_by_id(id).exec(tx).await?;
    }
    Ok(!has_shrunk)
}

async fn delete_articles(tx: &Tx, author_id: i64) -> Result<bool> {
    let own = article::Entity::find().filter(article::Column::AuthorId.eq(author_id));
    let own = own.order_by_asc(article::Column::PublishedAt).limit(TEXTS_PER_STEP).lock_exclusive();
    let own: Vec<PublicationState> = own.into_partial_model().all(tx).await?;
    shrink_articles(tx, &own).await.map(|_| !own.is_empty())
}

async fn delete_comments(tx: &Tx, author_id: i64) -> Result<bool> {
    let own = comment::Entity::find().filter(comment::Column::AuthorId.eq(author_id));
    let own = own.select_only().columns([comment::Column::Id, comment::Column::ArticleId]);
    let own: Vec<(i64, i64)> = own.limit(TEXTS_PER_STEP).into_tuple().all(tx).await?;
    lock(tx, "articles", &own.iter().map(|(_, article_id)| *article_id).collect::<Vec<_>>())
        .await?;
    for (id, _) in &own {
        comments::remove_if_there(tx, *id).await?;
    }
    Ok(!own.is_empty())
}

/// Rows that join the user to something that counts them.
struct Link {
    table: &'static str,
    ours: &'static str,
    theirs: &'static str,
    their_table: &'static str,
    their_count: &'static str,
    our_count: Option<&'static str>,
}

const LINKS: [Link; 4] = [
    Link::reaction("likes", "like_count"),
    Link::reaction("reposts", "repost_count"),
    Link::follow("user_id", "target_id", "following_count", "follower_count"),
    Link::follow("target_id", "user_id", "follower_count", "following_count"),
];

impl Link {
    const fn reaction(table: &'static str, their_count: &'static str) -> Self {
        let (ours, theirs) = ("user_id", "article_id");
        Self { table, ours, theirs, their_table: "articles", their_count, our_count: None }
    }

    const fn follow(
        ours: &'static str,
        theirs: &'static str,
        our_count: &'static str,
        their_count: &'static str,
    ) -> Self {
        let our_count = Some(our_count);
        Self { table: "follows", ours, theirs, their_table: "users", their_count, our_count }
    }
}

async fn delete_links(tx: &Tx, id: i64) -> Result<bool> {
    for Link { table, ours, theirs, their_table, their_count, our_count } in LINKS {
        let sql = format!("SELECT {theirs} FROM {table} WHERE {ours} = ? LIMIT {ROWS_PER_STEP}");
        let rows = tx.query_all_raw(statement(tx, &sql, [id.into()])).await?;
        let others: Vec<i64> =
            rows.iter().map(|row| row.try_get_by_index(0)).collect::<Result<_, _>>()?;
        if others.is_empty() {
            continue;
        }
        // Whoever adds or removes such a row locks these first, so now none of them can change.
        lock(tx, their_table, &others).await?;
        let links = format!("FROM {table} WHERE {ours} = {id} AND {theirs} IN ({})", list(&others));
        tx.execute_unprepared(&format!(
            "UPDATE {their_table} SET {their_count} = {their_count} - 1 \
             WHERE id IN ({}) AND id IN (SELECT {theirs} {links})",
            list(&others)
        ))
        .await?;
        let deleted = tx.execute_unprepared(&format!("DELETE {links}")).await?.rows_affected();
        if let Some(count) = our_count {
            tx.execute_unprepared(&format!(
                "UPDATE users SET {count} = {count} - {deleted} WHERE id = {id}"
            ))
            .await?;
        }
        return Ok(true);
    }
    Ok(false)
}

pub async fn lock(tx: &Tx, table: &str, ids: &[i64]) -> Result<()> {
    if !ids.is_empty() && tx.get_database_backend() != DbBackend::Sqlite {
        let sql =
            format!("SELECT id FROM {table} WHERE id IN ({}) ORDER BY id FOR UPDATE", list(ids));
        tx.execute_unprepared(&sql).await?;
    }
    Ok(())
}

/// Returns how many rows it deleted.
pub(super) async fn delete_some(tx: &Tx, table: &str, condition: &str, most: u64) -> Result<u64> {
    let some = format!("FROM {table} WHERE {condition} LIMIT {most}");
    let sql = match tx.get_database_backend() {
        DbBackend::MySql => format!("DELETE {some}"),
        DbBackend::Postgres => {
            format!("DELETE FROM {table} WHERE ctid = ANY(ARRAY(SELECT ctid {some}))")
        }
        _ => format!("DELETE FROM {table} WHERE rowid IN (SELECT rowid {some})"),
    };
    Ok(tx.execute_unprepared(&sql).await?.rows_affected())
}

fn list(ids: &[i64]) -> String {
    ids.iter().map(i64::to_string).collect::<Vec<_>>().join(", ")
}
