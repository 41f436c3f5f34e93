//! What each kind of text may be. The API and the importer apply the same rules.

use std::ops::RangeInclusive;

use crate::error::{Error, Result};

const MOST_TAGS: usize = 10;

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

fn visible_text(field: &'static str, value: &str, longest: usize) -> Result<()> {
    text(field, value, 1..=longest)?;
    if value.trim().is_empty() { Err(Error::invalid(field, "must not be blank")) } else { Ok(()) }
}

/// Returns the handle in lower case.
pub fn handle(handle: &str) -> Result<String> {
    let is_valid = (2..=30).contains(&handle.len())
        && handle.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    is_valid
        .then(|| handle.to_ascii_lowercase())
        .ok_or_else(|| Error::invalid("handle", "must have 2 to 30 of a-z, 0-9 and _"))
}

pub fn name(name: &str) -> Result<()> {
    visible_text("name", name, 100)
}

pub fn bio(bio: &str) -> Result<()> {
    text("bio", bio, 0..=5000)
}

pub fn password(field: &'static str, password: &str) -> Result<()> {
    text(field, password, 8..=256)
}

pub fn title(title: &str) -> Result<()> {
    visible_text("title", title, 300)
}

pub fn article_body(body: &str) -> Result<()> {
    text("body", body, 0..=200_000)
}

pub fn comment_body(body: &str) -> Result<()> {
    visible_text("body", body, 50_000)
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

/// A tag as it is stored and looked up.
pub fn tag(name: &str) -> Result<String> {
    let name = name.split_whitespace().collect::<Vec<_>>().join("-").to_lowercase();
    text("tags", &name, 1..=50).map(|()| name)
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
