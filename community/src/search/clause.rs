//! What a query asks for.

use std::{collections::BTreeSet, sync::OnceLock};

use freshet_host::Result;
use serde::Serialize;

use crate::{
    dialect::interface::FullText,
    search_index::{KeyKind, LONGEST_PREFIX, SHORT_PREFIX, WeightKey, terms, weights},
    text::{
        segmentation,
        stemming::{Language, loose},
        words::fold,
    },
    validation,
};

const LONGEST_QUERY: usize = 300;

/// One word of a query, which an article must have in one of its forms.
#[derive(Serialize)]
pub struct Clause {
    word: String,
    /// The first is its stem.
    pub forms: Vec<String>,
    /// Any word that starts with this will do too.
    pub prefix: Option<String>,
    /// The longer word that it is a piece of.
    whole: Option<String>,
    #[serde(skip)]
    telling: OnceLock<Option<Vec<u32>>>,
}

impl Clause {
    /// With `is_unfinished` the last is a prefix, unless a space has ended it.
    pub fn all(query: &str, language: Language, is_unfinished: bool) -> Result<Vec<Self>> {
        validation::text("query", query, 0..=LONGEST_QUERY)?;
        let mut clauses = Vec::<Self>::new();
        let (lowered, mut last) = (segmentation::lower(query), None);
        for group in segmentation::of_query(&lowered) {
            for word in group.words {
                let mut forms = language.forms(word);
                forms.extend(group.whole.map(loose).filter(|it| !forms.contains(it)));
                let (word, whole) = (word.to_owned(), group.whole.map(str::to_owned));
                let is_new = clauses.iter().all(|it| it.word != word);
                last = is_new.then_some(clauses.len());
                clauses.extend(is_new.then_some(Self {
                    word,
                    forms,
                    prefix: None,
                    whole,
                    telling: OnceLock::new(),
                }));
            }
        }
        if let Some(at) = last.filter(|_| is_unfinished && !query.ends_with(char::is_whitespace)) {
            clauses[at].prefix = Some(loose(&clauses[at].word)).filter(|it| !it.is_empty());
        }
        Ok(clauses)
    }

    /// An article's score for it is a sum: from each group, the level of the first key that the article has.
    pub fn scored_keys(&self) -> impl Iterator<Item = Vec<WeightKey>> {
        let word = vec![KeyKind::Exact.key(&self.word), KeyKind::Form.key(&self.forms[0])];
        let prefix = |it| vec![KeyKind::Prefix.key(&format!("{it:.LONGEST_PREFIX$}"))];
        [word].into_iter().chain(self.prefix.as_ref().map(prefix))
    }

    /// An article that satisfies it has one of these. `None` if it may have none.
    pub fn telling_keys(&self) -> Option<&Vec<u32>> {
        self.telling
            .get_or_init(|| {
                Some(self.find_telling_keys()?.into_iter().map(weights::number).collect())
            })
            .as_ref()
    }

    fn find_telling_keys(&self) -> Option<Vec<WeightKey>> {
        let mut keys = Vec::from_iter(self.forms.iter().map(|it| KeyKind::Form.key(it)));
        if let Some(prefix) = &self.prefix {
            prefix.chars().nth(SHORT_PREFIX - 1)?;
            keys.push(KeyKind::Prefix.key(&format!("{prefix:.SHORT_PREFIX$}")));
        }
        // The index cannot tell very long words apart by their ends.
        Some(keys).filter(|_| !self.forms.iter().any(|it| terms::is_cut(it)))
    }

    fn terms(&self, wildcard: &str) -> Vec<String> {
        let hashed = [&self.word].into_iter().chain(&self.whole).map(|it| terms::hashed(&fold(it)));
        let prefix = self.prefix.as_ref().map(|it| terms::spelt(it) + wildcard);
        self.forms.iter().map(|it| terms::spelt(it)).chain(hashed).chain(prefix).collect()
    }
}

/// The text that asks a database's index for all the clauses.
pub fn expression(
    FullText { open, or, and, wildcard, .. }: &FullText,
    clauses: &[Clause],
) -> String {
    Vec::from_iter(clauses.iter().map(|it| format!("{open}{})", it.terms(wildcard).join(or))))
        .join(and)
}

/// Part of the name of a search's cursors, and so permanent.
pub fn name(clauses: &[Clause]) -> String {
    let words =
        clauses.iter().map(|it| it.whole.as_ref().filter(|it| !it.is_ascii()).unwrap_or(&it.word));
    let hashed: BTreeSet<_> = words.map(|it| terms::hashed(&fold(it))).collect();
    hashed.into_iter().chain(clauses.iter().find_map(|it| it.prefix.clone())).collect()
}
