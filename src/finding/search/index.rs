//! Writes articles' documents to the search index.

use freshet_entity::{article, search_document, search_settings, search_weights};
use sea_orm::{
    ConnectionTrait, DbBackend, DbErr, EntityTrait, IntoActiveModel, QuerySelect, Value,
};

use super::{Document, replacements};
use crate::{
    database::{Tx, statement},
    error::{Error, Result},
    finding::Language,
    text::body::Format,
};

/// The id of the row of `search_settings`, and of that of `reindexing`.
pub(super) const ONLY_ROW: i32 = 1;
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
    let is_postgres = db.get_database_backend() == DbBackend::Postgres;
    let row = if is_postgres { "(?, ?, '', '', CAST(? AS TSVECTOR))" } else { "(?, ?, '', '', ?)" };
    let (mut values, mut weights) = (Vec::new(), Vec::new());
    for (article_id, it) in documents {
        values.extend([article_id.into(), it.digest().into(), (&it.terms).into()]);
        weights.push(
            search_weights::Model { article_id, weights: it.weights.clone() }.into_active_model(),
        );
    }
    let sql = format!(
        "INSERT INTO search_documents (article_id, digest, title_terms, frequent_terms, terms) VALUES {}",
        vec![row; weights.len()].join(", ")
    );
    db.execute_raw(statement(db, &sql, values)).await?;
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
    let ids = Vec::from_iter(ids.iter().map(i64::to_string)).join(", ");
    Ok(outdated(db, &format!("id IN ({ids}) AND published_at IS NOT NULL"), []).await?.0)
}

/// Of the next few articles, those whose document is not what their text gives, and the last of all.
pub async fn outdated_after(db: &impl ConnectionTrait, id: i64) -> Result<(Vec<i64>, Option<i64>)> {
    outdated(db, &format!("id > ? ORDER BY id LIMIT {ARTICLES_AT_ONCE}"), [id.into()]).await
}

async fn outdated<const N: usize>(
    db: &impl ConnectionTrait,
    selection: &str,
    values: [Value; N],
) -> Result<(Vec<i64>, Option<i64>)> {
    let sql = format!(
        "SELECT id, title, body, body_is_html, (SELECT digest FROM search_documents JOIN search_weights USING (article_id) \
         WHERE article_id = id) FROM articles WHERE {selection}"
    );
    let language = language(db).await?;
    let rows = db.query_all_raw(statement(db, &sql, values)).await?;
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
