//! Finds who holds a token, whichever feature has issued it.

use std::sync::Arc;

use freshet_cache::Loader;
use freshet_host::{Error, Result, jwt, jwt::Verifier};
use futures_util::future::BoxFuture;

use crate::{
    access,
    access::{Caller, Credential, REVOKED, Role, SUSPENDED, is_suspended},
    api::Authenticator,
    app::App,
    declarations::Caches,
    keys, outside, sessions,
    users::UserCache,
};

pub struct Tokens {
    pub caches: Caches,
    pub verifier: Option<Arc<Verifier>>,
}

impl Authenticator for Tokens {
    fn identify<'a>(
        &'a self,
        loader: &'a Loader,
        token: &'a [u8],
    ) -> BoxFuture<'a, Result<Caller>> {
        let caches = &self.caches;
        Box::pin(async move {
            let (user_id, credential) = match self.verifier_of(token) {
                Some(verifier) => {
                    outside::find(caches.outside, loader, &*verifier.verify(token).await?).await?
                }
                None if keys::is_shaped_like_one(token) => {
                    keys::find(caches.keys, loader, token).await?
                }
                None => sessions::find(caches.sessions, loader, token).await?,
            };
            admit(caches.users, loader, user_id, credential).await
        })
    }

    fn enrol<'a>(
        &'a self,
        app: &'a App,
        token: &'a [u8],
        refusal: Error,
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            match self.verifier_of(token).filter(|_| access::is_unknown(&refusal)) {
                Some(verifier) => outside::enrol(app, &*verifier.verify(token).await?).await,
                None => Err(refusal),
            }
        })
    }
}

impl Tokens {
    fn verifier_of(&self, token: &[u8]) -> Option<&Verifier> {
        self.verifier.as_deref().filter(|_| jwt::is_shaped_like_one(token))
    }
}

/// Reads the user for every request, so that a new role or a suspension holds at once.
async fn admit(
    users: &UserCache,
    loader: &Loader,
    user_id: i64,
    credential: Credential,
) -> Result<Caller> {
    let user = loader.load(users.profile, &user_id).await?.ok_or(REVOKED)?;
    if is_suspended(user.suspended_until) {
        return Err(Error::Unauthenticated(SUSPENDED));
    }
    let role = Role::of_rank(user.role_rank);
    Ok(Caller { user_id, role, joined_at: user.created_at, credential })
}
