//! The sitemap: the front page, and each public article. They are read in *parts*, by the order of their ids.

use std::sync::Arc;

use askama::Template;
use freshet_cache::{Catalog, Function, Loader};
use freshet_entity::article::{Column, Entity};
use freshet_host::{Error, Result};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::{
    addresses,
    reading::Reading,
    responses::{Answer, xml},
};
use crate::{articles, calendar, calendar::Millis, text::slug};

/// What the protocol allows in one file.
const MOST_ADDRESSES: usize = 50_000;
const PART_SIZE: usize = 5000;
const XML: &str = "application/xml; charset=utf-8";

/// Each path, with when it last changed.
type Part = Vec<(String, Millis)>;

pub struct SitemapCache {
    /// How many articles are public, and the id that each part starts with.
    outline: Function<(), (usize, Vec<i64>)>,
    part: Function<i64, Part>,
}

#[derive(Template)]
#[template(path = "sitemap.xml")]
struct Addresses<'a> {
    origin: &'a str,
    has_front_page: bool,
    parts: Vec<Arc<Part>>,
}

#[derive(Template)]
#[template(path = "sitemap_index.xml")]
struct Index<'a> {
    origin: &'a str,
    parts: usize,
}

impl SitemapCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        use Column::{IsPage, PagePublishedAt, PublishedAt, Slug, Title, UpdatedAt};
        let outline = catalog
            .function("sitemap")
            .reads_column(PublishedAt)
            .reads_column(PagePublishedAt)
            .declare();
        let columns = [PublishedAt, PagePublishedAt, IsPage, Slug, Title, UpdatedAt];
        let part = columns
            .into_iter()
            .fold(catalog.function("sitemap_part"), |it, column| it.reads_column(column));
        Self { outline, part: part.declare() }
    }

    async fn outline(&self, loader: &Loader) -> Result<Arc<(usize, Vec<i64>)>> {
        let find = |db| async move {
            // Each date has an index of its own, which one statement for both would not use.
            let mut ids = Vec::<i64>::new();
            for date in [Column::PublishedAt, Column::PagePublishedAt] {
                let public =
                    Entity::find().filter(date.is_not_null()).select_only().column(Column::Id);
                ids.extend(public.into_tuple::<i64>().all(&db).await?);
            }
            ids.sort_unstable();
            Ok::<_, Error>((ids.len(), ids.into_iter().step_by(PART_SIZE).collect()))
        };
        loader.call(self.outline, &(), find).await
    }

    async fn part(&self, loader: &Loader, first_id: i64) -> Result<Arc<Part>> {
        let find = |db| async move {
            let public =
                Entity::find().filter(articles::is_public()).filter(Column::Id.gte(first_id));
            let columns =
                [Column::Id, Column::Title, Column::Slug, Column::IsPage, Column::UpdatedAt];
            let rows = public
                .order_by_asc(Column::Id)
                .limit(PART_SIZE as u64)
                .select_only()
                .columns(columns);
            let address = |(id, title, chosen, is_page, updated_at): (
                i64,
                String,
                Option<String>,
                bool,
                Millis,
            )| {
                (
                    addresses::of_article(
                        &chosen.unwrap_or_else(|| slug::make(&title, id)),
                        is_page,
                    ),
                    updated_at,
                )
            };
            Ok::<_, Error>(rows.into_tuple().all(&db).await?.into_iter().map(address).collect())
        };
        loader.call(self.part, &first_id, find).await
    }
}

impl Reading {
    /// The whole, or an index if that would be too long. Parts are numbered from 1, and one that there is not gives `None`.
    pub async fn sitemap(&self, part: Option<usize>) -> Result<Option<Answer>> {
        let (cache, loader) = (self.caches.sitemap, self.cx.loader());
        let origin = self.build.url.as_str().trim_end_matches('/');
        let (count, starts) = &*cache.outline(loader).await?;
        let starts = match part {
            None if *count >= MOST_ADDRESSES => {
                return Ok(Some(xml(XML, &Index { origin, parts: starts.len() })));
            }
            None => starts,
            Some(number @ 1..) if number <= starts.len() => &starts[number - 1..number],
            Some(_) => return Ok(None),
        };
        let mut parts = Vec::new();
        for first_id in starts {
            parts.push(cache.part(loader, *first_id).await?);
        }
        Ok(Some(xml(XML, &Addresses { origin, has_front_page: part <= Some(1), parts })))
    }
}

impl Addresses<'_> {
    fn time(at: &Millis) -> String {
        calendar::format_instant(*at)
    }
}
