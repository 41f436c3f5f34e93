//! A socket's mutation runs once, and holds nobody else up.

use freshet_testkit::{Engine, Proxy, eventually};
use sea_orm::{ConnectionTrait, TransactionTrait};
use serde_json::json;
use url::Url;

use crate::socket::Socket;
use crate::support::{ADA, BEN, COMMUNITY, code, site_with};

#[tokio::test]
async fn a_mutation_whose_payload_is_late_is_answered_once_on_a_socket_that_stays_open() {
    let site = site_with(Engine::Postgres, COMMUNITY).await;
    let database = Proxy::to(site.database().url()).await;
    // The text of a statement that a connection has kept is not sent, and so could not be held.
    let mut url = Url::parse(&database.url()).unwrap();
    url.query_pairs_mut().append_pair("statement-cache-capacity", "0");

    for timeout in ["--statement-timeout=2", "--answer-timeout=2"] {
        let server = site.serve(&["--database-url", url.as_str(), timeout]).await;
        let mut socket = Socket::open(&server, Some(BEN)).await;
        // The comment and its HTML are two statements, and the second is tried again if it fails.
        let _held = [(); 3].map(|()| database.hold_request(br#""comments"."body""#));

        let reply = socket
            .run(&format!(
                r#"mutation {{ addComment(input: {{ articleId: "Article:1", body: "{timeout}" }}) {{
                    comment {{ bodyHtml }}
                }} }}"#
            ))
            .await;

        assert_eq!(code(&reply), Some("UNAVAILABLE"), "{reply}");
        assert_eq!(reply["errors"][0]["extensions"]["mayHaveCommitted"], true);
        assert_eq!(socket.run("{ __typename }").await["data"]["__typename"], "Query");
        let count = format!("SELECT CAST(COUNT(*) AS TEXT) FROM comments WHERE body = '{timeout}'");
        assert_eq!(site.database().ask(&count).await, "1");
    }
}

#[tokio::test]
async fn events_reach_every_socket_while_one_waits_for_a_locked_row() {
    let site = site_with(Engine::Postgres, COMMUNITY).await;
    let server = site.serve(&[]).await;
    let mut sockets = [Socket::open(&server, Some(ADA)).await, Socket::open(&server, None).await];
    for socket in &mut sockets {
        socket.subscribe("1", "subscription { articlePublished { title author { name } } }").await;
    }
    let outsider = site.database().connect().await.begin().await.unwrap();
    outsider.execute_unprepared("UPDATE articles SET title = 'Held' WHERE id = 1").await.unwrap();
    let like = r#"mutation { likeArticle(id: "Article:1") { article { likeCount } } }"#;
    sockets[0].subscribe("2", like).await;
    let waiting = "SELECT CAST(COUNT(*) AS TEXT) FROM pg_stat_activity \
                   WHERE datname = current_database() AND wait_event_type = 'Lock'";
    eventually("the like waits", || async { site.database().ask(waiting).await == "1" }).await;

    let publish = r#"mutation { createArticle(input: { title: "Hills", body: "", draft: false }) { __typename } }"#;
    server.client(BEN).data(publish, json!({})).await;

    for socket in &mut sockets {
        assert_eq!(socket.event().await["articlePublished"]["title"], "Hills");
    }
    outsider.commit().await.unwrap();
    assert_eq!(sockets[0].event().await["likeArticle"]["article"]["likeCount"], 2);
}
