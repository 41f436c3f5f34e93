//! A token with no audience passes only from a party that the operator has named.

use freshet_testkit::{Engine, Server};
use serde_json::{Value, json};

use crate::{
    jwt::{FLAGS, SECRET, token},
    support::{code, community, empty_site, save},
};

const PARTIES: [&str; 4] = [
    FLAGS[0],
    "--jwt-secret",
    SECRET,
    "--jwt-authorized-party=http://localhost:3000, https://Example.com/",
];

/// Why a token with no `aud`, but for `changes` to its claims, is refused.
async fn refusal(server: &Server, query: &str, mut changes: Value) -> Option<String> {
    changes.as_object_mut().unwrap().entry("aud").or_insert(Value::Null);
    let reply = server.client(token(&changes)).request(query, json!({})).await;
    assert_eq!(code(&reply)?, "UNAUTHENTICATED");
    Some(reply["errors"][0]["message"].to_string())
}

async fn assert_only_named_parties_pass(server: &Server, query: &str) {
    for party in ["http://localhost:3000", "https://example.com"] {
        assert_eq!(refusal(server, query, json!({ "azp": party, "sts": "active" })).await, None);
    }
    for (claims, reason) in [
        (json!({}), "azp is missing"),
        (json!({ "azp": "https://blog.example.com" }), "not among --jwt-authorized-party"),
        (json!({ "azp": "https://example.com", "aud": "other" }), "another audience"),
        (json!({ "azp": "https://example.com", "sts": "pending" }), "not finished signing in"),
    ] {
        let refusal = refusal(server, query, claims).await;
        assert!(refusal.as_ref().is_some_and(|it| it.contains(reason)), "{reason}: {refusal:?}");
    }
}

#[tokio::test]
async fn in_the_community() {
    let server = community().await.serve(&PARTIES).await;

    assert_only_named_parties_pass(&server, "{ viewer { user { handle } } }").await;
}

#[tokio::test]
async fn over_an_applications_tables() {
    let site = empty_site(Engine::Sqlite).await;
    site.database().execute("CREATE TABLE note (id INT PRIMARY KEY)").await;
    let file =
        site.stdout(&["reflect"]).await.replace(r#"access = "none""#, r#"access = "signed-in""#);
    let tables = ["--tables", save(&site, "freshet.toml", file)];

    let server = site.serve(&[&PARTIES[..], &tables].concat()).await;

    assert_only_named_parties_pass(&server, "{ notes { totalCount } }").await;
}

#[tokio::test]
async fn with_an_audience_too_a_token_needs_both() {
    let server = community().await.serve(&[&PARTIES[..], &[FLAGS[1]]].concat()).await;
    let refusal = async |claims| refusal(&server, "{ __typename }", claims).await;

    assert_eq!(refusal(json!({ "azp": "https://example.com", "aud": "freshet" })).await, None);
    assert!(refusal(json!({ "azp": "https://example.com" })).await.unwrap().contains("has no aud"));
    assert!(refusal(json!({ "aud": "freshet" })).await.unwrap().contains("azp is missing"));
}

#[tokio::test]
async fn no_setting_accepts_every_token_of_an_issuer() {
    let site = empty_site(Engine::Sqlite).await;

    for flags in [&[][..], &["--jwt-authorized-party="], &["--jwt-authorized-party=*"]] {
        let output = site.run(&[&["serve"], &PARTIES[..3], flags].concat()).await;

        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && complaint.contains("--jwt-authorized-party"),
            "{complaint}"
        );
    }
}
