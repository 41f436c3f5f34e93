use std::sync::Arc;

use freshet_graphql::{Arg, MUTATION};
use freshet_host::Result;

use super::rules;
use crate::api::{SUCCESS, SchemaBuilder, Writing, account_writer, admit_password_check};

pub fn define(schema: &mut SchemaBuilder) {
    schema
        .extend(MUTATION)
        .field("deleteAccount", "Removes the caller and all that they wrote, liked and followed.")
        .takes(Arg::new(
            "password",
            "The caller's password. It is ignored for a user of an outside provider.",
        ))
        .mutate(SUCCESS, delete_account);
}

async fn delete_account(cx: Writing, password: String) -> Result<Arc<()>> {
    let (app, caller) = account_writer(&cx).await?;
    admit_password_check(&cx).await?;
    rules::delete(app, &caller, &password).await.map(Arc::new)
}
