//! Decides what is at an address.

use axum::http::StatusCode;
use freshet_host::Result;

use super::{
    addresses::{Route, names_in},
    reading::{Entry, Reading},
    responses::{Answer, document, moved_to},
};
use crate::articles::slugs;

/// All that an answer takes from its request.
pub struct Address<'a> {
    /// As it was sent.
    pub path: &'a str,
    /// The one parameter of its query that means something here, with its value.
    pub parameter: Option<(&'a str, &'a str)>,
}

impl Address<'_> {
    /// With any others left out, so that `utm_source` and its like make no new page.
    pub const PARAMETERS: [&'static str; 4] = ["after", "p", "page_id", "feed"];

    pub fn cursor(&self) -> Option<&str> {
        self.parameter.filter(|(name, _)| *name == "after").map(|(_, cursor)| cursor)
    }

    /// Whether this is `path`, however its characters are escaped.
    fn is(&self, path: &str) -> bool {
        names_in(self.path) == names_in(path)
            && self.path.matches('/').count() == path.matches('/').count()
    }
}

impl Reading {
    /// A route comes first, so no slug shadows one. An old address is tried wherever a route has nothing.
    pub async fn answer(&self, address: &Address<'_>) -> Result<Answer> {
        let names = names_in(address.path);
        let names = Vec::from_iter(names.iter().map(String::as_str));
        if let Some(answer) = self.former_by_query(&names, address.parameter).await? {
            return Ok(answer);
        }
        if let Some(answer) = self.at_route(Route::of(&names), &names, address).await? {
            return Ok(answer);
        }
        // A cursor is Freshet's own, so a bad one is no old address.
        if address.cursor().is_none()
            && let Some(path) = self.former(&names).await?
        {
            return Ok(moved_to(&path));
        }
        self.missing_page().await
    }

    async fn at_route(
        &self,
        route: Route<'_>,
        names: &[&str],
        address: &Address<'_>,
    ) -> Result<Option<Answer>> {
        let (articles, loader) = (self.caches.articles, self.cx.loader());
        match route {
            Route::List(topic) => match self.subject(topic).await? {
                Some(subject) if !address.is(&subject.topic().path()) => {
                    Ok(Some(moved_to(&subject.topic().path())))
                }
                Some(subject) => self.list_page(&subject, address.cursor()).await,
                None => Ok(None),
            },
            Route::Month(month) => self.month_page(month, address.cursor()).await,
            Route::Feed(topic) => match self.subject(topic).await? {
                Some(subject) => self.feed(&subject).await.map(Some),
                None => Ok(None),
            },
            Route::Article(slug) => {
                // An old blog may have had its posts under `/articles/` too.
                let id = match slugs::find_chosen(articles, loader, &slug).await? {
                    None if slugs::find_chosen(articles, loader, &names.join("/"))
                        .await?
                        .is_some() =>
                    {
                        None
                    }
                    None => slugs::find(articles, loader, &slug).await?,
                    chosen => chosen,
                };
                self.at_own_address(self.entry(id).await?, address).await
            }
            // With a slash at its end it is no address of the script's, and may be an old blog's.
            Route::Scripted(_) if address.path.ends_with('/') => {
                let own = || address.path.trim_matches('/');
                Ok(Some(moved_to(
                    &self.former(names).await?.unwrap_or_else(|| format!("/{}", own())),
                )))
            }
            Route::Scripted(title) => self.scripted_page(title).await.map(Some),
            Route::Robots => {
                let text = format!(
                    "User-agent: *\nDisallow: /search?\n\nSitemap: {}\n",
                    self.whole("/sitemap.xml")
                );
                Ok(Some(document(StatusCode::OK, "text/plain; charset=utf-8", text)))
            }
            Route::Sitemap(part) => self.sitemap(part).await,
            // Only a page is found by the number at its end here, or `/2019` would lead to some post.
            Route::Other => {
                let entry =
                    self.entry(slugs::find(articles, loader, &names.join("/")).await?).await?;
                self.at_own_address(entry.filter(|it| it.article.is_page), address).await
            }
        }
    }

    async fn at_own_address(
        &self,
        entry: Option<Entry>,
        address: &Address<'_>,
    ) -> Result<Option<Answer>> {
        match entry {
            Some(entry) if address.is(&entry.path()) => self.article_page(&entry).await.map(Some),
            other => Ok(other.map(|entry| moved_to(&entry.path()))),
        }
    }
}
