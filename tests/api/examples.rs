//! The examples in the manual and in GraphiQL work on seeded data, in the order written.

use async_graphql::parser::{parse_query, types::OperationType};
use freshet_testkit::{Engine, Server};
use serde_json::{Value, json};

use crate::support::{Caller, serve, site};

/// Follows the examples as a person would, with the last token and the last article created.
struct Learner {
    server: Server,
    token: Option<String>,
    article_id: Value,
}

impl Learner {
    async fn on_a_seeded_site() -> Self {
        let site = site(Engine::Sqlite).await;
        site.stdout(&["seed", "--articles", "100"]).await;
        Self { server: serve(&site, &[]).await, token: None, article_id: Value::Null }
    }

    /// The replies to a document's queries and mutations.
    async fn run(&mut self, document: &str) -> Vec<Value> {
        let parsed = parse_query(document).unwrap_or_else(|error| panic!("{document}: {error}"));
        let mut operations: Vec<_> = parsed.operations.iter().collect();
        operations.retain(|(_, operation)| operation.node.ty != OperationType::Subscription);
        operations.sort_by_key(|(_, operation)| operation.pos);

        let mut replies = Vec::new();
        for (name, _) in operations {
            let variables = json!({ "articleId": self.article_id });
            let request =
                json!({ "query": document, "operationName": name, "variables": variables });
            let bytes = Caller::new(&self.server, self.token.as_deref()).bytes(&request).await;
            let reply: Value = serde_json::from_str(&bytes).expect("JSON");
            let data = &reply["data"];
            if let Some(token) =
                data["signUp"]["token"].as_str().or(data["signIn"]["token"].as_str())
            {
                self.token = Some(token.to_owned());
            }
            if let Some(id) = data.pointer("/createArticle/article/id") {
                self.article_id = id.clone();
            }
            replies.push(reply);
        }
        replies
    }

    async fn expect_something_from(&mut self, document: &str) {
        let replies = self.run(document).await;
        assert!(!replies.is_empty(), "nothing to run in {document}");
        for reply in replies {
            let has_empty_list = ["nodes", "edges"]
                .iter()
                .any(|it| reply.to_string().contains(&format!(r#""{it}":[]"#)));
            assert!(reply["errors"].is_null() && !has_empty_list, "{document}\n{reply:#}");
        }
    }
}

#[tokio::test]
async fn every_graphiql_tab_shows_something() {
    let tour = include_str!("../../community/src/tour.graphql");
    let tabs: Vec<_> = tour.split("\n# ---\n").skip(1).collect();
    assert!(!tabs.is_empty());
    let mut learner = Learner::on_a_seeded_site().await;

    for tab in tabs {
        learner.expect_something_from(tab).await;
    }
}

/// A `json` block that follows a `graphql` block is its whole reply.
#[tokio::test]
async fn every_example_in_the_manual_answers_as_shown() {
    let blocks: Vec<_> =
        include_str!("../../docs/api.md").split("```").skip(1).step_by(2).collect();
    assert!(blocks.iter().any(|block| block.starts_with("graphql")));
    let mut learner = Learner::on_a_seeded_site().await;

    for (index, block) in blocks.iter().enumerate() {
        let Some(document) = block.strip_prefix("graphql\n") else { continue };
        match blocks.get(index + 1).and_then(|next| next.strip_prefix("json\n")) {
            Some(shown) => {
                let shown: Value = serde_json::from_str(shown).expect("JSON in the manual");
                assert_eq!(learner.run(document).await, [shown], "{document}");
            }
            None => learner.expect_something_from(document).await,
        }
    }
}
