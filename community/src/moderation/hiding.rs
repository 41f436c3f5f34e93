//! Hides an article or a comment, shows it again, and closes comments.

use freshet_entity::article;
use freshet_host::{Error, Result};
use sea_orm::ActiveValue::Set;

use crate::{
    access::{Caller, Right},
    app::{App, HidingCause, lock_key},
    articles,
    articles::NO_ARTICLE,
    comments,
    comments::NO_ARTICLE_ID,
    id::NodeKind,
    moderation_log,
    moderation_log::{Act, check_reason},
};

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
    let (article_id, comment_id) =
        (NodeKind::Article.number(subject), NodeKind::Comment.number(subject));
    let lock = article_id.map(lock_key::article).or(comment_id.map(lock_key::comment));
    app.write(lock.ok_or(Error::not_found("id", "article or comment"))?, |tx| async move {
        let mut has_changed = false;
        if let Some(id) = article_id {
            let article = articles::lock(&tx, id).await?;
            let article = article.filter(|it| it.public_date().is_some() || it.is_hidden());
            has_changed = articles::set_hidden(
                &tx,
                &[article.ok_or(NO_ARTICLE)?],
                HidingCause::Moderator,
                wanted,
            )
            .await?;
        } else if let Some(id) = comment_id {
            let (comment, _) = comments::lock(&tx, caller, id).await?;
            has_changed =
                comments::set_hidden(&tx, &comment, HidingCause::Moderator, wanted).await?;
        }
        let action = if wanted { "hide" } else { "unhide" };
        let act = Act { by: Some(caller), action, subject: subject.into(), reason, until: None };
        if has_changed { act.record(&tx).await } else { act.record_repeat(&tx).await }
    })
    .await
}

pub async fn set_comments_closed(app: &App, caller: &Caller, id: i64, closed: bool) -> Result<()> {
    app.write(lock_key::article(id), |tx| async move {
        let article = articles::lock_visible(&tx, caller, id).await?.ok_or(NO_ARTICLE_ID)?;
        if article.author_id != caller.user_id {
            caller.role.require(Right::CloseComments)?;
            if article.comments_closed != closed {
                let state = Some(if closed { "closed" } else { "opened" });
                moderation_log::record(
                    &tx,
                    Some(caller),
                    "setCommentsClosed",
                    NodeKind::Article.id(id),
                    state,
                )
                .await?;
            }
        }
        articles::update_unversioned(
            &tx,
            id,
            article::ActiveModel { comments_closed: Set(closed), ..Default::default() },
        )
        .await
    })
    .await
}
