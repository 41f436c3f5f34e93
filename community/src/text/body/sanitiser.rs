//! The elements, attributes and addresses that a body may have.
//!
//! Ids, frames and inputs pass here, and are made harmless by `anchors` and `html`.

use std::{borrow::Cow, sync::LazyLock};

use ammonia::Builder;
use url::{ParseError, Url};

const MORE_ELEMENTS: [&str; 10] = [
    "address", "audio", "iframe", "input", "picture", "section", "source", "tfoot", "track",
    "video",
];
const MORE_ATTRIBUTES: [(&str, &[&str]); 14] = [
    ("a", &["name", "aria-label"]),
    ("audio", &["src", "controls", "loop"]),
    ("code", &["data-math-style"]),
    ("details", &["open"]),
    ("iframe", &["src", "width", "height"]),
    ("img", &["srcset", "sizes", "loading"]),
    ("input", &["type", "checked"]),
    ("li", &["value"]),
    ("ol", &["reversed", "type"]),
    ("source", &["src", "srcset", "sizes", "media", "type"]),
    ("span", &["data-math-style"]),
    ("time", &["datetime"]),
    ("track", &["src", "kind", "label", "srclang"]),
    ("video", &["src", "controls", "loop", "muted", "playsinline", "poster", "width", "height"]),
];
/// Any other class could borrow the look of the page around the body.
const CLASSES: [&str; 10] = [
    "aligncenter",
    "alignleft",
    "alignright",
    "contains-task-list",
    "footnote-backref",
    "footnote-ref",
    "footnotes",
    "markdown-alert",
    "task-list-item",
    "task-list-item-checkbox",
];
const CLASS_PREFIXES: [&str; 2] = ["language-", "markdown-alert-"];

pub fn clean(html: &str) -> String {
    static SANITISER: LazyLock<Builder> = LazyLock::new(|| {
        let mut sanitiser = Builder::default();
        sanitiser
            .add_tags(MORE_ELEMENTS)
            .add_generic_attributes(["align", "class", "dir", "id", "style"])
            .filter_style_properties(["text-align"].into())
            .url_schemes(["http", "https", "mailto", "tel"].into())
            .link_rel(None)
            .attribute_filter(filter);
        for (element, attributes) in MORE_ATTRIBUTES {
            sanitiser.add_tag_attributes(element, attributes);
        }
        sanitiser
    });
    SANITISER.clean(html).to_string()
}

fn filter<'v>(_element: &str, attribute: &str, value: &'v str) -> Option<Cow<'v, str>> {
    match attribute {
        "class" => {
            // A fence may say `rust,ignore`.
            let classes = value.split_ascii_whitespace().filter_map(|it| it.split(',').next());
            let kept: Vec<_> = classes.filter(|class| is_known_class(class)).collect();
            (!kept.is_empty()).then(|| kept.join(" ").into())
        }
        "srcset" => {
            let mut words = value.split(|c: char| c == ',' || c.is_ascii_whitespace());
            words.all(is_on_the_web).then_some(value.into())
        }
        _ => Some(value.into()),
    }
}

fn is_known_class(class: &str) -> bool {
    CLASSES.contains(&class) || CLASS_PREFIXES.iter().any(|prefix| class.starts_with(prefix))
}

fn is_on_the_web(address: &str) -> bool {
    match Url::parse(address) {
        Ok(url) => matches!(url.scheme(), "http" | "https"),
        Err(error) => error == ParseError::RelativeUrlWithoutBase,
    }
}
