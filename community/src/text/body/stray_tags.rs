//! Keeps what only looks like a tag, as in `Vec<String>` or `use a <div> here`. A comment has no preview, so its
//! writer would not see that the sanitiser drops it.

use std::{borrow::Cow, sync::LazyLock};

use foldhash::HashSet;
use regex::{Captures, Regex};

const NEED_NO_END: [&str; 15] = [
    "area", "br", "col", "dd", "dt", "hr", "img", "input", "li", "p", "source", "td", "th", "tr",
    "track",
];

/// Escapes each start tag whose element is never ended. The result has yet to be sanitised.
pub fn as_text(html: &str) -> Cow<'_, str> {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("<(/?)([A-Za-z][A-Za-z0-9-]*)[^<>]*>").expect("a pattern"));
    let tags = TAG.captures_iter(html).map(|tag| tag.extract());
    let ended: HashSet<_> =
        tags.filter_map(|(_, [slash, name])| (slash == "/").then_some(name)).collect();
    TAG.replace_all(html, |tag: &Captures| {
        match ended.contains(&tag[2]) || NEED_NO_END.contains(&&tag[2]) {
            true => tag[0].to_owned(),
            false => html_escape::encode_text(&tag[0]).into_owned(),
        }
    })
}

#[cfg(test)]
mod tests {
    use crate::text::body::Html;

    #[test]
    fn a_comment_shows_a_stray_tag_as_it_was_typed() {
        for (typed, shown) in [
            ("Use Vec<String> here", "Use Vec&lt;String&gt; here"),
            ("Option<P>, Box<u8> or a <div>", "Option&lt;P&gt;, Box&lt;u8&gt; or a &lt;div&gt;"),
            ("<b>Bold</b><br>`Vec<T>`", "<b>Bold</b><br><code>Vec&lt;T&gt;</code>"),
            ("Not <script>alert(1)</script>run", "Not run"),
        ] {
            assert_eq!(Html::of_comment(1, typed).trim_end(), format!("<p>{shown}</p>"));
        }
    }
}
