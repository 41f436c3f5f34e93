//! Keeps what is served in step with the file and the tables, for as long as the server runs.
//!
//! A migration of something that the file names, or `SIGHUP`, makes a new model, with a schema and a cache of
//! its own. If none can be made, the one in use stays.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use freshet_cache::{Cache, Catalog, Options};
use freshet_graphql::{Offer, Schema, Server};
use freshet_host::{Database, Host, Purpose, jwt::Verifier};
use futures_util::future::BoxFuture;
use tokio::{
    signal::unix::Signal,
    sync::{Mutex, Notify, mpsc},
};

use super::{
    api,
    cached::{
        self, TableCache,
        access::{Tables, WritePath},
    },
    exposure,
    file::File,
    follow,
    follow::{Plan, SourceSettings, Vetting},
    indexes, model,
    model::Model,
};
use crate::{databases, install::Installation};

/// A file's schema and declarations, ready to be served.
pub struct Service {
    path: PathBuf,
    model: &'static Model,
    catalog: Catalog,
    caches: &'static [TableCache],
    schema: Schema<Tables>,
}

/// Makes the next [`Service`], and hands it to the server.
struct Reloader {
    path: PathBuf,
    settings: SourceSettings,
    options: Options,
    verifier: Option<Arc<Verifier>>,
    /// How much the backend may keep.
    memo_bytes: usize,
    rate_write: u32,
    outdated: Arc<Notify>,
}

/// What is being served, and the ends through which that is replaced.
struct Serving {
    model: &'static Model,
    cache: Cache,
    /// The bearing of the last tables that the file could not be fitted to.
    hopeless: Option<u64>,
    hangups: Signal,
    successors: mpsc::Sender<Offer<Tables>>,
}

impl Service {
    pub(crate) fn of(path: &Path, model: &'static Model, takes_tokens: bool) -> Result<Self> {
        ensure!(
            takes_tokens || !model.needs_jwts(),
            "some tables need a token; give --jwt-issuer, and --jwt-audience or --jwt-authorized-party, or name a table of tokens under [viewer]"
        );
        let (catalog, caches) = cached::declare(model);
        Ok(Self {
            path: path.to_owned(),
            model,
            catalog,
            caches,
            schema: api::schema(model, caches)?,
        })
    }

    /// What the database needs for its tables to be cached.
    pub fn installation(&self) -> Installation {
        Installation { plan: Some(Plan::of(self.model, &self.catalog)) }
    }

    /// Runs the [`installation`](Self::installation). A database that cannot be prepared is served all the same.
    pub async fn install(&self, db: &Database) {
        if let Err(error) = self.installation().run(db).await {
            tracing::warn!("could not prepare the database for caching: {error:#}");
        }
    }

    /// Serves until a signal ends it. Each of `hangups` reads the file again. With `may_repair`, triggers that a
    /// migration has outdated are put right.
    pub fn serve(
        self,
        mut host: Host,
        hangups: Signal,
        may_repair: bool,
    ) -> BoxFuture<'static, Result<()>> {
        Box::pin(async move {
            let model = self.model;
            host.banner += &format!("\n  tables:   {}", exposure::summary(model));
            host.banner += &format!("\n  writes:   {}", exposure::writes(model));
            log_advice(model);
            let settings = SourceSettings {
                db: host.db.clone(),
                url: host.url.clone(),
                migrating_command: host.migrating_command.clone(),
                may_repair,
                is_first: true,
            };
            let mut reloader = Reloader {
                path: self.path.clone(),
                settings,
                options: host.options(),
                verifier: host.verifier.clone(),
                memo_bytes: host.memo_bytes / 16,
                rate_write: host.rate_write,
                outdated: Arc::default(),
            };
            let Offer { schema, backend, cache, tabs } = reloader.offer(self).await?;
            (reloader.options, reloader.settings.is_first) =
                (reloader.options.taking_over(), false);

            let (successors, offers) = mpsc::channel(1);
            let serving =
                Serving { model, cache: cache.clone(), hopeless: None, hangups, successors };
            let state = Arc::new((reloader, Mutex::new(serving)));
            host.jobs.keep_running("serve the tables anew", &state, |state| {
                Box::pin(async {
                    let (reloader, serving) = &**state;
                    if let Err(error) = reloader.reload_when_asked(&mut *serving.lock().await).await
                    {
                        tracing::error!("{error:#}");
                    }
                })
            });
            let server = host.server(schema, backend, cache).settling().succeeded_by(offers);
            host.serve(tabs.into_iter().fold(server, Server::tab), async { Ok(()) }).await
        })
    }
}

