//! Writes articles' documents to the search index.

use freshet_cache::{sql, sql::Sql};
use freshet_entity::{article, search_document, search_settings, search_weights};
use freshet_host::{Database, Error, Result, Tx};
use sea_orm::{ConnectionTrait, DbErr, EntityTrait, IntoActiveModel, QuerySelect};

use super::{Document, replacements};
use crate::{
    app::{id_list, lock_key},
    dialect,
    text::{body::Format, stemming::Language},
};

/// The id of the row of `search_settings`, and of that of `reindexing`.
pub const ONLY_ROW: i32 = 1;
const ARTICLES_AT_ONCE: usize = 200;

/// The one that documents are to be written in.
pub async fn language(db: &impl ConnectionTrait) -> Result<Language, DbErr> {
    let settings = search_settings::Entity::find_by_id(ONLY_ROW).one(db).await?;
    Ok(settings.and_then(|it| it.language.parse().ok()).unwrap_or_default())
}

pub async fn insert<'a>(
    db: &impl ConnectionTrait,
    documents: impl IntoIterator<Item = (i64, &'a Document)>,
) -> Result<(), DbErr> {
    let (dialect, mut rows, mut weights) = (dialect::of(db), Vec::new(), Vec::new());
    for (article_id, it) in documents {
        let terms = dialect.indexable(&it.terms);
        rows.push(sql!("(" {article_id} ", " {it.digest()} ", '', '', " {terms} ")"));
        weights.push(
            search_weights::Model { article_id, weights: it.weights.clone() }.into_active_model(),
        );
    }
    let columns = "article_id, digest, title_terms, frequent_terms, terms";
    sql!("INSERT INTO search_documents ({columns}) VALUES " {Sql::join(rows, ", ")})
        .execute(db)
        .await?;
    search_weights::Entity::insert_many(weights).exec_without_returning(db).await.map(drop)
}

/// Indexes an article as it now is.
pub async fn reindex(tx: &Tx, id: i64) -> Result<()> {
    let text = article::Entity::find_by_id(id).select_only().columns([
        article::Column::Title,
        article::Column::Body,
        article::Column::BodyIsHtml,
    ]);
    let Some((title, body, is_html)) =
        text.lock_exclusive().into_tuple::<(String, String, bool)>().one(tx).await?
    else {
        return Ok(());
    };
    let document =
        Document::prepare(language(tx).await?, &title, &body, Format::of(is_html)).await?;
    replacements::count_one(tx).await?;
    search_document::Entity::delete_by_id(id).exec(tx).await?;
    Ok(insert(tx, [(id, &document)]).await?)
}

/// Each in a step of its own.
pub async fn reindex_each(db: &Database, ids: Vec<i64>) -> Result<()> {
    for id in ids {
        db.step(lock_key::article(id), |tx| async move { reindex(&tx, id).await }).await?;
    }
    Ok(())
}

/// Indexes those of some locked articles whose text an outside writer has changed.
pub async fn refresh(tx: &Tx, ids: &[i64]) -> Result<()> {
    for id in outdated_among(tx, ids).await? {
        reindex(tx, id).await?;
    }
    Ok(())
}

/// Of these articles, the public ones whose document is not what their text gives.
pub async fn outdated_among(db: &impl ConnectionTrait, ids: &[i64]) -> Result<Vec<i64>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let ids = id_list(ids);
    let (outdated, _) = outdated(db, sql!("id IN ({ids}) AND published_at IS NOT NULL")).await?;
    Ok(outdated)
}

/// Of the next few articles, those whose document is not what their text gives, and the last of all.
pub async fn outdated_after(db: &impl ConnectionTrait, id: i64) -> Result<(Vec<i64>, Option<i64>)> {
    outdated(db, sql!("id > " {id} " ORDER BY id LIMIT {ARTICLES_AT_ONCE}")).await
}

async fn outdated(db: &impl ConnectionTrait, selection: Sql) -> Result<(Vec<i64>, Option<i64>)> {
    let query = sql!(
        "SELECT id, title, body, body_is_html, (SELECT digest FROM search_documents JOIN search_weights USING (article_id) \
         WHERE article_id = id) FROM articles WHERE " {selection}
    );
    let language = language(db).await?;
    let rows = query.rows(db).await?;
    let compare = move || {
        let (mut outdated, mut last) = (Vec::new(), None);
        for row in rows {
            let (id, title, body, is_html, digest): (i64, String, String, bool, Option<i64>) =
                row.try_get_many_by_index()?;
            if digest != Some(Document::new(language, &title, &body, Format::of(is_html)).digest())
            {
                outdated.push(id);
            }
            last = Some(id);
        }
        Ok((outdated, last))
    };
    tokio::task::spawn_blocking(compare).await.map_err(|_| Error::BUSY)?
}
