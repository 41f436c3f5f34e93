//! What a site needs to be open to the public. `authorisation` has who may do what, and the clients'
//! tests in `examples/tests` have a real OpenID provider and a real mail server.

mod brakes;
mod hiding;
mod notifications;
mod reports;
mod roles;
mod tokens;
mod transfer;

use freshet_testkit::{Client, Engine, Server, Site};
use serde_json::{Value, json};

use crate::support::{code, empty_site};

/// Root is `User:1` and an admin. Ada is `User:2`, and has published `Article:1`. Ben is `User:3`.
struct Town {
    site: Site,
    server: Server,
    root: Client,
    ada: Client,
    ben: Client,
}

impl Town {
    async fn found(engine: Engine, flags: &[&str]) -> Self {
        let site = empty_site(engine).await;
        let server = site.serve(flags).await;
        let root = server.sign_up("root").await;
        site.stdout(&["user", "role", "root", "admin"]).await;
        let (ada, ben) = (server.sign_up("ada").await, server.sign_up("ben").await);
        act(&ada, &publication("Tides")).await;
        Self { site, server, root, ada, ben }
    }

    async fn assert_consistent(&self) {
        let report = self.site.stdout(&["check"]).await;
        assert!(report.ends_with(": 0 wrong.\n"), "{report}");
    }
}

fn publication(body: &str) -> String {
    format!(
        r#"createArticle(input: {{ title: "Tides", body: {body:?}, tags: ["sea"], draft: false }})"#
    )
}

/// On `Article:1`.
fn comment(body: &str, answered: Option<u32>) -> String {
    let parent = json!(answered.map(|id| format!("Comment:{id}")));
    format!(
        r#"addComment(input: {{ articleId: "Article:1", body: {body:?}, parentId: {parent} }})"#
    )
}

async fn ask(client: &Client, query: &str) -> Value {
    client.data(query, json!({})).await
}

/// Runs a mutation that must succeed.
async fn act(client: &Client, field: &str) {
    ask(client, &format!("mutation {{ {field} {{ __typename }} }}")).await;
}

/// Returns the code of the mutation's error, or `OK`.
async fn attempt(client: &Client, field: &str) -> String {
    let reply =
        client.request(&format!("mutation {{ {field} {{ __typename }} }}"), json!({})).await;
    code(&reply).unwrap_or("OK").to_owned()
}

async fn new_key(client: &Client, terms: &str) -> String {
    let mutation = format!(
        r#"mutation {{ it: createApiKey(input: {{ name: "Build" {terms} }}) {{ token }} }}"#
    );
    ask(client, &mutation).await["it"]["token"].as_str().unwrap().to_owned()
}

/// The caller's handle, or the code with which they are refused.
async fn identity(client: &Client) -> String {
    let reply = client.request("{ viewer { user { handle } } }", json!({})).await;
    code(&reply).or(reply["data"]["viewer"]["user"]["handle"].as_str()).unwrap().to_owned()
}

/// RFC 3339.
fn in_seconds(seconds: i64) -> String {
    (jiff::Timestamp::now() + jiff::SignedDuration::from_secs(seconds)).to_string()
}
