use std::sync::Arc;

use async_graphql::InputObject;
use freshet_graphql::{Arg, MUTATION};
use freshet_host::Result;

use super::rules;
use crate::{
    api::{SchemaBuilder, Writing, account_writer, admit_password_check},
    sessions::{SESSION_PAYLOAD, Session, signed_in},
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

pub fn define(schema: &mut SchemaBuilder) {
    let mut mutation = schema.extend(MUTATION);
    mutation
        .field("signUp", "Creates an account, and signs it in.")
        .takes(Arg::new("input", "The account."))
        .mutate(SESSION_PAYLOAD, sign_up);
    mutation
        .field("signIn", "Returns a new token for an account.")
        .takes(Arg::new("input", "The credentials."))
        .mutate(SESSION_PAYLOAD, sign_in);
    mutation
        .field(
            "changePassword",
            "Revokes all of the caller's tokens, but not their keys, and returns a new one.",
        )
        .takes(Arg::new("input", "The passwords."))
        .mutate(SESSION_PAYLOAD, change_password);
}

async fn sign_up(
    cx: Writing,
    SignUpInput { handle, name, password }: SignUpInput,
) -> Result<Arc<Session>> {
    cx.admit_address("sign-up", cx.backend().rates.rate_sign_up).await?;
    Ok(signed_in(&cx, rules::sign_up(&cx.backend().app, &handle, &name, &password).await?))
}

async fn sign_in(
    cx: Writing,
    SignInInput { handle, password }: SignInInput,
) -> Result<Arc<Session>> {
    admit_password_check(&cx).await?;
    Ok(signed_in(&cx, rules::sign_in(&cx.backend().app, &handle, &password).await?))
}

async fn change_password(cx: Writing, input: ChangePasswordInput) -> Result<Arc<Session>> {
    let (app, caller) = account_writer(&cx).await?;
    admit_password_check(&cx).await?;
    let session =
        rules::change_password(app, &caller, &input.current_password, &input.new_password);
    Ok(signed_in(&cx, session.await?))
}
