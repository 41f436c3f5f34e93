//! An article's name in addresses. Only the number at its end finds it, so old slugs need no table.

use super::words;

const MOST_WORDS: usize = 12;
const LONGEST_WORD: usize = 30;

pub fn make(title: &str, id: i64) -> String {
    let folded = words::fold(title).replace(['\'', '’'], "");
    let words = folded
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(MOST_WORDS);
    words
        .map(|word| word.chars().take(LONGEST_WORD).collect())
        .chain([id.to_string()])
        .collect::<Vec<String>>()
        .join("-")
}

pub fn article_id(slug: &str) -> Option<i64> {
    slug.rsplit('-').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_has_the_words_of_the_title_and_leads_back() {
        for (title, slug) in [
            ("What's a Märzen, 2016?", "whats-a-marzen-2016-7"),
            ("缓存 / C++", "缓存-c-7"),
            ("???", "7"),
        ] {
            assert_eq!((make(title, 7).as_str(), article_id(slug)), (slug, Some(7)));
        }
    }
}
