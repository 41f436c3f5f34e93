//! The object types. Each holds the rows that decide whether it exists, so that an object which is
//! deleted while a response is being built is left out, and none of its fields can fail for that.

mod article;
mod comment;
mod tag;
mod user;
mod viewer;

use std::borrow::Cow;

use async_graphql::{
    ContextSelectionSet, ID, Interface, OutputType, Positioned, ServerResult, Value,
    parser::types::Field,
    registry::{MetaType, Registry},
};
use freshet_cache::graphql::Connection;

use super::reuse::Part;
use crate::error::Result;
pub use article::{Ahead, Article};
pub use comment::Comment;
pub use tag::Tag;
pub use user::User;
pub use viewer::{FeedItem, Viewer};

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

/// Registering this type describes the five paging arguments of every connection field, in one place.
pub struct PagingDescriptions;

impl OutputType for PagingDescriptions {
    fn type_name() -> Cow<'static, str> {
        "PagingDescriptions".into()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        let fields = registry.types.values_mut().filter_map(|ty| {
            if let MetaType::Object { fields, .. } = ty { Some(fields) } else { None }
        });
        for argument in
            fields.flat_map(|fields| fields.values_mut()).flat_map(|field| field.args.values_mut())
        {
            let description = match argument.name.as_str() {
                "first" => {
                    "Takes 0 to 100 items from the start. With neither this nor `last`, it is 20."
                }
                "after" => "Narrows the list to what follows this cursor.",
                "last" => {
                    "Takes 0 to 100 items from the end, still in the list's order. It excludes `first`."
                }
                "before" => "Narrows the list to what precedes this cursor.",
                "skip" => {
                    "Passes over 0 to 10,000 items at the end being read, for numbered pages."
                }
                _ => continue,
            };
            argument.description = Some(description.to_owned());
        }
        Self::qualified_type_name()
    }

    async fn resolve(
        &self,
        _: &ContextSelectionSet<'_>,
        _: &Positioned<Field>,
    ) -> ServerResult<Value> {
        Ok(Value::Null)
    }
}
