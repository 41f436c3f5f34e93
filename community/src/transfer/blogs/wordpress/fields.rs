//! Reads an item's fields, and a shortcode's attributes.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::xml::Element;
use crate::text::body::{Format, PlainText};

pub fn meta<'a>(item: &'a Element, key: &'a str) -> impl Iterator<Item = &'a str> {
    let entries = item.all("wp:postmeta").filter(move |entry| entry.get("wp:meta_key") == key);
    entries.filter_map(|entry| given(entry.get("wp:meta_value")))
}

pub fn is_page(item: &Element) -> bool {
    item.get("wp:post_type").eq_ignore_ascii_case("page")
}

pub fn plain(html: &str) -> String {
    PlainText::new(html, Format::Html).whole
}

pub fn given(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

pub fn attributes(text: &str) -> HashMap<&str, &str> {
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"([\w-]+)=(?:"([^"]*)"|'([^']*)'|(\S+))"#).expect("a pattern")
    });
    ATTRIBUTE.captures_iter(text).map(|found| found.extract::<2>().1.into()).collect()
}
