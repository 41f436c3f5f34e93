//! What the site's answers are made from. It reads as a visitor who is not signed in, through the API's own finders,
//! so a draft or a hidden article is in none of them.

use std::sync::Arc;

use freshet_cache::{Page, PageArgs};
use freshet_host::Result;

use super::{addresses, addresses::Topic, build::Build};
use crate::{
    api::Shared,
    articles::{ArticleSummary, EmbedHosts},
    calendar,
    declarations::Caches,
    settings::SiteSettings,
    text::image_name::ImageName,
    users::UserProfile,
    validation,
};

/// The making of one answer.
pub struct Reading {
    pub cx: Shared,
    pub build: &'static Build,
    pub caches: &'static Caches,
    pub embed_hosts: EmbedHosts,
}

/// A topic that exists, as the site spells it.
pub enum Subject {
    Everything,
    Tag(String),
    Person(Arc<UserProfile>),
}

/// A public article, with its author.
pub struct Entry {
    pub article: Arc<ArticleSummary>,
    pub author: Arc<UserProfile>,
    /// Its date as a reader sees it, in the site's zone.
    pub day: String,
}

impl Reading {
    pub async fn settings(&self) -> Result<Arc<SiteSettings>> {
        self.caches.settings.get(self.cx.loader()).await
    }

    pub async fn subject(&self, topic: Topic<'_>) -> Result<Option<Subject>> {
        let Caches { tags, users, .. } = self.caches;
        Ok(match topic {
            Topic::Everything => Some(Subject::Everything),
            Topic::Tag(name) => {
                tags.find_one(&self.cx, name).await?.map(|tag| Subject::Tag(tag.name.clone()))
            }
            Topic::Person(handle) => {
                let Ok(handle) = validation::handle(handle) else { return Ok(None) };
                let id = self.cx.loader().load(users.by_handle, &handle).await?.map(|it| it.id);
                users
                    .find(self.cx.clone(), id.into_iter().collect())
                    .await?
                    .pop()
                    .flatten()
                    .map(Subject::Person)
            }
        })
    }

    pub async fn newest(&self, subject: &Subject, args: &PageArgs) -> Result<Page<i64>> {
        let (loader, Caches { articles, tags, .. }) = (self.cx.loader(), self.caches);
        Ok(match subject {
            Subject::Everything => loader.page(articles.newest, &(), args).await?,
            Subject::Tag(name) => loader.page(tags.articles, name, args).await?,
            Subject::Person(user) => loader.page(articles.by_author, &user.id, args).await?,
        })
    }

    pub async fn entries(&self, ids: Vec<i64>) -> Result<Vec<Entry>> {
        let Caches { articles, users, archive, .. } = self.caches;
        let public = Vec::from_iter(
            articles.find_published(self.cx.clone(), ids.into()).await?.into_iter().flatten(),
        );
        let authors =
            users.find(self.cx.clone(), public.iter().map(|it| it.author_id).collect()).await?;
        let entry = |(article, author): (Arc<ArticleSummary>, Option<_>)| {
            Some(Entry {
                day: archive.calendar.day_in_words(article.date()?),
                article,
                author: author?,
            })
        };
        Ok(public.into_iter().zip(authors).filter_map(entry).collect())
    }

    pub async fn entry(&self, id: Option<i64>) -> Result<Option<Entry>> {
        Ok(self.entries(Vec::from_iter(id)).await?.pop())
    }

    /// An address with the site's host, if it has none.
    pub fn whole(&self, address: &str) -> String {
        self.build.url.join(address).map_or_else(|_| address.to_owned(), String::from)
    }
}

impl Subject {
    pub fn topic(&self) -> Topic<'_> {
        match self {
            Self::Everything => Topic::Everything,
            Self::Tag(name) => Topic::Tag(name),
            Self::Person(user) => Topic::Person(&user.handle),
        }
    }

    /// `None` for the site itself.
    pub fn title(&self) -> Option<String> {
        match self {
            Self::Everything => None,
            Self::Tag(name) => Some(format!("Tagged “{name}”")),
            Self::Person(user) => Some(user.name.clone()),
        }
    }
}

impl Entry {
    pub fn path(&self) -> String {
        addresses::of_article(&self.article.slug(), self.article.is_page)
    }

    pub fn author_path(&self) -> String {
        Topic::Person(&self.author.handle).path()
    }

    /// Each name with its path. A page's tags lead nowhere, since no list has it.
    pub fn tags(&self) -> Vec<(&str, String)> {
        let names = self.article.tags.iter().filter(|_| !self.article.is_page);
        names.map(|name| (name.as_str(), Topic::Tag(name).path())).collect()
    }

    pub fn cover_srcset(&self) -> Option<String> {
        Some(ImageName::at(self.article.cover_url.as_deref()?)?.srcset())
    }

    pub fn published(&self) -> String {
        calendar::format_instant(self.article.date().unwrap_or_default())
    }

    /// A scheduled article was last edited before it came out.
    pub fn updated(&self) -> String {
        calendar::format_instant(
            self.article.updated_at.max(self.article.date().unwrap_or_default()),
        )
    }
}
