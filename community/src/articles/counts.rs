//! Keeps the counts of published articles, by author and by tag.

use std::collections::BTreeMap;

use freshet_entity::{tag, user};
use freshet_host::{Result, Tx};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, ExprTrait, sea_query::OnConflict};

use super::{changes, state::PublicationState};
use crate::app::add_to;

/// Takes one author's articles out of the counts.
pub async fn uncount(tx: &Tx, articles: &[PublicationState]) -> Result<()> {
    count_each(tx, articles, -1).await
}

/// Adds `change` to the counts for each of one author's articles that is published.
pub async fn count_each(tx: &Tx, articles: &[PublicationState], change: i32) -> Result<()> {
    let published: Vec<_> =
        articles.iter().filter(|it| it.published_at.is_some()).map(|it| (it, change)).collect();
    if let Some((first, _)) = published.first() {
        count_for_author(tx, first.author_id, change * published.len() as i32).await?;
    }
    count_tags(tx, published).await?;
    changes::place_own(tx, articles.iter().map(|it| it.id)).await
}

/// This takes the author's lock.
pub async fn count_for_author(tx: &Tx, author_id: i64, change: i32) -> Result<()> {
    let author = user::Column::Id.eq(author_id);
    Ok(add_to::<user::Entity>(tx, user::Column::ArticleCount, change, author).await.map(drop)?)
}

pub async fn count_tags(
    tx: &Tx,
    changes: impl IntoIterator<Item = (&PublicationState, i32)>,
) -> Result<()> {
    // In the order of their names, so that two publications cannot deadlock.
    let mut by_tag = BTreeMap::<String, i32>::new();
    for (state, change) in changes {
        for name in serde_json::from_str::<Vec<String>>(&state.tags).unwrap_or_default() {
            *by_tag.entry(name).or_default() += change;
        }
    }
    for (name, change) in by_tag.into_iter().filter(|(_, change)| *change != 0) {
        let mut or_add = OnConflict::column(tag::Column::Name);
        or_add.value(tag::Column::ArticleCount, tag::Column::ArticleCount.into_expr().add(change));
        let row = tag::ActiveModel { name: Set(name), article_count: Set(Ord::max(change, 0)) };
        tag::Entity::insert(row).on_conflict(or_add).exec_without_returning(tx).await?;
    }
    Ok(())
}
