//! Writes, edits and deletes comments, and keeps their counts.

use foldhash::HashMap;
use freshet_entity::{article, comment, user};
use freshet_host::{Error, Result, Tx};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, ExprTrait, QueryFilter, QuerySelect};
use serde::Serialize;

use crate::{
    access::{Caller, Right, still_admitted},
    app::{App, Event, Listener, add_to, idempotency, lock_key},
    articles,
    articles::PublicationState,
    blocking, calendar,
    id::NodeKind,
    moderation_log, newcomers,
    newcomers::TextKind,
    text::body,
    validation,
};

const MOST_MENTIONS: usize = 10;

pub const NO_COMMENT: Error = Error::not_found("id", "comment");
pub const NO_ARTICLE_ID: Error = Error::not_found("articleId", "article");
pub const NO_PARENT: Error = Error::not_found("parentId", "comment of this article");

#[derive(Serialize)]
pub struct NewComment {
    pub article_id: i64,
    pub reply_to_id: Option<i64>,
    pub body: String,
}

/// Neither of the two authors has blocked the one who wrote it, or there would be no comment.
pub struct Commented {
    pub comment: comment::Model,
    pub author_id: i64,
    pub article_author_id: i64,
    /// The author of the comment that it answers.
    pub answered_author_id: Option<i64>,
    /// Handles.
    pub mentioned: Vec<String>,
}

pub struct RemovedComment {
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
    on_comment: Listener<Commented>,
) -> Result<i64> {
    validation::comment_body(&new.body)?;
    newcomers::check_links(&app.policy, caller, TextKind::Comment, &new.body).await?;
    let mentioned = &mentioned_in(&new.body).await?;
    let create = |tx| async move {
        let article = articles::lock(&tx, new.article_id).await?;
        let article = article.filter(|it| it.published_at.is_some()).ok_or(NO_ARTICLE_ID)?;
        if article.comments_closed {
            return Err(Error::Forbidden("the comments of this article are closed"));
        }
        let answered = find_answered(&tx, new).await?;
        newcomers::count(&tx, &app.policy, caller, TextKind::Comment).await?;
        let comment = insert(&tx, caller, new, answered.as_ref()).await?;

        // The new row's foreign key holds a lock on the caller, which a suspension and a block need too.
        // So each of those has either committed, or will find this comment and its notifications.
        still_admitted(user::Entity::find_by_id(caller.user_id).one(&tx).await?)?;
        ensure_welcome(&tx, caller, &comment, &article).await?;
        let (comment_id, author_id) = (comment.id, caller.user_id);
        let commented = Commented {
            comment,
            author_id,
            article_author_id: article.author_id,
            answered_author_id: answered.and_then(|it| it.author_id),
            mentioned: mentioned.clone(),
        };
        on_comment(&tx, &commented).await?;
        Event::Commented { article_id: article.id, author_id, comment_id }.record(&tx).await?;
        Ok(comment_id)
    };
    let lock = lock_key::article(new.article_id);
    idempotency::create_once(app, lock, caller.user_id, idempotency_key, new, create).await
}

async fn mentioned_in(markdown: &str) -> Result<Vec<String>> {
    if !markdown.contains('@') {
        return Ok(Vec::new());
    }
    let markdown = markdown.to_owned();
    let finding = tokio::task::spawn_blocking(move || body::mentions(&markdown, MOST_MENTIONS));
    finding.await.map_err(|_| Error::BUSY)
}

async fn find_answered(tx: &Tx, new: &NewComment) -> Result<Option<comment::Model>> {
    let Some(id) = new.reply_to_id else { return Ok(None) };
    let is_there = |it: &comment::Model| it.article_id == new.article_id && it.hidden_by == 0;
    find_undeleted(tx, id).await?.filter(is_there).ok_or(NO_PARENT).map(Some)
}

/// Fails if the caller's comment stands under something by one who has blocked them: the article, the
/// top-level comment of its thread, or the comment that it answers.
async fn ensure_welcome(
    tx: &Tx,
    caller: &Caller,
    comment: &comment::Model,
    article: &PublicationState,
) -> Result<()> {
    use comment::{Column, Entity};
    let mut addressed = vec![article.author_id];
    if let Some(parent_id) = comment.parent_id {
        let answered_id = answered_beyond_own(tx, caller, parent_id, comment.reply_to_id).await?;
        let above = Entity::find()
            .filter(Column::Id.is_in(answered_id.into_iter().chain([parent_id])))
            .filter(Column::AuthorId.is_not_null());
        let authors = above.select_only().column(Column::AuthorId).into_tuple::<i64>();
        addressed.extend(authors.all(tx).await?);
    }
    blocking::ensure_not_blocked(tx, caller, addressed).await
}

/// To answer one's own reply is to go on answering whatever that answered.
async fn answered_beyond_own(
    tx: &Tx,
    caller: &Caller,
    parent_id: i64,
    mut answered_id: Option<i64>,
) -> Result<Option<i64>> {
    use comment::{Column, Entity};
    if answered_id.is_none_or(|id| id == parent_id) {
        return Ok(answered_id);
    }
    let own = Entity::find()
        .filter(Column::ParentId.eq(parent_id))
        .filter(Column::AuthorId.eq(caller.user_id));
    let own = own.select_only().columns([Column::Id, Column::ReplyToId]).into_tuple();
    let mut own: HashMap<i64, Option<i64>> = own.all(tx).await?.into_iter().collect();
    // Each is removed as it is passed, since imported replies may answer each other in a ring.
    while let Some(earlier) = answered_id.and_then(|id| own.remove(&id)) {
        answered_id = earlier;
    }
    Ok(answered_id)
}

