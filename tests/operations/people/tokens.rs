//! Signing in with the tokens of an outside provider.

use freshet_testkit::{Engine, Server, on_every_database};
use futures_util::future::join_all;
use serde_json::json;

use super::{Town, act, ask, attempt, identity};
use crate::{
    jwt::{FLAGS, SECRET, now, signed, token},
    socket::Socket,
};

on_every_database!(racing_first_requests_make_one_user_and_take_over_nobody);

async fn racing_first_requests_make_one_user_and_take_over_nobody(engine: Engine) {
    let town = Town::found(engine, &FLAGS).await;
    let caller = |subject| {
        town.server.client(token(&json!({ "sub": subject, "preferred_username": "Root" })))
    };
    let impostor = caller("a");
    ask(&town.ben, r#"{ user(id: "User:4") { id } }"#).await;

    let handles = join_all((0..6).map(|_| identity(&impostor))).await;

    assert!(
        handles[0].starts_with("root_") && handles.iter().all(|it| *it == handles[0]),
        "{handles:?}"
    );
    assert_eq!(
        ask(&impostor, "{ viewer { user { role } } }").await["viewer"]["user"]["role"],
        "MEMBER"
    );
    assert_ne!(identity(&caller("A")).await, handles[0]);

    town.site.stdout(&["user", "link", "ada", "a", FLAGS[0]]).await;
    assert_eq!(identity(&impostor).await, "ada");
}

#[tokio::test]
async fn a_first_request_sees_its_user_where_their_absence_was_cached() {
    let town = Town::found(Engine::Sqlite, &FLAGS).await;
    let query = r#"{ byId: user(id: "User:4") { handle } byHandle: user(handle: "cyd") { id } }"#;
    assert_eq!(ask(&town.ben, query).await, json!({ "byId": null, "byHandle": null }));

    let first = ask(&town.server.client(token(&json!({}))), query).await;

    assert_eq!(first, json!({ "byId": { "handle": "cyd" }, "byHandle": { "id": "User:4" } }));
}

#[tokio::test]
async fn a_bad_token_is_refused_and_the_log_says_why() {
    let town = Town::found(Engine::Sqlite, &FLAGS).await;
    let unsigned = signed("none", "", &json!({}));

    for (token, reason) in [
        (signed("HS256", "a guess", &json!({})), "signature is wrong"),
        (unsigned[..=unsigned.rfind('.').unwrap()].to_owned(), "malformed or unsigned"),
        (signed("RS256", SECRET, &json!({})), "algorithm is not accepted"),
        (token(&json!({ "exp": now() - 1 })), "has expired"),
        (token(&json!({ "nbf": now() + 600 })), "not valid yet"),
        (token(&json!({ "iss": "https://id.example.org" })), "another issuer"),
        (token(&json!({ "aud": "other" })), "another audience"),
        (token(&json!({ "exp": null })), "lacks one of"),
    ] {
        assert!(!town.server.logs().contains(reason));
        assert_eq!(identity(&town.server.client(&token)).await, "UNAUTHENTICATED", "{reason}");
        let logs = town.server.logs();
        assert!(logs.contains(reason) && !logs.contains(&token), "{reason}: {logs}");
    }
}

#[tokio::test]
async fn a_socket_ends_when_its_token_does() {
    let town = Town::found(Engine::Sqlite, &FLAGS).await;
    assert_eq!(identity(&town.server.client(token(&json!({})))).await, "cyd");

    let socket = Socket::open(&town.server, Some(&token(&json!({ "exp": now() + 4 })))).await;

    assert_eq!(socket.close_code().await, 4403);
}

#[tokio::test]
async fn an_outside_user_has_no_password_and_stays_gone_until_they_sign_in_again() {
    let town = Town::found(Engine::Sqlite, &FLAGS).await;
    let cyd = town.server.client(token(&json!({})));
    let change = format!(
        r#"changePassword(input: {{ currentPassword: "", newPassword: {:?} }})"#,
        Server::PASSWORD
    );
    assert_eq!([attempt(&cyd, "signOut").await, attempt(&cyd, &change).await], ["FORBIDDEN"; 2]);

    act(&cyd, r#"deleteAccount(password: "")"#).await;

    assert_eq!(identity(&cyd).await, "UNAUTHENTICATED");
    assert_eq!(identity(&town.server.client(token(&json!({ "iat": now() + 1 })))).await, "cyd");
}
