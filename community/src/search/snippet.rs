//! The passage of a body that best shows why it matched.

use std::ops::Range;

use foldhash::HashMap;
use freshet_cache::{Catalog, Loader, Rows};
use freshet_entity::article;
use freshet_host::{Error, Result};
use unicode_segmentation::UnicodeSegmentation;

use super::clause::Clause;
use crate::{
    articles::ArticleMarkup,
    result_cache::ConcurrencyLimit,
    text::{
        body::{Format, PlainText},
        segmentation,
        stemming::Language,
    },
};

/// In characters, as is the next.
const LENGTH: usize = 200;
/// How much comes before the first match.
const LEAD: usize = 40;
/// How far a cut moves to fall between two words.
const LONGEST_WORD: usize = 20;

pub struct SnippetCache {
    text: Rows<i64, String>,
    limit: ConcurrencyLimit,
}

/// Some characters of the text, and the place of the clause that they satisfy.
type Match = (Range<usize>, usize);

impl SnippetCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        let plain = |it: ArticleMarkup| PlainText::new(&it.body, Format::of(it.body_is_html)).whole;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            text: catalog.computed_rows("article_text", [article::Column::Id], plain),
            limit: ConcurrencyLimit::new(cores),
        }
    }

    pub async fn of_articles(
        &self,
        loader: &Loader,
        ids: &[i64],
        query: &str,
        language: Language,
    ) -> Result<Vec<String>> {
        let clauses = Clause::all(query, language, true)?;
        let texts = loader.load_many(self.text, ids).await?;
        let cut = move || {
            texts
                .iter()
                .map(|it| snippet(it.as_deref().map_or("", String::as_str), &clauses, language))
                .collect()
        };
        let _turn = self.limit.enter().await?;
        tokio::task::spawn_blocking(cut).await.map_err(|_| Error::BUSY)
    }
}

fn snippet(text: &str, clauses: &[Clause], language: Language) -> String {
    let (characters, matches) = (Vec::from_iter(text.chars()), matches(text, clauses, language));
    let is_space = |at: &usize| characters[*at] == ' ';
    let first = best_start(&matches, clauses.len());
    let start = first.saturating_sub(LEAD).min(characters.len().saturating_sub(LENGTH));
    let start = (start..first)
        .take(LONGEST_WORD)
        .find(is_space)
        .filter(|_| start > 0)
        .map_or(start, |at| at + 1);
    let end = match start + LENGTH {
        end if end >= characters.len() => characters.len(),
        end => (end - LONGEST_WORD..=end).rfind(is_space).unwrap_or(end),
    };

    let mut shown: Vec<_> = characters[start..end].iter().map(|c| (*c, false)).collect();
    for at in matches.into_iter().flat_map(|(range, _)| range.start.max(start)..range.end.min(end))
    {
        let (_, is_marked) = &mut shown[at - start];
        *is_marked = true;
    }
    let html = shown.chunk_by(|(_, a), (_, b)| a == b).map(|run| {
        let text = String::from_iter(run.iter().map(|(c, _)| c));
        let escaped = html_escape::encode_quoted_attribute(&text);
        if matches!(run, [(_, true), ..]) {
            format!("<mark>{escaped}</mark>")
        } else {
            escaped.into_owned()
        }
    });
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    format!(
        "{}{}{}",
        ellipsis(start > 0),
        String::from_iter(html),
        ellipsis(end < characters.len())
    )
}

