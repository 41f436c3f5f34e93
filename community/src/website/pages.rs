//! The HTML of each page, for readers without scripts, crawlers and link previews.

use askama::Template;
use axum::http::StatusCode;
use freshet_cache::{Page, PageArgs};
use freshet_host::{Error, Result};

use super::{
    addresses::Topic,
    build::Shell,
    reading::{Entry, Reading, Subject},
    responses::{Answer, HTML, document, rendered},
};
use crate::{calendar::Month, settings::SiteSettings, text::body::made_accessible};

const LISTED: i32 = 10;
const PAGES_IN_FOOTER: i32 = 12;

/// What tells one page from another to a program.
#[derive(Default)]
struct Head<'a> {
    /// `None` for the front page, which has the site's name alone.
    title: Option<&'a str>,
    description: Option<&'a str>,
    /// `None` keeps it out of search engines.
    canonical: Option<String>,
    image: Option<String>,
    feed: Option<String>,
    post: Option<&'a Entry>,
}

#[derive(Template)]
#[template(path = "document.html")]
struct Document<'a> {
    shell: &'a Shell,
    site: &'a SiteSettings,
    head: Head<'a>,
    /// HTML, from another template.
    content: String,
    pages: Vec<Entry>,
}

#[derive(Template)]
#[template(path = "article.html")]
struct Article<'a> {
    entry: &'a Entry,
    /// Sanitised.
    body: String,
}

#[derive(Template)]
#[template(path = "list.html")]
struct List<'a> {
    heading: &'a str,
    introduction: Option<&'a str>,
    pinned: Vec<Entry>,
    entries: Vec<Entry>,
    older: Option<String>,
}

#[derive(Template)]
#[template(path = "notice.html")]
struct Notice<'a> {
    heading: &'a str,
    text: &'a str,
    is_for_noscript: bool,
}

impl Reading {
    pub async fn article_page(&self, entry: &Entry) -> Result<Answer> {
        let (article, articles) = (&entry.article, self.caches.articles);
        let html = self.cx.loader().load(articles.html, &article.id).await?.unwrap_or_default();
        let head = Head {
            title: Some(&article.title),
            description: Some(&article.excerpt),
            canonical: Some(article.canonical_url.clone().unwrap_or_else(|| entry.path())),
            image: article.cover_url.clone(),
            post: Some(entry).filter(|_| !article.is_page),
            ..Head::default()
        };
        let body = made_accessible(&html.embedding(self.embed_hosts));
        self.page(StatusCode::OK, head, &Article { entry, body }).await
    }

    /// `None` if the cursor is not this list's.
    pub async fn list_page(
        &self,
        subject: &Subject,
        after: Option<&str>,
    ) -> Result<Option<Answer>> {
        let Some(page) = unless_refused(self.newest(subject, &page_after(after)).await)? else {
            return Ok(None);
        };
        let (site, title) = (self.settings().await?, subject.title());
        let (introduction, image) = match subject {
            Subject::Everything => (site.description.as_deref(), None),
            Subject::Tag(_) => (None, None),
            Subject::Person(user) => (user.bio.as_deref(), user.avatar_url.clone()),
        };
        let mut list =
            self.list(title.as_deref().unwrap_or(&site.name), introduction, &page).await?;
        if matches!((subject, after), (Subject::Everything, None)) {
            list.pinned =
                self.entries(self.cx.loader().ids(self.caches.pins.latest, &(), 3).await?).await?;
        }
        let head = Head {
            title: title.as_deref(),
            description: introduction,
            canonical: Some(with_cursor(&subject.topic().path(), after)),
            image,
            feed: Some(subject.topic().feed_path()),
            post: None,
        };
        self.page(StatusCode::OK, head, &list).await.map(Some)
    }

    /// `None` if it is no month.
    pub async fn month_page(&self, written: &str, after: Option<&str>) -> Result<Option<Answer>> {
        let Ok(month) = written.parse::<Month>() else { return Ok(None) };
        let page =
            self.caches.archive.page(self.cx.loader(), month..=month, &page_after(after)).await;
        let Some(page) = unless_refused(page)? else { return Ok(None) };
        let title = month.in_words();
        let list = self.list(&title, None, &page).await?;
        let canonical =
            (!list.entries.is_empty()).then(|| with_cursor(&format!("/archive/{month}"), after));
        let head = Head { title: Some(&title), canonical, ..Head::default() };
        self.page(StatusCode::OK, head, &list).await.map(Some)
    }

    pub async fn scripted_page(&self, heading: &str) -> Result<Answer> {
        let notice = Notice { heading, text: "This page needs JavaScript.", is_for_noscript: true };
        self.page(StatusCode::OK, Head { title: Some(heading), ..Head::default() }, &notice).await
    }

    /// The script still runs, and shows a draft to whoever may see it.
    pub async fn missing_page(&self) -> Result<Answer> {
        let (heading, text) =
            ("There is no such page", "It may have been removed, or its address mistyped.");
        let notice = Notice { heading, text, is_for_noscript: false };
        self.page(StatusCode::NOT_FOUND, Head { title: Some(heading), ..Head::default() }, &notice)
            .await
    }

    async fn list<'a>(
        &self,
        heading: &'a str,
        introduction: Option<&'a str>,
        page: &Page<i64>,
    ) -> Result<List<'a>> {
        let last = page.edges.last().filter(|_| page.has_next);
        let older = last.map(|(cursor, _)| with_cursor("", Some(&cursor.to_string())));
        Ok(List {
            heading,
            introduction,
            pinned: Vec::new(),
            entries: self.entries(page.ids()).await?,
            older,
        })
    }

    async fn page(
        &self,
        status: StatusCode,
        head: Head<'_>,
        content: &(impl Template + Sync),
    ) -> Result<Answer> {
        let site = &*self.settings().await?;
        let pages =
            self.caches.pages.by_title(self.cx.loader(), &PageArgs::first(PAGES_IN_FOOTER)).await?;
        let head = Head {
            description: head
                .description
                .filter(|it| !it.is_empty())
                .or(site.description.as_deref()),
            canonical: head.canonical.map(|it| self.whole(&it)),
            image: head.image.or_else(|| site.logo_url.clone()).map(|it| self.whole(&it)),
            feed: head.feed.or_else(|| Some(Topic::Everything.feed_path())),
            ..head
        };
        let (shell, pages) = (&self.build.shell, self.entries(pages.ids()).await?);
        Ok(document(
            status,
            HTML,
            rendered(&Document { shell, site, head, content: rendered(content), pages }),
        ))
    }
}

/// For when nothing can be read. The script then tries for itself.
pub fn failed_page(shell: &Shell, text: &str) -> String {
    let heading = "This page could not be loaded";
    let content = rendered(&Notice { heading, text, is_for_noscript: false });
    let head = Head { title: Some(heading), ..Head::default() };
    rendered(&Document { shell, site: &SiteSettings::default(), head, content, pages: Vec::new() })
}

fn page_after(cursor: Option<&str>) -> PageArgs {
    PageArgs { after: cursor.map(str::to_owned), ..PageArgs::first(LISTED) }
}

fn with_cursor(path: &str, cursor: Option<&str>) -> String {
    cursor.map_or_else(|| path.to_owned(), |cursor| format!("{path}?after={cursor}"))
}

fn unless_refused<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::Storage(freshet_cache::Error::Argument { .. })) => Ok(None),
        outcome => outcome.map(Some),
    }
}
