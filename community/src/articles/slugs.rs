//! Keeps each slug leading to one article.
//!
//! A slug is looked for among the chosen ones, then among those once chosen, and is then read for the
//! number at its end. So a chosen slug could hide one that is made from a title, and this prevents that.
//!
//! The number leads only to an article that has had a made slug. Otherwise `top-10` would find whichever
//! post of an imported blog came tenth.

use foldhash::HashMap;
use freshet_cache::{Loader, sql};
use freshet_entity::{article, former_slug};
use freshet_host::{Error, Result};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QuerySelect, Select, sea_query::Expr,
};

use super::cached::ArticleCache;
use crate::{
    access::{Caller, Right},
    text::slug,
    validation,
};

pub const TAKEN: Error = Error::Conflict { field: "slug", problem: "is another article's" };
const IDS_AT_ONCE: usize = 1000;
/// Leaves room for an id and a little more.
const LONGEST_STEM: usize = validation::LONGEST_SLUG - 30;

pub async fn find(articles: &ArticleCache, loader: &Loader, text: &str) -> Result<Option<i64>> {
    match find_chosen(articles, loader, text).await? {
        Some(id) => Ok(Some(id)),
        None => find_by_number(articles, loader, &slug::normalise(text)).await,
    }
}

/// Only among the slugs that are chosen, or once were.
pub async fn find_chosen(
    articles: &ArticleCache,
    loader: &Loader,
    text: &str,
) -> Result<Option<i64>> {
    let Ok(key) = validation::slug("slug", text) else { return Ok(None) };
    let (chosen, former) = tokio::try_join!(
        loader.load(articles.chosen_slug, &key),
        loader.load(articles.former_slug, &key)
    )?;
    Ok(chosen.or(former).map(|id| *id))
}

async fn find_by_number(
    articles: &ArticleCache,
    loader: &Loader,
    text: &str,
) -> Result<Option<i64>> {
    let Some(id) = slug::article_id(text) else { return Ok(None) };
    let Some(article) = loader.load(articles.summary, &id).await? else { return Ok(None) };
    let has_had_number =
        article.chosen_slug.is_none() || loader.load(articles.once_numbered, &id).await?.is_some();
    Ok(has_had_number.then_some(id))
}

/// Fails if `wanted` leads to an article that the caller may not edit, or any member could draw away the readers of a post's
/// old address. Call it before the write, which ends the slug's former use.
pub async fn check_free_for(
    db: &impl ConnectionTrait,
    caller: &Caller,
    wanted: &str,
) -> Result<()> {
    if caller.role.has(Right::Edit) {
        return Ok(());
    }
    let Some(id) = owner(db, wanted).await? else { return Ok(()) };
    let author = article::Entity::find_by_id(id).select_only().column(article::Column::AuthorId);
    match author.into_tuple::<i64>().one(db).await? {
        Some(author) if author != caller.user_id => Err(TAKEN),
        _ => Ok(()),
    }
}

/// Fails if `chosen` is the made slug of another article. The database refuses another's chosen one.
pub async fn check_chosen(db: &impl ConnectionTrait, id: i64, chosen: &str) -> Result<()> {
    let Some(other) = slug::article_id(chosen).filter(|other| *other != id) else { return Ok(()) };
    // With the lock, a change of its title comes wholly before this or sees this.
    match made_slugs(db, with_made_slugs([other]).lock_exclusive()).await?.pop() {
        Some((_, made)) if made == chosen => Err(TAKEN),
        _ => Ok(()),
    }
}

/// Chooses a slug for an article if the one made from its title would lead to another.
pub async fn avoid_hiding(db: &impl ConnectionTrait, id: i64) -> Result<()> {
    let Some((_, made)) = made_slugs(db, with_made_slugs([id])).await?.pop() else { return Ok(()) };
    if owner(db, &made).await?.is_none_or(|owner| owner == id) {
        return Ok(());
    }
    let stem: String = made.chars().take(LONGEST_STEM).collect();
    let mut free = format!("{stem}-{id}");
    while owner(db, &free).await?.is_some_and(|owner| owner != id) {
        free = format!("{stem}-{:x}-{id}", rand::random::<u32>());
    }
    let update = article::Entity::update_many().col_expr(article::Column::Slug, Expr::value(free));
    update.filter(article::Column::Id.eq(id)).exec(db).await?;
    Ok(())
}

/// The same for all articles, after an import.
pub async fn avoid_hiding_any(db: &impl ConnectionTrait) -> Result<()> {
    let mut by_number = HashMap::<i64, Vec<String>>::default();
    for chosen in all_chosen(db).await? {
        if let Some(number) = slug::article_id(&chosen) {
            by_number.entry(number).or_default().push(chosen);
        }
    }
    for ids in by_number.keys().copied().collect::<Vec<_>>().chunks(IDS_AT_ONCE) {
        for (id, made) in made_slugs(db, with_made_slugs(ids.iter().copied())).await? {
            if by_number[&id].contains(&made) {
                avoid_hiding(db, id).await?;
            }
        }
    }
    Ok(())
}

/// Every slug that an article has, or has had by choice.
pub async fn all_in_use(db: &impl ConnectionTrait) -> Result<Vec<String>> {
    let made = made_slugs(db, article::Entity::find().filter(article::Column::Slug.is_null()));
    Ok(made.await?.into_iter().map(|(_, made)| made).chain(all_chosen(db).await?).collect())
}

async fn all_chosen(db: &impl ConnectionTrait) -> Result<Vec<String>> {
    let chosen = "SELECT slug FROM articles WHERE slug IS NOT NULL";
    Ok(sql!("{chosen} UNION ALL SELECT slug FROM former_slugs").all(db).await?)
}

fn with_made_slugs(ids: impl IntoIterator<Item = i64>) -> Select<article::Entity> {
    article::Entity::find()
        .filter(article::Column::Id.is_in(ids))
        .filter(article::Column::Slug.is_null())
}

async fn made_slugs(
    db: &impl ConnectionTrait,
    articles: Select<article::Entity>,
) -> Result<Vec<(i64, String)>> {
    let titles = articles.select_only().columns([article::Column::Id, article::Column::Title]);
    let titles: Vec<(i64, String)> = titles.into_tuple().all(db).await?;
    Ok(titles.into_iter().map(|(id, title)| (id, slug::make(&title, id))).collect())
}

async fn owner(db: &impl ConnectionTrait, slug: &str) -> Result<Option<i64>> {
    let chosen = article::Entity::find().filter(article::Column::Slug.eq(slug));
    match chosen.select_only().column(article::Column::Id).into_tuple().one(db).await? {
        Some(id) => Ok(Some(id)),
        None => Ok(former_slug::Entity::find_by_id(slug).one(db).await?.map(|it| it.article_id)),
    }
}
