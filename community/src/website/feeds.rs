//! Atom feeds.

use askama::Template;
use freshet_cache::PageArgs;
use freshet_host::Result;

use super::{
    reading::{Entry, Reading, Subject},
    responses::{Answer, xml},
};
use crate::{calendar, settings::SiteSettings, text::body::with_whole_addresses};

const ENTRIES: i32 = 20;

#[derive(Template)]
#[template(path = "feed.xml")]
struct Feed<'a> {
    site: &'a SiteSettings,
    title: Option<String>,
    /// Without a final slash.
    origin: &'a str,
    host: &'a str,
    path: String,
    feed_path: String,
    updated: String,
    /// Each with its HTML.
    entries: Vec<(Entry, String)>,
}

impl Reading {
    pub async fn feed(&self, subject: &Subject) -> Result<Answer> {
        let entries =
            self.entries(self.newest(subject, &PageArgs::first(ENTRIES)).await?.ids()).await?;
        let ids = Vec::from_iter(entries.iter().map(|it| it.article.id));
        let bodies = self.cx.loader().load_many(self.caches.articles.html, &ids).await?;
        let url = &self.build.url;
        let feed = Feed {
            site: &*self.settings().await?,
            title: subject.title(),
            origin: url.as_str().trim_end_matches('/'),
            host: url.host_str().unwrap_or_default(),
            path: subject.topic().path(),
            feed_path: subject.topic().feed_path(),
            updated: entries
                .iter()
                .map(Entry::updated)
                .max()
                .unwrap_or_else(|| calendar::format_instant(0)),
            entries: Vec::from_iter(entries.into_iter().zip(bodies).map(|(entry, html)| {
                // Readers strip frames, so each embed stays a link.
                let (html, base) =
                    (html.unwrap_or_default().embedding(&[]), url.join(&entry.path()));
                (entry, with_whole_addresses(&html, base.as_ref().unwrap_or(url)))
            })),
        };
        Ok(xml("application/atom+xml; charset=utf-8", &feed))
    }
}
