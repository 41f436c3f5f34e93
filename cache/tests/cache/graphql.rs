//! A declared list as a connection field of async-graphql.

use std::sync::Arc;

use async_graphql::{
    Context, EmptyMutation, EmptySubscription, ErrorExtensions, Object, Request, Result, Schema,
};
use freshet_cache::{Loader, PageArgs, graphql::Connection};
use freshet_testkit::Engine;
use serde_json::{Value, json};

use crate::support::{
    blog::{Blog, Handles, post},
    site::{Instance, Layers},
};

struct Query(Handles);

#[Object]
impl Query {
    async fn posts(
        &self,
        ctx: &Context<'_>,
        author: i64,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<Arc<post::Model>>> {
        let (loader, args) =
            (ctx.data::<Loader>()?, PageArgs { first, after, ..PageArgs::default() });
        let page = loader.page(self.0.by_author, &author, &args).await.map_err(|it| it.extend())?;
        Connection::load(loader, page, self.0.posts).await
    }
}

async fn posts(blog: &Blog, app: &Instance, arguments: &str, fields: &str) -> Value {
    let schema = Schema::new(Query(blog.cached), EmptyMutation, EmptySubscription);
    let request = Request::new(format!("{{ posts({arguments}) {{ {fields} }} }}"));
    json!(schema.execute(request.data(app.cache.loader().await)).await)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_connection_pages_through_its_list() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    let first = posts(&blog, &app, "author: 1, first: 2", "pageInfo { endCursor }").await;
    let rest = format!("author: 1, after: {}", first["data"]["posts"]["pageInfo"]["endCursor"]);

    let fields =
        "__typename totalCount edges { node { id } } pageInfo { hasPreviousPage hasNextPage }";
    assert_eq!(
        posts(&blog, &app, &rest, fields).await["data"]["posts"],
        json!({
            "__typename": "PostConnection",
            "totalCount": 3,
            "edges": [{ "node": { "id": 3 } }],
            "pageInfo": { "hasPreviousPage": true, "hasNextPage": false },
        })
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_paging_argument_is_named() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    let adas = posts(&blog, &app, "author: 1", "edges { cursor }").await;
    let of_another_list =
        format!("author: 2, after: {}", adas["data"]["posts"]["edges"][0]["cursor"]);

    for (arguments, field) in [
        ("author: 1, first: -1", "first"),
        ("author: 1, first: 101", "first"),
        (r#"author: 1, after: "noise""#, "after"),
        (&of_another_list, "after"),
    ] {
        assert_eq!(
            posts(&blog, &app, arguments, "totalCount").await["errors"][0]["extensions"],
            json!({ "code": "BAD_USER_INPUT", "field": field })
        );
    }
}
