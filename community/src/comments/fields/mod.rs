//! Comments' part of the schema.

mod comment;
pub mod finding;
mod mutations;

use super::{cached::CommentCache, rules::Commented};
use crate::{api::SchemaBuilder, app::Listener, users::UserCache};

pub fn define(
    schema: &mut SchemaBuilder,
    comments: &'static CommentCache,
    users: &'static UserCache,
    on_comment: Listener<Commented>,
) {
    comment::define(schema, comments, users);
    mutations::define(schema, comments, on_comment);
}
