//! What the site has already, which an import must neither repeat nor disturb.

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use freshet_cache::sql;
use freshet_entity::publication_settings;
use freshet_host::Database;
use futures_util::TryStreamExt;
use sea_orm::{ConnectionTrait, EntityTrait, StreamTrait, TryGetableMany};

use super::{post::Origin, threads::Place};
use crate::{articles::slugs, transfer::record::Id};

#[derive(Default)]
pub struct Existing {
    pub(super) users: HashMap<Origin, Id>,
    pub(super) articles: HashMap<Origin, Id>,
    pub(super) comments: HashMap<Origin, Place>,
    pub(super) handles: HashSet<String>,
    pub(super) slugs: HashSet<String>,
    pub(super) has_settings: bool,
    /// The user who is to have all the posts.
    pub(super) author: Option<Id>,
}

impl Existing {
    pub async fn read(db: Option<&Database>, author: Option<&str>) -> Result<Self> {
        let mut existing = Self::default();
        if let Some(db) = db {
            existing.fill(db, author).await?;
        }
        if let Some(handle) = author {
            existing
                .author
                .with_context(|| format!("--author: no user has the handle {handle}"))?;
        }
        Ok(existing)
    }

    async fn fill(&mut self, db: &Database, author: Option<&str>) -> Result<()> {
        let tx = &db.snapshot().await?;
        self.has_settings = publication_settings::Entity::find().one(tx).await?.is_some();
        self.slugs.extend(slugs::all_in_use(tx).await?);
        each_row(
            tx,
            "id, handle, origin FROM users",
            |(id, handle, origin): (_, String, Option<String>)| {
                if author.is_some_and(|author| author.eq_ignore_ascii_case(&handle)) {
                    self.author = Some(Id(id));
                }
                self.handles.insert(handle);
                self.users.extend(origin.as_deref().and_then(Origin::parse).zip(Some(Id(id))));
            },
        )
        .await?;
        each_row(
            tx,
            "id, origin FROM articles WHERE origin IS NOT NULL",
            |(id, origin): (_, String)| {
                self.articles.extend(Origin::parse(&origin).zip(Some(Id(id))));
            },
        )
        .await?;
        let comments = "id, parent_id, origin FROM comments WHERE origin IS NOT NULL";
        each_row(tx, comments, |(id, parent, origin): (_, Option<i64>, String)| {
            let place = Place { id: Id(id), parent: parent.map(Id) };
            self.comments.extend(Origin::parse(&origin).zip(Some(place)));
        })
        .await
    }
}

async fn each_row<T: TryGetableMany>(
    tx: &sea_orm::DatabaseTransaction,
    selection: &str,
    mut take: impl FnMut(T),
) -> Result<()> {
    let mut rows = tx
        .stream_raw(sql!("SELECT {selection}").statement(ConnectionTrait::get_database_backend(tx)))
        .await?;
    while let Some(row) = rows.try_next().await? {
        take(row.try_get_many_by_index()?);
    }
    Ok(())
}
