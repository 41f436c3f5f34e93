//! What a resolver works with: the app, a loader and the caller.

use std::{
    borrow::Cow,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicI64, AtomicU32, Ordering::Relaxed},
    },
};

use async_graphql::{
    ContextBase, ContextSelectionSet, Data, OutputType, Positioned, ServerResult, Value,
    parser::types::Field, registry::Registry,
};
use freshet_cache::Loader;

use super::{Api, Client, reuse::Assembly};
use crate::{
    app::App,
    cached::{Lists, Rows},
    calendar::Millis,
    domain::sessions::{self, Caller},
    error::{Error, Result},
    rate_limit::{Network, Quota},
};

#[derive(Clone)]
pub struct Scope {
    pub loader: Loader,
    operation: Arc<Operation>,
}

struct Operation {
    api: Arc<Api>,
    client: Client,
    caller: Option<Caller>,
    /// Set if the response is built from reusable parts.
    assembly: Option<Assembly>,
    /// How often a resolver has asked who the viewer is. If none has, anyone may be given the response.
    viewer_reads: AtomicU32,
    expires: AtomicI64,
    has_written: AtomicBool,
}

impl Scope {
    pub fn new(
        api: Arc<Api>,
        client: Client,
        caller: Option<Caller>,
        loader: Loader,
        assembly: Option<Assembly>,
    ) -> Self {
        let (viewer_reads, expires, has_written) = (0.into(), Millis::MAX.into(), false.into());
        Self {
            loader,
            operation: Arc::new(Operation {
                api,
                client,
                caller,
                assembly,
                viewer_reads,
                expires,
                has_written,
            }),
        }
    }

    pub fn of<'a, T>(ctx: &ContextBase<'a, T>) -> &'a Self {
        ctx.data_unchecked()
    }

    pub fn api(&self) -> &Api {
        &self.operation.api
    }

    pub fn app(&self) -> &App {
        &self.api().app
    }

    pub fn rows(&self) -> &Rows {
        &self.app().cached.rows
    }

    pub fn lists(&self) -> &Lists {
        &self.app().cached.lists
    }

    pub fn assembly(&self) -> Option<&Assembly> {
        self.operation.assembly.as_ref()
    }

    /// Asking makes the response this viewer's alone.
    pub fn viewer_id(&self) -> Option<i64> {
        self.operation.viewer_reads.fetch_add(1, Relaxed);
        self.operation.caller.as_ref().map(|caller| caller.user_id)
    }

    pub fn signed_in_viewer(&self) -> Result<i64> {
        self.viewer_id().ok_or(SIGN_IN)
    }

    pub fn viewer_reads(&self) -> u32 {
        self.operation.viewer_reads.load(Relaxed)
    }

    /// Notes that the response depends on the clock, and is wrong from `at` on.
    pub fn expire_at(&self, at: Millis) {
        self.operation.expires.fetch_min(at, Relaxed);
    }

    pub fn expires(&self) -> Millis {
        self.operation.expires.load(Relaxed)
    }

    /// Counts long text against the answer's limit, before it is copied.
    pub fn long_text<'a>(&self, text: &'a str) -> Result<&'a str> {
        self.spend_bytes(text.len()).map(|()| text)
    }

    pub fn spend_bytes(&self, bytes: usize) -> Result<()> {
        self.operation.client.spend_bytes(bytes, &self.api().limits)
    }

    pub async fn admit(&self, quota: fn(Network) -> Quota) -> Result<()> {
        self.api().limiter.admit(|| quota(self.operation.client.network)).await
    }

    /// The caller of a mutation, if they may write now.
    pub async fn writer(&self) -> Result<&Caller> {
        let caller = self.operation.caller.as_ref().ok_or(SIGN_IN)?;
        self.api().limiter.admit(|| Quota::Write(caller.user_id)).await?;
        // An earlier field of this operation may have revoked the token.
        if self.operation.has_written.swap(true, Relaxed) {
            sessions::authenticate(
                self.app(),
                &self.app().cache.loader().await,
                caller.token_hash.clone(),
            )
            .await?;
        }
        Ok(caller)
    }

    /// A scope that shows what earlier fields of this operation have written.
    pub async fn latest(&self) -> Self {
        if self.operation.has_written.load(Relaxed) {
            self.payload(()).await.0
        } else {
            self.clone()
        }
    }

    /// Resolves a mutation's payload with a new loader, which shows the mutation.
    pub async fn payload<T>(&self, value: T) -> Scoped<T> {
        self.payload_for(self.operation.caller.clone(), value).await
    }

    pub async fn payload_for<T>(&self, caller: Option<Caller>, value: T) -> Scoped<T> {
        let Operation { api, client, .. } = &*self.operation;
        Scoped(
            Self::new(api.clone(), client.clone(), caller, client.loader(self.app()).await, None),
            value,
        )
    }

    /// The scope of one event, if the subscriber's token is still good.
    pub async fn for_event(&self, loader: Loader) -> Result<Self> {
        let Operation { api, client, caller, .. } = &*self.operation;
        if let Some(caller) = caller {
            sessions::authenticate(self.app(), &loader, caller.token_hash.clone()).await?;
        }
        Ok(Self::new(api.clone(), Client::new(client.network), caller.clone(), loader, None))
    }

    /// The same scope, with a loader that notes what is read through it.
    pub fn recording(&self) -> Self {
        Self { loader: self.loader.recording(), operation: self.operation.clone() }
    }

    /// Resolves `value` in this scope, in place of that of `ctx`.
    pub async fn resolve(
        &self,
        value: &impl OutputType,
        ctx: &ContextSelectionSet<'_>,
        field: &Positioned<Field>,
    ) -> ServerResult<Value> {
        let mut data = Data::default();
        data.insert(self.clone());
        let mut inner = ctx.clone();
        inner.execute_data = Some(&data);
        value.resolve(&inner, field).await
    }
}

const SIGN_IN: Error =
    Error::Unauthenticated("sign in first, and send the token as `Authorization: Bearer TOKEN`");

/// A value whose fields are resolved in a scope of their own.
pub struct Scoped<T>(pub Scope, pub T);

impl<T: OutputType> OutputType for Scoped<T> {
    fn type_name() -> Cow<'static, str> {
        T::type_name()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        T::create_type_info(registry)
    }

    async fn resolve(
        &self,
        ctx: &ContextSelectionSet<'_>,
        field: &Positioned<Field>,
    ) -> ServerResult<Value> {
        self.0.resolve(&self.1, ctx, field).await
    }
}
