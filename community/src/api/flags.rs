//! The Booleans that differ by viewer.

use std::sync::Arc;

use freshet_cache::{Loader, Memo};
use freshet_host::Result;
use futures_util::future::try_join_all;

use crate::{
    access::{Caller, Right},
    app::{App, Relation},
};

/// No more than the smallest window of a list, so that this never needs SQL once it is cached.
const TARGETS_KEPT: u32 = 500;
/// Without a memo they are read for every request.
const TARGETS_READ: u32 = 100;

/// A question about the viewer. Without a token every answer is false.
#[derive(Clone, Copy, Debug)]
pub enum Flag {
    Never,
    Has(Relation, i64),
    May(Right),
    /// Each of these holds the ids of those who need no role for it.
    MayEditArticle(i64),
    MayEditComment(i64),
    MayDelete(i64, i64),
}

/// The highest ids that a viewer has liked, or otherwise acted on, in descending order.
type Targets = Arc<[i64]>;

pub struct Flags(Memo<(usize, i64), Targets>);

impl Flags {
    pub fn new(bytes: usize) -> Self {
        Self(Memo::new(bytes))
    }

    pub async fn answer(
        &self,
        app: &App,
        loader: &Loader,
        viewer: &Caller,
        flags: &[Flag],
    ) -> Result<Vec<bool>> {
        let viewer_id = viewer.user_id;
        let mut relations = Vec::new();
        for flag in flags {
            if let Flag::Has(relation, _) = flag
                && !relations.contains(relation)
            {
                relations.push(*relation);
            }
        }
        let had = relations.iter().map(|&relation| {
            let ids = flags.iter().filter_map(move |flag| match flag {
                Flag::Has(asked, id) if *asked == relation => Some(*id),
                _ => None,
            });
            self.had(loader, (relation, viewer_id), ids.collect())
        });
        let had = try_join_all(had).await?;

        let answer = |flag: &Flag| match *flag {
            Flag::Never => false,
            Flag::Has(relation, id) => relations
                .iter()
                .zip(&had)
                .any(|(it, had)| *it == relation && had.binary_search(&id).is_ok()),
            _ if viewer.may_write().is_err() => false,
            Flag::May(right) => viewer.role.has(right),
            Flag::MayEditArticle(id) if id == viewer_id => {
                viewer.may_write_articles(&app.policy).is_ok()
            }
            Flag::MayEditArticle(_) => viewer.role.has(Right::Edit),
            Flag::MayEditComment(id) => id == viewer_id,
            Flag::MayDelete(one, other) => {
                [one, other].contains(&viewer_id) || viewer.role.has(Right::Delete)
            }
        };
        Ok(flags.iter().map(answer).collect())
    }

    /// Those of `ids` that the viewer has acted on, in ascending order. One short list answers for all
    /// that it reaches, where each viewer's row for each id would seldom be cached.
    async fn had(
        &self,

        loader: &Loader,
        key @ (relation, viewer_id): (Relation, i64),
        mut ids: Vec<i64>,
    ) -> Result<Vec<i64>> {
        let mut had = Vec::new();
        ids.retain(|&id| {
            let returned = loader.returned(relation.pairs, &(viewer_id, id));
            had.extend(returned.iter().flatten().map(|_| id));
            returned.is_none()
        });
        let reach = if loader.can_memoise() { TARGETS_KEPT } else { TARGETS_READ };
        let targets = if ids.is_empty() {
            Targets::default()
        } else {
            self.targets(loader, key, reach).await?
        };
        ids.retain(|id| {
            let found = targets.binary_search_by(|kept| id.cmp(kept));
            had.extend(found.is_ok().then_some(*id));
            found == Err(reach as usize)
        });
        let keys: Vec<_> = ids.iter().map(|id| (viewer_id, *id)).collect();
        let rows = loader.load_many(relation.pairs, &keys).await?;
        had.extend(ids.into_iter().zip(rows).filter_map(|(id, row)| row.map(|_| id)));
        had.sort_unstable();
        Ok(had)
    }

    async fn targets(
        &self,

        loader: &Loader,
        (relation, viewer_id): (Relation, i64),
        reach: u32,
    ) -> Result<Targets> {
        let key = (relation.targets.id(), viewer_id);
        if let Some(targets) = self.0.get(loader, &key) {
            return Ok(targets);
        }
        let recording = loader.recording();
        let targets: Targets =
            Box::pin(recording.ids(relation.targets, &viewer_id, reach)).await?.into();
        self.0.keep(&recording, key, targets.clone(), size_of_val(&*targets));
        Ok(targets)
    }
}
