//! Adds the paragraphs and line breaks that WordPress stores as bare newlines.

use std::sync::LazyLock;

use regex::Regex;

/// Elements in which a newline means no more than it does in any HTML.
pub const VERBATIM: &str =
    r"(?is:<pre\b.*?(?:</pre>|\z)|<script\b.*?(?:</script>|\z)|<style\b.*?(?:</style>|\z))";

const BLOCKS: [&str; 40] = [
    "address",
    "article",
    "aside",
    "blockquote",
    "caption",
    "col",
    "colgroup",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "header",
    "hr",
    "li",
    "nav",
    "ol",
    "p",
    "pre",
    "section",
    "summary",
    "table",
    "tbody",
    "td",
    "tfoot",
    "th",
    "thead",
    "tr",
    "ul",
];

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(r"(?s:<!--.*?(?:-->|\z))|{VERBATIM}|</?[a-zA-Z][^<>]*>");
    Regex::new(&pattern).expect("a pattern")
});

pub fn add(html: &str) -> String {
    let (mut output, mut inline, mut read) = (String::new(), String::new(), 0);
    // The element that the text since the last block tag is directly in, if that tag opened one.
    let mut holder = None;
    for tag in TAG.find_iter(html) {
        inline.push_str(&html[read..tag.start()]);
        read = tag.end();
        let tag = tag.as_str();
        let name = tag.trim_start_matches(['<', '/']).split(|c: char| !c.is_alphanumeric()).next();
        let name = name.unwrap_or_default().to_lowercase();
        match BLOCKS.iter().find(|block| **block == name) {
            Some(block) => {
                write_paragraphs(&std::mem::take(&mut inline), holder, &mut output);
                output.push_str(tag);
                let opens = !tag.starts_with("</") && !matches!(*block, "hr" | "pre");
                holder = opens.then_some(*block);
            }
            // A comment, or code that the sanitiser would remove.
            None if matches!(&*name, "" | "script" | "style") => {}
            None => inline.push_str(&tag.replace('\n', " ")),
        }
    }
    write_paragraphs(&(inline + &html[read..]), holder, &mut output);
    output.trim().to_owned()
}

fn write_paragraphs(inline: &str, holder: Option<&str>, output: &mut String) {
    let lines: Vec<_> = inline.split('\n').map(str::trim_ascii).collect();
    let paragraphs = lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty());
    let paragraphs: Vec<_> = paragraphs.map(with_breaks).collect();
    match (holder, &paragraphs[..]) {
        (_, []) => output.push_str(if inline.is_empty() { "" } else { "\n" }),
        (Some("p"), _) => output.push_str(&paragraphs.join("</p>\n<p>")),
        (Some(holder), [only]) if holder != "blockquote" => output.push_str(only),
        _ => output.extend(paragraphs.iter().map(|it| format!("\n<p>{it}</p>\n"))),
    }
}

fn with_breaks(lines: &[&str]) -> String {
    let mut paragraph = String::new();
    for line in lines {
        let is_broken = ["<br>", "<br/>", "<br />"].iter().any(|tag| paragraph.ends_with(tag));
        if !paragraph.is_empty() {
            paragraph.push_str(if is_broken { "\n" } else { "<br>\n" });
        }
        paragraph.push_str(line);
    }
    paragraph
}

#[cfg(test)]
mod tests {
    #[test]
    fn newlines_become_paragraphs_and_breaks_only_in_text() {
        for (stored, shown) in [
            (
                "One\ntwo<br />\nthree\n\n<!--more-->\n\nFour",
                "<p>One<br>two<br />three</p><p>Four</p>",
            ),
            (
                "<ul>\n<li>a</li>\n<li>b\n\nc</li>\n</ul>",
                "<ul><li>a</li><li><p>b</p><p>c</p></li></ul>",
            ),
            (
                "<blockquote>Said</blockquote>Then",
                "<blockquote><p>Said</p></blockquote><p>Then</p>",
            ),
            ("<h2>Head</h2>\n<a\nhref=x>Go</a>", "<h2>Head</h2><p><a href=x>Go</a></p>"),
        ] {
            assert_eq!(super::add(stored).replace('\n', ""), shown);
        }
        assert_eq!(super::add("<pre>a\n\n  <b>b</b></pre>"), "<pre>a\n\n  <b>b</b></pre>");
    }
}
