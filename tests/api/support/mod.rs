//! What the tests of this binary share.

mod content;
mod trace;

use std::env;

use freshet_testkit::{Client, Engine, Server, Site, eventually};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use serde_json::{Value, json};

pub use self::{
    content::{Content, hour},
    trace::Caller,
};

/// An empty database and an empty Redis.
pub async fn site(engine: Engine) -> Site {
    Site::start(env!("CARGO_BIN_EXE_freshet"), engine).await
}

/// Starts an instance and waits until it uses the cache, without which nothing could be stale.
pub async fn serve(site: &Site, flags: &[&str]) -> Server {
    let server = site.serve(flags).await;
    cached(&server).await;
    server
}

pub async fn cached(server: &Server) {
    eventually("the cache is in use", || async {
        server.metric("freshet_cache_in_use").await == 1.0
    })
    .await;
}

/// A new token for an imported user.
pub async fn token(site: &Site, user: i64) -> String {
    site.stdout(&["token", &format!("user{user}")]).await.trim().to_owned()
}

/// A generator whose choices are the same on every run.
pub fn seeded() -> ChaCha8Rng {
    let seed = env::var("FRESHET_TEST_SEED").map_or(Ok(1), |seed| seed.parse());
    ChaCha8Rng::seed_from_u64(seed.expect("FRESHET_TEST_SEED is a number"))
}

/// The `data` of a document that has no variables and must not fail.
pub async fn ask(client: &Client, document: &str) -> Value {
    client.data(document, json!({})).await
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

/// The code of a reply's first error.
pub fn code(reply: &Value) -> Option<&str> {
    reply["errors"][0]["extensions"]["code"].as_str()
}

/// Asserts that a document fails with `expected` as its code, and names `field`.
pub async fn assert_refused(client: &Client, document: &str, expected: &str, field: &str) {
    let reply = client.request(document, json!({})).await;
    let named = reply["errors"][0]["extensions"]["field"].as_str();
    assert_eq!((code(&reply), named), (Some(expected), Some(field)), "{document:.200}: {reply}");
}

/// Runs one mutation, such as `signOut`, for its effect.
pub async fn mutate(client: &Client, field: &str) {
    ask(client, &format!("mutation {{ {field} {{ __typename }} }}")).await;
}

/// Publishes an article tagged `ale`, and returns its id.
pub async fn publish(author: &Client, title: &str, body: &str) -> String {
    let mutation = r#"mutation($title: String!, $body: String!) {
        createArticle(input: { title: $title, body: $body, tags: ["ale"], draft: false }) {
            article { id }
        }
    }"#;
    let data = author.data(mutation, json!({ "title": title, "body": body })).await;
    text(&data["createArticle"]["article"]["id"]).to_owned()
}

/// Some fields of an article, or null if the reader cannot see it.
pub async fn article(reader: &Client, id: &str, fields: &str) -> Value {
    ask(reader, &format!(r#"{{ article(id: "{id}") {{ {fields} }} }}"#)).await["article"].take()
}

/// The titles in a list at the root, such as `articles(first: 2)`.
pub async fn titles(reader: &Client, list: &str) -> Vec<String> {
    let data = ask(reader, &format!("{{ list: {list} {{ nodes {{ title }} }} }}")).await;
    items(&data["list"]["nodes"]).iter().map(|node| text(&node["title"]).to_owned()).collect()
}
