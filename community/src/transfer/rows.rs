//! Checks a record against the site's rules, and gives the row that stores it.

use std::collections::BTreeSet;

use base64::{Engine, prelude::BASE64_STANDARD};
use freshet_host::{Error, Result};
use sea_orm::Value;

use super::{
    columns::{hash, row},
    record::{Article, Comment, ImageFile, ImagePath, Record, Time, User},
};
use crate::{
    access::{Role, is_password_hash},
    app::HidingCause,
    articles,
    calendar::Millis,
    images::{File, ImageCache, LARGEST_FILE},
    mail,
    moderation::FOR_GOOD,
    text::image_name::ImageName,
    validation,
};

/// For each of [`TYPES`](super::record::TYPES), its table and the columns that [`Record::into_row`] fills.
pub const TABLES: [(&str, &str); 17] = [
    (
        "users",
        "id, handle, name, bio, avatar_url, password_hash, created_at, origin, \
         role_rank, outside_id, email, email_hash, suspended_until, content_hidden",
    ),
    (
        "articles",
        "id, author_id, title, body, tags, cover_url, published_at, scheduled_at, created_at, updated_at, version, view_count, \
         slug, excerpt, body_is_html, canonical_url, meta, first_published_at, origin, \
         hidden_by, hidden_published_at, comments_closed, is_page, page_published_at, pinned_at",
    ),
    (
        "comments",
        "id, article_id, author_id, parent_id, reply_to_id, body, created_at, updated_at, origin, hidden_by",
    ),
    ("likes", "user_id, article_id, created_at"),
    ("bookmarks", "user_id, article_id, created_at"),
    ("reposts", "user_id, article_id, created_at"),
    ("follows", "user_id, target_id, created_at, pushed"),
    ("sessions", "token_hash, user_id, expires_at"),
    ("idempotency_keys", "user_id, key_hash, input_hash, result_id, created_at"),
    ("blocks", "user_id, target_id, created_at"),
    ("api_keys", "id, user_id, name, token_hash, read_only, expires_at, created_at"),
    ("notifications", "id, user_id, actor_id, kind, article_id, comment_id, is_read, created_at"),
    ("reports", "id, subject, reporter_id, reason, is_resolved, created_at"),
    ("moderation_entries", "id, action, moderator_id, subject, reason, created_at, ends_at"),
    ("publication_settings", "name, description, logo_url, language, menu, id"),
    ("former_image_paths", "path, article_id, image"),
    ("image_files", "name"),
];

/// Every table that an import fills, those that it derives included, with commas between.
pub fn filled_tables() -> String {
    TABLES.map(|(table, _)| table).join(", ")
        + ", article_tags, activities, search_documents, search_weights"
}

impl Record {
    /// `is_pushed` decides, from its target, whether a follow is pushed to.
    pub fn into_row(
        self,
        now: Millis,
        mut is_pushed: impl FnMut(i64) -> bool,
    ) -> Result<Vec<Value>> {
        Ok(match self {
            Self::User(user) => user.into_row()?,
            Self::Article(article) => article.into_row(now)?,
            Self::Comment(comment) => comment.into_row()?,
            Self::Like(it) | Self::Bookmark(it) | Self::Repost(it) => {
                row![it.user.0, it.article.0, it.created_at.0]
            }
            Self::Follow(it) | Self::Block(it) if it.user == it.target => {
                return Err(Error::invalid("target", "must be another user"));
            }
            Self::Follow(it) => {
                row![it.user.0, it.target.0, it.created_at.0, is_pushed(it.target.0)]
            }
            Self::Block(it) => row![it.user.0, it.target.0, it.created_at.0],
            Self::ApiKey(it) => it.into_row()?,
            Self::Notification(it) => it.into_row()?,
            Self::Report(it) => it.into_row()?,
            Self::ModerationEntry(it) => it.into_row()?,
            Self::Site(it) => {
                let row = it.into_row()?;
                row![row.name, row.description, row.logo_url, row.language, row.menu, row.id]
            }
            Self::ImagePath(ImagePath { path, article, image }) => {
                if !ImageCache::can_have_been_at(&path) {
                    return Err(Error::invalid("path", "must have 1 to 255 characters"));
                }
                image_name("image", &image)?;
                row![path, article.0, image]
            }
            Self::Image(it) => row![it.into_file()?.name],
            Self::Session(it) => {
                row![hash("tokenHash", it.token_hash)?, it.user.0, it.expires_at.0]
            }
            Self::IdempotencyKey(it) => {
                row![
                    it.user.0,
                    hash("keyHash", it.key_hash)?,
                    hash("inputHash", it.input_hash)?,
                    it.result.0,
                    it.created_at.0
                ]
            }
        })
    }

