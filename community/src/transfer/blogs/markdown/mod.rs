//! Reads a folder of posts with front matter, as Jekyll, Hugo, Zola and Astro keep them.
//!
//! 1. `files` finds the files and their sites, and `syntax` reads their `fields`.
//! 2. `generators` say whether each `document` was published, and where. That makes an `entry`.
//! 3. Once all addresses are known, each body goes through `templates`, `remnants` and `references`.
//!    `assets` finds its images.

mod assets;
mod document;
mod entry;
mod fields;
mod files;
pub mod generators;
mod glob;
mod references;
mod remnants;
mod syntax;
mod templates;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use foldhash::{HashMap, HashSet};

use self::{
    document::format_of,
    entry::Entry,
    files::is_in,
    references::References,
    templates::{Expansion, Wrappers},
};
use super::{
    Blog, dates, links,
    post::{Doubt, Origin, Person, Post, Visibility},
    report::Report,
};
use crate::{
    calendar::Millis,
    text::body::{Format, PlainText},
};

pub fn read(folder: &Path, blog: &mut Blog) -> Result<()> {
    let (posts, pages) = entries(folder, blog)?;
    let (standing, others): (Vec<_>, Vec<_>) = pages.into_iter().partition(Entry::can_stand_alone);
    others.iter().for_each(|it| {
        blog.report.left_out("pages that the generator fills, such as lists", &it.document.path)
    });
    let references = References::new(standing.iter().chain(&posts).collect(), &others);
    // Where most files are in sections, a file above those is a page, though it has the form of a post.
    let has_sections = 2 * posts.iter().filter(|it| it.is_in_a_section()).count() > posts.len();
    blog.site = posts.first().and_then(|it| it.site.settings());

    let (mut wrappers, mut namesakes, mut last_site) =
        (Wrappers::default(), HashMap::<_, usize>::default(), None);
    for (kind, entries) in [("markdown", &posts), ("markdown page", &standing)] {
        for entry in entries {
            if last_site.replace(&entry.site.root) != Some(&entry.site.root) {
                assets::register(&entry.site, &mut blog.uploads);
            }
            let number = namesakes
                .entry((kind, &entry.identity))
                .and_modify(|count| *count += 1)
                .or_default();
            let (slug, date) = &entry.identity;
            let origin = Origin::of(&[kind, slug, date, &number.to_string()]);
            let body = Body::of(entry, &references, &mut wrappers, &mut blog.report)?;
            let is_page = kind != "markdown" || has_sections && entry.may_be_a_page();
            if is_page && body.is_filled_by_a_template() {
                blog.report.left_out(
                    "pages that the generator fills, such as lists",
                    &entry.document.path,
                );
                continue;
            }
            let post = post(entry, origin, body, &references, &mut blog.report);
            blog.add(Post { is_page, ..post })?;
        }
    }
    Ok(())
}

/// The posts, and what the generator calls pages.
fn entries(folder: &Path, blog: &mut Blog) -> Result<(Vec<Entry>, Vec<Entry>)> {
    let files = files::find(folder, blog)?;
    // In a whole Jekyll site, everything else is a page.
    let jekyll_sites =
        files.iter().filter(|it| is_in(&it.path, "_posts")).map(|it| it.site.root.clone());
    let jekyll_sites: HashSet<_> = jekyll_sites.collect();

    let (mut posts, mut pages, mut first_failure) = (Vec::new(), Vec::new(), None);
    for file in files {
        let path = file.path.clone();
        let may_be_post = !jekyll_sites.contains(&file.site.root)
            || is_in(&path, "_posts")
            || is_in(&path, "_drafts");
        match Entry::read(file, &mut blog.report) {
            Ok(entry) if may_be_post && !entry.placement.is_page => posts.push(entry),
            Ok(entry) => pages.push(entry),
            Err(error) => {
                let failure = format!("{}: {error:#}", path.escape_debug());
                blog.report
                    .left_out("files that cannot be read; mend them and import again", &path);
                blog.report.warn(&failure);
                first_failure.get_or_insert(failure);
            }
        }
    }
    match (posts.is_empty(), first_failure) {
        (true, Some(failure)) => bail!(failure),
        (true, None) => {
            bail!("{} has no posts: Markdown files with front matter", folder.display())
        }
        (false, _) => Ok((posts, pages)),
    }
}

struct Body {
    text: String,
    format: Format,
    /// Whether a template may have hidden a part of it.
    is_doubtful: bool,
    /// As in [`Post::files`].
    files: Vec<(String, PathBuf)>,
}

