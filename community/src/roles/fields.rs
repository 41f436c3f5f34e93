use std::sync::Arc;

use async_graphql::ID;
use freshet_graphql::{Arg, MUTATION};
use freshet_host::Result;

use super::{rules, rules::NO_USER_ID};
use crate::{
    api::{SchemaBuilder, Writing, writer},
    id::NodeKind,
    users::{RoleValue, USER_PAYLOAD},
};

pub fn define(schema: &mut SchemaBuilder) {
    schema
        .extend(MUTATION)
        .field(
            "setRole",
            "For admins. One may step down while there is another, but may not demote another.",
        )
        .takes((Arg::new("userId", "The user."), Arg::new("role", "Their new role.")))
        .mutate(USER_PAYLOAD, set_role);
}

async fn set_role(cx: Writing, (id, role): (ID, RoleValue)) -> Result<Arc<i64>> {
    let (app, caller) = writer(&cx).await?;
    let id = NodeKind::User.number(&id).ok_or(NO_USER_ID)?;
    rules::set(app, &caller, id, role.into()).await.map(|()| Arc::new(id))
}
