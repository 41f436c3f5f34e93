//! Writes everything stored, from one snapshot and in an order that every database shares.

use std::io::Write;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use freshet_entity::{
    api_key, article, block, bookmark, comment, follow, former_image_path, former_slug,
    idempotency_key, like, moderation_entry, notification, once_numbered_article,
    publication_settings, report, repost, session, user,
};
use freshet_host::Database;
use futures_util::TryStreamExt;
use sea_orm::{DatabaseTransaction, EntityTrait, Iterable, PrimaryKeyToColumn, QueryOrder};

use super::{
    images,
    people::{ApiKey, ModerationEntry, Notification, Report, Suspension},
    record::{
        Article, Comment, Follow, Id, IdempotencyKey, ImagePath, Kind, Reaction, Record, Session,
        Time, User,
    },
};
use crate::{
    access::Role, app::HidingCause, images::ImageStore, moderation::FOR_GOOD,
    settings::SiteSettings, text::body::Format, users,
};

/// Writes JSON Lines. Counts, the search index and the other derived rows are left out: an import computes them.
pub async fn export(db: &Database, store: &ImageStore, output: &mut impl Write) -> Result<()> {
    let tx = &db.snapshot().await?;
    let reaction =
        |user, article, at| Reaction { user: Id(user), article: Id(article), created_at: Time(at) };
    table::<user::Entity>(tx, output, user_record).await?;
    articles(tx, output).await?;
    table::<comment::Entity>(tx, output, comment_record).await?;
    table::<like::Entity>(tx, output, |it| {
        Record::Like(reaction(it.user_id, it.article_id, it.created_at))
    })
    .await?;
    table::<bookmark::Entity>(tx, output, |it| {
        Record::Bookmark(reaction(it.user_id, it.article_id, it.created_at))
    })
    .await?;
    table::<repost::Entity>(tx, output, |it| {
        Record::Repost(reaction(it.user_id, it.article_id, it.created_at))
    })
    .await?;
    table::<follow::Entity>(tx, output, |it| {
        Record::Follow(Follow {
            user: Id(it.user_id),
            target: Id(it.target_id),
            created_at: Time(it.created_at),
        })
    })
    .await?;
    table::<session::Entity>(tx, output, |it| {
        Record::Session(Session {
            user: Id(it.user_id),
            token_hash: it.token_hash,
            expires_at: Time(it.expires_at),
        })
    })
    .await?;
    table::<idempotency_key::Entity>(
        tx,
        output,
        |idempotency_key::Model { user_id, key_hash, input_hash, result_id, created_at }| {
            Record::IdempotencyKey(IdempotencyKey {
                user: Id(user_id),
                key_hash,
                input_hash,
                result: Id(result_id),
                created_at: Time(created_at),
            })
        },
    )
    .await?;
    people(tx, output).await?;
    table::<publication_settings::Entity>(tx, output, |it| Record::Site(SiteSettings::of(it)))
        .await?;
    table::<former_image_path::Entity>(tx, output, |it| {
        Record::ImagePath(ImagePath { path: it.path, article: Id(it.article_id), image: it.image })
    })
    .await?;
    images::export(tx, store, output).await
}

async fn articles(tx: &DatabaseTransaction, output: &mut impl Write) -> Result<()> {
    let mut former = HashMap::<i64, Vec<String>>::default();
    for former_slug::Model { slug, article_id } in former_slug::Entity::find().all(tx).await? {
        former.entry(article_id).or_default().push(slug);
    }
    let numbered = once_numbered_article::Entity::find().all(tx).await?;
    let numbered: HashSet<_> = numbered.into_iter().map(|it| it.article_id).collect();
    table::<article::Entity>(tx, output, |row| {
        let was_once_numbered = row.slug.is_some() && numbered.contains(&row.id);
        let mut article = article_record(former.remove(&row.id), row);
        if article.was_once_numbered() != was_once_numbered {
            article.once_numbered = Some(was_once_numbered);
        }
        Record::Article(Box::new(article))
    })
    .await
}

