//! `query @live` sends its result, and again whenever that changes.

use freshet_testkit::{Client, Engine, on_every_database};
use serde_json::{Value, json};

use crate::socket::Socket;
use crate::support::{
    ADA, BEN, COMMUNITY, TITLE, code, community, numbered, post, send, site_with, tides,
};

on_every_database!(a_page_follows_other_instances_and_outside_writers);

async fn mutate(client: &Client, field: &str) {
    client.data(&format!("mutation {{ {field} {{ __typename }} }}"), json!({})).await;
}

async fn retitle(author: &Client, title: &str) {
    mutate(author, &format!(r#"updateArticle(input: {{ id: "Article:1", title: "{title}" }})"#))
        .await;
}

fn titled(title: &str) -> Value {
    json!({ "article": { "title": title } })
}

async fn a_page_follows_other_instances_and_outside_writers(engine: Engine) {
    let site = site_with(engine, COMMUNITY).await;
    let (here, there) = tokio::join!(site.serve(&[]), site.serve(&[]));
    let mut socket = Socket::open(&here, None).await;
    let page = |titles: &[&str]| json!({ "articles": { "nodes": titles.iter().map(|it| json!({ "title": it })).collect::<Value>() } });
    assert_eq!(
        socket.follow("1", "{ articles { nodes { title } } }").await,
        page(&["Rivers", "Tides"])
    );

    mutate(&there.client(ADA), r#"publishArticle(id: "Article:2")"#).await;
    assert_eq!(socket.event().await, page(&["A draft", "Rivers", "Tides"]));

    site.database().execute("UPDATE articles SET title = '潮汐' WHERE id = 1").await;
    assert_eq!(socket.event().await, page(&["A draft", "Rivers", "潮汐"]));
}

#[tokio::test]
async fn a_count_is_followed_in_a_response_that_came_from_the_memo() {
    const LIKES: &str = r#"{ article(id: "Article:1") { likeCount } }"#;
    let site = community().await;
    let server = site.serve(&[]).await;
    let mut socket = Socket::open(&server, None).await;
    let likes = |data: Value| data["article"]["likeCount"].as_i64().unwrap();
    mutate(&server.client(BEN), r#"unlikeArticle(id: "Article:1")"#).await;
    let before = likes(socket.follow("1", LIKES).await);

    // The first change is patched into the first result, and the second into that.
    mutate(&server.client(BEN), r#"likeArticle(id: "Article:1")"#).await;
    assert_eq!(likes(socket.event().await), before + 1);
    mutate(&server.client(BEN), r#"unlikeArticle(id: "Article:1")"#).await;
    assert_eq!(likes(socket.event().await), before);
}

#[tokio::test]
async fn an_unchanged_result_is_not_sent_again_whatever_the_cache_is() {
    for flags in [&[][..], &["--memo=off"], &["--redis-url=off"]] {
        let server = community().await.serve(flags).await;
        let (mut socket, mut witness) =
            (Socket::open(&server, None).await, Socket::open(&server, None).await);
        assert_eq!(socket.follow("1", TITLE).await, titled("Tides"));
        witness.follow("1", r#"{ article(id: "Article:1") { excerpt } }"#).await;

        // The title's row is read again, since the excerpt is in it too.
        mutate(&server.client(ADA), r#"updateArticle(input: { id: "Article:1", body: "New." })"#)
            .await;
        assert_eq!(witness.event().await["article"]["excerpt"], "New.", "{flags:?}");
        retitle(&server.client(ADA), "Ebb").await;

        assert_eq!(socket.event().await, titled("Ebb"), "{flags:?}");
    }
}

#[tokio::test]
async fn a_page_stays_live_through_the_loss_of_redis() {
    let site = community().await;
    let server = site.serve(&[]).await;
    let mut socket = Socket::open(&server, None).await;
    socket.follow("1", TITLE).await;

    site.redis().command::<()>(&["FLUSHALL"]).await;
    retitle(&server.client(ADA), "Flushed").await;
    assert_eq!(socket.event().await, titled("Flushed"));

    site.redis().kill();
    retitle(&server.client(ADA), "Dead").await;
    assert_eq!(socket.event().await, titled("Dead"));
}

#[tokio::test]
async fn each_viewer_gets_their_own_flags_and_drafts() {
    const PAGE: &str = r#"{ article(id: "Article:1") { viewerHasBookmarked } }"#;
    const DRAFT: &str = r#"{ article(id: "Article:2") { title } }"#;
    let server = community().await.serve(&[]).await;
    let (mut ada, mut ben) =
        (Socket::open(&server, Some(ADA)).await, Socket::open(&server, Some(BEN)).await);
    let bookmarked = |flag| json!({ "article": { "viewerHasBookmarked": flag } });
    assert_eq!(ben.follow("page", PAGE).await, bookmarked(true));
    assert_eq!(ada.follow("page", PAGE).await, bookmarked(false));
    assert_eq!(ada.follow("draft", DRAFT).await, titled("A draft"));
    assert_eq!(ben.follow("draft", DRAFT).await, json!({ "article": null }));

    mutate(&server.client(ADA), r#"bookmarkArticle(id: "Article:1")"#).await;
    assert_eq!(ada.event().await, bookmarked(true));
    mutate(&server.client(ADA), r#"updateArticle(input: { id: "Article:2", title: "Secret" })"#)
        .await;
    assert_eq!(ada.event().await, titled("Secret"));

    mutate(&server.client(BEN), r#"unbookmarkArticle(id: "Article:1")"#).await;
    assert_eq!(ben.event().await, bookmarked(false), "Ben has had nothing of Ada's");
}

#[tokio::test]
async fn it_ends_with_its_token() {
    let server = community().await.serve(&[]).await;
    let mut socket = Socket::open(&server, Some(ADA)).await;
    socket.follow("1", "{ viewer { drafts { nodes { title } } } }").await;

    mutate(&server.client(ADA), "signOut").await;

    assert_eq!(socket.close_code().await, 4403);
}

#[tokio::test]
async fn a_slow_reader_gets_the_latest_result_and_no_backlog() {
    const EDITS: usize = 16;
    let server = community().await.serve(&[]).await;
    let (ada, body) = (server.client(ADA), "x".repeat(100_000));
    mutate(&ada, &format!(r#"updateArticle(input: {{ id: "Article:1", body: "{body}" }})"#)).await;
    let (mut slow, mut quick) =
        (Socket::open(&server, None).await, Socket::open(&server, None).await);
    // Each result is 5 MB, so the kernel can buffer no more than one or two.
    let bodies = numbered(50, |i| format!("b{i}: body"));
    slow.follow("1", &format!(r#"{{ article(id: "Article:1") {{ title {bodies} }} }}"#)).await;
    quick.follow("1", TITLE).await;

    for title in (1..=EDITS).map(|edit| edit.to_string()) {
        retitle(&ada, &title).await;
        assert_eq!(quick.event().await, titled(&title));
    }

    let (mut results, last) = (1, EDITS.to_string());
    while slow.event().await["article"]["title"] != last {
        results += 1;
    }
    assert!(results <= EDITS / 2, "{results} results");
}

#[tokio::test]
async fn a_socket_has_a_limit_and_http_answers_once() {
    let server = community().await.serve(&["--max-live-queries=1"]).await;
    let (mut socket, live) =
        (Socket::open(&server, None).await, json!({ "query": format!("query @live {TITLE}") }));
    socket.follow("1", TITLE).await;

    let refusal = socket.ask("2", &live).await;
    assert_eq!(refusal["payload"][0]["extensions"]["code"], "QUERY_TOO_COMPLEX");
    socket.send(json!({ "type": "complete", "id": "1" })).await;
    assert_eq!(socket.follow("2", TITLE).await, titled("Tides"));

    assert_eq!(send(post(&server, &live)).await, (200, tides()));
    let misplaced =
        server.client(ADA).request("mutation @live { signOut { success } }", json!({})).await;
    assert_eq!(code(&misplaced), Some("BAD_USER_INPUT"));
}

#[tokio::test]
async fn a_busy_page_leaves_its_reader_most_of_their_rate_limit() {
    let site = community().await;
    let (reading, writing) =
        tokio::join!(site.serve(&["--rate-limit=on", "--rate-address=120"]), site.serve(&[]));
    let mut socket = Socket::open(&reading, None).await;
    socket.follow("1", TITLE).await;

    for edit in 1..=150 {
        retitle(&writing.client(ADA), &edit.to_string()).await;
    }
    while socket.event().await != titled("150") {}

    let mut admitted = 0;
    while code(&reading.anonymous().request(TITLE, json!({})).await).is_none() {
        admitted += 1;
    }
    // Opening the socket and the query took two calls, and the runs after the first at least one.
    assert!((80..=117).contains(&admitted), "{admitted} calls were left");
}
