//! Writes and edits articles.

use freshet_entity::article;
use freshet_host::{Error, Result, Tx};
use sea_orm::{ActiveValue::Set, EntityTrait};
use serde::Serialize;

use super::{
    publishing::recount,
    slugs,
    state::{PublicationState, lock_author, lock_for, revise},
};
use crate::{
    access::{Caller, Right},
    app::{App, idempotency, lock_key, set},
    calendar, newcomers,
    newcomers::TextKind,
    search_index,
    search_index::Document,
    text::body::Format,
    validation,
};

/// Its JSON is what a retry is known by, so fields that are not given must stay out of that.
#[derive(Serialize)]
pub struct NewArticle {
    pub title: String,
    pub body: String,
    pub tags: Vec<String>,
    pub cover_url: Option<String>,
    pub draft: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_page: bool,
    #[serde(skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

/// `None` keeps a field, and `Some(None)` clears it.
pub struct ArticleEdit {
    pub title: Option<String>,
    pub body: Option<String>,
    pub tags: Option<Vec<String>>,
    pub cover_url: Option<Option<String>>,
    pub extras: Extras,
    pub expected_version: Option<i32>,
}

/// What a blog's pages need besides the text. `None` keeps a field, and `Some(None)` clears it.
#[derive(Default, PartialEq, Serialize)]
pub struct Extras {
    pub slug: Option<Option<String>>,
    pub excerpt: Option<Option<String>>,
    pub body_format: Option<Format>,
    pub canonical_url: Option<Option<String>>,
    pub meta: Option<Option<serde_json::Map<String, serde_json::Value>>>,
}

impl Extras {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn checked(&self) -> Result<article::ActiveModel> {
        let Self { slug, excerpt, body_format, canonical_url, meta } = self;
        excerpt.iter().flatten().try_for_each(|excerpt| validation::excerpt(excerpt))?;
        canonical_url
            .iter()
            .flatten()
            .try_for_each(|it| validation::web_address("canonicalUrl", it))?;
        let slug =
            slug.as_ref().map(|it| it.as_ref().map(|it| validation::slug("slug", it)).transpose());
        let meta = meta.as_ref().map(|it| it.as_ref().map(validation::meta).transpose());
        Ok(article::ActiveModel {
            slug: set(slug.transpose()?),
            excerpt: set(excerpt.clone()),
            body_is_html: set(body_format.map(|format| format == Format::Html)),
            canonical_url: set(canonical_url.clone()),
            meta: set(meta.transpose()?),
            ..Default::default()
        })
    }
}

pub async fn create(
    app: &App,
    caller: &Caller,
    mut new: NewArticle,
    idempotency_key: Option<&str>,
) -> Result<i64> {
    caller.may_write_articles(&app.policy)?;
    if new.is_page {
        caller.role.require(Right::WritePages)?;
    }
    validation::title(&new.title)?;
    validation::article_body(&new.body)?;
    newcomers::check_links(&app.policy, caller, TextKind::Article, &new.body).await?;
    new.tags = validation::tags(&new.tags)?;
    new.cover_url.iter().try_for_each(|address| validation::image_address("coverUrl", address))?;
    let (new, extras) = (&new, &new.extras.checked()?);
    let format = new.extras.body_format.unwrap_or_default();
    let language = search_index::language(app.db.pool()).await?;
    let document = &Document::prepare(language, &new.title, &new.body, format).await?;

    let (author_id, lock) = (caller.user_id, lock_key::user(caller.user_id));
    let create = |tx| async move {
        newcomers::count(&tx, &app.policy, caller, TextKind::Article).await?;
        lock_author(&tx, author_id).await?;
        check_slug(&tx, caller, extras).await?;
        let now = calendar::now();
        let (tags, is_page) = (tags_column(&new.tags), new.is_page);
        let state = PublicationState { author_id, tags, is_page, ..Default::default() };
        let state = state.dated((!new.draft).then_some(now));
        let row = article::ActiveModel {
            author_id: Set(author_id),
            title: Set(new.title.clone()),
            body: Set(new.body.clone()),
            tags: Set(state.tags.clone()),
            cover_url: Set(new.cover_url.clone()),
            is_page: Set(is_page),
            published_at: Set(state.published_at),
            page_published_at: Set(state.page_published_at),
            created_at: Set(now),
            updated_at: Set(now),
            ..extras.clone()
        };
        let inserted = article::Entity::insert(row).exec(&tx).await;
        let id = inserted.map_err(|error| explain_duplicate(error.into()))?.last_insert_id;
        secure_slug(&tx, id, extras).await?;
        search_index::insert(&tx, [(id, document)]).await?;
        recount(&tx, None, Some(&PublicationState { id, ..state })).await?;
        Ok(id)
    };
    match idempotency::create_once(app, lock, author_id, idempotency_key, new, create).await {
        // The slug may be that of this very request, sent twice at once.
        Err(Error::Conflict { field: "slug", .. }) if idempotency_key.is_some() => {
            idempotency::create_once(app, lock, author_id, idempotency_key, new, create).await
        }
        outcome => outcome,
    }
}

pub async fn update(app: &App, caller: &Caller, id: i64, edit: ArticleEdit) -> Result<()> {
    caller.may_write_articles(&app.policy)?;
    edit.title.as_deref().map(validation::title).transpose()?;
    if let Some(body) = &edit.body {
        validation::article_body(body)?;
        newcomers::check_links(&app.policy, caller, TextKind::Article, body).await?;
    }
    let tags = &edit.tags.as_deref().map(validation::tags).transpose()?.as_deref().map(tags_column);
    edit.cover_url
        .iter()
        .flatten()
        .try_for_each(|address| validation::image_address("coverUrl", address))?;

    let (edit, extras) = (&edit, &edit.extras.checked()?);
    app.write(lock_key::article(id), |tx| async move {
        let before = lock_for(&tx, caller, id, (Right::Edit, "updateArticle")).await?;
        if edit.expected_version.is_some_and(|expected| expected != before.version) {
            return Err(Error::Conflict {
                field: "expectedVersion",
                problem: "is not the article's version",
            });
        }
        check_slug(&tx, caller, extras).await?;
        let changes = article::ActiveModel {
            title: set(edit.title.clone()),
            body: set(edit.body.clone()),
            tags: set(tags.clone()),
            cover_url: set(edit.cover_url.clone()),
            ..extras.clone()
        };
        revise(&tx, id, changes).await.map_err(explain_duplicate)?;
        if edit.title.is_some() || edit.extras.slug.is_some() {
            secure_slug(&tx, id, extras).await?;
        }
        if edit.title.is_some() || edit.body.is_some() || edit.extras.body_format.is_some() {
            search_index::reindex(&tx, id).await?;
        }
        let after = PublicationState {
            tags: tags.clone().unwrap_or_else(|| before.tags.clone()),
            ..before.clone()
        };
        recount(&tx, Some(&before), Some(&after)).await
    })
    .await
}

async fn check_slug(tx: &Tx, caller: &Caller, wanted: &article::ActiveModel) -> Result<()> {
    let Set(Some(chosen)) = &wanted.slug else { return Ok(()) };
    slugs::check_free_for(tx, caller, chosen).await
}

async fn secure_slug(tx: &Tx, id: i64, written: &article::ActiveModel) -> Result<()> {
    match &written.slug {
        Set(Some(chosen)) => slugs::check_chosen(tx, id, chosen).await,
        _ => slugs::avoid_hiding(tx, id).await,
    }
}

/// The slug is all that an author chooses that must be unique.
fn explain_duplicate(error: Error) -> Error {
    if error.is_duplicate() { slugs::TAKEN } else { error }
}

pub fn tags_column(tags: &[String]) -> String {
    serde_json::Value::from(tags).to_string()
}
