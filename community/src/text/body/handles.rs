//! Keeps Markdown from reading the underscores of `@_wren_` as emphasis.
//!
//! After an `@`, only a leading underscore can open emphasis. So a handle that has one is shielded whole,
//! and any other is left to Markdown, as in `_thanks, @ada_`.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Unicode reserves it for such internal use. A backslash would not do, as it would show in code.
const STAND_IN: &str = "\u{fdd0}";
const STAND_IN_IN_ADDRESS: &str = "%EF%B7%90";

/// The HTML that `render` makes of `markdown`, with such handles as they were typed.
pub fn keeping_underscores(markdown: &str, render: impl FnOnce(&str) -> String) -> String {
    static HANDLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u:\B)@_[A-Za-z0-9_]+").expect("a pattern"));
    let has_stand_in = || markdown.contains(STAND_IN) || markdown.contains(STAND_IN_IN_ADDRESS);
    if !HANDLE.is_match(markdown) || has_stand_in() {
        return render(markdown);
    }
    let shielded = HANDLE.replace_all(markdown, |found: &Captures| found[0].replace('_', STAND_IN));
    render(&shielded).replace(STAND_IN, "_").replace(STAND_IN_IN_ADDRESS, "_")
}
