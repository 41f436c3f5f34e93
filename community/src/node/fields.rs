//! `Query.node` and `Query.nodes`.

use async_graphql::ID;
use freshet_graphql::{AnyObject, Arg, QUERY, Shape};
use freshet_host::{Error, Result};
use futures_util::future::try_join_all;

use crate::{
    api::{NODE, SchemaBuilder, Shared},
    articles::ARTICLE,
    comments::{COMMENT, CommentCache},
    id,
    id::NodeKind,
    tags::{TAG, TagCache},
    users::{USER, UserCache},
};

const MOST_IDS: usize = 100;

/// The kinds of object that can be fetched by their ids.
#[derive(Clone, Copy)]
pub struct Nodes {
    pub comments: &'static CommentCache,
    pub tags: &'static TagCache,
    pub users: &'static UserCache,
}

pub fn define(schema: &mut SchemaBuilder, nodes: Nodes) {
    let mut query = schema.extend(QUERY);
    query
        .field("node", "Any object by its id, or null.")
        .takes(Arg::<ID>::new("id", "The `id` of an article, comment, tag or user."))
        .resolve(
            NODE.nullable(),
            move |cx: Shared, id: ID| async move { nodes.find(&cx, &id).await },
        );
    query
        .field("nodes", "Objects by their ids. The answer keeps their order, with null for each that is not found.")
        .repeats_for_each("ids")
        .takes(Arg::<Vec<ID>>::new("ids", "At most 100."))
        .resolve(NODE.nullable().list(), move |cx: Shared, ids: Vec<ID>| async move {
            if ids.len() > MOST_IDS {
                return Err(Error::invalid("ids", format!("must be at most {MOST_IDS}")));
            }
            try_join_all(ids.iter().map(|id| nodes.find(&cx, id))).await
        });
}

impl Nodes {
    pub async fn find(self, cx: &Shared, id: &str) -> Result<Option<AnyObject>> {
        Ok(if let Some(number) = NodeKind::Article.number(id) {
            self.comments.articles.find_one(cx, number).await?.map(|it| AnyObject::new(ARTICLE, it))
        } else if let Some(number) = NodeKind::Comment.number(id) {
            self.comments.find_one(cx, number).await?.map(|it| AnyObject::new(COMMENT, it))
        } else if let Some(number) = NodeKind::User.number(id) {
            self.users
                .find(cx.clone(), [number].into())
                .await?
                .pop()
                .flatten()
                .map(|it| AnyObject::new(USER, it))
        } else if let Some(name) = id::tag_name(id) {
            // Another spelling was an id of its own before equivalent tags were merged, and still leads here.
            let was_an_id = name == name.to_lowercase() && !name.contains(char::is_whitespace);
            let tag = self.tags.find_one(cx, name).await?;
            tag.filter(|_| was_an_id).map(|it| AnyObject::new(TAG, it))
        } else {
            None
        })
    }
}
