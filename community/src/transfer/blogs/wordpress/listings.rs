//! Makes HTML of the code listings that highlighting plugins store as raw text.

use std::sync::LazyLock;

use foldhash::HashSet;
use html_escape::{decode_html_entities, encode_double_quoted_attribute, encode_text};
use regex::{Captures, Regex};

use super::fields::attributes;

/// Shortcodes that give their language in an attribute.
const GENERAL: &str = "cc|code|crayon|source|sourcecode";
/// SyntaxHighlighter takes the name of a language as a shortcode too.
const LANGUAGES: &str = "actionscript3|arduino|as3|bash|c|c-sharp|cf|clj|clojure|coldfusion|cpp|cs|\
    csharp|css|delphi|diff|erl|erlang|fsharp|go|golang|groovy|haskell|html|java|javafx|javascript|\
    jfx|js|jscript|json|matlab|obj-c|objc|pas|pascal|patch|perl|php|pl|plain|powershell|ps|py|\
    python|r|rails|rb|ror|ruby|scala|sh|shell|sql|swift|text|ts|tsx|typescript|vb|vbnet|xhtml|xml|\
    xslt|yaml|yml";

pub static SHORTCODE: LazyLock<Regex> = LazyLock::new(|| {
    let opening = format!(r"(?i)\[?\[(?:({GENERAL})|({LANGUAGES}))([\s=:][^\[\]]*)?\]");
    Regex::new(&opening).expect("a pattern")
});
/// The form of WP-Syntax.
static RAW_PRE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?is)<pre(\s+lang=[^<>]*)>(.*?)</pre>").expect("a pattern"));

pub fn to_html(stored: &str) -> String {
    let html = RAW_PRE.replace_all(stored, |found: &Captures| match found[2].contains("</code>") {
        true => found[0].to_owned(),
        false => listing(&found[2], &found[1], None),
    });
    without_shortcodes(&html)
}

fn without_shortcodes(html: &str) -> String {
    let lower_case = html.to_ascii_lowercase();
    let (mut output, mut copied, mut unclosed) = (String::new(), 0, HashSet::default());
    for found in SHORTCODE.captures_iter(html) {
        let (opening, language) = (found.get_match(), found.get(2).map(|it| it.as_str()));
        let name = language.unwrap_or_else(|| &found[1]);
        let closing = format!("[/{}]", name.to_ascii_lowercase());
        let is_escaped = opening.as_str().starts_with("[[");
        if opening.start() < copied || is_escaped || unclosed.contains(&closing) {
            continue;
        }
        let Some(length) = lower_case[opening.end()..].find(&closing) else {
            unclosed.insert(closing);
            continue;
        };
        let code = &html[opening.end()..][..length];
        // In `a[c] … [c]int a;[/c]` only the second one opens a listing.
        if !code.contains(opening.as_str()) || html[..opening.start()].ends_with('\n') {
            let settings = found.get(3).map_or("", |it| it.as_str());
            output.extend([&html[copied..opening.start()], &listing(code, settings, language)]);
            copied = opening.end() + length + closing.len();
        }
    }
    output + &html[copied..]
}

fn listing(code: &str, settings: &str, language: Option<&str>) -> String {
    let settings = attributes(settings);
    let language = language.or(settings.get("language").or(settings.get("lang")).copied());
    let class = language.map(|it| {
        format!(r#" class="language-{}""#, encode_double_quoted_attribute(&it.to_lowercase()))
    });
    let code = decode_html_entities(code.trim_matches('\n'));
    // As entities, its brackets cannot be taken for shortcodes.
    let code = encode_text(&code).replace('[', "&#91;");
    format!("<pre><code{}>{code}</code></pre>", class.unwrap_or_default())
}
