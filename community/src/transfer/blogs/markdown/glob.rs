//! The patterns for paths in generators' configuration, whose dialects differ in what `*` spans.

use anyhow::{Context, Result};
use regex::Regex;

#[derive(Clone)]
pub struct Glob(Regex);

impl Glob {
    /// Only `**` spans a slash, as in Hugo and Astro.
    pub fn by_names(pattern: &str) -> Result<Self> {
        Self::new(pattern, "[^/]")
    }

    /// `*` spans slashes too, as in Jekyll and Zola.
    pub fn by_characters(pattern: &str) -> Result<Self> {
        Self::new(pattern, ".")
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(path)
    }

    /// Whether it matches the path or a folder on it.
    pub fn covers(&self, path: &str) -> bool {
        self.matches(path) || path.match_indices('/').any(|(at, _)| self.matches(&path[..at]))
    }

    fn new(pattern: &str, any: &str) -> Result<Self> {
        let (mut regex, mut rest, mut open_braces) = (String::new(), pattern, 0);
        while let Some(next) = rest.chars().next() {
            let (piece, length) = match next {
                '*' if rest.starts_with("**/") => ("(?:.*/)?".to_owned(), 3),
                '*' if rest.starts_with("**") => (".*".to_owned(), 2),
                '*' => (format!("{any}*"), 1),
                '?' => (any.to_owned(), 1),
                '[' if rest.contains(']') => {
                    let class = rest.split_inclusive(']').next().unwrap_or(rest);
                    (class.replacen("[!", "[^", 1), class.len())
                }
                '{' => {
                    open_braces += 1;
                    ("(?:".to_owned(), 1)
                }
                ',' if open_braces > 0 => ("|".to_owned(), 1),
                '}' if open_braces > 0 => {
                    open_braces -= 1;
                    (")".to_owned(), 1)
                }
                other => (regex::escape(other.encode_utf8(&mut [0; 4])), other.len_utf8()),
            };
            regex += &piece;
            rest = &rest[length..];
        }
        let regex = Regex::new(&format!("(?i)^(?:{regex})$")).ok();
        regex.map(Self).with_context(|| format!("the pattern {pattern:?} has an unclosed bracket"))
    }
}

#[cfg(test)]
mod tests {
    use super::Glob;

    #[test]
    fn a_star_spans_a_slash_only_in_some_dialects() {
        for (pattern, path, by_names, by_characters) in [
            ("/posts/*", "/posts/a", true, true),
            ("/posts/*", "/posts/a/b", false, true),
            ("{/posts,/posts/**}", "/posts/a/b", true, true),
            ("**/[!_]*.{md,mdx}", "a.mdx", true, true),
            ("**/[^_]*.md", "_a.md", false, false),
            ("a.md", "a-md", false, false),
        ] {
            let globs = [Glob::by_names(pattern), Glob::by_characters(pattern)];
            let found = globs.map(|glob| glob.unwrap().matches(path));
            assert_eq!(found, [by_names, by_characters], "{pattern} on {path}");
        }
    }
}
