//! The lists of articles that no declaration covers: filtered ones, and the rankings of a tag.
//!
//! A declared ranking would have each like look up the article's tags. These cost a like one deleted key,
//! and are cached a page at a time.

use freshet_cache::{Catalog, KeysetRange, Loader, Page, PageArgs, Ranking, sql, sql::Sql};
use freshet_entity::article::Column;
use freshet_host::Result;
use sea_orm::ConnectionTrait;

use super::filter::Filter;
use crate::{
    articles::ArticleCache,
    calendar::Millis,
    result_cache::{ConcurrencyLimit, ResultCache, ResultKey, Version},
    tags::TagCache,
};

/// An article's heat, or 0 where that does not count; when it was published; and its id.
type Position = (i64, Millis, i64);

pub struct ListingCache {
    articles: &'static ArticleCache,
    tags: &'static TagCache,
    membership: Version,
    heat: Version,
    /// With whether there are more before them, and after.
    pages: ResultCache<(Vec<Position>, bool, bool)>,
    totals: ResultCache<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Newest,
    Hottest,
}

/// The `FROM` and `WHERE` of a list, and the SQL of its positions' parts.
struct Members {
    source: Sql,
    parts: Vec<&'static str>,
}

impl ListingCache {
    pub fn declare(
        catalog: &mut Catalog,
        articles: &'static ArticleCache,
        tags: &'static TagCache,
        limit: &ConcurrencyLimit,
    ) -> Self {
        let columns = [Column::PublishedAt, Column::AuthorId, Column::Tags];
        let membership = columns
            .into_iter()
            .fold(catalog.function("filters"), |it, column| it.reads_column(column));
        Self {
            articles,
            tags,
            membership: Version::of(membership),
            heat: Version::of(catalog.function("heat").reads_column(Column::Heat)),
            pages: ResultCache::declare(catalog, "filtered_page", limit),
            totals: ResultCache::declare(catalog, "filtered_total", limit),
        }
    }

    /// Takes a declared list where there is one.
    pub async fn newest(
        &self,

        loader: &Loader,
        filter: &Filter,
        args: &PageArgs,
    ) -> Result<Page<i64>> {
        let is_dated = filter.from.or(filter.before).is_some();
        Ok(match (is_dated, filter.author_id, filter.tags.first(), filter.tags.len()) {
            (false, None, None, _) => loader.page(self.articles.newest, &(), args).await?,
            (false, Some(id), None, _) => loader.page(self.articles.by_author, &id, args).await?,
            (false, None, Some(tag), 1) => loader.page(self.tags.articles, tag, args).await?,
            _ => Box::pin(self.page(loader, filter, Order::Newest, args)).await?,
        })
    }

    pub async fn page(
        &self,
        loader: &Loader,
        filter: &Filter,
        order: Order,
        args: &PageArgs,
    ) -> Result<Page<i64>> {
        let name = format!(
            "{} {}",
            if order == Order::Hottest { "hottest" } else { "newest" },
            filter.name()
        );
        let ranking = &Ranking::<Position>::new(&name);
        let range = ranking.keyset_range(args)?;
        let membership = self.membership.get(loader).await?;
        let heat = if order == Order::Hottest { self.heat.get(loader).await? } else { 0 };

        let PageArgs { first, after, last, before, skip } = args;
        let key = ResultKey::new((&name, membership, heat, (first, after, last, before, skip)));
        let page = self.pages.get(loader, key, |db| async move {
            let page =
                ranking.page(&Members::of(filter, order).positions(&db, &range).await?, args)?;
            Ok((page.ids(), page.has_previous, page.has_next))
        });
        let count = |db| async move { Members::of(filter, Order::Newest).count(&db).await };
        let (page, total) = tokio::try_join!(
            page,
            self.totals.get(loader, ResultKey::new((filter, membership)), count)
        )?;

        let (positions, has_previous, has_next) = &page.value;
        let edges = positions.iter().map(|it @ (.., id)| (ranking.cursor(it), *id)).collect();
        Ok(Page {
            edges,
            has_previous: *has_previous,
            has_next: *has_next,
            total: total.value.into(),
        })
    }
}

impl Members {
    /// With a tag it walks that tag's index, and joins the articles only for what that lacks.
    fn of(filter: &Filter, order: Order) -> Self {
        let mut rest = filter.clone();
        let (from, [id, published_at]) = match rest.tags.pop_first() {
            None => (sql!("articles WHERE"), ["articles.id", "articles.published_at"]),
            Some(tag) => {
                let is_joined = order == Order::Hottest || rest.author_id.is_some();
                let join = if is_joined {
                    "JOIN articles ON articles.id = article_tags.article_id"
                } else {
                    ""
                };
                (
                    sql!("article_tags {join} WHERE article_tags.tag = " {tag} " AND"),
                    ["article_tags.article_id", "article_tags.published_at"],
                )
            }
        };
        let source = sql!("FROM " {from} " " {rest.condition([id, published_at])});
        // Adding nothing makes it a 64-bit number on every database.
        let heat = (order == Order::Hottest).then_some("articles.heat + 0 * articles.id");
        Self { source, parts: heat.into_iter().chain([published_at, id]).collect() }
    }

    async fn count(self, db: &impl ConnectionTrait) -> Result<u64> {
        Ok(sql!("SELECT COUNT(*) " {self.source}).one(db).await?.map_or(0, i64::cast_unsigned))
    }

    async fn positions(
        &self,
        db: &impl ConnectionTrait,
        range: &KeysetRange<Position>,
    ) -> Result<Vec<Position>> {
        let [ahead, behind] = if range.is_backward { [">", "<="] } else { ["<", ">="] };
        let mut positions = self.walk(db, range.from, ahead, range.count).await?;
        if range.from.is_some() {
            positions.extend(self.walk(db, range.from, behind, 1).await?);
        }
        Ok(positions)
    }

    /// The nearest `count` that compare so with `from`.
    async fn walk(
        &self,
        db: &impl ConnectionTrait,
        from: Option<Position>,
        comparison: &str,
        count: usize,
    ) -> Result<Vec<Position>> {
        let (parts, mut bound) = (self.parts.join(", "), Sql::default());
        let (side, unused) = (&comparison[..1], 3 - self.parts.len());
        if let Some(from) = from {
            // MySQL seeks only to the plain comparison.
            let from = &<[i64; 3]>::from(from)[unused..];
            let (first, position) = (self.parts[0], Sql::tuple(from.iter().copied()));
            bound =
                sql!("AND {first} {side}= " {from[0]} " AND ({parts}) {comparison} " {position});
        }
        let direction = if side == "<" { "DESC" } else { "ASC" };
        let order =
            Vec::from_iter(self.parts.iter().map(|it| format!("{it} {direction}"))).join(", ");
        let query = sql!("SELECT {parts} " {&self.source} " " {bound} " ORDER BY {order} LIMIT " {count as i64});
        let rows = query.rows(db).await?;
        let position = |row: &sea_orm::QueryResult| {
            let part =
                |at: usize| at.checked_sub(unused).map_or(Ok(0), |at| row.try_get_by_index(at));
            Ok((part(0)?, part(1)?, part(2)?))
        };
        rows.iter().map(position).collect()
    }
}