impl Body {
    /// Reads the file again, so that only one body is in memory at a time.
    fn of(
        entry: &Entry,
        references: &References,
        wrappers: &mut Wrappers,
        report: &mut Report,
    ) -> Result<Self> {
        let (file, path) = (&entry.document.file, &entry.document.path);
        let source = syntax::read_page(file).with_context(|| path.escape_debug().to_string())?.body;
        let format = format_of(file).unwrap_or_default();

        let (mut text, is_doubtful) =
            Expansion::new(entry, format, references, wrappers, report).run(&source);
        if path.to_lowercase().ends_with(".mdx") {
            text = remnants::without_javascript(&text);
        }
        text = remnants::without_comments(&text, format, path, report);
        if format.is_markdown() {
            text = remnants::without_attributes(&text);
            text = remnants::with_blank_lines_after_html(&text);
        }
        text = remnants::with_shortcodes_as_text(&text, format);
        let mut files = Vec::new();
        text = links::rewrite(&text, format, |address| {
            let new = references.address(entry, address);
            if let Some(file) = assets::beside(entry, address).filter(|_| links::is_file(address)) {
                files.push((new.clone().unwrap_or_else(|| address.to_owned()), file));
            } else if new.is_none() {
                report.changed("relative addresses whose target is not known, kept", address);
            }
            new
        });
        Ok(Self { text, format, is_doubtful, files })
    }

    /// Whether its layout wrote all of it, or it has a loop of its own, which no import runs.
    fn is_filled_by_a_template(&self) -> bool {
        self.text.trim().is_empty()
            || ["{% for ", "{%- for "].iter().any(|it| self.text.contains(it))
    }
}

fn post(
    entry: &Entry,
    origin: Origin,
    body: Body,
    references: &References,
    report: &mut Report,
) -> Post {
    let Entry { document, site, placement, .. } = entry;
    let fields = &document.fields;
    let names = Some(fields.all(&["author", "authors"])).filter(|names| !names.is_empty());
    let person = |name: String| Person {
        origin: Origin::of(&["markdown", &name]),
        name,
        ..Person::default()
    };
    let updated =
        fields.text(&["lastmod", "updated", "updatedDate", "modDatetime", "last_modified_at"]);
    let excerpt = fields.text(&["excerpt", "summary", "description"]);
    let covers =
        ["cover", "coverImage", "heroImage", "featuredImage", "featureImage", "image", "images"];
    let tags = [fields.words("tags"), fields.all(&["tag", "category"]), fields.words("categories")];
    let doubt = Visibility::strictest([(body.is_doubtful, Visibility::Doubtful(Doubt::Template))]);
    let cover = fields.text(&covers).or_else(|| assets::cover_by_name(entry));
    let cover_file = cover.as_deref().and_then(|it| assets::beside(entry, it));
    let cover_url = cover.map(|cover| references.cover(entry, cover));
    let post = Post {
        origin,
        line: 1,
        title: fields.text(&["title"]).unwrap_or_else(|| placement.name.replace('-', " ")),
        body: body.text,
        format: body.format,
        slugs: entry.slugs(),
        authors: names
            .unwrap_or_else(|| site.config.all(&["author"]))
            .into_iter()
            .map(person)
            .collect(),
        tags: tags.concat(),
        visibility: entry.visibility.max(doubt),
        date: date(entry, report),
        updated_at: updated.and_then(|it| dates::parse(&it, &site.zone)),
        excerpt: excerpt.map(|it| PlainText::new(&it, Format::Markdown).whole),
        files: body.files.into_iter().chain(cover_url.clone().zip(cover_file)).collect(),
        cover_url,
        is_pinned: ["pinned", "pin", "sticky", "featured"]
            .iter()
            .any(|it| fields.flag(it) == Some(true)),
        canonical_url: fields.text(&["canonicalUrl", "canonical"]),
        comments_closed: fields.flag("comments") == Some(false),
        ..Post::default()
    };
    if entry.will_expire && post.visibility == Visibility::Public {
        report
            .warn(&format!("{}: it was set to expire; unpublish it when it is due", document.path));
    }
    // They could go into `meta`, but that is public, and a generator shows only what a theme asks for.
    fields
        .unused()
        .into_iter()
        .for_each(|name| report.left_out("other fields of front matter", name));
    post
}

fn date(entry: &Entry, report: &mut Report) -> Option<Millis> {
    let parse = |text: &str| dates::parse(text, &entry.site.zone);
    let written = entry.placement.date.as_ref()?;
    parse(written).or_else(|| {
        report.left_out("dates that are ambiguous or impossible; write 2019-05-31", written);
        parse(&entry.document.date_in_name()?)
    })
}
