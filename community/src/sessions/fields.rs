use std::sync::Arc;

use freshet_graphql::{MUTATION, Type};
use freshet_host::Result;

use super::{rules, rules::Session};
use crate::{
    api::{SUCCESS, SchemaBuilder, Writing, account_writer},
    users::{VIEWER, Viewer},
};

pub const SESSION_PAYLOAD: Type<Session> = Type::named("SessionPayload");

pub fn define(schema: &mut SchemaBuilder) {
    let mut session = schema.define(SESSION_PAYLOAD, "A new token.");
    session
        .field(
            "token",
            "Send it as `Authorization: Bearer TOKEN`. It lasts 90 days, and is shown only here.",
        )
        .leaf(|it| &it.token);
    session
        .field("viewer", "Resolved as the user who just signed in.")
        .child(VIEWER, |it| Arc::new(Viewer { user_id: it.caller.user_id }));

    schema
        .extend(MUTATION)
        .field("signOut", "Revokes the token that made the call.")
        .mutate(SUCCESS, sign_out);
}

async fn sign_out(cx: Writing, (): ()) -> Result<Arc<()>> {
    let (app, caller) = account_writer(&cx).await?;
    rules::sign_out(app, &caller).await.map(Arc::new)
}

pub fn signed_in(cx: &Writing, session: Session) -> Arc<Session> {
    cx.answer_as(session.caller.clone());
    Arc::new(session)
}
