//! The object types. Each holds the rows that decide whether it exists, so that an object which is
//! deleted while a response is being built is left out, and none of its fields can fail for that.

mod ahead;
mod article;
mod comment;
mod feed_item;
mod paging;
mod tag;
mod user;
mod viewer;

use async_graphql::{ID, Interface};
use freshet_cache::graphql::Connection;

use super::reuse::Part;
use crate::error::Result;
pub use ahead::Ahead;
pub use article::Article;
pub use comment::Comment;
pub use feed_item::FeedItem;
pub use paging::PagingDescriptions;
pub use tag::Tag;
pub use user::User;
pub use viewer::Viewer;

/// A nullable field that can fail. With `Result<Option<T>>`, a failure would null the field's parent.
pub type Nullable<T> = Option<Result<T>>;

pub type Articles = Connection<Part<Article>>;
pub type Comments = Connection<Part<Comment>>;
pub type Users = Connection<Part<User>>;

/// An object that `node` can fetch again. Ids look like `Article:42`; treat them as opaque.
#[derive(Interface)]
#[graphql(field(
    name = "id",
    ty = "ID",
    desc = "Differs from the id of every other object, of any type."
))]
pub enum Node {
    Article(Article),
    Comment(Comment),
    Tag(Tag),
    User(User),
}

pub async fn nullable<T>(resolver: impl Future<Output = Result<T>>) -> Nullable<T> {
    Some(resolver.await)
}
