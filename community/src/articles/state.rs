//! An article's lock, its versions, and the columns that decide where it shows and counts.

use freshet_entity::article;
use freshet_host::{Error, Result, Tx};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, DerivePartialModel, EntityTrait, ExprTrait, QueryFilter,
    QuerySelect,
};

use crate::{
    access::{Caller, Right},
    app::lock_rows,
    calendar,
    calendar::Millis,
    dialect,
    id::NodeKind,
    moderation_log,
};

pub const NO_ARTICLE: Error = Error::not_found("id", "article");

/// The columns that decide where an article shows and counts.
#[derive(Clone, Default, DerivePartialModel)]
#[sea_orm(entity = "article::Entity")]
pub struct PublicationState {
    pub id: i64,
    pub author_id: i64,
    pub tags: String,
    pub published_at: Option<Millis>,
    pub scheduled_at: Option<Millis>,
    pub first_published_at: Option<Millis>,
    pub version: i32,
    pub hidden_by: i32,
    pub hidden_published_at: Option<Millis>,
    pub comments_closed: bool,
}

impl PublicationState {
    /// The earliest date that it has been public under.
    pub fn first_date(&self) -> Option<Millis> {
        self.first_published_at.into_iter().chain(self.published_at).min()
    }

    pub fn is_hidden(&self) -> bool {
        self.published_at.is_none() && self.hidden_published_at.is_some()
    }
}

/// Every write that concerns an article takes this lock first, so such writes cannot deadlock.
pub async fn lock(tx: &Tx, id: i64) -> Result<Option<PublicationState>> {
    Ok(article::Entity::find_by_id(id).lock_exclusive().into_partial_model().one(tx).await?)
}

pub async fn lock_visible(tx: &Tx, caller: &Caller, id: i64) -> Result<Option<PublicationState>> {
    let is_visible = |it: &PublicationState| {
        it.published_at.is_some() || caller.may_see(it.author_id, it.is_hidden())
    };
    Ok(lock(tx, id).await?.filter(is_visible))
}

/// For the article's author, or for one who has `right`. Then `action` goes in the moderators' log.
pub async fn lock_for(
    tx: &Tx,
    caller: &Caller,
    id: i64,
    (right, action): (Right, &str),
) -> Result<PublicationState> {
    let state = lock_visible(tx, caller, id).await?.ok_or(NO_ARTICLE)?;
    if state.author_id != caller.user_id {
        caller.role.require(right)?;
        moderation_log::record(tx, Some(caller), action, NodeKind::Article.id(id), None).await?;
    }
    Ok(state)
}

/// Call it before writing an article's `published_at`. Without it, on MySQL:
///
/// 1. That write checks the foreign key, which takes a shared lock on the author.
/// 2. Someone else's update of the author waits for that lock.
/// 3. The count of their articles waits behind that update, which the database then fails.
pub async fn lock_author(tx: &Tx, author_id: i64) -> Result<()> {
    if dialect::of(tx).foreign_keys_block_updates() {
        lock_rows(tx, "users", &[author_id]).await?;
    }
    Ok(())
}

/// Applies an author's change, which makes a new version.
pub async fn revise(tx: &Tx, id: i64, changes: article::ActiveModel) -> Result<()> {
    let update = article::Entity::update_many()
        .set(article::ActiveModel { updated_at: Set(calendar::now()), ..changes });
    let next_version = article::Column::Version.into_expr().add(1);
    update
        .col_expr(article::Column::Version, next_version)
        .filter(article::Column::Id.eq(id))
        .exec(tx)
        .await?;
    Ok(())
}

/// Makes no new version, so that undoing it leaves no trace.
pub async fn update_unversioned(tx: &Tx, id: i64, changes: article::ActiveModel) -> Result<()> {
    let update = article::Entity::update_many().set(changes).filter(article::Column::Id.eq(id));
    Ok(update.exec(tx).await.map(drop)?)
}
