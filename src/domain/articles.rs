//! Writes, edits and deletes articles.

use freshet_entity::article;
use sea_orm::{ActiveValue::Set, EntityTrait};
use serde::Serialize;

use super::{
    idempotency, permissions,
    publication::{self, PublicationState, lock_own, lock_visible, revise},
    removal::{self, Doomed},
    rules, search,
    sessions::Caller,
    updates::set,
};
use crate::{
    app::App,
    calendar,
    database::Row,
    error::{Error, Result},
};

pub const NOT_FOUND: Error = publication::NO_ARTICLE;

#[derive(Serialize)]
pub struct NewArticle {
    pub title: String,
    pub body: String,
    pub tags: Vec<String>,
    pub cover_url: Option<String>,
    pub draft: bool,
}

/// `None` keeps a field, and `Some(None)` clears it.
pub struct ArticleEdit {
    pub title: Option<String>,
    pub body: Option<String>,
    pub tags: Option<Vec<String>>,
    pub cover_url: Option<Option<String>>,
    pub expected_version: Option<i32>,
}

pub async fn create(
    app: &App,
    caller: &Caller,
    mut new: NewArticle,
    idempotency_key: Option<&str>,
) -> Result<i64> {
    rules::title(&new.title)?;
    rules::article_body(&new.body)?;
    new.tags = rules::tags(&new.tags)?;
    new.cover_url.iter().try_for_each(|address| rules::web_address("coverUrl", address))?;
    let (new, document) = (&new, &search::Document::prepare(&new.title, &new.body).await?);

    idempotency::create_once(
        app,
        Row::User(caller.user_id),
        caller.user_id,
        idempotency_key,
        new,
        |tx| async move {
            let now = calendar::now();
            let published_at = (!new.draft).then_some(now);
            let row = article::ActiveModel {
                author_id: Set(caller.user_id),
                title: Set(new.title.clone()),
                body: Set(new.body.clone()),
                tags: Set(tags_column(&new.tags)),
                cover_url: Set(new.cover_url.clone()),
                published_at: Set(published_at),
                created_at: Set(now),
                updated_at: Set(now),
                ..Default::default()
            };
            let id = article::Entity::insert(row).exec(&tx).await?.last_insert_id;
            search::insert(&tx, [(id, document)]).await?;
            let state = PublicationState {
                id,
                author_id: caller.user_id,
                tags: tags_column(&new.tags),
                published_at,
                scheduled_at: None,
                version: 1,
            };
            publication::recount(&tx, None, Some(&state)).await?;
            Ok(id)
        },
    )
    .await
}

pub async fn update(app: &App, caller: &Caller, id: i64, edit: ArticleEdit) -> Result<()> {
    edit.title.as_deref().map(rules::title).transpose()?;
    edit.body.as_deref().map(rules::article_body).transpose()?;
    let tags = &edit.tags.as_deref().map(rules::tags).transpose()?.as_deref().map(tags_column);
    edit.cover_url
        .iter()
        .flatten()
        .try_for_each(|address| rules::web_address("coverUrl", address))?;

    let edit = &edit;
    app.write(Row::Article(id), |tx| async move {
        let before = lock_own(&tx, caller, id).await?;
        if edit.expected_version.is_some_and(|expected| expected != before.version) {
            return Err(Error::Conflict {
                field: "expectedVersion",
                problem: "is not the article's version",
            });
        }
        let changes = article::ActiveModel {
            title: set(edit.title.clone()),
            body: set(edit.body.clone()),
            tags: set(tags.clone()),
            cover_url: set(edit.cover_url.clone()),
            ..Default::default()
        };
        revise(&tx, id, changes).await?;
        if edit.title.is_some() || edit.body.is_some() {
            search::reindex(&tx, id).await?;
        }
        let after = PublicationState {
            tags: tags.clone().unwrap_or_else(|| before.tags.clone()),
            ..before.clone()
        };
        publication::recount(&tx, Some(&before), Some(&after)).await
    })
    .await
}

/// Returns the author's id.
pub async fn delete(app: &App, caller: &Caller, id: i64) -> Result<i64> {
    let first_step = app.write(Row::Article(id), |tx| async move {
        let state = lock_visible(&tx, caller, id).await?.ok_or(NOT_FOUND)?;
        let author_id = state.author_id;
        if author_id != caller.user_id && !permissions::is_moderator(&tx, caller.user_id).await? {
            return Err(Error::Forbidden("only its author or a moderator may delete an article"));
        }
        let is_gone = removal::shrink_articles(&tx, &[state]).await?;
        if !is_gone {
            Doomed::Article(id).record(&tx).await?;
        }
        Ok((author_id, is_gone))
    });
    let (author_id, is_gone) = first_step.await?;
    if !is_gone {
        Doomed::Article(id).finish(app).await?;
    }
    Ok(author_id)
}

pub fn tags_column(tags: &[String]) -> String {
    serde_json::Value::from(tags).to_string()
}