/// In the order of the text. The last word counts as unfinished only if nothing matches it whole.
fn matches(text: &str, clauses: &[Clause], language: Language) -> Vec<Match> {
    // For each byte of `lowered`, the characters that it comes from.
    let (mut lowered, mut origins, mut at) = (String::new(), Vec::new(), 0);
    for grapheme in text.graphemes(true) {
        let end = at + grapheme.chars().count();
        lowered += &segmentation::lower(grapheme);
        origins.resize(lowered.len(), at..end);
        at = end;
    }

    let (mut whole, mut begun, mut verdicts) = (Vec::new(), Vec::new(), HashMap::default());
    for word in segmentation::of_document(&lowered) {
        let (clause, is_begun) = *verdicts.entry(word).or_insert_with(|| {
            let forms = language.forms(word);
            let begins = |start: &String| forms.iter().any(|it| it.starts_with(start));
            let clause = clauses.iter().position(|it| it.forms.iter().any(|it| forms.contains(it)));
            (clause, clauses.last().is_some_and(|it| it.prefix.as_ref().is_some_and(begins)))
        });
        let offset = word.as_ptr().addr() - lowered.as_ptr().addr();
        let range = origins[offset].start..origins[offset + word.len() - 1].end;
        match clause {
            Some(clause) => whole.push((range, clause)),
            None if is_begun => begun.push((range, clauses.len() - 1)),
            None => {}
        }
    }
    if whole.iter().all(|(_, clause)| clause + 1 < clauses.len()) {
        whole.extend(begun);
    }
    whole.sort_by_key(|(range, _)| range.start);
    whole
}

/// Where the first stretch begins that satisfies the most clauses.
fn best_start(matches: &[Match], clauses: usize) -> usize {
    let (mut counts, mut distinct, mut next) = (vec![0; clauses], 0, 0);
    let (mut most, mut start) = (0, 0);
    for (range, clause) in matches {
        let reach = range.start + LENGTH - LEAD - LONGEST_WORD;
        while let Some((_, clause)) = matches.get(next).filter(|(it, _)| it.start < reach) {
            distinct += usize::from(counts[*clause] == 0);
            counts[*clause] += 1;
            next += 1;
        }
        if distinct > most {
            (most, start) = (distinct, range.start);
        }
        counts[*clause] -= 1;
        distinct -= usize::from(counts[*clause] == 0);
    }
    start
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn cut(text: &str, query: &str) -> String {
        let language = "english".parse().unwrap();
        snippet(text, &Clause::all(query, language, true).unwrap(), language)
    }

    #[test]
    fn it_marks_the_forms_that_search_finds_and_escapes_the_rest() {
        for (text, query, expected) in [
            (
                "Two Qubits <b>& one qubit",
                "qubit",
                "Two <mark>Qubits</mark> &lt;b&gt;&amp; one <mark>qubit</mark>",
            ),
            ("In Łódź, ＩＰＡ", "lodz ipa", "In <mark>Łódź</mark>, <mark>ＩＰＡ</mark>"),
            ("我们用缓存加速", "缓存加", "我们用<mark>缓存加</mark>速"),
            ("서울에서", "서울", "<mark>서울</mark>에서"),
            ("Since v1.2.3", "1.2.3", "Since v<mark>1.2.3</mark>"),
            ("A catalogue", "cat", "A <mark>catalogue</mark>"),
            ("A cat, a catalogue", "cat", "A <mark>cat</mark>, a catalogue"),
            ("Nothing", "", "Nothing"),
        ] {
            assert_eq!(cut(text, query), expected);
        }
    }

    #[test]
    fn it_shows_where_most_of_the_words_are() {
        let filler = "and so on ".repeat(40);
        let found = cut(&format!("stout {filler}a dark stout {filler}"), "stout dark");
        assert!(found.starts_with('…') && found.ends_with('…'), "{found}");
        assert!(found.contains("on a <mark>dark</mark> <mark>stout</mark> and"), "{found}");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_is_always_a_short_part_of_the_text(text in r"(\PC|[a<& 缓서㎡İ]){0,400}", query in r"(\PC|[a缓서m]){0,4}") {
            let bare = cut(&text, &query).replace("<mark>", "").replace("</mark>", "");
            prop_assert!(!bare.contains('<'));
            let plain = html_escape::decode_html_entities(&bare);
            prop_assert!(text.contains(plain.trim_matches('…')) && plain.chars().count() <= LENGTH + 2);
        }
    }
}
