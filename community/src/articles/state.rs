//! An article's lock, its versions, and the columns that decide where it shows and counts.

use freshet_entity::article;
use freshet_host::{Error, Result, Tx};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, DerivePartialModel, EntityTrait, ExprTrait, QueryFilter,
    QuerySelect, sea_query::Expr,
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
    pub is_page: bool,
    pub page_published_at: Option<Millis>,
}

impl PublicationState {
    /// Set exactly while everyone sees it.
    pub fn public_date(&self) -> Option<Millis> {
        self.published_at.or(self.page_published_at)
    }

    /// The earliest date that it has been public under.
    pub fn first_date(&self) -> Option<Millis> {
        self.first_published_at.into_iter().chain(self.public_date()).min()
    }

    pub fn is_hidden(&self) -> bool {
        self.public_date().is_none() && self.hidden_published_at.is_some()
    }

    /// The same with another public date. A page has its own column for that, so every list, total, feed and search
    /// treats it as they do a draft, and none can forget to ask what kind it is.
    pub(super) fn dated(&self, date: Option<Millis>) -> Self {
        let (published_at, page_published_at) =
            if self.is_page { (None, date) } else { (date, None) };
        Self { published_at, page_published_at, ..self.clone() }
    }

    /// The change that stores its public date.
    pub(super) fn date_columns(&self) -> article::ActiveModel {
        article::ActiveModel {
            published_at: Set(self.published_at),
            page_published_at: Set(self.page_published_at),
            ..Default::default()
        }
    }
}

/// Holds for the posts and pages that everyone sees.
pub fn is_public() -> Expr {
    article::Column::PublishedAt.is_not_null().or(article::Column::PagePublishedAt.is_not_null())
}

/// Every write that concerns an article takes this lock first, so such writes cannot deadlock.
pub async fn lock(tx: &Tx, id: i64) -> Result<Option<PublicationState>> {
    Ok(article::Entity::find_by_id(id).lock_exclusive().into_partial_model().one(tx).await?)
}

pub async fn lock_visible(tx: &Tx, caller: &Caller, id: i64) -> Result<Option<PublicationState>> {
    let is_visible = |it: &PublicationState| {
        it.public_date().is_some() || caller.may_see(it.author_id, it.is_hidden())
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
    if state.is_page {
        caller.role.require(Right::WritePages)?;
    }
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