    /// The users and articles that it needs, as a field, a table and an id.
    pub fn references(&self) -> Vec<(&'static str, &'static str, i64)> {
        match self {
            Self::User(_) | Self::Notification(_) | Self::Site(_) | Self::Image(_) => Vec::new(),
            Self::ImagePath(it) => vec![("article", "articles", it.article.0)],
            Self::Article(it) => vec![("author", "users", it.author.0)],
            Self::Comment(it) => it
                .author
                .iter()
                .map(|id| ("author", "users", id.0))
                .chain([("article", "articles", it.article.0)])
                .collect(),
            Self::Like(it) | Self::Bookmark(it) | Self::Repost(it) => {
                vec![("user", "users", it.user.0), ("article", "articles", it.article.0)]
            }
            Self::Follow(it) | Self::Block(it) => {
                vec![("user", "users", it.user.0), ("target", "users", it.target.0)]
            }
            Self::ApiKey(it) => vec![("user", "users", it.user.0)],
            Self::Report(it) => Vec::from_iter(it.reporter.map(|id| ("reporter", "users", id.0))),
            Self::ModerationEntry(it) => {
                Vec::from_iter(it.moderator.map(|id| ("moderator", "users", id.0)))
            }
            Self::Session(it) => vec![("user", "users", it.user.0)],
            Self::IdempotencyKey(it) => vec![("user", "users", it.user.0)],
        }
    }
}

fn hidden_by_column(causes: &[HidingCause]) -> i32 {
    causes.iter().fold(0, |hidden_by, cause| cause.set(hidden_by, true))
}

fn checked_origin(origin: Option<String>) -> Result<Option<String>> {
    origin.map(|origin| hash("origin", origin)).transpose()
}

impl User {
    fn into_row(self) -> Result<Vec<Value>> {
        validation::name(&self.name)?;
        self.bio.as_deref().map(validation::bio).transpose()?;
        self.avatar_url
            .iter()
            .try_for_each(|address| validation::image_address("avatarUrl", address))?;
        if self.password_hash.as_deref().is_some_and(|hash| !is_password_hash(hash)) {
            return Err(Error::invalid("passwordHash", "must be an Argon2 hash in the PHC format"));
        }
        let Self {
            id,
            handle,
            name,
            created_at,
            bio,
            avatar_url,
            moderator,
            password_hash,
            origin,
            role,
            outside_id,
            email,
            suspension,
        } = self;
        let role = role.unwrap_or(if moderator { Role::Moderator } else { Role::Member });
        let (email, email_hash) = email.as_deref().map(mail::address).transpose()?.unzip();
        Ok(row![
            id.0,
            validation::handle(&handle)?,
            name,
            bio,
            avatar_url,
            password_hash,
            created_at.0,
            checked_origin(origin)?,
            role.rank(),
            outside_id.map(|it| hash("outsideId", it)).transpose()?,
            email.map(str::to_owned),
            email_hash,
            suspension.as_ref().map(|it| it.until.map_or(FOR_GOOD, |Time(at)| at)),
            suspension.is_some_and(|it| it.hide_content)
        ])
    }
}

impl Article {
    /// As they are stored, without repeats.
    pub fn checked_former_slugs(&self) -> Result<BTreeSet<String>> {
        self.former_slugs.iter().map(|slug| validation::slug("formerSlugs", slug)).collect()
    }

    /// Where the record does not say, as in the exports of earlier releases, an article that may have
    /// been given its slug by an edit keeps its number.
    pub fn was_once_numbered(&self) -> bool {
        let may_have_been = self.origin.is_none() && self.version > Some(1);
        self.slug.is_some() && self.once_numbered.unwrap_or(may_have_been)
    }

