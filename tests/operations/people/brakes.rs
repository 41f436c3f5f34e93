//! The flags that keep strangers and newcomers from flooding a site.

use freshet_testkit::{Engine, Server, on_every_database};
use futures_util::future::join_all;
use serde_json::json;

use super::{Town, act, attempt, comment, publication};
use crate::support::{numbered, run_with_input};

on_every_database!(racing_texts_of_a_newcomer_stop_at_the_limit);

async fn racing_texts_of_a_newcomer_stop_at_the_limit(engine: Engine) {
    let Town { site, root, ben, server: _server, .. } =
        Town::found(engine, &["--newcomer-limits=on"]).await;

    for (text, most) in [(publication("Hi"), 3), (comment("Hi", None), 10)] {
        let outcomes = join_all((0..most + 3).map(|_| attempt(&ben, &text))).await;
        let count = |wanted| outcomes.iter().filter(|it| *it == wanted).count();
        assert_eq!((count("OK"), count("RATE_LIMITED")), (most, 3), "{outcomes:?}");
    }

    act(&root, r#"setRole(userId: "User:3", role: AUTHOR)"#).await;
    act(&ben, &publication("Trusted")).await;
    site.database().execute("UPDATE users SET role_rank = 0, created_at = 0 WHERE id = 3").await;
    act(&ben, &publication("A day has passed")).await;
}

#[tokio::test]
async fn a_newcomers_links_count_however_they_are_written() {
    let town = Town::found(Engine::Sqlite, &["--newcomer-limits=on"]).await;
    let three = r#"[a](https://a.example) www.b.example <a href="//c.example">c</a>"#;
    act(
        &town.ben,
        &comment("https://a.example [b](/b) `https://c.example` <https://d.example>", None),
    )
    .await;

    for field in [
        comment(three, None),
        format!(r#"updateComment(input: {{ id: "Comment:1", body: {three:?} }})"#),
        publication(&numbered(6, |n| format!("https://{n}.example"))),
    ] {
        assert_eq!(attempt(&town.ben, &field).await, "BAD_USER_INPUT", "{field}");
    }
}

#[tokio::test]
async fn flags_close_sign_up_reserve_handles_and_keep_publishing_to_authors() {
    let town = Town::found(Engine::Sqlite, &[]).await;
    let password = Server::PASSWORD;
    let sign_up = |handle| {
        format!(r#"signUp(input: {{ handle: "{handle}", name: "N", password: "{password}" }})"#)
    };
    let strict =
        town.site.serve(&["--reserved-handles=admin, Staff", "--publishing=authors"]).await;
    let closed = town.site.serve(&["--sign-up=closed"]).await;
    let ben = strict.client(town.ben.token());

    assert_eq!(attempt(&strict.anonymous(), &sign_up("STAFF")).await, "CONFLICT");
    assert_eq!(attempt(&closed.anonymous(), &sign_up("cyd")).await, "FORBIDDEN");
    assert_eq!(attempt(&ben, &publication("Hi")).await, "FORBIDDEN");
    act(&ben, &comment("Hi", None)).await;
    let may_write = async || {
        ben.data("{ viewer { canWriteArticles } }", json!({})).await["viewer"]["canWriteArticles"]
            .take()
    };
    assert_eq!(may_write().await, false);

    let added =
        run_with_input(&town.site, &["user", "add", "admin", "--role=admin"], password).await;
    assert!(added.status.success(), "{added:?}");
    act(
        &closed.anonymous(),
        &format!(r#"signIn(input: {{ handle: "admin", password: "{password}" }})"#),
    )
    .await;
    act(&town.root, r#"setRole(userId: "User:3", role: AUTHOR)"#).await;
    act(&ben, &publication("Hi")).await;
    assert_eq!(may_write().await, true);
}
