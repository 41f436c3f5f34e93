//! A caller of the GraphQL API.

use serde_json::{Value, json};

/// One caller of one instance, who asks for compression as a browser does. Clones share their connections.
#[derive(Clone, Debug)]
pub struct Client {
    http: reqwest::Client,
    endpoint: String,
    token: Option<String>,
}

impl Client {
    pub(super) fn new(http: reqwest::Client, server_url: &str, token: Option<&str>) -> Self {
        Self { http, endpoint: format!("{server_url}/graphql"), token: token.map(str::to_owned) }
    }

    /// The caller's bearer token, as for [`Server::client`](crate::Server::client) on another
    /// instance.
    ///
    /// # Panics
    ///
    /// If the caller is anonymous.
    pub fn token(&self) -> &str {
        self.token.as_deref().expect("the caller is signed in")
    }

    /// Posts an operation, and returns the whole reply whatever its HTTP status.
    ///
    /// # Errors
    ///
    /// If no whole reply came back within a minute.
    pub async fn try_request(&self, query: &str, variables: Value) -> reqwest::Result<Value> {
        let body = json!({ "query": query, "variables": variables });
        let mut request = self.http.post(&self.endpoint).json(&body);
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        let response = request.header("accept-encoding", "zstd").send().await?;
        let is_compressed = response.headers().contains_key("content-encoding");
        let mut json = response.bytes().await?;
        if is_compressed {
            json = zstd::decode_all(&json[..]).expect("the reply is in Zstandard").into();
        }
        Ok(serde_json::from_slice(&json).expect("the reply is JSON"))
    }

    /// Like [`try_request`](Self::try_request), but panics if no reply came.
    pub async fn request(&self, query: &str, variables: Value) -> Value {
        self.try_request(query, variables)
            .await
            .unwrap_or_else(|error| panic!("no reply to `{query}`: {error:?}"))
    }

    /// Returns the reply's `data`, and panics if it has errors.
    pub async fn data(&self, query: &str, variables: Value) -> Value {
        let mut reply = self.request(query, variables).await;
        assert!(reply["errors"].is_null(), "`{query}` failed: {reply:#}");
        reply["data"].take()
    }
}