    fn into_row(self, now: Millis) -> Result<Vec<Value>> {
        self.checked_former_slugs()?;
        let Self {
            id,
            author,
            title,
            body,
            tags,
            published_at,
            views,
            cover_url,
            created_at,
            updated_at,
            version,
            slug,
            former_slugs: _,
            once_numbered: _,
            excerpt,
            body_format,
            canonical_url,
            meta,
            first_published_at,
            origin,
            hidden_by,
            comments_closed,
            kind,
            pinned_at,
        } = self;
        validation::title(&title)?;
        validation::article_body(&body)?;
        cover_url.iter().try_for_each(|address| validation::image_address("coverUrl", address))?;
        canonical_url
            .iter()
            .try_for_each(|address| validation::web_address("canonicalUrl", address))?;
        excerpt.as_deref().map(validation::excerpt).transpose()?;
        if !(0..1 << 62).contains(&views) {
            return Err(Error::invalid("views", "must be from 0 to 2^62"));
        }
        let version = Some(version.unwrap_or(1)).filter(|it| (1..1 << 30).contains(it));
        let version = version.ok_or_else(|| Error::invalid("version", "must be from 1 to 2^30"))?;

        let tags = articles::tags_column(&validation::tags(&tags)?);
        let at = published_at.map(|Time(at)| at);
        let (published_at, scheduled_at) = (at.filter(|at| *at <= now), at.filter(|at| *at > now));
        let created_at = created_at.map(|Time(at)| at).or(published_at).unwrap_or(now);
        let updated_at = updated_at.map_or(created_at, |Time(at)| at);
        let (published_at, scheduled_at, hidden_published_at) = match (hidden_by.is_empty(), at) {
            (true, _) => (published_at, scheduled_at, None),
            (false, Some(_)) => (None, None, at),
            (false, None) => return Err(Error::invalid("hiddenBy", "needs a `publishedAt`")),
        };
        if !kind.is_post() && pinned_at.is_some() {
            return Err(Error::invalid("pinnedAt", "is for posts, and not for a page"));
        }
        Ok(row![
            id.0,
            author.0,
            title,
            body,
            tags,
            cover_url,
            published_at.filter(|_| kind.is_post()),
            scheduled_at,
            created_at,
            updated_at,
            version,
            views,
            slug.map(|slug| validation::slug("slug", &slug)).transpose()?,
            excerpt,
            !body_format.is_markdown(),
            canonical_url,
            meta.as_ref().map(validation::meta).transpose()?,
            first_published_at.map(|Time(at)| at),
            checked_origin(origin)?,
            hidden_by_column(&hidden_by),
            hidden_published_at,
            comments_closed,
            !kind.is_post(),
            published_at.filter(|_| !kind.is_post()),
            pinned_at.map(|Time(at)| at)
        ])
    }
}

impl Comment {
    fn into_row(self) -> Result<Vec<Value>> {
        let Self {
            id,
            article,
            author,
            parent,
            body,
            created_at,
            updated_at,
            reply_to,
            origin,
            hidden_by,
        } = self;
        match author {
            Some(_) => validation::comment_body(&body)?,
            None if body.is_empty() && parent.is_none() => {}
            None => {
                return Err(Error::invalid(
                    "author",
                    "may be null only for a deleted top-level comment, whose body is empty",
                ));
            }
        }
        let [author, parent, reply_to] =
            [author, parent, reply_to.unwrap_or(parent)].map(|id| id.map(|id| id.0));
        Ok(row![
            id.0,
            article.0,
            author,
            parent,
            reply_to,
            body,
            created_at.0,
            updated_at.unwrap_or(created_at).0,
            checked_origin(origin)?,
            hidden_by_column(&hidden_by)
        ])
    }
}

impl ImageFile {
    pub fn new(name: String, bytes: &[u8]) -> Self {
        Self { name, data: BASE64_STANDARD.encode(bytes) }
    }

    pub fn into_file(self) -> Result<File> {
        let media_type = image_name("name", &self.name)?.encoding.media_type();
        let is_as_named = |bytes: &Vec<u8>| {
            bytes.len() <= LARGEST_FILE
                && image::guess_format(bytes).is_ok_and(|it| it.to_mime_type() == media_type)
        };
        let bytes = BASE64_STANDARD.decode(&self.data).ok().filter(is_as_named);
        let bytes = bytes.ok_or_else(|| {
            Error::invalid("data", format!("must be up to 10 MB of {media_type}, in Base64"))
        })?;
        Ok(File { name: self.name, bytes })
    }
}

fn image_name(field: &'static str, name: &str) -> Result<ImageName> {
    ImageName::of_file(name)
        .ok_or_else(|| Error::invalid(field, "must be a name that Freshet has given an image"))
}
