//! Articles' part of the schema.

pub mod article;
mod changes;
pub mod finding;
pub mod mutations;
mod queries;
mod subscriptions;

use super::cached::ArticleCache;
use crate::{api::SchemaBuilder, users::UserCache};
use article::EmbedHosts;

pub fn define(
    schema: &mut SchemaBuilder,
    articles: &'static ArticleCache,
    users: &'static UserCache,
    embed_hosts: EmbedHosts,
) {
    article::define(schema, articles, users, embed_hosts);
    queries::define(schema, articles, users, embed_hosts);
    changes::define(schema, articles);
    mutations::define(schema, articles, users);
    subscriptions::define(schema, articles);
}
