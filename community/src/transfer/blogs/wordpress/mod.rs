//! Reads WordPress's export, WXR: an RSS feed whose items are its posts, pages, media and menus.

mod access;
mod content;
mod fields;
mod library;
mod listings;
mod paragraphs;
mod xml;

use std::path::Path;

use anyhow::{Result, ensure};
use html_escape::decode_html_entities;
use jiff::tz::TimeZone;
use url::Url;

use self::{content::Content, xml::Element};
use super::{
    Blog, dates, links,
    post::{Claim, Origin, Post, Remark, Visibility},
};
use crate::{calendar::Millis, text::body::Format};
use fields::{given, is_page, meta, plain};
use library::Library;

pub fn read(path: &Path, blog: &mut Blog) -> Result<()> {
    let mut library = Library::default();
    xml::each_in_channel(path, |element| {
        library.add(&element);
        Ok(())
    })?;
    ensure!(library.is_wxr, "line 1: it is not a WordPress export; make one with Tools > Export");
    if let Some(plugin) = library.access.plugin_with_unknown_rules() {
        blog.report
            .warn(&format!("The site used {plugin}, and the export does not say for which posts."));
    }

    blog.site = library.has_name.then(|| library.settings.clone());
    // WordPress.com keeps uploads on another host.
    let own = library.attachments.values().map(|it| &it.url).chain([&library.site]);
    own.filter_map(|it| Url::parse(it).ok()).for_each(|url| blog.uploads.add_host_of(&url));
    xml::each_in_channel(path, |item| {
        let (kind, title) = (item.get("wp:post_type").to_lowercase(), item.get("title"));
        match (&*item.name, &*kind, &*item.get("wp:status").to_lowercase()) {
            ("item", "post" | "page" | "", "trash" | "auto-draft") => {
                blog.report.left_out("deleted posts", title)
            }
            ("item", "post" | "page" | "", status) => {
                let post = post(&item, status, &library, blog);
                blog.add(post)?;
            }
            ("item", "attachment", _) => {}
            ("item", other, _) => blog.report.left_out("items of other types", other),
            _ => {}
        }
        Ok(())
    })
}

fn post(item: &Element, status: &str, library: &Library, blog: &mut Blog) -> Post {
    let identity = given(item.get("guid")).or(given(item.get("link"))).unwrap_or(item.get("title"));
    let origin = Origin::of(&["wordpress", identity, item.get("wp:post_id")]);
    let zone = blog.settings.zone();
    let terms = item
        .all("category")
        .filter(|it| matches!(&*it.domain, "category" | "post_tag" | "tag" | ""));
    let cover = meta(item, "_thumbnail_id").next().map(|id| library.attachments.get(id));
    if cover.is_some_and(|cover| cover.is_none()) {
        blog.report.left_out("featured images that are not in the file", item.get("title"));
    }
    let description = meta(item, "_yoast_wpseo_metadesc").next();
    let content = Content::of(item, library, &mut blog.report);
    let site = blog.settings.site_url.clone().or_else(|| Url::parse(&library.site).ok());
    Post {
        origin,
        line: item.line,
        title: plain(item.get("title")),
        body: links::with_host(&content.html, site.as_ref()),
        format: Format::Html,
        slugs: slugs(item),
        authors: Vec::from_iter(given(item.get("dc:creator")).map(|login| library.author(login))),
        tags: terms.map(|term| decode_html_entities(&term.text).into()).collect(),
        visibility: match (status, item.get("wp:post_password")) {
            ("publish" | "future", "") => library.access.of(item).max(content.visibility),
            ("publish" | "future" | "private", _) => Visibility::Restricted,
            _ => Visibility::Draft,
        },
        date: time(item, "wp:post_date", &zone)
            .or_else(|| dates::parse(item.get("pubdate"), &zone)),
        updated_at: time(item, "wp:post_modified", &zone),
        excerpt: Some(plain(item.get("excerpt:encoded"))),
        cover_url: cover.flatten().map(|cover| cover.url.clone()),
        canonical_url: meta(item, "_yoast_wpseo_canonical").next().map(str::to_owned),
        meta: description.map(|it| ("metaDescription".to_owned(), it.into())).into_iter().collect(),
        comments: item
            .all("wp:comment")
            .filter_map(|it| remark(it, origin, library, blog))
            .collect(),
        comments_closed: item.get("wp:comment_status").eq_ignore_ascii_case("closed"),
        is_page: is_page(item),
        is_pinned: item.get("wp:is_sticky") == "1",
        files: Vec::new(),
    }
}

/// Its name, the whole path of its address, the names that it had before, and its `?p=42`. A page keeps its path.
pub fn slugs(item: &Element) -> Vec<(String, Claim)> {
    let link = Url::parse(item.get("link")).ok().filter(|link| link.query().is_none());
    let path = link.as_ref().map(Url::path);
    let permalink = path.filter(|_| is_page(item)).map(|path| (path.to_owned(), Claim::Permalink));
    let current = (item.get("wp:post_name").to_owned(), Claim::Current);
    let former = path
        .into_iter()
        .chain(meta(item, "_wp_old_slug"))
        .map(|slug| (slug.to_owned(), Claim::Former));
    // Only beside a name, or this would become the slug.
    let short = given(item.get("wp:post_name")).and(given(item.get("wp:post_id")));
    let short = short.map(|id| (format!("p={id}"), Claim::Guessed));
    permalink.into_iter().chain([current]).chain(former).chain(short).collect()
}

fn remark(comment: &Element, post: Origin, library: &Library, blog: &mut Blog) -> Option<Remark> {
    let kind = comment.get("wp:comment_type").to_lowercase();
    if !matches!(&*kind, "" | "comment") {
        blog.report.left_out("pingbacks and other comments of programs", &kind);
        return None;
    }
    if comment.get("wp:comment_approved") != "1" {
        blog.report.left_out("spam and unapproved comments", "");
        return None;
    }
    if access::is_private_comment(comment) {
        blog.report.left_out("private comments", "");
        return None;
    }
    let origin = |id: &str| Origin::of(&[&post.to_string(), id]);
    let (id, text) = (comment.get("wp:comment_id"), comment.get("wp:comment_content"));
    Some(Remark {
        origin: origin(given(id).unwrap_or(text)),
        answers: given(comment.get("wp:comment_parent")).filter(|id| *id != "0").map(origin),
        author: library.commenter(comment),
        markdown: as_markdown(&paragraphs::add(&listings::to_html(text))),
        date: time(comment, "wp:comment_date", &blog.settings.zone()),
    })
}

/// Markdown leaves HTML alone only as far as the next blank line.
fn as_markdown(html: &str) -> String {
    let line =
        |line: &str| if line.trim().is_empty() { "&#10;".to_owned() } else { format!("\n{line}") };
    html.replace("</p>\n\n", "</p>\n").lines().map(line).collect::<String>().trim_start().to_owned()
}

/// A draft has only the local one of its two times.
fn time(element: &Element, name: &str, zone: &TimeZone) -> Option<Millis> {
    dates::parse(element.get(&format!("{name}_gmt")), &TimeZone::UTC)
        .or_else(|| dates::parse(element.get(name), zone))
}