/// A reply joins the thread of the comment that it answers.
async fn insert(
    tx: &Tx,
    caller: &Caller,
    new: &NewComment,
    answered: Option<&comment::Model>,
) -> Result<comment::Model> {
    let now = calendar::now();
    let row = comment::ActiveModel {
        article_id: Set(new.article_id),
        author_id: Set(Some(caller.user_id)),
        parent_id: Set(answered.map(|it| it.parent_id.unwrap_or(it.id))),
        reply_to_id: Set(new.reply_to_id),
        body: Set(new.body.clone()),
        created_at: Set(now),
        updated_at: Set(now),
        ..Default::default()
    };
    let comment = comment::Entity::insert(row).exec_with_returning(tx).await?;
    count(tx, &comment, 1).await.map(|()| comment)
}

/// Adds `change` to the counts that a comment is in.
pub async fn count(tx: &Tx, comment: &comment::Model, change: i32) -> Result<()> {
    let article = article::Column::Id.eq(comment.article_id);
    add_to::<article::Entity>(tx, article::Column::CommentCount, change, article).await?;
    if let Some(parent) = comment.parent_id {
        let parent = comment::Column::Id.eq(parent);
        add_to::<comment::Entity>(tx, comment::Column::ReplyCount, change, parent).await?;
    }
    Ok(())
}

/// Decides anew whether a comment and its parent are in their lists.
pub async fn relist(tx: &Tx, comment: &comment::Model) -> Result<()> {
    use comment::{Column, Entity};
    let is_blank = Column::HiddenBy.ne(0).or(Column::AuthorId.is_null());
    let update =
        Entity::update_many().col_expr(Column::Unlisted, is_blank.and(Column::ReplyCount.lte(0)));
    let both = Column::Id.is_in(comment.parent_id.into_iter().chain([comment.id]));
    Ok(update.filter(both).exec(tx).await.map(drop)?)
}

pub async fn update(app: &App, caller: &Caller, id: i64, body: &str) -> Result<()> {
    validation::comment_body(body)?;
    newcomers::check_links(&app.policy, caller, TextKind::Comment, body).await?;
    app.write(lock_key::comment(id), |tx| async move {
        let (comment, article) = lock(&tx, caller, id).await?;
        if comment.author_id != Some(caller.user_id) {
            return Err(Error::Forbidden("only its author may change a comment"));
        }
        ensure_welcome(&tx, caller, &comment, &article).await?;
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

pub async fn delete(app: &App, caller: &Caller, id: i64) -> Result<RemovedComment> {
    app.write(lock_key::comment(id), |tx| async move {
        let (comment, article) = lock(&tx, caller, id).await?;
        if comment.author_id != Some(caller.user_id) && article.author_id != caller.user_id {
            caller.role.require(Right::Delete)?;
            moderation_log::record(
                &tx,
                Some(caller),
                "deleteComment",
                NodeKind::Comment.id(id),
                None,
            )
            .await?;
        }
        remove(&tx, &comment).await
    })
    .await
}

/// Its article must be locked.
pub async fn remove_if_there(tx: &Tx, id: i64) -> Result<()> {
    if let Some(comment) = find_undeleted(tx, id).await? {
        remove(tx, &comment).await?;
    }
    Ok(())
}

async fn remove(tx: &Tx, comment: &comment::Model) -> Result<RemovedComment> {
    use comment::{ActiveModel, Column, Entity};
    if comment.hidden_by == 0 {
        count(tx, comment, -1).await?;
    }
    if has_replies(tx, comment.id).await? {
        let emptied = ActiveModel {
            author_id: Set(None),
            body: Set(String::new()),
            hidden_by: Set(0),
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
        // A deleted comment goes with its last reply.
        if !has_replies(tx, parent).await? {
            let is_spent = Column::Id.eq(parent).and(Column::AuthorId.is_null());
            Entity::delete_many().filter(is_spent).exec(tx).await?;
        }
    }
    relist(tx, comment).await?;
    Ok(RemovedComment {
        id: comment.id,
        article_id: comment.article_id,
        parent_id: comment.parent_id,
        stays: comment.reply_count > 0,
    })
}

/// Hidden ones count, since they may show again.
async fn has_replies(tx: &Tx, id: i64) -> Result<bool> {
    Ok(comment::Entity::find().filter(comment::Column::ParentId.eq(id)).one(tx).await?.is_some())
}

/// Locks the comment's article, and then reads the comment as it now is. Only moderators reach one that
/// is hidden, or is on a hidden article.
pub async fn lock(tx: &Tx, caller: &Caller, id: i64) -> Result<(comment::Model, PublicationState)> {
    let moderates = caller.role.has(Right::Hide);
    let article_id = find_undeleted(tx, id).await?.ok_or(NO_COMMENT)?.article_id;
    let article = articles::lock(tx, article_id)
        .await?
        .filter(|it| it.published_at.is_some() || it.is_hidden() && moderates)
        .ok_or(NO_COMMENT)?;
    let comment = find_undeleted(tx, id).await?.filter(|it| it.hidden_by == 0 || moderates);
    Ok((comment.ok_or(NO_COMMENT)?, article))
}

async fn find_undeleted(tx: &Tx, id: i64) -> Result<Option<comment::Model>> {
    Ok(comment::Entity::find_by_id(id).one(tx).await?.filter(|comment| comment.author_id.is_some()))
}
