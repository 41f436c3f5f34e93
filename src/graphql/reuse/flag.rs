//! The Booleans that differ by viewer.

use std::{borrow::Cow, sync::Arc};

use async_graphql::{
    ContextSelectionSet, OutputType, Positioned, ServerResult, Value, parser::types::Field,
    registry::Registry,
};
use freshet_cache::Loader;
use futures_util::future::try_join_all;

use super::template::Piece;
use crate::{
    app::App,
    domain::relations::Relation,
    error::Result,
    graphql::{Api, scope::Scope},
};

/// No more than the smallest window of a list, so that this never needs SQL once it is cached.
const TARGETS_KEPT: u32 = 500;

/// A question about the viewer. Without a token every answer is false.
#[derive(Clone, Copy, Debug)]
pub enum Flag {
    Never,
    Has(Relation, i64),
    Is(i64),
    IsEitherOrModerates(i64, i64),
}

pub type TargetsKey = (Relation, i64);

/// The highest ids that a viewer has liked, or otherwise acted on, in descending order.
pub struct Targets(Vec<i64>);

impl Targets {
    /// `None` for an id below those that are kept.
    fn contains(&self, id: i64) -> Option<bool> {
        let found = self.0.binary_search_by(|kept| id.cmp(kept));
        (found != Err(TARGETS_KEPT as usize)).then_some(found.is_ok())
    }

    async fn load(
        api: &Api,
        loader: &Loader,
        key @ (relation, viewer_id): TargetsKey,
    ) -> Result<Arc<Self>> {
        if let Some(targets) = api.memos.targets.get(loader, &key) {
            return Ok(targets);
        }
        let recording = loader.recording();
        let ids =
            Box::pin(recording.ids(relation.cached(&api.app.cached).1, &viewer_id, TARGETS_KEPT))
                .await?;
        let (bytes, targets) = (size_of_val(&ids[..]), Arc::new(Self(ids)));
        api.memos.targets.keep(&recording, key, targets.clone(), bytes);
        Ok(targets)
    }
}

impl Flag {
    async fn answer(self, app: &App, loader: &Loader, viewer_id: i64) -> Result<bool> {
        Ok(match self {
            Self::Never => false,
            Self::Has(relation, target) => {
                loader.load(relation.cached(&app.cached).0, &(viewer_id, target)).await?.is_some()
            }
            Self::Is(id) => id == viewer_id,
            Self::IsEitherOrModerates(one, other) => {
                [one, other].contains(&viewer_id)
                    || loader
                        .load(app.cached.rows.user, &viewer_id)
                        .await?
                        .is_some_and(|it| it.moderator)
            }
        })
    }

    /// Answers a whole response's flags from one short list for each relation, where that reaches.
    /// Without a memo that list would be read for every request, and single rows cost less.
    pub async fn answer_all(
        flags: impl Iterator<Item = Self>,
        api: &Api,
        loader: &Loader,
        viewer_id: i64,
    ) -> Result<Vec<bool>> {
        let (mut answers, mut open, mut lists) =
            (Vec::new(), Vec::new(), Vec::<(Relation, Arc<Targets>)>::new());
        for flag in flags {
            let mut answer = None;
            if let Self::Has(relation, target) = flag
                && loader.can_memoise()
            {
                if lists.iter().all(|(known, _)| *known != relation) {
                    lists
                        .push((relation, Targets::load(api, loader, (relation, viewer_id)).await?));
                }
                answer = lists
                    .iter()
                    .find(|(known, _)| *known == relation)
                    .and_then(|(_, targets)| targets.contains(target));
            }
            if answer.is_none() {
                let at = answers.len();
                open.push(async move {
                    flag.answer(&api.app, loader, viewer_id).await.map(|answer| (at, answer))
                });
            }
            answers.push(answer.unwrap_or_default());
        }
        for (at, answer) in try_join_all(open).await? {
            answers[at] = answer;
        }
        Ok(answers)
    }
}

impl OutputType for Flag {
    fn type_name() -> Cow<'static, str> {
        bool::type_name()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        bool::create_type_info(registry)
    }

    async fn resolve(
        &self,
        ctx: &ContextSelectionSet<'_>,
        field: &Positioned<Field>,
    ) -> ServerResult<Value> {
        let scope = Scope::of(ctx);
        if let Some(assembly) = scope.assembly() {
            return Ok(assembly.defer(Piece::Flag(*self)));
        }
        let Some(viewer_id) = scope.viewer_id() else { return Ok(false.into()) };
        let answers =
            Self::answer_all([*self].into_iter(), scope.api(), &scope.loader, viewer_id).await;
        answers.map(|answers| answers[0]).resolve(ctx, field).await
    }
}
