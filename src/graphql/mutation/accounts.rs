use async_graphql::{Context, InputObject, MaybeUndefined, Object, SimpleObject};

use super::{Payload, SUCCESS, SuccessPayload, change};
use crate::{
    domain::{
        accounts::{self, ProfileEdit},
        sessions::{self, Session},
    },
    error::Result,
    graphql::{
        scope::{Scope, Scoped},
        types::{Nullable, User, Viewer, nullable},
    },
    rate_limit::Quota,
};

/// A new account.
#[derive(InputObject)]
struct SignUpInput {
    /// 2 to 30 of a-z, 0-9 and _; capitals are lowered. A taken handle is CONFLICT.
    handle: String,
    /// 1 to 100 characters.
    name: String,
    /// 8 to 256 characters.
    #[graphql(secret)]
    password: String,
}

/// An account's credentials.
#[derive(InputObject)]
struct SignInInput {
    /// In any letter case.
    handle: String,
    /// A wrong one is UNAUTHENTICATED.
    #[graphql(secret)]
    password: String,
}

/// The caller's old and new passwords.
#[derive(InputObject)]
struct ChangePasswordInput {
    /// A wrong one is UNAUTHENTICATED.
    #[graphql(secret)]
    current_password: String,
    /// 8 to 256 characters.
    #[graphql(secret)]
    new_password: String,
}

/// An omitted field is kept; null clears an optional one.
#[derive(InputObject)]
struct UpdateProfileInput {
    /// 1 to 100 characters.
    name: Option<String>,
    /// At most 5,000 characters.
    bio: MaybeUndefined<String>,
    /// An http or https address.
    avatar_url: MaybeUndefined<String>,
}

/// A new token.
#[derive(SimpleObject)]
struct SessionPayload {
    /// Send it as `Authorization: Bearer TOKEN`. It lasts 90 days, and is shown only here.
    token: String,
    /// Resolved as the user who just signed in.
    viewer: Viewer,
}

impl SessionPayload {
    async fn new(scope: &Scope, Session { token, caller }: Session) -> Scoped<Self> {
        let payload = Self { token, viewer: Viewer(caller.user_id) };
        scope.payload_for(Some(caller), payload).await
    }
}

struct UserPayload(i64);

/// The result of changing a profile.
#[Object]
impl UserPayload {
    /// The user as they now are.
    async fn user(&self, ctx: &Context<'_>) -> Result<User> {
        User::load(Scope::of(ctx), self.0).await?.ok_or(sessions::REVOKED)
    }
}

#[derive(Default)]
pub struct Accounts;

#[Object]
impl Accounts {
    /// Creates an account, and signs it in.
    async fn sign_up(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The account.")] input: SignUpInput,
    ) -> Payload<SessionPayload> {
        let scope = Scope::of(ctx);
        nullable(async {
            scope.admit(Quota::SignUp).await?;
            let session =
                accounts::sign_up(scope.app(), &input.handle, &input.name, &input.password).await?;
            Ok(SessionPayload::new(scope, session).await)
        })
        .await
    }

    /// Returns a new token for an account.
    async fn sign_in(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The credentials.")] input: SignInInput,
    ) -> Payload<SessionPayload> {
        let scope = Scope::of(ctx);
        nullable(async {
            scope.admit(Quota::SignIn).await?;
            let session = sessions::sign_in(scope.app(), &input.handle, &input.password).await?;
            Ok(SessionPayload::new(scope, session).await)
        })
        .await
    }

    /// Revokes the token that made the call.
    async fn sign_out(&self, ctx: &Context<'_>) -> Nullable<SuccessPayload> {
        let scope = Scope::of(ctx);
        nullable(async {
            sessions::sign_out(scope.app(), scope.writer().await?).await.map(|()| SUCCESS)
        })
        .await
    }

    /// Revokes all of the caller's tokens and returns a new one.
    async fn change_password(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The passwords.")] input: ChangePasswordInput,
    ) -> Payload<SessionPayload> {
        let scope = Scope::of(ctx);
        nullable(async {
            let caller = scope.writer().await?;
            scope.admit(Quota::SignIn).await?;
            let session = accounts::change_password(
                scope.app(),
                caller,
                &input.current_password,
                &input.new_password,
            )
            .await?;
            Ok(SessionPayload::new(scope, session).await)
        })
        .await
    }

    /// Changes the caller's name, bio or picture.
    async fn update_profile(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The changes.")] input: UpdateProfileInput,
    ) -> Payload<UserPayload> {
        let scope = Scope::of(ctx);
        nullable(async {
            let caller = scope.writer().await?;
            let edit = ProfileEdit {
                name: input.name,
                bio: change(input.bio),
                avatar_url: change(input.avatar_url),
            };
            accounts::update_profile(scope.app(), caller, edit).await?;
            Ok(scope.payload(UserPayload(caller.user_id)).await)
        })
        .await
    }

    /// Removes the caller and all that they wrote, liked and followed.
    async fn delete_account(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The caller's password.", secret)] password: String,
    ) -> Nullable<SuccessPayload> {
        let scope = Scope::of(ctx);
        nullable(async {
            let caller = scope.writer().await?;
            scope.admit(Quota::SignIn).await?;
            accounts::delete(scope.app(), caller, &password).await.map(|()| SUCCESS)
        })
        .await
    }
}
