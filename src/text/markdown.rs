//! Renders bodies, which are Markdown that may contain HTML.
//!
//! The results are cached, so a change to them needs new names for the rows in `cached::rows`.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const EXCERPT_CHARACTERS: usize = 200;
const WORDS_PER_MINUTE: usize = 230;
const LONGEST_HTML: usize = 2 << 20;

/// HTML that is safe to insert into a page, whatever the body holds.
pub fn to_html(body: &str) -> String {
    static SANITISER: LazyLock<ammonia::Builder> = LazyLock::new(|| {
        let mut sanitiser = ammonia::Builder::default();
        sanitiser
            .url_schemes(["http", "https", "mailto"].into())
            .link_rel(Some("nofollow noopener noreferrer"));
        sanitiser
    });
    SANITISER.clean(&render(body)).to_string()
}

/// The words that a reader sees, with single spaces between them.
pub fn to_plain_text(body: &str) -> String {
    static TAG_REMOVER: LazyLock<ammonia::Builder> = LazyLock::new(|| {
        let mut remover = ammonia::Builder::empty();
        remover.clean_content_tags(["script", "style"].into());
        remover
    });
    let text = if body.contains('<') {
        // Without a space, the last word of one block would run into the first of the next.
        let blocks =
            ["<br", "</p>", "</li>", "</div>", "</h", "</td>", "</th>", "</blockquote>", "</pre>"];
        let spaced =
            blocks.iter().fold(render(body), |html, tag| html.replace(tag, &format!(" {tag}")));
        html_escape::decode_html_entities(&TAG_REMOVER.clean(&spaced).to_string()).into_owned()
    } else {
        // Most bodies have no HTML, and are spared its parser.
        events(body).fold(String::new(), |text, event| match event {
            Event::Text(words) | Event::Code(words) => text + &words,
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. })
            | Event::End(
                TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link,
            ) => text,
            _ => text + " ",
        })
    };
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The start of a plain text, cut after a word if there is one near the end.
pub fn excerpt(text: &str) -> String {
    let mut offsets = text.char_indices().map(|(offset, _)| offset).skip(EXCERPT_CHARACTERS - 1);
    let (Some(end), Some(_)) = (offsets.next(), offsets.next()) else { return text.to_owned() };
    let cut = text[..end].rfind(' ').filter(|space| *space > end * 3 / 4).unwrap_or(end);
    format!("{}…", &text[..cut])
}

pub fn reading_minutes(text: &str) -> i32 {
    // Chinese and Japanese have no spaces, and are read at about two characters to a word.
    let unspaced = text.chars().filter(|c| super::words::is_unspaced(*c)).count() / 2;
    (text.split(' ').count() + unspaced).div_ceil(WORDS_PER_MINUTE).try_into().unwrap_or(i32::MAX)
}

fn events(body: &str) -> Parser<'_> {
    let mut options = Options::ENABLE_STRIKETHROUGH;
    options.set(Options::ENABLE_TABLES, most_cells(body) <= 2 * body.len());
    Parser::new_ext(body, options)
}

/// Short rows are filled up to the header's width, so a few kilobytes can make a million cells.
fn most_cells(body: &str) -> usize {
    let lines = body.split(['\n', '\r']).filter(|line| !line.is_empty());
    let rules = lines.clone().filter(|line| !line.contains(char::is_alphanumeric));
    rules.map(|rule| rule.matches('|').count()).max().unwrap_or(0) * lines.count()
}

/// Unsanitised HTML. A body that would be absurdly costly to clean is shown as its source.
fn render(body: &str) -> String {
    let mut html = String::with_capacity(body.len() * 3 / 2);
    pulldown_cmark::html::push_html(&mut html, events(body));
    if html.len() <= LONGEST_HTML && super::trial::is_cheap(&html) {
        html
    } else {
        format!("<pre>{}</pre>", html_escape::encode_text(body))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn html_keeps_formatting_and_loses_whatever_could_run() {
        let body = "**a** <img src=x onerror=alert(1)><script>alert(1)</script>[b](javascript:alert(1))<iframe src=//x></iframe>";
        assert_eq!(
            to_html(body),
            "<p><strong>a</strong> <img src=\"x\"><a rel=\"nofollow noopener noreferrer\">b</a></p>\n"
        );
    }

    #[test]
    fn absurd_nesting_is_shown_as_source() {
        assert_eq!(
            to_html(&"<div>".repeat(101)),
            format!("<pre>{}</pre>", "&lt;div&gt;".repeat(101))
        );
        assert!(to_html(&"<div>a</div><br>".repeat(500)).starts_with("<div>a</div><br>"));
    }

    #[test]
    fn plain_text_is_the_same_from_markdown_and_from_html() {
        for body in [
            "# Hops\n\nPale *ale*s &amp; `c++`\n\n- one\n- two",
            "<h1>Hops</h1><p>Pale <i>ale</i>s &amp; c++</p><style>p{}</style>one<br>two",
        ] {
            assert_eq!(to_plain_text(body), "Hops Pale ales & c++ one two");
        }
    }

    #[test]
    fn an_excerpt_has_at_most_200_characters() {
        assert_eq!(excerpt(&"缓".repeat(200)), "缓".repeat(200));
        assert_eq!(excerpt(&"缓".repeat(201)), "缓".repeat(199) + "…");
        assert_eq!(
            excerpt(&"malted ".repeat(40)),
            "malted ".repeat(28).trim_end().to_owned() + "…"
        );
    }
}
