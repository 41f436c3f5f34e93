//! Hides articles and comments, and shows them again exactly as they were.
//!
//! A hidden article's date moves from `published_at` to another column. So every list, total, feed,
//! search and webhook treats it as they do a draft, and none can forget to ask whether it is hidden.

use std::sync::Arc;

use freshet_entity::{article, comment};
use sea_orm::{ActiveValue::Set, ColumnTrait, ConnectionTrait, DbErr, EntityTrait, QueryFilter};
use serde::{Deserialize, Serialize};

use super::{check_reason, log};
use crate::{
    app::App,
    cached::UserProfile,
    database::{Row, Tx},
    domain::{
        comments,
        permissions::Right,
        publication::{self, NO_ARTICLE, PublicationState},
        sessions::Caller,
    },
    error::{Error, Result},
    finding::search::index,
    id::Kind,
};

/// Each is a bit of `hidden_by`, so that undoing one leaves the other.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    #[serde(alias = "MODERATOR")]
    Moderator = 1,
    #[serde(alias = "SUSPENSION")]
    Suspension = 2,
}

impl Cause {
    pub fn all_in(hidden_by: i32) -> Vec<Self> {
        [Self::Moderator, Self::Suspension]
            .into_iter()
            .filter(|it| hidden_by & *it as i32 != 0)
            .collect()
    }

    pub fn set(self, hidden_by: i32, is_hidden: bool) -> i32 {
        if is_hidden { hidden_by | self as i32 } else { hidden_by & !(self as i32) }
    }
}

/// Hides the article or comment with the GraphQL id `subject`, or with `wanted` false shows it again.
pub async fn hide(
    app: &App,
    caller: &Caller,
    subject: &str,
    wanted: bool,
    reason: Option<&str>,
) -> Result<()> {
    caller.role.require(Right::Hide)?;
    check_reason(reason)?;
    let row = Kind::Article.number(subject).map(Row::Article);
    let row = row.or_else(|| Kind::Comment.number(subject).map(Row::Comment));
    let row = row.ok_or(Error::not_found("id", "article or comment"))?;
    app.write(row, |tx| async move {
        let has_changed = match row {
            Row::Article(id) => {
                let article = publication::lock(&tx, id).await?;
                let article = article.filter(|it| it.published_at.is_some() || it.is_hidden());
                set_articles(&tx, &[article.ok_or(NO_ARTICLE)?], Cause::Moderator, wanted).await?
            }
            Row::Comment(id) => {
                let (comment, _) = comments::lock(&tx, caller, id).await?;
                set_comment(&tx, &comment, Cause::Moderator, wanted).await?
            }
            _ => false,
        };
        let action = if wanted { "hide" } else { "unhide" };
        match has_changed {
            true => log::record(&tx, Some(caller), action, subject.into(), reason).await,
            false => log::record_repeat(&tx, Some(caller), action, subject.into(), reason).await,
        }
    })
    .await
}

/// For one author's locked articles, each published or hidden. Returns whether any has changed.
pub(super) async fn set_articles(
    tx: &Tx,
    articles: &[PublicationState],
    cause: Cause,
    is_hidden: bool,
) -> Result<bool> {
    let Some(first) = articles.first() else { return Ok(false) };
    publication::lock_author(tx, first.author_id).await?;
    let (mut moved, mut has_changed) = (Vec::new(), false);
    for article in articles {
        // An outside writer may have published it since it was hidden.
        let before = if article.is_hidden() { article.hidden_by } else { 0 };
        let hidden_by = cause.set(before, is_hidden);
        let date = article.published_at.or(article.hidden_published_at);
        let changes = article::ActiveModel {
            hidden_by: Set(hidden_by),
            published_at: Set(date.filter(|_| hidden_by == 0)),
            hidden_published_at: Set(date.filter(|_| hidden_by != 0)),
            ..Default::default()
        };
        update(tx, article.id, changes).await?;
        has_changed |= hidden_by != before;
        if article.is_hidden() != (hidden_by != 0 && date.is_some()) {
            moved.push(PublicationState { published_at: date, ..article.clone() });
        }
    }
    if !is_hidden {
        index::refresh(tx, &Vec::from_iter(moved.iter().map(|it| it.id))).await?;
    }
    publication::count_each(tx, &moved, if is_hidden { -1 } else { 1 }).await?;
    Ok(has_changed)
}

/// Its article must be locked. Returns whether it has changed.
pub(super) async fn set_comment(
    tx: &Tx,
    comment: &comment::Model,
    cause: Cause,
    is_hidden: bool,
) -> Result<bool> {
    use comment::{Column, Entity};
    let hidden_by = cause.set(comment.hidden_by, is_hidden);
    if hidden_by == comment.hidden_by {
        return Ok(false);
    }
    let update = Entity::update_many().col_expr(Column::HiddenBy, hidden_by.into());
    update.filter(Column::Id.eq(comment.id)).exec(tx).await?;
    if hidden_by == 0 || comment.hidden_by == 0 {
        comments::count(tx, comment, if is_hidden { -1 } else { 1 }).await?;
        comments::relist(tx, comment).await?;
    }
    Ok(true)
}

/// A comment as the viewer sees it: to all but moderators, a hidden one is like a deleted one.
pub fn as_seen(
    comment: Arc<comment::Model>,
    moderates: impl FnOnce() -> bool,
) -> Option<Arc<comment::Model>> {
    match (comment.hidden_by != 0, comment.unlisted) {
        (false, false) => Some(comment),
        (true, _) if moderates() => Some(comment),
        (_, true) => None,
        (true, false) => Some(Arc::new(comment::Model {
            author_id: None,
            body: String::new(),
            ..(*comment).clone()
        })),
    }
}

/// What the public sees of a user whose content is hidden: nothing that they wrote but their handle.
pub fn blank_profile(user: &UserProfile) -> UserProfile {
    let (handle, name) = (user.handle.clone(), user.handle.clone());
    UserProfile { handle, name, bio: None, avatar_url: None, ..*user }
}

pub async fn set_comments_closed(app: &App, caller: &Caller, id: i64, closed: bool) -> Result<()> {
    app.write(Row::Article(id), |tx| async move {
        let article =
            publication::lock_visible(&tx, caller, id).await?.ok_or(comments::NO_ARTICLE)?;
        if article.author_id != caller.user_id {
            caller.role.require(Right::CloseComments)?;
            if article.comments_closed != closed {
                let state = Some(if closed { "closed" } else { "opened" });
                log::record(&tx, Some(caller), "setCommentsClosed", Kind::Article.id(id), state)
                    .await?;
            }
        }
        update(&tx, id, article::ActiveModel { comments_closed: Set(closed), ..Default::default() })
            .await
    })
    .await
}

/// Makes no new version, so that undoing it leaves no trace.
async fn update(tx: &Tx, id: i64, changes: article::ActiveModel) -> Result<()> {
    let update = article::Entity::update_many().set(changes).filter(article::Column::Id.eq(id));
    Ok(update.exec(tx).await.map(drop)?)
}

/// Takes imported comments out of their lists, as hiding them would have. Replies must be counted.
pub async fn compute(db: &impl ConnectionTrait) -> Result<(), DbErr> {
    let sql = "UPDATE comments SET unlisted = TRUE WHERE reply_count = 0 AND (hidden_by <> 0 OR author_id IS NULL \
               AND id IN (SELECT parent_id FROM (SELECT DISTINCT parent_id FROM comments WHERE hidden_by <> 0) AS hidden))";
    db.execute_unprepared(sql).await.map(drop)
}
