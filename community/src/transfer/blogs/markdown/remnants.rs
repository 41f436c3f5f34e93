//! Clears a body of what only the generator was meant to read, since `body` is as public as `bodyHtml`.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    text::body::Format,
    transfer::blogs::{code, report::Report},
};

const MORE: [&str; 2] = ["<!--more-->", "<!-- more -->"];

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?msx)
          ^ (?<indent>[\ \t>]*) (?<block><!-- .*? (?:-->|\z))
        | (?<inline><!-- (?:[^\n]|\n[^\n])*? -->)
        | \{::comment\}     .*? (?:\{:/(?:comment)?\}|\z)                    # Kramdown
        | ^ \[[^\]\n]*\]:\ * (?:\#|<>) (?:\ +["'(][^\n]*|\ *) $              # a link to nowhere
    "#;
    Regex::new(pattern).expect("a pattern")
});
/// `## Title {#id}`, and Kramdown's `{: .class}`.
static ATTRIBUTES: LazyLock<Regex> = LazyLock::new(|| {
    let heading = r"^(?<heading>#{1,6} .*?)[ \t]*\{:? ?#(?<id>[\w.:-]+)[^{}\n]*\}[ \t]*$";
    Regex::new(&format!(r"(?m){heading}|(?<before>^|\))\{{:[ .#a-z][^{{}}\n]*\}}"))
        .expect("a pattern")
});
static HTML_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let line = r"(?m)^(?:<[a-z][^\n]*</(?:center|div|figure|iframe|p|table|video)>|<img [^\n<>]*>)";
    Regex::new(&format!(r"({line}) *\n([^\s<])")).expect("a pattern")
});
static MDX_CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\A|\n\n)(?:import|export) [^\n]*(?:\n[^\n]+)*|(?s)\{\s*/\*.*?\*/\s*\}")
        .expect("a pattern")
});
static SHORTCODE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{<").expect("a pattern"));

pub fn without_comments(body: &str, format: Format, label: &str, report: &mut Report) -> String {
    code::replace_outside(body, format, &COMMENT, |found| {
        let html = found.name("block").or(found.name("inline")).map(|it| it.as_str());
        if html.is_some_and(|it| MORE.contains(&it)) {
            return None;
        }
        report.left_out("comments in the source of posts", label);
        // An empty one stays, since it may be what parts two lists.
        let indent = found.name("indent").map_or("", |it| it.as_str());
        Some(html.map_or(String::new(), |_| format!("{indent}<!-- -->")))
    })
}

/// Keeps the ids that headings are given in braces, and drops other attributes.
pub fn without_attributes(markdown: &str) -> String {
    code::replace_outside(markdown, Format::Markdown, &ATTRIBUTES, |found| {
        Some(match found.name("heading") {
            Some(heading) => format!(r#"{}<a id="{}"></a>"#, heading.as_str(), &found["id"]),
            None => found["before"].to_owned(),
        })
    })
}

/// Kramdown reads Markdown again after an element's end, and CommonMark only after a blank line.
pub fn with_blank_lines_after_html(markdown: &str) -> String {
    code::replace_outside(markdown, Format::Markdown, &HTML_LINE, |found| {
        Some(format!("{}\n\n{}", &found[1], &found[2]))
    })
}

/// Drops its imports, exports and comments.
pub fn without_javascript(mdx: &str) -> String {
    code::replace_outside(mdx, Format::Markdown, &MDX_CODE, |_| Some(String::new()))
}

/// An unknown `{{<name>}}` would otherwise be taken for an HTML tag, and vanish.
pub fn with_shortcodes_as_text(body: &str, format: Format) -> String {
    code::replace_outside(body, format, &SHORTCODE, |_| Some("{{&lt;".to_owned()))
}
