//! Keeps a cached answer for as long as no change of an article can alter it.
//!
//! A write clears no search. An answer is dated with the latest place in `articles::changes`, and its reader
//! looks through the changes since. Drafts are not among those, and a writer pays nothing for this.
//!
//! The date is read before the answer is computed. The other way round:
//!
//! 1. A search finds nothing.
//! 2. A match is published, and takes place 8.
//! 3. The empty answer is dated 8, and nobody looks at that change again.

use std::sync::Arc;

use freshet_cache::{Catalog, Function, Loader, Rows};
use freshet_entity::{article_change, search_weights};
use freshet_host::{Error, Result};
use sea_orm::{DatabaseConnection, EntityTrait, QueryOrder, QuerySelect};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::clause::Clause;
use crate::{
    result_cache::{KeyedResult, ResultCache, ResultKey},
    search_index::weights,
};

/// An answer that is further behind is computed anew.
const REMEMBERED: usize = 256;
/// One that is this far behind, and still right, is stored with today's date.
const REDATED_AFTER: usize = 32;

/// Its place, its article, and whether that is now public.
type Entry = (i64, i64, bool);

pub struct HistoryCache {
    /// Newest first.
    latest: Function<(), Vec<Entry>>,
    keys: Rows<i64, Vec<u32>>,
}

pub struct History<'a> {
    pub loader: &'a Loader,
    latest: Arc<Vec<Entry>>,
    keys: Rows<i64, Vec<u32>>,
}

#[derive(Serialize, Deserialize)]
pub struct Dated<V> {
    place: i64,
    pub answer: V,
}

pub struct Change {
    pub article_id: i64,
    is_public: bool,
    /// Those of its weights, if it has any.
    keys: Option<Arc<Vec<u32>>>,
}

impl HistoryCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        let keys = |it: search_weights::Model| weights::keys_in(&it.weights);
        Self {
            latest: catalog
                .function("latest_changes")
                .reads_table(article_change::Entity)
                .declare(),
            keys: catalog.computed_rows("search_keys", [search_weights::Column::ArticleId], keys),
        }
    }

    pub async fn read<'a>(&self, loader: &'a Loader) -> Result<History<'a>> {
        use article_change::{Column, Entity};
        let latest = loader.call(self.latest, &(), |db| async move {
            let latest = Entity::find().order_by_desc(Column::Place).limit(REMEMBERED as u64);
            let entries =
                latest.select_only().columns([Column::Place, Column::ArticleId, Column::IsPublic]);
            Ok::<_, Error>(entries.into_tuple().all(&db).await?)
        });
        Ok(History { loader, latest: latest.await?, keys: self.keys })
    }
}

/// What some changes mean for an answer.
pub enum Verdict<V> {
    Stands,
    /// It stands, but must be stored so if its date moves on.
    StandsAs(V),
    Ended,
}

impl History<'_> {
    pub async fn keep<V, F>(
        &self,
        results: &ResultCache<Dated<V>>,
        key: ResultKey,
        judge: impl Fn(&V, &[Change]) -> Verdict<V>,
        compute: impl Fn(DatabaseConnection) -> F,
    ) -> Result<Arc<KeyedResult<Dated<V>>>>
    where
        V: Clone + Serialize + DeserializeOwned + Send + Sync + 'static,
        F: Future<Output = Result<V>>,
    {
        let place = self.latest.first().map_or(0, |(place, ..)| *place);
        let dated = |known: Option<V>, db| {
            let computing = compute(db);
            async move {
                let answer = if let Some(answer) = known { answer } else { computing.await? };
                Ok(Dated { place, answer })
            }
        };
        let stored = results.get(self.loader, key, |db| dated(None, db)).await?;
        let behind = self.latest.partition_point(|(it, ..)| *it > stored.value.place);
        let verdict = match behind {
            0 => Verdict::Stands,
            REMEMBERED => Verdict::Ended,
            _ => judge(&stored.value.answer, &self.changes(behind).await?),
        };
        let known = match verdict {
            Verdict::Ended => None,
            _ if behind < REDATED_AFTER => return Ok(stored),
            Verdict::Stands => Some(stored.value.answer.clone()),
            Verdict::StandsAs(answer) => Some(answer),
        };
        results.get_if(self.loader, key, |it| it.place >= place, |db| dated(known, db)).await
    }

    async fn changes(&self, count: usize) -> Result<Vec<Change>> {
        let entries = &self.latest[..count];
        let keys = self
            .loader
            .load_many(self.keys, &Vec::from_iter(entries.iter().map(|(_, id, _)| *id)))
            .await?;
        Ok(entries
            .iter()
            .zip(keys)
            .map(|(&(_, article_id, is_public), keys)| Change { article_id, is_public, keys })
            .collect())
    }
}

impl Change {
    /// Whether its article, as it now is, may be among the clause's matches.
    pub fn may_satisfy(&self, clause: &Clause) -> bool {
        let has_any = |(keys, telling): (&Arc<Vec<u32>>, &Vec<u32>)| {
            telling.iter().any(|it| keys.binary_search(it).is_ok())
        };
        self.is_public && self.keys.as_ref().zip(clause.telling_keys()).is_none_or(has_any)
    }
}
