use freshet_graphql::{Arg, QUERY};

use super::cached::UserSearchCache;
use crate::{
    api::{SchemaBuilder, Shared},
    users::UserCache,
};

pub fn define(
    schema: &mut SchemaBuilder,
    names: &'static UserSearchCache,
    users: &'static UserCache,
) {
    schema.extend(QUERY).field("users", "Those whose handle, or a word of whose name, begins with `prefix`; most followed first. The list ends at 1,000.")
        .cost(1000)
        .takes(Arg::new("prefix", "At most 100 characters. Letter case and accents are ignored."))
        .paged(&users.finder(), move |cx: Shared, _, prefix: String, args| async move { names.page(cx.loader(), &prefix, &args).await
        });
}
