use std::sync::Arc;

use freshet_entity::user;
use freshet_graphql::{Arg, MUTATION, Scalar};
use freshet_host::{Error, Result};
use sea_orm::EntityTrait;

use super::{cached::MailCache, rules};
use crate::{
    api::{SUCCESS, SchemaBuilder, Shared, Writing, account_writer, admit_password_check},
    sessions::{SESSION_PAYLOAD, signed_in},
    users::{VIEWER, Viewer},
};

pub fn define(schema: &mut SchemaBuilder, mail: &'static MailCache) {
    schema
        .extend(VIEWER)
        .field("email", "Only once it is confirmed.")
        .cost(100)
        .resolve_all(Scalar::new(), move |cx, viewers, ()| emails(cx, mail, viewers));

    let code = || Arg::new("code", "From the mail.");
    let mut mutation = schema.extend(MUTATION);
    mutation
        .field(
            "setEmail",
            "Mails a code to the address, which becomes the caller's with `confirmEmail`.",
        )
        .takes((
            Arg::new("email", "One address."),
            Arg::new(
                "password",
                "The caller's password. It is ignored for a user of an outside provider.",
            ),
        ))
        .mutate(SUCCESS, async |cx: Writing, (email, password): (String, String)| {
            let (app, caller) = account_writer(&cx).await?;
            admit_password_check(&cx).await?;
            rules::set_email(app, &caller, &email, &password).await.map(Arc::new)
        });
    mutation
        .field("confirmEmail", "Takes a code that works once, for a day. Needs no token.")
        .takes(code())
        .mutate(SUCCESS, async |cx: Writing, code: String| {
            admit_password_check(&cx).await?;
            rules::confirm(&cx.backend().app, &code).await.map(Arc::new)
        });
    mutation
        .field("requestPasswordReset", "Mails a code that works once, for an hour. The answer does not tell whether the address is known.")
        .takes(Arg::new("email", "A confirmed address, in any letter case."))
        .mutate(SUCCESS, async |cx: Writing, email: String| {
            admit_password_check(&cx).await?;
            rules::request_reset(&cx.backend().app, &email).await.map(Arc::new)
        });
    mutation
        .field("resetPassword", "Revokes all the user's tokens and keys, and returns a new token.")
        .takes((code(), Arg::new("newPassword", "8 to 256 characters.")))
        .mutate(SESSION_PAYLOAD, async |cx: Writing, (code, password): (String, String)| {
            admit_password_check(&cx).await?;
            Ok(signed_in(&cx, rules::reset(&cx.backend().app, &code, &password).await?))
        });
}

async fn emails(
    cx: Shared,
    mail: &MailCache,
    viewers: Vec<Arc<Viewer>>,
) -> Result<Vec<Option<String>>> {
    let mut emails = Vec::new();
    for Viewer { user_id: id } in viewers.iter().map(Arc::as_ref) {
        let read = |db| async move {
            Ok::<_, Error>(user::Entity::find_by_id(*id).one(&db).await?.and_then(|it| it.email))
        };
        emails.push(Arc::unwrap_or_clone(cx.loader().call(mail.address, id, read).await?));
    }
    Ok(emails)
}
