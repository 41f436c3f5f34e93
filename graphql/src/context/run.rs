//! The state of making one response, or one mutation's payload.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::SystemTime,
};

use freshet_cache::{Loader, Reads};
use parking_lot::Mutex;

use super::criterion::{Criterion, Judgements};
use crate::{
    Backend,
    client::Client,
    error::{Error, Result},
    services::{Reader, Services},
};

pub struct Run<B: Backend> {
    pub(crate) services: Arc<Services<B>>,
    pub(crate) client: Client,
    pub(crate) loader: Loader,
    /// Notes apart what patches read, so that a change to one does not end the response.
    pub(crate) patch_loader: Loader,
    /// What criteria read is no part of the response, for they are asked anew of each viewer.
    judging_loader: Loader,
    viewer: Option<B::Viewer>,
    /// Whether flags are left open, to be filled in for each viewer.
    leaves_holes: bool,
    validity: Arc<Validity<B>>,
    loaded_bytes: AtomicUsize,
}

/// For whom a response holds, and until when. The runs that go on after settling add to their first's.
struct Validity<B: Backend> {
    is_private: AtomicBool,
    judgements: Mutex<Judgements<B>>,
    expires: Mutex<Option<SystemTime>>,
    later_loaders: Mutex<Vec<Loader>>,
}

impl<B: Backend> Run<B> {
    /// With `leaves_holes` the response is made to be kept, so its loaders record what they read.
    pub(crate) fn new(
        services: &Arc<Services<B>>,
        client: &Client,
        reader: Reader<B>,
        leaves_holes: bool,
    ) -> Arc<Self> {
        let (is_private, judgements, expires, later_loaders) = Default::default();
        let validity = Arc::new(Validity { is_private, judgements, expires, later_loaders });
        Self::adding_to(validity, services, client, reader, leaves_holes)
    }

    fn adding_to(
        validity: Arc<Validity<B>>,
        services: &Arc<Services<B>>,
        client: &Client,
        Reader { loader, viewer }: Reader<B>,
        leaves_holes: bool,
    ) -> Arc<Self> {
        let branch = || if leaves_holes { loader.recording() } else { loader.clone() };
        Arc::new(Self {
            services: services.clone(),
            client: client.clone(),
            loader: branch(),
            patch_loader: branch(),
            judging_loader: loader.clone(),
            viewer,
            leaves_holes,
            validity,
            loaded_bytes: AtomicUsize::new(0),
        })
    }

    /// Goes on with a loader that shows all that has committed.
    pub(crate) async fn after_settling(&self) -> Arc<Self> {
        let Self { services, client, viewer, leaves_holes, validity, .. } = self;
        services.cache.settle().await;
        let loader = if *leaves_holes {
            let recording = services.cache.watching_loader().await.recording();
            validity.later_loaders.lock().push(recording.clone());
            recording
        } else {
            services.loader(client).await
        };
        let reader = Reader { loader, viewer: viewer.clone() };
        Self::adding_to(validity.clone(), services, client, reader, *leaves_holes)
    }

    /// What was read after each settling, or `None` where a change to that could go unseen.
    pub(crate) fn later_reads(&self) -> Vec<Option<Arc<Reads>>> {
        self.validity.later_loaders.lock().iter().map(|it| it.reads().map(Arc::new)).collect()
    }

    pub(crate) fn loader_for(&self, is_patch: bool) -> &Loader {
        if is_patch { &self.patch_loader } else { &self.loader }
    }

    /// With `judge`, the only way to the viewer. So nothing can depend on them and be shared with all.
    pub(crate) fn viewer(&self) -> Option<&B::Viewer> {
        self.validity.is_private.store(true, Relaxed);
        self.viewer.as_ref()
    }

    pub(crate) async fn judge<C: Criterion<B>>(
        &self,
        criterion: C,
    ) -> Result<C::Outcome, B::Error> {
        let judging = criterion.judge(
            self.services.backend.declared(),
            &self.judging_loader,
            self.viewer.as_ref(),
        );
        let outcome =
            judging.await.inspect_err(|_| self.validity.is_private.store(true, Relaxed))?;
        if self.leaves_holes {
            self.validity.judgements.lock().add(criterion, outcome.clone());
        }
        Ok(outcome)
    }

    pub(crate) fn judgements(&self) -> Judgements<B> {
        self.validity.judgements.lock().clone()
    }

    /// Rows hold more than is asked of them, so twice an answer's bytes may be loaded for it.
    pub(crate) fn count_loaded(&self, bytes: usize) -> Result<()> {
        let most = self.services.limits.max_answer_bytes.saturating_mul(2);
        if self.loaded_bytes.fetch_add(bytes, Relaxed).saturating_add(bytes) <= most {
            return Ok(());
        }
        Err(Error::too_complex(format!(
            "the request would load more than {most} bytes; ask for smaller pages"
        )))
    }

    pub(crate) fn is_private(&self) -> bool {
        self.validity.is_private.load(Relaxed)
    }

    pub(crate) fn expire_at(&self, end: SystemTime) {
        let mut expires = self.validity.expires.lock();
        *expires = Some(expires.map_or(end, |earlier| earlier.min(end)));
    }

    pub(crate) fn expires(&self) -> Option<SystemTime> {
        *self.validity.expires.lock()
    }

    /// `None` if the flags are left open, or are all false for want of a viewer.
    pub(crate) async fn answer(
        &self,
        flags: impl FnOnce() -> Vec<B::Flag>,
    ) -> Option<Result<Vec<bool>>> {
        let viewer = (!self.leaves_holes).then(|| self.viewer())??;
        Some(self.services.backend.answer(&self.loader, viewer, &flags()).await.map_err(Into::into))
    }

    /// Lets the backend say what a failure of the database means.
    pub(crate) fn explain(error: freshet_cache::Error) -> Error {
        B::Error::from(error).into()
    }
}
