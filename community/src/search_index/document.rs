//! What the index holds of an article.

use std::{cmp::Reverse, collections::BTreeSet};

use foldhash::HashMap;
use freshet_host::{Error, Result};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    terms, weights,
    weights::{KeyKind, LONGEST_PREFIX, SHORT_PREFIX, WeightKey},
};
use crate::text::{
    body::{Format, PlainText},
    segmentation,
    stemming::Language,
};

/// PostgreSQL's text vectors end at a megabyte. Only a body of random characters has this many words.
const MOST_TERM_BYTES: usize = 900_000;
/// Text up to this many bytes is quicker to index in place than to hand to another thread.
const SHORT_TEXT: usize = 4096;

/// A word's level follows the logarithm of its share of the text. It depends on the article alone.
/// At this scale the highest share, counted for a word and for its stem, still fits in a level.
const LEVELS_PER_FACTOR_OF_E: f64 = 11.0;
const SHARE_SCALE: f64 = 300.0;
/// Added to each length, so that a body of one word is not all about it.
const PADDING_WORDS: f64 = 10.0;
/// The title counts as this many mentions, and as this share more, which tells in a long article.
const TITLE: (f64, f64) = (2.0, 0.015);

pub struct Document {
    pub terms: String,
    pub weights: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct Mentions {
    in_title: bool,
    in_body: u32,
}

impl Document {
    pub fn new(language: Language, title: &str, body: &str, format: Format) -> Self {
        let (title, body) =
            (segmentation::lower(title), segmentation::lower(&PlainText::new(body, format).whole));
        let (mut mentions, mut length) = (HashMap::<&str, Mentions>::default(), 0);
        for word in segmentation::of_document(&title) {
            mentions.entry(word).or_default().in_title = true;
        }
        for word in segmentation::of_document(&body) {
            mentions.entry(word).or_default().in_body += 1;
            length += 1;
        }
        let mut mentions = Vec::from_iter(mentions);
        mentions.sort_unstable_by_key(|(word, it)| (Reverse((it.in_title, it.in_body)), *word));

        // Frequent words come first. They have the most matches to rank, and are then found soonest.
        let (mut terms, mut bytes) = (BTreeSet::new(), 0);
        let (mut entries, mut prefixes) = (Entries::default(), Entries::default());
        let mut stems = HashMap::<WeightKey, WeightKey>::default();
        for (word, mentions) in mentions {
            let (exact, forms) = (KeyKind::Exact.key(word), language.forms(word));
            entries.add(exact, mentions);
            stems.extend(forms.first().map(|stem| (exact, KeyKind::Form.key(stem))));
            for form in forms {
                entries.add(KeyKind::Form.key(&form), mentions);
                let ends =
                    form.char_indices().map(|(at, c)| at + c.len_utf8()).take(LONGEST_PREFIX);
                for (_, end) in
                    ends.enumerate().filter(|(at, _)| mentions.in_title || at + 1 == SHORT_PREFIX)
                {
                    prefixes.add(KeyKind::Prefix.key(&form[..end]), mentions);
                }
                let term = terms::spelt(&form);
                bytes += term.len();
                terms.insert(term);
            }
            if bytes > MOST_TERM_BYTES {
                break;
            }
        }
        let levels = entries.all.iter().chain(&prefixes.all).map(|(key, own)| {
            let stem = stems.get(key).map_or(0.0, |stem| entries.get(stem).weight(length));
            (*key, (LEVELS_PER_FACTOR_OF_E * (own.weight(length) + stem)).ceil() as u8)
        });
        Self { terms: Vec::from_iter(terms).join(" "), weights: weights::pack(levels) }
    }

    /// Like `new`, but keeps a long body off the async threads.
    pub async fn prepare(
        language: Language,
        title: &str,
        body: &str,
        format: Format,
    ) -> Result<Self> {
        if body.len() <= SHORT_TEXT {
            return Ok(Self::new(language, title, body, format));
        }
        let (title, body) = (title.to_owned(), body.to_owned());
        tokio::task::spawn_blocking(move || Self::new(language, &title, &body, format))
            .await
            .map_err(|_| Error::BUSY)
    }

    pub fn digest(&self) -> i64 {
        xxh3_64_with_seed(&self.weights, xxh3_64_with_seed(self.terms.as_bytes(), 0)).cast_signed()
    }

    pub fn size(&self) -> usize {
        self.terms.len() + self.weights.len()
    }
}

impl Mentions {
    fn weight(self, length: u32) -> f64 {
        let (mentions, bonus) = if self.in_title { TITLE } else { (0.0, 0.0) };
        let share =
            (f64::from(self.in_body) + mentions) / (f64::from(length) + PADDING_WORDS) + bonus;
        (SHARE_SCALE * share.min(1.0)).ln_1p()
    }
}

/// In the order in which they were first added.
#[derive(Default)]
struct Entries {
    all: Vec<(WeightKey, Mentions)>,
    places: HashMap<WeightKey, usize>,
}

impl Entries {
    fn get(&self, key: &WeightKey) -> Mentions {
        let (_, mentions) = self.all[self.places[key]];
        mentions
    }

    fn add(&mut self, key: WeightKey, Mentions { in_title, in_body }: Mentions) {
        let place = *self.places.entry(key).or_insert_with(|| {
            self.all.push((key, Mentions::default()));
            self.all.len() - 1
        });
        let (_, mentions) = &mut self.all[place];
        mentions.in_title |= in_title;
        mentions.in_body += in_body;
    }
}
