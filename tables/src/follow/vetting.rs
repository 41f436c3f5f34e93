//! Keeps anything from being cached for tables that are no longer what the model takes them for.
//!
//! A source knows cheaply that the tables' definitions may have changed: their *shape*, a number, is then
//! another. Reading the definitions can take longer than a drain may, so that is done beside the drains.

use std::{sync::Arc, time::Duration};

use freshet_cache::Pool;
use sea_orm::DbErr;
use tokio::{
    sync::{Notify, watch},
    time::{sleep, timeout},
};

use crate::{model::Model, structure::Structure};

/// How long a drain waits for a verdict, which spares the log a warning at each harmless migration.
const PATIENCE: Duration = Duration::from_millis(1500);
const RETRY_DELAY: Duration = Duration::from_millis(250);
/// A grant does not change the shape.
const REVIEW_AFTER: Duration = Duration::from_secs(30);

pub const BEING_READ: &str = "the tables' definitions have changed, and are being read again";
const OUTDATED: &str = "the tables have changed in what the --tables file names";

pub struct Vetting {
    model: &'static Model,
    db: Pool,
    outdated: Arc<Notify>,
    seen: watch::Sender<Option<u64>>,
    verdict: watch::Sender<Option<Verdict>>,
}

struct Verdict {
    shape: u64,
    objection: Option<String>,
}

impl Vetting {
    /// `outdated` is notified when the model must be made anew.
    pub fn new(model: &'static Model, db: Pool, outdated: Arc<Notify>) -> Self {
        Self {
            model,
            db,
            outdated,
            seen: watch::Sender::default(),
            verdict: watch::Sender::default(),
        }
    }

    /// Why nothing may be cached for tables of this shape.
    pub async fn objection(&self, shape: u64) -> Option<String> {
        let is_of_it = |it: &Option<Verdict>| it.as_ref().is_some_and(|it| it.shape == shape);
        if self.seen.send_if_modified(|seen| seen.replace(shape) != Some(shape)) {
            let _ = timeout(PATIENCE, self.verdict.subscribe().wait_for(is_of_it)).await;
        }
        match &*self.verdict.borrow() {
            Some(verdict) if verdict.shape == shape => verdict.objection.clone(),
            _ => Some(BEING_READ.to_owned()),
        }
    }

    /// Judges each shape that is seen. If the model still fits, `adopt` gets the definitions, and may object.
    pub async fn run<F>(&self, adopt: impl Fn(Structure) -> F)
    where
        F: Future<Output = Result<Option<String>, DbErr>>,
    {
        let mut seen = self.seen.subscribe();
        loop {
            let Some(shape) = *seen.borrow_and_update() else {
                let _ = seen.changed().await;
                continue;
            };
            let judged = async {
                let structure = Structure::read(&self.db, self.model.structure.dialect).await?;
                if self.model.fits(&structure) {
                    return adopt(structure).await;
                }
                self.outdated.notify_one();
                Ok(Some(OUTDATED.to_owned()))
            };
            match judged.await {
                Ok(objection) => {
                    let patience = if objection.is_some() { REVIEW_AFTER } else { Duration::MAX };
                    self.verdict.send_replace(Some(Verdict { shape, objection }));
                    let _ = timeout(patience, seen.changed()).await;
                }
                Err(error) => {
                    tracing::debug!(%error, "could not read the tables' definitions");
                    sleep(RETRY_DELAY).await;
                }
            }
        }
    }
}