async fn people(tx: &DatabaseTransaction, output: &mut impl Write) -> Result<()> {
    table::<block::Entity>(tx, output, |it| {
        Record::Block(Follow {
            user: Id(it.user_id),
            target: Id(it.target_id),
            created_at: Time(it.created_at),
        })
    })
    .await?;
    table::<api_key::Entity>(tx, output, |it| Record::ApiKey(ApiKey::of(it))).await?;
    table::<notification::Entity>(tx, output, |it| Record::Notification(Notification::of(it)))
        .await?;
    table::<report::Entity>(tx, output, |it| Record::Report(Report::of(it))).await?;
    table::<moderation_entry::Entity>(tx, output, |it| {
        Record::ModerationEntry(ModerationEntry::of(it))
    })
    .await
}

async fn table<E: EntityTrait>(
    tx: &DatabaseTransaction,
    output: &mut impl Write,
    mut record: impl FnMut(E::Model) -> Record,
) -> Result<()> {
    let ordered =
        E::PrimaryKey::iter().fold(E::find(), |select, key| select.order_by_asc(key.into_column()));
    let mut rows = ordered.stream(tx).await?;
    while let Some(row) = rows.try_next().await? {
        record(row).write(output)?;
    }
    Ok(())
}

fn user_record(row: user::Model) -> Record {
    let role = users::role_of(&row);
    let suspension = row.suspended_until.map(|until| Suspension {
        until: (until != FOR_GOOD).then_some(Time(until)),
        hide_content: row.content_hidden,
    });
    Record::User(User {
        id: Id(row.id),
        handle: row.handle,
        name: row.name,
        created_at: Time(row.created_at),
        bio: row.bio,
        avatar_url: row.avatar_url,
        moderator: role >= Role::Moderator,
        password_hash: row.password_hash,
        origin: row.origin,
        role: Some(role).filter(|role| !matches!(role, Role::Member | Role::Moderator)),
        outside_id: row.outside_id,
        email: row.email,
        suspension,
    })
}

fn article_record(former_slugs: Option<Vec<String>>, row: article::Model) -> Article {
    let mut former_slugs = former_slugs.unwrap_or_default();
    former_slugs.sort();
    let public_date = row.published_at.or(row.page_published_at);
    let is_hidden = public_date.is_none() && row.hidden_published_at.is_some();
    Article {
        id: Id(row.id),
        author: Id(row.author_id),
        title: row.title,
        body: row.body,
        tags: serde_json::from_str(&row.tags).unwrap_or_default(),
        published_at: public_date.or(row.hidden_published_at).or(row.scheduled_at).map(Time),
        views: row.view_count,
        cover_url: row.cover_url,
        created_at: Some(Time(row.created_at)),
        updated_at: Some(Time(row.updated_at)),
        version: Some(row.version),
        slug: row.slug,
        former_slugs,
        once_numbered: None,
        excerpt: row.excerpt,
        body_format: Format::of(row.body_is_html),
        canonical_url: row.canonical_url,
        meta: row.meta.and_then(|meta| serde_json::from_str(&meta).ok()),
        first_published_at: row.first_published_at.map(Time),
        origin: row.origin,
        hidden_by: HidingCause::all_in(if is_hidden { row.hidden_by } else { 0 }),
        comments_closed: row.comments_closed,
        kind: Kind::of(row.is_page),
        pinned_at: row.pinned_at.map(Time),
    }
}

fn comment_record(row: comment::Model) -> Record {
    Record::Comment(Comment {
        id: Id(row.id),
        article: Id(row.article_id),
        author: row.author_id.map(Id),
        parent: row.parent_id.map(Id),
        body: row.body,
        created_at: Time(row.created_at),
        updated_at: Some(Time(row.updated_at)),
        reply_to: (row.reply_to_id != row.parent_id).then_some(row.reply_to_id.map(Id)),
        origin: row.origin,
        hidden_by: HidingCause::all_in(row.hidden_by),
    })
}
