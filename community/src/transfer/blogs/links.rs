//! Rewrites the addresses in a body that made sense only on the old blog's page.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use url::{ParseError, Position, Url};

use super::code;
use crate::text::body::Format;

const TAG: &str = r#"(?<tag><[a-zA-Z](?:"[^"]*"|[^<>"])*>)"#;

static IN_HTML: LazyLock<Regex> = LazyLock::new(|| Regex::new(TAG).expect("a pattern"));
static IN_MARKDOWN: LazyLock<Regex> = LazyLock::new(|| {
    let inline = r"\]\(\s*(?:<(?<spaced>[^<>\n]+)>|(?<inline>(?:[^\s()]|\([^\s()]*\))+))";
    let defined = r#"(?m)^ {0,3}\[[^\]^][^\]]*\]:[ \t]*<?(?<defined>[^\s<>]+)>?[ \t]*(?:$|["'(])"#;
    let listing = r"(?s:<pre[ >].*?</pre>|<code[ >].*?</code>|<script[ >].*?</script>)";
    Regex::new(&format!("{listing}|{TAG}|{inline}|{defined}")).expect("a pattern")
});
pub static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?i)\s(href|src|srcset|poster)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))"#;
    Regex::new(pattern).expect("a pattern")
});

/// Gives `new_address` each address that has no host. `None` keeps it.
pub fn rewrite(
    body: &str,
    format: Format,
    mut new_address: impl FnMut(&str) -> Option<String>,
) -> String {
    rewrite_all(body, format, |address| is_local(address).then(|| new_address(address)).flatten())
}

/// The same for every address.
pub fn rewrite_all(
    body: &str,
    format: Format,
    mut rewritten: impl FnMut(&str) -> Option<String>,
) -> String {
    let pattern = if format.is_markdown() { &IN_MARKDOWN } else { &IN_HTML };
    code::replace_outside(body, format, pattern, |found| match found.name("tag") {
        Some(tag) => Some(
            ATTRIBUTE
                .replace_all(tag.as_str(), |it: &Captures| attribute(it, &mut rewritten))
                .into(),
        ),
        None => with_value(found, 2, &mut rewritten),
    })
}

fn attribute(found: &Captures, rewritten: &mut impl FnMut(&str) -> Option<String>) -> String {
    let new = if found[1].eq_ignore_ascii_case("srcset") && !found[0].contains("data:") {
        let mut source = |source: &str| {
            let address = source.split_whitespace().next()?;
            Some(source.replacen(address, &rewritten(address)?, 1))
        };
        with_value(found, 2, |sources| {
            let sources = sources.split(',').map(|it| source(it).unwrap_or_else(|| it.to_owned()));
            Some(sources.collect::<Vec<_>>().join(","))
        })
    } else {
        with_value(found, 2, rewritten)
    };
    new.unwrap_or_else(|| found[0].to_owned())
}

/// The match, with a new text for the one group from `first_group` on that took part in it.
fn with_value(
    found: &Captures,
    first_group: usize,
    new: impl FnOnce(&str) -> Option<String>,
) -> Option<String> {
    let (whole, value) = (found.get_match(), found.iter().skip(first_group).flatten().next()?);
    let (before, rest) = whole.as_str().split_at(value.start() - whole.start());
    Some(format!("{before}{}{}", new(value.as_str())?, &rest[value.len()..]))
}

pub fn is_local(address: &str) -> bool {
    Url::parse(address) == Err(ParseError::RelativeUrlWithoutBase)
        && !["#", "?", "//"].iter().any(|start| address.starts_with(start))
        && !address.contains('{')
        && !address.trim().is_empty()
}

/// Whether it names an image or a download, and not a page.
pub fn is_file(address: &str) -> bool {
    let path = address.split(['?', '#']).next().unwrap_or_default();
    path.rsplit_once('.').is_some_and(|(_, extension)| {
        (1..=5).contains(&extension.len())
            && extension.chars().all(|c| c.is_ascii_alphanumeric())
            && extension.contains(char::is_alphabetic)
            && !["aspx", "htm", "html", "md", "php"].contains(&&*extension.to_lowercase())
    })
}

/// Where `address` led from the page at `path` of `site`. Without a site, the result has no host.
pub fn resolve(site: Option<&Url>, path: &str, address: &str) -> Option<String> {
    static NO_SITE: LazyLock<Url> =
        LazyLock::new(|| Url::parse("https://site.invalid").expect("an address"));
    let root = site.unwrap_or(&NO_SITE);
    let page = root.join(&format!("./{}", path.trim_start_matches('/'))).ok()?;
    let url = page.join(address).ok()?;
    let start = if site.is_some() { Position::BeforeScheme } else { Position::BeforePath };
    Some(url[start..].to_owned())
}

/// Gives the old host to the files that a body names by their path from its root.
pub fn with_host(html: &str, site: Option<&Url>) -> String {
    rewrite(html, Format::Html, |address| {
        (address.starts_with('/') && is_file(address)).then(|| resolve(site, "", address))?
    })
}
