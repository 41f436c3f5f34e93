//! Hides articles, and shows them again exactly as they were.
//!
//! A hidden article's date moves from `published_at` to another column. So every list, total, feed,
//! search and webhook treats it as they do a draft, and none can forget to ask whether it is hidden.

use freshet_entity::{article, user};
use freshet_host::{Result, Tx};
use sea_orm::{ActiveValue::Set, EntityTrait};

use super::{
    counts::count_each,
    state::{PublicationState, lock_author, update_unversioned},
};
use crate::{app::HidingCause, search_index};

/// For one author's locked articles, each published or hidden. Returns whether any has changed.
pub async fn set_hidden(
    tx: &Tx,
    articles: &[PublicationState],
    cause: HidingCause,
    is_hidden: bool,
) -> Result<bool> {
    let Some(first) = articles.first() else { return Ok(false) };
    lock_author(tx, first.author_id).await?;
    let (mut moved, mut has_changed) = (Vec::new(), false);
    for article in articles {
        // An outside writer may have published it since it was hidden.
        let before = if article.is_hidden() { article.hidden_by } else { 0 };
        let hidden_by = cause.set(before, is_hidden);
        let date = article.public_date().or(article.hidden_published_at);
        let changes = article::ActiveModel {
            hidden_by: Set(hidden_by),
            hidden_published_at: Set(date.filter(|_| hidden_by != 0)),
            ..article.dated(date.filter(|_| hidden_by == 0)).date_columns()
        };
        update_unversioned(tx, article.id, changes).await?;
        has_changed |= hidden_by != before;
        if article.is_hidden() != (hidden_by != 0 && date.is_some()) {
            moved.push(article.dated(date));
        }
    }
    if !is_hidden {
        search_index::refresh(tx, &Vec::from_iter(moved.iter().map(|it| it.id))).await?;
    }
    count_each(tx, &moved, if is_hidden { -1 } else { 1 }).await?;
    Ok(has_changed)
}

/// For an article that has just been published and counted, which has locked its author. Without this:
///
/// 1. An article is scheduled, or its author's mutation is admitted.
/// 2. The author is suspended, and the sweep hides all that is public.
/// 3. The article is published.
pub async fn hide_if_author_is(tx: &Tx, article: &PublicationState) -> Result<bool> {
    let author = user::Entity::find_by_id(article.author_id).one(tx).await?;
    match author.is_some_and(|it| it.content_hidden) {
        true => set_hidden(tx, std::slice::from_ref(article), HidingCause::Suspension, true).await,
        false => Ok(false),
    }
}
