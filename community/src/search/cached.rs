//! A page of results, and its cursors.

use freshet_cache::{Catalog, Loader, Page, PageArgs, Ranking, Rows};
use freshet_entity::{reindexing, search_settings};
use freshet_host::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    clause,
    clause::Clause,
    finder,
    finder::Hit,
    history::{Change, Dated, HistoryCache, Verdict},
    rarity,
    snippet::SnippetCache,
};
use crate::{
    articles::ArticleCache,
    listing::Filter,
    result_cache::{ConcurrencyLimit, ResultCache, ResultKey, with_ids},
    search_index,
    text::stemming::Language,
};

/// A cursor's score has, above these bits, a hash of the rarities that it was reckoned with.
const SCORE_BITS: u32 = 32;

pub struct SearchCache {
    language: Rows<i32, String>,
    rebuilt_until: Rows<i32, i64>,
    articles: &'static ArticleCache,
    pub snippets: SnippetCache,
    history: HistoryCache,
    counts: ResultCache<Dated<rarity::Count>>,
    hits: ResultCache<Dated<Vec<Hit>>>,
}

pub struct Search<'a> {
    pub query: &'a str,
    pub is_unfinished: bool,
    pub by_relevance: bool,
    pub filter: &'a Filter,
}

impl SearchCache {
    pub fn declare(
        catalog: &mut Catalog,
        articles: &'static ArticleCache,
        limit: &ConcurrencyLimit,
    ) -> Self {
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
            articles,
            snippets: SnippetCache::declare(catalog),
            history: HistoryCache::declare(catalog),
            counts: ResultCache::declare(catalog, "word_count", limit),
            hits: ResultCache::declare(catalog, "search", limit),
        }
    }

    pub async fn language(&self, loader: &Loader) -> Result<Language> {
        let name = loader.load(self.language, &search_index::ONLY_ROW).await?;
        Ok(name.and_then(|it| it.parse().ok()).unwrap_or_default())
    }

    /// Published articles that have every word of the query. A query without words finds none.
    pub async fn page(
        &self,

        loader: &Loader,
        search: Search<'_>,
        args: &PageArgs,
    ) -> Result<Page<i64>> {
        let Search { query, is_unfinished, by_relevance, filter } = search;
        let (language, rebuilt_until, history) = tokio::join!(
            self.language(loader),
            loader.load(self.rebuilt_until, &search_index::ONLY_ROW),
            self.history.read(loader)
        );
        let (clauses, history) = (&Clause::all(query, language?, is_unfinished)?, &history?);
        let ranking = Ranking::new(&format!(
            "search {by_relevance} {}{}",
            clause::name(clauses),
            filter.name()
        ));
        ranking.check(args)?;
        if clauses.is_empty() {
            return Ok(with_ids(ranking.page(&[], args)?, |(.., id): Hit| id));
        }

        // A rebuild changes documents without changing their articles.
        let rebuilt_until = rebuilt_until?.map(|it| *it);
        let rarities = &match by_relevance {
            true => {
                rarity::of(&self.counts, self.articles, history, clauses, rebuilt_until).await?
            }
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
            .keep(
                &self.hits,
                ResultKey::new((clauses, rarities, filter, rebuilt_until)),
                stands,
                find,
            )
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
        Ok(with_ids(ranking.page(&hits, &args)?, |(.., id)| id))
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
    ranking.cursor(hits.iter().find(|(.., it)| *it == id).unwrap_or(&as_it_was)).to_string()
}
