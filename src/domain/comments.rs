//! Comments and their one level of replies.

use freshet_entity::{article, comment};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, ExprTrait, QueryFilter};
use serde::Serialize;

use super::{
    idempotency, permissions,
    publication::{self, PublicationState},
    rules,
    sessions::Caller,
    updates::add,
};
use crate::{
    app::{App, events::Event},
    calendar,
    database::{Row, Tx},
    error::{Error, Result},
};

pub const NOT_FOUND: Error = Error::not_found("id", "comment");
pub const NO_ARTICLE: Error = Error::not_found("articleId", "article");
pub const NO_PARENT: Error = Error::not_found("parentId", "comment of this article");

#[derive(Serialize)]
pub struct NewComment {
    pub article_id: i64,
    pub reply_to_id: Option<i64>,
    pub body: String,
}

pub struct Removal {
    pub id: i64,
    pub article_id: i64,
    pub parent_id: Option<i64>,
    /// Whether the comment stays, empty, for its replies.
    pub stays: bool,
}

pub async fn create(
    app: &App,
    caller: &Caller,
    new: &NewComment,
    idempotency_key: Option<&str>,
) -> Result<i64> {
    rules::comment_body(&new.body)?;
    idempotency::create_once(
        app,
        Row::Article(new.article_id),
        caller.user_id,
        idempotency_key,
        new,
        |tx| async move {
            // Counting first also takes the article's lock.
            let published = article::Column::Id
                .eq(new.article_id)
                .and(article::Column::PublishedAt.is_not_null());
            if add::<article::Entity>(&tx, article::Column::CommentCount, 1, published).await? == 0
            {
                return Err(NO_ARTICLE);
            }
            let parent_id = match new.reply_to_id {
                Some(answered) => Some(join_thread(&tx, new.article_id, answered).await?),
                None => None,
            };
            let now = calendar::now();
            let row = comment::ActiveModel {
                article_id: Set(new.article_id),
                author_id: Set(Some(caller.user_id)),
                parent_id: Set(parent_id),
                reply_to_id: Set(new.reply_to_id),
                body: Set(new.body.clone()),
                created_at: Set(now),
                updated_at: Set(now),
                ..Default::default()
            };
            let comment_id = comment::Entity::insert(row).exec(&tx).await?.last_insert_id;
            Event::Commented { article_id: new.article_id, author_id: caller.user_id, comment_id }
                .record(&tx)
                .await?;
            Ok(comment_id)
        },
    )
    .await
}

/// Counts one more reply in the thread of the answered comment, and returns the thread's top.
async fn join_thread(tx: &Tx, article_id: i64, answered: i64) -> Result<i64> {
    let answered = find_undeleted(tx, answered)
        .await?
        .filter(|it| it.article_id == article_id)
        .ok_or(NO_PARENT)?;
    let top = answered.parent_id.unwrap_or(answered.id);
    add::<comment::Entity>(tx, comment::Column::ReplyCount, 1, comment::Column::Id.eq(top)).await?;
    Ok(top)
}

pub async fn update(app: &App, caller: &Caller, id: i64, body: &str) -> Result<()> {
    rules::comment_body(body)?;
    app.write(Row::Comment(id), |tx| async move {
        let (comment, _) = lock(&tx, id).await?;
        if comment.author_id != Some(caller.user_id) {
            return Err(Error::Forbidden("only its author may change a comment"));
        }
        let changes = comment::ActiveModel {
            body: Set(body.to_owned()),
            updated_at: Set(calendar::now()),
            ..Default::default()
        };
        comment::Entity::update_many()
            .set(changes)
            .filter(comment::Column::Id.eq(id))
            .exec(&tx)
            .await?;
        Ok(())
    })
    .await
}

pub async fn delete(app: &App, caller: &Caller, id: i64) -> Result<Removal> {
    app.write(Row::Comment(id), |tx| async move {
        let (comment, article) = lock(&tx, id).await?;
        let is_an_author =
            comment.author_id == Some(caller.user_id) || article.author_id == caller.user_id;
        if !is_an_author && !permissions::is_moderator(&tx, caller.user_id).await? {
            return Err(Error::Forbidden(
                "only its author, the article's author or a moderator may delete a comment",
            ));
        }
        remove(&tx, &comment).await
    })
    .await
}

/// Its article must be locked.
pub(super) async fn remove_if_there(tx: &Tx, id: i64) -> Result<()> {
    if let Some(comment) = find_undeleted(tx, id).await? {
        remove(tx, &comment).await?;
    }
    Ok(())
}

async fn remove(tx: &Tx, comment: &comment::Model) -> Result<Removal> {
    use comment::{ActiveModel, Column, Entity};
    let stays = comment.reply_count > 0;
    add::<article::Entity>(
        tx,
        article::Column::CommentCount,
        -1,
        article::Column::Id.eq(comment.article_id),
    )
    .await?;
    if stays {
        let emptied = ActiveModel {
            author_id: Set(None),
            body: Set(String::new()),
            updated_at: Set(calendar::now()),
            ..Default::default()
        };
        Entity::update_many().set(emptied).filter(Column::Id.eq(comment.id)).exec(tx).await?;
    } else {
        Entity::delete_by_id(comment.id).exec(tx).await?;
    }
    if let Some(parent) = comment.parent_id {
        let answers = Column::ParentId.eq(parent).and(Column::ReplyToId.eq(comment.id));
        Entity::update_many()
            .set(ActiveModel { reply_to_id: Set(None), ..Default::default() })
            .filter(answers)
            .exec(tx)
            .await?;
        add::<Entity>(tx, Column::ReplyCount, -1, Column::Id.eq(parent)).await?;
        // A deleted comment goes with its last reply.
        let is_spent =
            Column::Id.eq(parent).and(Column::AuthorId.is_null()).and(Column::ReplyCount.lte(0));
        Entity::delete_many().filter(is_spent).exec(tx).await?;
    }
    Ok(Removal {
        id: comment.id,
        article_id: comment.article_id,
        parent_id: comment.parent_id,
        stays,
    })
}

/// Locks the comment's published article, and then reads the comment as it now is.
async fn lock(tx: &Tx, id: i64) -> Result<(comment::Model, PublicationState)> {
    let article_id = find_undeleted(tx, id).await?.ok_or(NOT_FOUND)?.article_id;
    let article = publication::lock(tx, article_id)
        .await?
        .filter(|it| it.published_at.is_some())
        .ok_or(NOT_FOUND)?;
    Ok((find_undeleted(tx, id).await?.ok_or(NOT_FOUND)?, article))
}

async fn find_undeleted(tx: &Tx, id: i64) -> Result<Option<comment::Model>> {
    Ok(comment::Entity::find_by_id(id).one(tx).await?.filter(|comment| comment.author_id.is_some()))
}
