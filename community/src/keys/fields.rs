use std::sync::Arc;

use async_graphql::{ID, InputObject};
use freshet_entity::api_key::Model;
use freshet_graphql::{Arg, MUTATION, Shape, Type};
use freshet_host::Result;
use futures_util::future::try_join_all;

use super::{
    cached::KeyCache,
    rules,
    rules::{MOST_KEYS, NO_KEY, NewKey},
};
use crate::{
    api::{DateTime, ID_DESCRIPTION, SUCCESS, SchemaBuilder, Shared, Writing, account_writer},
    id::NodeKind,
    users::{VIEWER, Viewer},
};

const KEY: Type<Model> = Type::named("ApiKey");
const PAYLOAD: Type<NewKey> = Type::named("ApiKeyPayload");

/// A new key.
#[derive(InputObject)]
struct CreateApiKeyInput {
    /// What it is for, in 1 to 100 characters.
    name: String,
    /// With this, each mutation that needs a token is FORBIDDEN.
    #[graphql(default = false)]
    read_only: bool,
    /// Without it, the key lasts until it is revoked.
    expires_at: Option<DateTime>,
}

pub fn define(schema: &mut SchemaBuilder, keys: &'static KeyCache) {
    let mut key = schema.define(KEY, "A token for a program, which acts with its user's role.");
    key.field("id", ID_DESCRIPTION).computed(|it| ID(NodeKind::ApiKey.id(it.id)));
    key.field("name", "What it is for.").leaf(|it| &it.name);
    key.field("readOnly", "Whether it can only read.").leaf(|it| &it.read_only);
    key.field("expiresAt", "Null if it lasts until it is revoked.")
        .computed(|it| it.expires_at.map(DateTime::from));
    key.field("createdAt", "When it was made.").computed(|it| DateTime::from(it.created_at));

    let mut payload = schema.define(PAYLOAD, "A new key.");
    payload
        .field("apiKey", "What `apiKeys` shows of it.")
        .child(KEY, |it| Arc::new(it.key.clone()));
    payload
        .field("token", "Shown this once. It is used as a bearer token, and cannot change the account or make keys.")
        .leaf(|it| &it.token);

    schema
        .extend(VIEWER)
        .field("apiKeys", "Oldest first, with expired ones.")
        .repeats(10)
        .resolve_all(KEY.list(), move |cx: Shared, viewers: Vec<Arc<Viewer>>, ()| async move {
            try_join_all(viewers.iter().map(|it| keys_of(&cx, keys, it.user_id))).await
        });

    let mut mutation = schema.extend(MUTATION);
    mutation
        .field("createApiKey", "Makes a key for the caller, who may have 50.")
        .takes(Arg::new("input", "The key."))
        .mutate(PAYLOAD, create);
    mutation
        .field("revokeApiKey", "Ends a key on every instance.")
        .takes(Arg::new("id", "One of the caller's keys."))
        .mutate(SUCCESS, revoke);
}

async fn keys_of(cx: &Shared, keys: &KeyCache, user_id: i64) -> Result<Vec<Arc<Model>>> {
    let ids = cx.loader().ids(keys.of_user, &user_id, MOST_KEYS).await?;
    Ok(cx.loader().load_many(keys.by_id, &ids).await?.into_iter().flatten().collect())
}

async fn create(cx: Writing, input: CreateApiKeyInput) -> Result<Arc<NewKey>> {
    let (app, caller) = account_writer(&cx).await?;
    let expires_at = input.expires_at.map(|at| at.read("expiresAt")).transpose()?;
    rules::create(app, &caller, &input.name, input.read_only, expires_at).await.map(Arc::new)
}

async fn revoke(cx: Writing, id: ID) -> Result<Arc<()>> {
    let (app, caller) = account_writer(&cx).await?;
    rules::revoke(app, &caller, NodeKind::ApiKey.number(&id).ok_or(NO_KEY)?).await.map(Arc::new)
}
