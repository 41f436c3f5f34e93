//! What each kind of text may be. The API and the importer apply the same rules.

use std::ops::RangeInclusive;

use freshet_host::{Error, Result};
use unicode_normalization::UnicodeNormalization;

use crate::text::{image_name::ImageName, slug, words};

pub const MOST_TAGS: usize = 10;
pub const LONGEST_TAG: usize = 50;
pub const LONGEST_HANDLE: usize = 30;
pub const LONGEST_NAME: usize = 100;
pub const LONGEST_BIO: usize = 5000;
pub const LONGEST_TITLE: usize = 300;
pub const LONGEST_SLUG: usize = 255;
pub const LONGEST_EXCERPT: usize = 1000;
pub const LONGEST_ARTICLE: usize = 200_000;
pub const LONGEST_COMMENT: usize = 50_000;
const META_BYTES: usize = 16 << 10;

pub fn text(field: &'static str, text: &str, length: RangeInclusive<usize>) -> Result<()> {
    if text.contains('\0') {
        return Err(Error::invalid(field, "must not contain a NUL character"));
    }
    if !length.contains(&text.chars().take(length.end() + 1).count()) {
        return Err(Error::invalid(
            field,
            format!("must have {} to {} characters", length.start(), length.end()),
        ));
    }
    Ok(())
}

pub fn visible_text(field: &'static str, value: &str, longest: usize) -> Result<()> {
    text(field, value, 1..=longest)?;
    if value.trim().is_empty() { Err(Error::invalid(field, "must not be blank")) } else { Ok(()) }
}

/// Returns the handle in lower case.
pub fn handle(handle: &str) -> Result<String> {
    let is_valid = (2..=LONGEST_HANDLE).contains(&handle.len())
        && handle.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    is_valid
        .then(|| handle.to_ascii_lowercase())
        .ok_or_else(|| Error::invalid("handle", "must have 2 to 30 of a-z, 0-9 and _"))
}

/// A handle that reads like `text`, if that has enough Latin letters or digits.
pub fn handle_like(text: &str) -> Option<String> {
    let folded = words::fold(text);
    let words = folded.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    handle(&format!("{:.LONGEST_HANDLE$}", words.collect::<Vec<_>>().join("_"))).ok()
}

pub fn name(name: &str) -> Result<()> {
    visible_text("name", name, LONGEST_NAME)
}

pub fn bio(bio: &str) -> Result<()> {
    text("bio", bio, 0..=LONGEST_BIO)
}

pub fn password(field: &'static str, password: &str) -> Result<()> {
    text(field, password, 8..=256)
}

pub fn title(title: &str) -> Result<()> {
    visible_text("title", title, LONGEST_TITLE)
}

pub fn article_body(body: &str) -> Result<()> {
    text("body", body, 0..=LONGEST_ARTICLE)
}

pub fn comment_body(body: &str) -> Result<()> {
    visible_text("body", body, LONGEST_COMMENT)
}

pub fn web_address(field: &'static str, address: &str) -> Result<()> {
    text(field, address, 1..=2048)?;
    // The parser forgives spaces and missing slashes, but the address is stored as it was written.
    let has_scheme = address
        .split_once("://")
        .is_some_and(|(it, _)| it.eq_ignore_ascii_case("http") || it.eq_ignore_ascii_case("https"));
    let is_valid = has_scheme
        && !address.contains(|c: char| c.is_whitespace() || c.is_control())
        && url::Url::parse(address).is_ok();
    if is_valid { Ok(()) } else { Err(Error::invalid(field, "must be an http or https address")) }
}

pub fn image_address(field: &'static str, address: &str) -> Result<()> {
    if ImageName::at(address).is_some() { Ok(()) } else { web_address(field, address) }
}

pub fn excerpt(excerpt: &str) -> Result<()> {
    text("excerpt", excerpt, 0..=LONGEST_EXCERPT)
}

/// Returns the object's JSON.
pub fn meta(object: &serde_json::Map<String, serde_json::Value>) -> Result<String> {
    let json = serde_json::to_string(object).ok().filter(|json| json.len() <= META_BYTES);
    json.ok_or_else(|| Error::invalid("meta", "must have at most 16 KB of JSON"))
}

/// A chosen slug as it is stored and looked up. It can stand in an address's path as it is.
pub fn slug(field: &'static str, chosen: &str) -> Result<String> {
    let slug = slug::normalise(chosen);
    text(field, &slug, 1..=LONGEST_SLUG)?;
    if slug.contains(is_unfit_for_a_slug) {
        return Err(Error::invalid(field, r#"must have no spaces, and none of ? # % \ < > ""#));
    }
    if slug.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err(Error::invalid(field, "must have a name between each two slashes"));
    }
    Ok(slug)
}

pub fn is_unfit_for_a_slug(c: char) -> bool {
    c.is_whitespace() || c.is_control() || "?#%\\<>\"\u{fffd}".contains(c)
}

/// A tag as it is stored and looked up: the same for every spelling that Unicode holds equivalent.
pub fn tag(name: &str) -> Result<String> {
    let checked = |name: String| {
        let name = name.split_whitespace().collect::<Vec<_>>().join("-");
        text("tags", &name, 1..=LONGEST_TAG).map(|()| name)
    };
    // A few signs stand for whole phrases, and must not make a tag too long that once was not.
    checked(name.nfkc().collect::<String>().to_lowercase().nfkc().collect())
        .or_else(|_| checked(name.to_lowercase()))
}

/// Returns the tags as they are stored, without repeats.
pub fn tags(names: &[String]) -> Result<Vec<String>> {
    let mut tags = Vec::new();
    for name in names {
        let name = tag(name)?;
        if !tags.contains(&name) {
            tags.push(name);
        }
        if tags.len() > MOST_TAGS {
            return Err(Error::invalid("tags", format!("must be at most {MOST_TAGS}")));
        }
    }
    Ok(tags)
}
