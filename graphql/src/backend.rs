//! What an application tells the server besides its fields.

use std::{convert::Infallible, hash::Hash};

use freshet_cache::Loader;

use crate::error::{Code, Error};

/// An application's viewers and state. `()` is the backend of a public API without mutations.
pub trait Backend: Send + Sync + 'static {
    /// What every resolver may use: declared rows, lists and functions, and settings that never change.
    /// It must hold no connection, for nothing read past the loader could end a remembered response.
    type Declared: Sync;
    /// Who holds a token. A private response is remembered for equal viewers.
    type Viewer: Clone + Eq + Hash + Send + Sync;
    /// A question about the viewer, such as whether they like some article.
    type Flag: Clone + Send + Sync;
    /// What its resolvers fail with.
    type Error: From<freshet_cache::Error> + From<Error> + Into<Error> + Send;

    /// Gives what resolvers reach through their context.
    fn declared(&self) -> &Self::Declared;

    /// Finds a bearer token's holder, or fails with [`Code::Unauthenticated`]. It is called for every
    /// request, and several times a second for every socket, so it should read through `loader`,
    /// and leave any writing to [`enrol`](Self::enrol).
    fn authenticate(
        &self,
        loader: &Loader,
        token: &[u8],
    ) -> impl Future<Output = Result<Self::Viewer, Self::Error>> + Send;

    /// Creates the holder of a token that [`authenticate`](Self::authenticate) has refused, or gives the
    /// refusal back. After it has written it must [`settle`](freshet_cache::Cache::settle). The request
    /// then starts over with a new loader, since the old one may have seen that there is no such holder.
    fn enrol(
        &self,
        _token: &[u8],
        refusal: Self::Error,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send {
        std::future::ready(Err(refusal))
    }

    /// Answers each of a response's flags, in order, by reading through `loader`.
    fn answer(
        &self,
        loader: &Loader,
        viewer: &Self::Viewer,
        flags: &[Self::Flag],
    ) -> impl Future<Output = Result<Vec<bool>, Self::Error>> + Send;

    /// Why `/health/ready` should fail although the cache is well.
    fn problem(&self) -> Option<&'static str> {
        None
    }

    /// How many SQL statements have run, for `/metrics`, if they are counted.
    fn statements(&self) -> Option<u64> {
        None
    }
}

impl Backend for () {
    type Declared = ();
    type Viewer = Infallible;
    type Flag = Infallible;
    type Error = Error;

    fn declared(&self) -> &() {
        self
    }

    async fn authenticate(&self, _: &Loader, _: &[u8]) -> Result<Infallible, Error> {
        Err(Error::new(Code::Unauthenticated, "this API takes no token"))
    }

    async fn answer(
        &self,
        _: &Loader,
        viewer: &Infallible,
        _: &[Infallible],
    ) -> Result<Vec<bool>, Error> {
        match *viewer {}
    }
}
