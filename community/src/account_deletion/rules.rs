//! Deletes an account in short steps, so that a large one holds up no other write.
//!
//! The first step takes it out of use. Each later one leaves every public count right.

use freshet_cache::sql;
use freshet_entity::{article, comment, removal, user};
use freshet_host::{Database, Progress, Result, Resumable, Tx};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder,
    QuerySelect,
};

use crate::{
    access::{Caller, Role},
    accounts,
    app::{App, Removal, delete_some, id_list, lock_key, lock_rows, removals},
    articles,
    articles::PublicationState,
    comments, keys, outside, roles, sessions, users,
};

const ROWS_PER_STEP: u64 = 500;
/// Each of these takes several statements, or many rows with it.
const TEXTS_PER_STEP: u64 = 50;

/// The rest of a deletion, once the account is out of use.
pub struct AccountDeletion {
    id: i64,
}

/// The user's tokens and password stop working first, so that nothing is added while the rest goes.
pub async fn delete(app: &App, caller: &Caller, password: &str) -> Result<()> {
    let (id, account) = (caller.user_id, &accounts::confirm_identity(app, caller, password).await?);
    app.write(lock_key::user(id), |tx| async move {
        let account = accounts::lock_unchanged(&tx, account).await?;
        roles::ensure_an_admin_stays(&tx, &account).await?;
        outside::record_departure(&tx, &account).await?;
        let closed = user::ActiveModel {
            password_hash: Set(None),
            outside_id: Set(None),
            email: Set(None),
            email_hash: Set(None),
            role_rank: Set(Role::Member.rank()),
            ..Default::default()
        };
        users::update(&tx, id, closed).await?;
        sessions::revoke_all(&tx, id).await?;
        keys::revoke_all(&tx, id).await?;
        Removal::Account(id).record(&tx, Progress::Unfinished).await.map(drop)
    })
    .await?;
    app.finish(AccountDeletion { id }).await
}

impl Resumable for AccountDeletion {
    async fn waiting(db: &Database) -> Result<Vec<Self>> {
        let ids = removals::abandoned(db, removal::Column::UserId).await?;
        Ok(ids.into_iter().map(|id| Self { id }).collect())
    }

    async fn step(&self, db: &Database) -> Result<Progress> {
        let id = self.id;
        let step =
            |tx| async move { Removal::Account(id).record(&tx, shrink(&tx, id).await?).await };
        db.step(lock_key::user(id), step).await
    }
}

/// Takes the first step that has something to do, or else deletes the account.
async fn shrink(tx: &Tx, id: i64) -> Result<Progress> {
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
    Ok(Progress::done_if(!has_shrunk))
}

async fn delete_articles(tx: &Tx, author_id: i64) -> Result<bool> {
    let own = article::Entity::find().filter(article::Column::AuthorId.eq(author_id));
    let own = own.order_by_asc(article::Column::PublishedAt).limit(TEXTS_PER_STEP).lock_exclusive();
    let own: Vec<PublicationState> = own.into_partial_model().all(tx).await?;
    articles::shrink(tx, &own).await.map(|_| !own.is_empty())
}

async fn delete_comments(tx: &Tx, author_id: i64) -> Result<bool> {
    let own = comment::Entity::find().filter(comment::Column::AuthorId.eq(author_id));
    let own = own.select_only().columns([comment::Column::Id, comment::Column::ArticleId]);
    let own: Vec<(i64, i64)> = own.limit(TEXTS_PER_STEP).into_tuple().all(tx).await?;
    lock_rows(tx, "articles", &own.iter().map(|(_, article_id)| *article_id).collect::<Vec<_>>())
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
        let others =
            sql!("SELECT {theirs} FROM {table} WHERE {ours} = " {id} " LIMIT {ROWS_PER_STEP}");
        let others: Vec<i64> = others.all(tx).await?;
        if others.is_empty() {
            continue;
        }
        // Whoever adds or removes such a row locks these first, so now none of them can change.
        lock_rows(tx, their_table, &others).await?;
        let links =
            format!("FROM {table} WHERE {ours} = {id} AND {theirs} IN ({})", id_list(&others));
        tx.execute_unprepared(&format!(
            "UPDATE {their_table} SET {their_count} = {their_count} - 1 \
             WHERE id IN ({}) AND id IN (SELECT {theirs} {links})",
            id_list(&others)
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
