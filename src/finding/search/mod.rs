//! Full-text search.
//!
//! The database's own index finds the matches, by *terms* that its stemming, stop words and syntax cannot
//! touch. Each match is scored from its article's *weights*, so all databases give the same results.
//!
//! | module | job |
//! | --- | --- |
//! | `finder`, `rarity` | the SQL of a search; how much each of its words counts |
//! | `history` | keeps a cached answer for as long as no change of an article can alter it |
//! | `index`, `rebuild` | writes articles' documents; writes them all anew |
//! | `replacements` | keeps a search on MySQL from missing a document that is being written anew |
//! | `clause`, `document` | what a query asks for, and what an article has |
//! | `terms`, `weights` | how both are spelt for the database |

mod clause;
mod document;
mod finder;
mod history;
pub mod index;
mod rarity;
pub mod rebuild;
mod replacements;
mod terms;
mod weights;

use freshet_cache::{Catalog, Loader, Page, PageArgs, Ranking, Rows};
use freshet_entity::{reindexing, search_settings};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Language,
    filter::Filter,
    shelf::{Lane, Question, Shelf},
};
use crate::{cached::Lists, error::Result};
pub use clause::Clause;
pub use document::Document;
use finder::Hit;
use history::{Change, Dated, Verdict};

/// A cursor's score has, above these bits, a hash of the rarities that it was reckoned with.
const SCORE_BITS: u32 = 32;

pub struct Cached {
    language: Rows<i32, String>,
    rebuilt_until: Rows<i32, i64>,
    history: history::Cached,
    counts: Shelf<Dated<rarity::Count>>,
    hits: Shelf<Dated<Vec<Hit>>>,
}

pub struct Search<'a> {
    pub query: &'a str,
    pub is_unfinished: bool,
    pub by_relevance: bool,
    pub filter: &'a Filter,
}

impl Cached {
    pub fn declare(catalog: &mut Catalog, lane: &Lane) -> Self {
        Self {
            language: catalog.computed_rows(
                "language",
                [search_settings::Column::Id],
                |it: search_settings::Model| it.language,
            ),
            rebuilt_until: catalog.computed_rows(
                "reindexing",
                [reindexing::Column::Id],
                |it: reindexing::Model| it.after_id,
            ),
            history: history::Cached::declare(catalog),
            counts: Shelf::declare(catalog, "word_count", lane),
            hits: Shelf::declare(catalog, "search", lane),
        }
    }

    pub async fn language(&self, loader: &Loader) -> Result<Language> {
        let name = loader.load(self.language, &index::ONLY_ROW).await?;
        Ok(name.and_then(|it| it.parse().ok()).unwrap_or_default())
    }

    /// Published articles that have every word of the query. A query without words finds none.
    pub async fn page(
        &self,
        lists: &Lists,
        loader: &Loader,
        search: Search<'_>,
        args: &PageArgs,
    ) -> Result<Page<i64>> {
        let Search { query, is_unfinished, by_relevance, filter } = search;
        let (language, rebuilt_until, history) = tokio::join!(
            self.language(loader),
            loader.load(self.rebuilt_until, &index::ONLY_ROW),
            self.history.read(loader)
        );
        let (clauses, history) = (&Clause::all(query, language?, is_unfinished)?, &history?);
        let ranking = Ranking::new(&format!(
            "search {by_relevance} {}{}",
            clause::name(clauses),
            filter.name()
        ));
        ranking.stretch(args)?;
        if clauses.is_empty() {
            return Ok(super::with_ids(ranking.page(&[], args)?, |it: Hit| it.2));
        }

        // A rebuild changes documents without changing their articles.
        let stamp = rebuilt_until?.map(|it| *it);
        let rarities = &match by_relevance {
            true => rarity::of(&self.counts, lists, history, clauses, stamp).await?,
            false => Vec::new(),
        };
        let stands = |hits: &Vec<Hit>, changes: &[Change]| {
            let matters = |it: &Change| {
                hits.iter().any(|(.., id)| *id == it.article_id)
                    || clauses.iter().all(|clause| it.may_satisfy(clause))
            };
            if changes.iter().any(matters) { Verdict::Ended } else { Verdict::Stands }
        };
        let find = |db| async move { finder::hits(&db, clauses, rarities, filter).await };
        let found = history
            .keep(&self.hits, Question::new((clauses, rarities, filter, stamp)), stands, find)
            .await?;

        let scale = if by_relevance { 1 + (xxh3_64(rarities) >> 48).cast_signed() } else { 0 };
        let hits = Vec::from_iter(
            found
                .value
                .answer
                .iter()
                .map(|(score, at, id)| (scale << SCORE_BITS | score, *at, *id)),
        );
        let resume = |cursor: &Option<String>| {
            cursor.as_ref().map(|it| rescaled(&ranking, &hits, scale, it))
        };
        let args =
            PageArgs { after: resume(&args.after), before: resume(&args.before), ..args.clone() };
        Ok(super::with_ids(ranking.page(&hits, &args)?, |(.., id)| id))
    }
}

/// A cursor from other rarities, or from an earlier release, stands where its article now does.
fn rescaled(ranking: &Ranking<Hit>, hits: &[Hit], scale: i64, cursor: &str) -> String {
    let Some((score, at, id)) =
        ranking.read(cursor).filter(|(score, ..)| score >> SCORE_BITS != scale)
    else {
        return cursor.to_owned();
    };
    let as_it_was = (scale << SCORE_BITS | score & ((1 << SCORE_BITS) - 1), at, id);
    ranking.cursor(hits.iter().find(|it| it.2 == id).unwrap_or(&as_it_was)).to_string()
}