impl Reloader {
    async fn offer(
        &self,
        Service { model, catalog, caches, schema, .. }: Service,
    ) -> Result<Offer<Tables>> {
        log_misfits(model);
        let db = self.settings.db.clone();
        let vetting = Vetting::new(model, db.pool().clone(), self.outdated.clone());
        let (plan, options) = (Plan::of(model, &catalog), self.options.clone());
        let cache = databases::of(db.backend())
            .start(&catalog, options, plan, vetting, &self.settings)
            .await?;
        let writes = WritePath { db, cache: cache.clone(), rate: self.rate_write };
        let backend = Tables::new(model, caches, writes, self.verifier.clone(), self.memo_bytes);
        Ok(Offer { schema, backend, cache, tabs: api::tour(model) })
    }

    async fn reload_when_asked(&self, serving: &mut Serving) -> Result<()> {
        let Serving { model, cache, hopeless, hangups, successors } = serving;
        let next = tokio::select! {
            _ = hangups.recv() => self.read_again(model, cache).await.context("the file in use stays"),
            () = self.outdated.notified() => self.fit_again(model, hopeless).await,
        };
        let Some(service) = next? else { return Ok(()) };
        let (next, offer) = (service.model, self.offer(service).await?);
        follow::report_retypings(&model.field_types(), &next.field_types());
        (*model, *cache) = (next, offer.cache.clone());
        let _ = successors.send(offer).await;
        tracing::info!("serving {} anew: {}", self.path.display(), exposure::summary(model));
        Ok(())
    }

    async fn read_again(&self, former: &Model, cache: &Cache) -> Result<Option<Service>> {
        let (mut file, structure) =
            (File::read(&self.path)?, databases::read_structure(&self.settings.db).await?);
        if (&file.text, &file.tour) == (&former.file.text, &former.file.tour) {
            // Log rotation sends the signal too, and that should cost no socket and no cache.
            if former.fits(&structure) && cache.status().epoch.is_some() {
                tracing::info!("{} has not changed", self.path.display());
                return Ok(None);
            }
            file = former.file.clone();
        }
        let model = model::load(&file, structure)?;
        ensure!(model.losses.len() <= former.losses.len(), "{}", model.losses.join("; "));
        let service = Service::of(&self.path, model, self.verifier.is_some())?;
        log_advice(model);
        if self.settings.may_repair {
            let db = Database::connect(&self.settings.url, Purpose::Command).await?;
            service.install(&db).await;
            db.close().await?;
        }
        Ok(Some(service))
    }

    async fn fit_again(
        &self,
        former: &Model,
        hopeless: &mut Option<u64>,
    ) -> Result<Option<Service>> {
        let structure = databases::read_structure(&self.settings.db).await?;
        let bearing = former.bearing_in(&structure);
        if bearing == former.bearing || *hopeless == Some(bearing) {
            return Ok(None);
        }
        let model = model::load(&former.file, structure);
        let service =
            model.and_then(|model| Service::of(&self.path, model, self.verifier.is_some()));
        *hopeless = service.is_err().then_some(bearing);
        service.map(Some).context(
            "nothing is cached until the file fits the tables; correct it, and send SIGHUP",
        )
    }
}

/// What an operator should hear of a file that has just been read.
fn log_advice(model: &Model) {
    for permission in exposure::permissions(model) {
        tracing::info!("{permission}");
    }
    for warning in exposure::warnings(model) {
        tracing::warn!("{warning}");
    }
    for note in model.notes_on_views() {
        tracing::warn!("{note}");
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
