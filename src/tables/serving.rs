//! Keeps what is served in step with the file and the tables, for as long as the server runs.
//!
//! A migration of something that the file names, or `SIGHUP`, makes a new model, with a schema and a cache of
//! its own. If none can be made, the one in use stays.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result, ensure};
use freshet_cache::{Cache, Catalog, Options};
use freshet_graphql::{Offer, Schema};
use tokio::{
    signal::unix::Signal,
    sync::{Notify, mpsc},
};

use super::{
    api::{self, Tables},
    cached, exposure,
    file::File,
    follow::{self, Plan, Setting, Vetting},
    indexes,
    install::Job,
    model::{self, Model},
    structure::Structure,
};
use crate::{
    database::{Database, Purpose},
    jwt::Verifier,
};

/// All that follows from a model without the database.
pub struct Draft {
    pub model: &'static Model,
    pub plan: Plan,
    catalog: Catalog,
    schema: Schema<Tables>,
}

pub struct Publisher {
    pub path: PathBuf,
    pub setting: Setting,
    pub options: Options,
    pub verifier: Option<Arc<Verifier>>,
    pub outdated: Arc<Notify>,
}

impl Draft {
    pub fn of(model: &'static Model, takes_tokens: bool) -> Result<Self> {
        ensure!(
            takes_tokens || !model.needs_tokens(),
            "some tables need a token; give --jwt-issuer, and --jwt-audience or --jwt-authorized-party"
        );
        let (catalog, sources) = cached::declare(model);
        Ok(Self { model, plan: Plan::of(model, &catalog), catalog, schema: api::schema(sources)? })
    }

    /// A database that cannot be prepared is served all the same.
    pub async fn install(&self, db: &Database) {
        if let Err(error) = Job::Install(&self.plan).run(db).await {
            tracing::warn!("could not prepare the database for caching: {error:#}");
        }
    }
}

impl Publisher {
    pub async fn offer(
        &self,
        Draft { model, plan, catalog, schema }: Draft,
    ) -> Result<Offer<Tables>> {
        log_misfits(model);
        let db = self.setting.db.clone();
        let vetting = Vetting::new(model, db.pool().clone(), self.outdated.clone());
        let cache =
            follow::start(&catalog, self.options.clone(), plan, vetting, &self.setting).await?;
        let backend = Tables { model, db, verifier: self.verifier.clone() };
        Ok(Offer { schema, backend, cache, tabs: api::tour(model).into_iter().collect() })
    }

    /// `model` and `cache` are the ones that are being served.
    pub async fn keep_up(
        mut self,
        mut model: &'static Model,
        mut cache: Cache,
        mut hangups: Signal,
        successors: mpsc::Sender<Offer<Tables>>,
    ) {
        (self.options, self.setting.is_first) = (self.options.taking_over(), false);
        let mut hopeless = None;
        loop {
            let drafted = tokio::select! {
                _ = hangups.recv() => self.read_again(model, &cache).await.context("the file in use stays"),
                () = self.outdated.notified() => self.fit_again(model, &mut hopeless).await,
            };
            let offered = async {
                let Some(draft) = drafted? else { return Ok(()) };
                let (next, offer) = (draft.model, self.offer(draft).await?);
                follow::report_retypings(&model.field_types(), &next.field_types());
                (model, cache) = (next, offer.cache.clone());
                let _ = successors.send(offer).await;
                tracing::info!(
                    "serving {} anew: {}",
                    self.path.display(),
                    exposure::summary(model)
                );
                anyhow::Ok(())
            };
            if let Err(error) = offered.await {
                tracing::error!("{error:#}");
            }
        }
    }

    async fn read_again(&self, former: &Model, cache: &Cache) -> Result<Option<Draft>> {
        let (mut file, structure) =
            (File::read(&self.path)?, Structure::read(self.setting.db.pool()).await?);
        if file.text == former.file.text {
            // Log rotation sends the signal too, and that should cost no socket and no cache.
            if former.fits(&structure) && cache.status().epoch.is_some() {
                tracing::info!("{} has not changed", self.path.display());
                return Ok(None);
            }
            file = former.file.clone();
        }
        let model = model::load(&file, structure)?;
        ensure!(model.losses.len() <= former.losses.len(), "{}", model.losses.join("; "));
        let draft = Draft::of(model, self.verifier.is_some())?;
        log_advice(model);
        if self.setting.may_repair {
            let db = Database::connect(&self.setting.url, Purpose::Command).await?;
            draft.install(&db).await;
            db.pool().connection().close().await?;
        }
        Ok(Some(draft))
    }

    /// `hopeless` is the bearing of the last tables that the file could not be fitted to.
    async fn fit_again(&self, former: &Model, hopeless: &mut Option<u64>) -> Result<Option<Draft>> {
        let structure = Structure::read(self.setting.db.pool()).await?;
        let bearing = model::bearing_on(&former.file, &structure);
        if bearing == former.bearing || *hopeless == Some(bearing) {
            return Ok(None);
        }
        let model = model::load(&former.file, structure);
        let draft = model.and_then(|model| Draft::of(model, self.verifier.is_some()));
        *hopeless = draft.is_err().then_some(bearing);
        draft.map(Some).context(
            "nothing is cached until the file fits the tables; correct it, and send SIGHUP",
        )
    }
}

/// What an operator should hear of a file that has just been read.
pub fn log_advice(model: &Model) {
    for warning in exposure::warnings(model) {
        tracing::warn!("{warning}");
    }
    for statement in indexes::wanted(model) {
        tracing::warn!("a list has no index, and wants: {statement}");
    }
}

fn log_misfits(model: &Model) {
    for loss in &model.losses {
        tracing::error!("{loss} What needs it fails until you correct the file and send SIGHUP.");
    }
    for retyping in &model.retypings {
        tracing::warn!("{retyping}");
    }
}
