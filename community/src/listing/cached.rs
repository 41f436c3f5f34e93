//! The lists of articles that no declaration covers: filtered ones, and the rankings of a tag.
//!
//! A declared ranking would have each like look up the article's tags. These cost a like one ended version.

use freshet_cache::{
    Catalog, Loader, Page, PageArgs,
    query::{Column, CursorTag, Predicate, Query, Test},
};
use freshet_entity::{article, article_tag};
use freshet_host::Result;

use super::filter::Filter;
use crate::{articles::ArticleCache, tags::TagCache};

/// The cursors that clients hold of the newest articles start with a heat of 0, as these bytes.
const NO_HEAT: [u8; 9] = [0xfe, 0x7f, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff];

pub struct ListingCache {
    articles: &'static ArticleCache,
    tags: &'static TagCache,
    of_articles: Positions,
    of_tags: Positions,
    author_id: Column,
    heat: Column,
    tag: Column,
}

/// The columns that `articles` and `article_tags` both have.
struct Positions {
    id: Column,
    published_at: Column,
}

impl ListingCache {
    pub fn declare(
        catalog: &mut Catalog,
        articles: &'static ArticleCache,
        tags: &'static TagCache,
    ) -> Self {
        use article::Column::{AuthorId, Heat, Id, PublishedAt};
        use article_tag::Column::{ArticleId, PublishedAt as TaggedAt, Tag};
        catalog.watch([Id, PublishedAt, AuthorId, Heat], [Id; 0]);
        catalog.watch([ArticleId, TaggedAt], [Tag]);
        Self {
            articles,
            tags,
            of_articles: Positions { id: Id.into(), published_at: PublishedAt.into() },
            of_tags: Positions { id: ArticleId.into(), published_at: TaggedAt.into() },
            author_id: AuthorId.into(),
            heat: Heat.into(),
            tag: Tag.into(),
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
            _ => {
                let tag = cursor_tag("newest", filter).padded(&NO_HEAT);
                Box::pin(loader.select(&self.by_time(filter).tagged(tag), args)).await?
            }
        })
    }

    pub async fn hottest(
        &self,
        loader: &Loader,
        filter: &Filter,
        args: &PageArgs,
    ) -> Result<Page<i64>> {
        let query = self.in_articles(filter, [&self.heat]).tagged(cursor_tag("hottest", filter));
        // The tag's own index counts them sooner.
        let Page { total, .. } =
            loader.select_total::<i64>(&self.by_time(filter), &PageArgs::default())?;
        Ok(Page { total, ..loader.select(&query, args).await? })
    }

    /// With a tag it walks that tag's index, and looks at the articles only for what that lacks.
    fn by_time(&self, filter: &Filter) -> Query {
        let Some(first) = filter.tags.first() else { return self.in_articles(filter, []) };
        let others = filter.tags.iter().skip(1).map(|it| self.has_tag(&self.of_tags, it));
        let on = [(self.of_tags.id.clone(), self.of_articles.id.clone())];
        let author = filter.author_id.map(|id| Predicate::exists(on, self.author_id.equals(id)));
        let query = self.of_tags.published(filter, []).filter(self.tag.equals(first));
        others.chain(author).fold(query, Query::filter)
    }

    fn in_articles<const N: usize>(&self, filter: &Filter, first_by: [&Column; N]) -> Query {
        let tags = filter.tags.iter().map(|it| self.has_tag(&self.of_articles, it));
        let author = filter.author_id.map(|id| self.author_id.equals(id));
        tags.chain(author).fold(self.of_articles.published(filter, first_by), Query::filter)
    }

    fn has_tag(&self, outer: &Positions, tag: &str) -> Predicate {
        Predicate::exists([(outer.id.clone(), self.of_tags.id.clone())], self.tag.equals(tag))
    }
}

impl Positions {
    /// Those in the filter's range of time, newest first.
    fn published<const N: usize>(&self, filter: &Filter, first_by: [&Column; N]) -> Query {
        let Self { id, published_at } = self;
        let order = first_by.into_iter().chain([published_at]).map(Column::desc);
        let range = [
            Some(published_at.passes(Test::NotNull)),
            filter.from.map(|from| published_at.is_at_least(from)),
            filter.before.map(|before| published_at.is_below(before)),
        ];
        range.into_iter().flatten().fold(Query::new([id.desc()]).order_by(order), Query::filter)
    }
}

fn cursor_tag(order: &str, filter: &Filter) -> CursorTag {
    CursorTag::new(&format!("{order} {}", filter.name()), &())
}
