//! Requests for which the parsed reply is not enough: its bytes matter, or its cost.

use freshet_testkit::{Server, eventually};
use serde::Deserialize;
use serde_json::{Value, json};

/// One caller of one instance.
pub struct Caller {
    http: reqwest::Client,
    endpoint: String,
    token: Option<String>,
}

/// What an answer cost, as `extensions.cache` reports it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    pub round_trips: u32,
    pub statements: u32,
    loads: Vec<Load>,
}

#[derive(Debug, Deserialize)]
struct Load {
    name: String,
    source: String,
    keys: usize,
}

impl Caller {
    pub fn new(server: &Server, token: Option<&str>) -> Self {
        Self {
            http: reqwest::Client::builder().no_proxy().build().expect("an HTTP client"),
            endpoint: format!("{}/graphql", server.url()),
            token: token.map(str::to_owned),
        }
    }

    /// The reply exactly as it was sent.
    pub async fn bytes(&self, request: &Value) -> String {
        let response = self.post(request).send().await.expect("a response");
        response.text().await.expect("a body")
    }

    /// The `data` of a query that must not fail, and its cost.
    pub async fn traced(&self, query: &str) -> (Value, Trace) {
        let request = self.post(&json!({ "query": query })).header("X-Freshet-Trace", "1");
        let mut reply: Value =
            request.send().await.expect("a response").json().await.expect("JSON");
        assert!(reply["errors"].is_null(), "`{query}` failed: {reply:#}");
        let trace = Trace::deserialize(&reply["extensions"]["cache"]).expect("a trace");
        (reply["data"].take(), trace)
    }

    pub async fn cost(&self, query: &str) -> Trace {
        self.traced(query).await.1
    }

    /// Waits until the background has cached all that `query` needs.
    pub async fn until_warm(&self, query: &str) {
        eventually("the query needs no SQL", || async { self.cost(query).await.statements == 0 })
            .await;
    }

    fn post(&self, request: &Value) -> reqwest::RequestBuilder {
        let post = self.http.post(&self.endpoint).json(request);
        self.token.iter().fold(post, reqwest::RequestBuilder::bearer_auth)
    }
}

impl Trace {
    /// The declarations that were read from SQL, by name, and how many keys of each.
    pub fn sql_loads(&self) -> Vec<(&str, usize)> {
        let from_sql = self.loads.iter().filter(|load| load.source == "sql");
        let mut loads: Vec<_> = from_sql.map(|load| (&load.name[..], load.keys)).collect();
        loads.sort_unstable();
        loads
    }
}
