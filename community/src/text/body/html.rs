//! HTML that is safe to insert into a page, whatever the body holds.

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
};

use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    Format, Heading, anchors,
    format::markup,
    pieces,
    pieces::{Element, Piece},
    sanitiser, stray_tags,
};
use crate::text::image_name::ImageName;

/// In CSS pixels, about the most that a column of text has.
const COLUMN_WIDTH: u32 = 800;
const UNENDORSED: &str = "nofollow noopener noreferrer";
/// Enough for a player, which still cannot lead the page elsewhere.
const SANDBOX: &str = "allow-scripts allow-same-origin allow-popups allow-presentation";

/// A rendered body. Each embed is a link until [`Html::embedding`] says otherwise, so what is cached
/// does not depend on any instance's flags.
#[derive(Default, Serialize, Deserialize)]
pub struct Html {
    with_links: String,
    embeds: Vec<Embed>,
    pub headings: Vec<Arc<Heading>>,
}

#[derive(Serialize, Deserialize)]
struct Embed {
    host: String,
    /// Where its link is.
    link: Range<usize>,
    frame: String,
}

impl Html {
    pub fn of_article(body: &str, format: Format) -> Self {
        Self::new(&markup(body, format), "user-content-")
    }

    pub fn of_comment(id: i64, body: &str) -> String {
        let markup = markup(body, Format::Markdown);
        Self::new(&stray_tags::as_text(&markup), &format!("user-comment-{id}-")).with_links
    }

    /// The HTML, with a frame in place of the link for each embed from one of `hosts`.
    pub fn embedding(&self, hosts: &[String]) -> String {
        let (mut html, mut written) = (String::with_capacity(self.with_links.len()), 0);
        for Embed { link, frame, .. } in self.embeds.iter().filter(|it| hosts.contains(&it.host)) {
            html.extend([&self.with_links[written..link.start], frame]);
            written = link.end;
        }
        html + &self.with_links[written..]
    }

    fn new(markup: &str, id_prefix: &str) -> Self {
        let mut pieces = pieces::split(&sanitiser::clean(markup));
        let headings = anchors::assign(&mut pieces, id_prefix).into_iter().map(Arc::new).collect();
        let mut html = Self { headings, ..Self::default() };
        for piece in pieces {
            match piece {
                Piece::Start(element) if &element.name == "iframe" => html.add_embed(element),
                Piece::End(name) if &name == "iframe" => {}
                Piece::Start(element) => {
                    finish(element).into_iter().for_each(|it| it.write(&mut html.with_links))
                }
                other => other.write(&mut html.with_links),
            }
        }
        html
    }

    fn add_embed(&mut self, mut frame: Element) {
        let Some(url) = frame.get("src").and_then(on_another_site) else { return };
        let (host, start) = (url.host_str().unwrap_or_default().to_owned(), self.with_links.len());
        let mut link = Element::new("a");
        link.set("href", url.as_str());
        link.set("rel", UNENDORSED);
        let label = frame.get("title").filter(|it| !it.trim().is_empty()).unwrap_or(url.as_str());
        for piece in [Piece::Start(link), Piece::Text(label.into()), Piece::End("a".into())] {
            piece.write(&mut self.with_links);
        }

        frame.set("src", url.as_str());
        frame.set("sandbox", SANDBOX);
        frame.set("loading", "lazy");
        frame.set("allowfullscreen", "");
        let mut html = String::new();
        Piece::Start(frame).write(&mut html);
        let link = start..self.with_links.len();
        self.embeds.push(Embed { host, link, frame: html + "</iframe>" });
    }
}

/// `None` leaves the element out.
fn finish(mut element: Element) -> Option<Piece> {
    if element.get("style") == Some("") {
        element.take("style");
    }
    match &*element.name {
        "a" | "area" if element.get("href").and_then(on_another_site).is_some() => {
            element.set("rel", UNENDORSED)
        }
        "img" => offer_widths(&mut element),
        "input" => {
            element.get("type").filter(|kind| kind.eq_ignore_ascii_case("checkbox"))?;
            element.set("disabled", "");
        }
        // Nothing may play by itself, so without controls it could not be played at all.
        "audio" | "video" => element.set("controls", ""),
        "span" => match element.get("data-math-style") {
            Some("display") => element.set("class", "math math-display"),
            Some(_) => element.set("class", "math math-inline"),
            None => {}
        },
        _ => {}
    }
    Some(Piece::Start(element))
}

/// For an image on this server. With its size given, the text does not move when it arrives.
fn offer_widths(element: &mut Element) {
    let Some(image) = element.get("src").and_then(ImageName::at) else { return };
    let chosen = element.get("width").and_then(|it| it.parse::<u16>().ok());
    let width = chosen.map_or(image.width, u32::from).clamp(1, image.width);
    let height = u64::from(image.height) * u64::from(width) / u64::from(image.width);
    element.set("width", &width.to_string());
    element.set("height", &height.max(1).to_string());
    element.set("srcset", &image.srcset());
    element.set("sizes", &format!("(min-width: {0}px) {0}px, 100vw", width.min(COLUMN_WIDTH)));
    element.set("loading", "lazy");
}

/// The HTML as it reads away from its page at `base`, such as in a feed.
pub fn with_whole_addresses(html: &str, base: &Url) -> String {
    pieces::edit_elements(html, |element| {
        for attribute in ["href", "src", "poster"] {
            if let Some(url) = element.get(attribute).and_then(|it| base.join(it).ok()) {
                element.set(attribute, url.as_str());
            }
        }
        element.take("srcset");
        element.take("sizes");
    })
}

/// Adds what a keyboard and a screen reader need, as the site's script does for the pages that it draws.
pub fn made_accessible(html: &str) -> String {
    pieces::edit_elements(html, |element| {
        let (attribute, value) = match &*element.name {
            "pre" | "table" => ("tabindex", "0"),
            "img" => ("alt", ""),
            "iframe" => ("title", "Embedded page"),
            "input" => ("aria-label", "Done"),
            _ => return,
        };
        if element.get(attribute).is_none() {
            element.set(attribute, value);
        }
    })
}

/// Reads the address as a browser does, for which `//host` and `/\host` lead away too.
pub(super) fn on_another_site(address: &str) -> Option<Url> {
    static HOME: LazyLock<Url> =
        LazyLock::new(|| Url::parse("https://home.invalid").expect("an address"));
    // By itself first, since `https:host` is a path only on a page that has the same scheme.
    let url = Url::parse(address).or_else(|_| HOME.join(address)).ok()?;
    (matches!(url.scheme(), "http" | "https") && url.host() != HOME.host()).then_some(url)
}
