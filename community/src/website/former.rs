//! Where the addresses of an old blog lead: those of its posts, images, feeds, tags, authors and months.

use deunicode::deunicode;
use freshet_host::Result;

use super::{
    addresses::{FEED, Topic},
    reading::{Entry, Reading, Subject},
    responses::{Answer, moved_to},
};
use crate::{
    articles::slugs, calendar::Month, images::ImageCache, text::image_name::ImageName, validation,
};

/// How the addresses of feeds end in WordPress, Ghost, Hugo, Jekyll, Zola and Astro.
const FEED_ENDINGS: [&[&str]; 9] = [
    &["feed", "atom"],
    &["feed", "rss"],
    &["feed", "rss2"],
    &["feed"],
    &["rss"],
    &["index.xml"],
    &["atom.xml"],
    &["rss.xml"],
    &[FEED],
];
const SITEMAPS: [&str; 4] =
    ["sitemap-index.xml", "sitemap-posts.xml", "sitemap_index.xml", "wp-sitemap.xml"];
/// Of the articles that had one image, so many are looked through for one that is public.
const MOST_USES: u32 = 100;
/// So many of the most used tags are looked through for an old spelling.
const MOST_TAGS: u32 = 1000;

impl Reading {
    /// The path that it has moved to.
    pub async fn former(&self, names: &[&str]) -> Result<Option<String>> {
        let names = names.strip_suffix(&["index.html"]).unwrap_or(names);
        if let Some(entry) = self.once_at(&names.join("/")).await? {
            return Ok(Some(entry.path()));
        }
        if let [post @ .., "amp"] = names
            && let Some(entry) = self.once_at(&post.join("/")).await?
        {
            return Ok(Some(entry.path()));
        }
        let names = match names {
            [list @ .., "page", number] if number.parse::<u32>().is_ok() => list,
            _ => names,
        };
        if let [year, month] = names
            && let Ok(month) = format!("{year}-{month}").parse::<Month>()
        {
            return Ok(Some(format!("/archive/{month}")));
        }
        if matches!(names, [name] if SITEMAPS.contains(name)) {
            return Ok(Some("/sitemap.xml".to_owned()));
        }
        let feed_of = FEED_ENDINGS.iter().find_map(|ending| names.strip_suffix(*ending));
        let Some(topic) = former_topic(feed_of.unwrap_or(names)) else {
            return self.former_image(&names.join("/")).await;
        };
        let subject = match topic {
            // As an import makes a handle of `jane-doe`.
            Topic::Person(name) => {
                let handle =
                    validation::handle(name).ok().or_else(|| validation::handle_like(name));
                self.subject(Topic::Person(&handle.unwrap_or_default())).await?
            }
            Topic::Tag(name) => match self.subject(topic).await? {
                None => self.tag_once_spelled(name).await?.map(Subject::Tag),
                found => found,
            },
            Topic::Everything => Some(Subject::Everything),
        };
        Ok(subject
            .map(|it| if feed_of.is_some() { it.topic().feed_path() } else { it.topic().path() }))
    }

    /// WordPress has `/?p=42` for every post, whatever its other address, and `/?feed=rss2`.
    pub async fn former_by_query(
        &self,
        names: &[&str],
        parameter: Option<(&str, &str)>,
    ) -> Result<Option<Answer>> {
        Ok(match parameter.filter(|_| matches!(names, [] | ["index.php"])) {
            Some(("feed", _)) => Some(moved_to(&Topic::Everything.feed_path())),
            Some(("p" | "page_id", id)) => Some(match self.once_at(&format!("p={id}")).await? {
                Some(entry) => moved_to(&entry.path()),
                None => self.missing_page().await?,
            }),
            _ => None,
        })
    }

    async fn once_at(&self, slug: &str) -> Result<Option<Entry>> {
        self.entry(slugs::find_chosen(self.caches.articles, self.cx.loader(), slug).await?).await
    }

    /// WordPress and Ghost leave accents and signs out of an address, as in `cafe` and `node-js`. `None` if that could be of
    /// two tags, as `c` could of C++ and C#.
    async fn tag_once_spelled(&self, spelling: &str) -> Result<Option<String>> {
        let letters = |name: &str| {
            deunicode(name).to_lowercase().replace(|it: char| !it.is_ascii_alphanumeric(), "")
        };
        let wanted = letters(spelling);
        let mut names = self.cx.loader().ids(self.caches.tags.most_used, &(), MOST_TAGS).await?;
        names.retain(|name| letters(name) == wanted);
        Ok(names.pop().filter(|_| names.is_empty() && !wanted.is_empty()))
    }

    /// Anyone can guess such a path, so it answers only while a public article shows the image.
    async fn former_image(&self, path: &str) -> Result<Option<String>> {
        if !ImageCache::can_have_been_at(path) {
            return Ok(None);
        }
        let loader = self.cx.loader();
        for (id, name) in
            loader.ids(self.caches.images.former_uses, &path.to_owned(), MOST_USES).await?
        {
            let (Some(image), Some(entry)) =
                (ImageName::of_file(&name), self.entry(Some(id)).await?)
            else {
                continue;
            };
            let body = loader.load(self.caches.articles.body, &id).await?.unwrap_or_default();
            let texts = entry.article.cover_url.iter().chain([&body.body]);
            if texts.flat_map(|text| ImageName::hashes_in(text)).any(|hash| hash == image.hash) {
                return Ok(Some(image.address()));
            }
        }
        Ok(None)
    }
}

fn former_topic<'a>(names: &[&'a str]) -> Option<Topic<'a>> {
    match *names {
        [] | ["blog" | "post" | "posts"] => Some(Topic::Everything),
        ["tag" | "tags" | "categories", name] | ["category", .., name] => Some(Topic::Tag(name)),
        ["author" | "authors", handle] => Some(Topic::Person(handle)),
        _ => None,
    }
}
