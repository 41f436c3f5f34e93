//! What mutations of all kinds share: the caller, their limits, and an empty payload.

use freshet_graphql::Type;
use freshet_host::Result;

use super::backend::{SchemaBuilder, Writing};
use crate::{access::Caller, app::App};

pub const SUCCESS: Type<()> = Type::named("SuccessPayload");

pub fn define(schema: &mut SchemaBuilder) {
    schema
        .define(SUCCESS, "The result of a mutation that has nothing to return.")
        .field("success", "Always true: a failure is an error.")
        .computed(|()| true);
}

/// The app and the caller, if they may write now.
pub async fn writer(cx: &Writing) -> Result<(&App, Caller)> {
    let caller = cx.read().await?.signed_in()?.clone();
    caller.may_write()?;
    cx.admit("write", caller.user_id, cx.backend().rate_write).await?;
    Ok((&cx.backend().app, caller))
}

/// The same, for what a key may not do.
pub async fn account_writer(cx: &Writing) -> Result<(&App, Caller)> {
    let (app, caller) = writer(cx).await?;
    caller.may_change_account().map(|()| (app, caller))
}

pub async fn admit_password_check(cx: &Writing) -> Result<()> {
    Ok(cx.admit_address("sign-in", cx.backend().rates.rate_sign_in).await?)
}
