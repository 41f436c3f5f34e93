//! The forum through async-graphql's executor, which resolves one field at a time and keeps nothing.

use async_graphql::{Context, EmptyMutation, EmptySubscription, Interface, Object, SimpleObject};
use serde_json::Value;

use super::forum::{self, Details, Forum};

struct Viewer(Option<i64>);

struct Query;

struct Author {
    id: i64,
    name: String,
}

struct Post {
    id: i64,
    stored: forum::Post,
    details: Details,
}

#[derive(Interface)]
#[graphql(field(name = "id", ty = "i64"), field(name = "name", ty = "String"))]
enum Named {
    Author(Author),
    Post(Post),
}

#[derive(SimpleObject)]
struct PostConnection {
    nodes: Vec<Post>,
    total_count: usize,
}

pub async fn ask(forum: &Forum, request: &Value, viewer: Option<i64>) -> Value {
    let schema = async_graphql::Schema::new(Query, EmptyMutation, EmptySubscription);
    let request: async_graphql::Request = serde_json::from_value(request.clone()).unwrap();
    let response = schema.execute(request.data(forum.clone()).data(Viewer(viewer))).await;
    assert_eq!(response.errors, []);
    serde_json::to_value(response).unwrap()
}

fn author(cx: &Context<'_>, id: i64) -> Option<Author> {
    Some(Author { id, name: cx.data_unchecked::<Forum>().authors.get(&id)?.clone() })
}

fn post(cx: &Context<'_>, id: i64) -> Option<Post> {
    let (forum, Viewer(viewer)) = (cx.data_unchecked::<Forum>(), cx.data_unchecked());
    let stored = forum.posts.get(&id).filter(|it| !it.is_draft || Some(it.author_id) == *viewer)?;
    let details = forum.details.get(&id).cloned().unwrap_or_default();
    Some(Post { id, stored: stored.clone(), details })
}

#[Object]
impl Query {
    async fn post(&self, cx: &Context<'_>, id: i64) -> Option<Post> {
        post(cx, id)
    }

    async fn author(&self, cx: &Context<'_>, id: i64) -> Option<Author> {
        author(cx, id)
    }

    async fn me(&self, cx: &Context<'_>) -> Option<Author> {
        let Viewer(viewer) = cx.data_unchecked();
        author(cx, (*viewer)?)
    }

    async fn named(&self, cx: &Context<'_>, id: i64) -> Vec<Named> {
        let (author, post) = (author(cx, id).map(Named::Author), post(cx, id).map(Named::Post));
        author.into_iter().chain(post).collect()
    }
}

#[Object]
impl Author {
    async fn id(&self) -> i64 {
        self.id
    }

    async fn name(&self) -> String {
        self.name.clone()
    }

    async fn posts(&self, cx: &Context<'_>, first: usize) -> PostConnection {
        let all = cx.data_unchecked::<Forum>().posts.iter();
        let theirs = Vec::from_iter(all.filter(|(_, it)| it.author_id == self.id && !it.is_draft));
        let nodes = theirs.iter().take(first).filter_map(|(id, _)| post(cx, **id)).collect();
        PostConnection { nodes, total_count: theirs.len() }
    }
}

#[Object]
impl Post {
    async fn id(&self) -> i64 {
        self.id
    }

    async fn name(&self) -> String {
        self.stored.name.clone()
    }

    async fn views(&self) -> i64 {
        self.details.views
    }

    async fn is_popular(&self) -> bool {
        self.details.views > 100
    }

    async fn body(&self) -> &str {
        &self.details.body
    }

    async fn is_liked(&self, cx: &Context<'_>) -> bool {
        let (forum, Viewer(viewer)) = (cx.data_unchecked::<Forum>(), cx.data_unchecked());
        viewer.is_some_and(|viewer| forum.likes.contains(&(viewer, self.id)))
    }

    async fn author(&self, cx: &Context<'_>) -> Author {
        author(cx, self.stored.author_id).unwrap()
    }

    async fn reply_to(&self, cx: &Context<'_>) -> Option<Post> {
        post(cx, self.stored.reply_to?)
    }
}
