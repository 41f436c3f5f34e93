//! What a body points to: other sites, and users.

use std::sync::LazyLock;

use regex::Regex;

use super::{Format, format::markup, html::on_another_site, pieces, pieces::Piece};

/// The most links and embeds that it has in either format, since an edit can change that alone.
pub fn outward_links(body: &str) -> usize {
    let is_outward = |piece: &Piece| {
        let Piece::Start(element) = piece else { return false };
        let address = element.get(if &element.name == "iframe" { "src" } else { "href" });
        address.and_then(on_another_site).is_some()
    };
    let count =
        |format| pieces::split(&markup(body, format)).iter().filter(|it| is_outward(it)).count();
    count(Format::Markdown).max(count(Format::Html))
}

/// The first `most` different handles after an `@`, in lower case. Code and links mention nobody.
pub fn mentions(markdown: &str, most: usize) -> Vec<String> {
    // Chinese and Japanese put no space before or after one, so only ASCII joins it to a word.
    static MENTION: LazyLock<Regex> = LazyLock::new(|| {
        let handles = "@[A-Za-z0-9_]+(?:/@[A-Za-z0-9_]+)*";
        Regex::new(&format!(r"(?:^|[^A-Za-z0-9_@/])({handles})(@|\.[A-Za-z0-9])?"))
            .expect("a pattern")
    });
    let is_literal = |name: &str| matches!(name, "a" | "code" | "pre");
    let (mut prose, mut depth) = (String::new(), 0_usize);
    for piece in pieces::split(&markup(markdown, Format::Markdown)) {
        match &piece {
            Piece::Start(element) if is_literal(&element.name) => depth += 1,
            Piece::End(name) if is_literal(name) => depth = depth.saturating_sub(1),
            _ => {}
        }
        prose.push_str(match &piece {
            Piece::Text(text) if depth == 0 => text,
            _ => " ",
        });
    }
    let mut handles = Vec::new();
    // What goes on with another `@` or a domain is an address elsewhere.
    for found in MENTION.captures_iter(&prose).filter(|found| found.get(2).is_none()) {
        for handle in found[1].split('/').map(|it| it[1..].to_ascii_lowercase()) {
            if handles.len() < most && !handles.contains(&handle) {
                handles.push(handle);
            }
        }
    }
    handles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mention_is_in_prose_and_stands_apart() {
        for (text, handles) in [
            ("@Ada, **@ben_2** and (@ada).", &["ada", "ben_2"][..]),
            ("谢谢@ada的回答", &["ada"]),
            ("`@ada`\n\n    @ben\n\n[@cy](/cy)", &[]),
            ("ada@ben.example, https://example.com/@ada, @ada@example.social, @ada.example", &[]),
            ("@_wren_", &["_wren_"]),
            ("Ask @_ash and @elm_", &["_ash", "elm_"]),
            ("@__init__, *@_a_b_* or @\\_c\\_", &["__init__", "_a_b_", "_c_"]),
            ("_Thanks, @ada_ and __@ben__, not `@_cy_`", &["ada", "ben"]),
            ("@ada/@ben, not example.com/@cy", &["ada", "ben"]),
            ("@a1 @a2 @a3 @a4", &["a1", "a2", "a3"]),
        ] {
            assert_eq!(mentions(text, 3), handles, "{text}");
        }
    }

    #[test]
    fn a_link_counts_however_it_is_written() {
        let all = "[a](https://a.example) www.b.example <a href='//c.example'>c</a> [own](/own)";
        assert_eq!(outward_links(all), 3);
        assert_eq!(outward_links("    <a href='https://a.example'>code, or as HTML a link</a>"), 1);
    }
}
