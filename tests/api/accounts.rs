//! Profiles, passwords and the end of a token.

use freshet_testkit::{Client, Engine, Server};
use serde_json::{Value, json};

use crate::support::{ask, code, mutate, serve, site, text};

async fn sign_in(server: &Server, password: &str) -> Option<Client> {
    let mutation = r#"mutation($password: String!) {
        signIn(input: { handle: "ADA", password: $password }) { token }
    }"#;
    let reply = server.anonymous().request(mutation, json!({ "password": password })).await;
    is_accepted(&reply).then(|| server.client(text(&reply["data"]["signIn"]["token"])))
}

fn is_accepted(reply: &Value) -> bool {
    assert!(matches!(code(reply), None | Some("UNAUTHENTICATED")), "{reply}");
    code(reply).is_none()
}

#[tokio::test]
async fn a_revoked_token_fails_at_once_on_every_instance() {
    let site = site(Engine::Postgres).await;
    let (first, second) = tokio::join!(serve(&site, &[]), serve(&site, &[]));
    // The answer is the same for everyone, so a memo that skipped the token's check would serve it.
    let works = async |client: &Client| {
        let elsewhere = second.client(client.token());
        is_accepted(&elsewhere.request("{ articles { totalCount } }", json!({})).await)
    };
    let laptop = first.sign_up("ada").await;
    let phone = sign_in(&first, Server::PASSWORD).await.expect("the right password");
    let tablet = sign_in(&first, Server::PASSWORD).await.expect("the right password");
    assert!(works(&laptop).await && works(&phone).await && works(&tablet).await);

    mutate(&tablet, "signOut").await;
    assert!(!works(&tablet).await && works(&phone).await);

    let change = r#"mutation($current: String!) {
        changePassword(input: { currentPassword: $current, newPassword: "a new password" }) {
            token
        }
    }"#;
    assert!(!is_accepted(&laptop.request(change, json!({ "current": "a wrong guess" })).await));
    assert!(works(&laptop).await);
    let changed = laptop.data(change, json!({ "current": Server::PASSWORD })).await;
    let renewed = first.client(text(&changed["changePassword"]["token"]));
    assert!(!works(&laptop).await && !works(&phone).await && works(&renewed).await);
    assert!(sign_in(&second, Server::PASSWORD).await.is_none());

    site.stdout(&["user", "revoke", "ada"]).await;
    assert!(!works(&renewed).await);

    let last = sign_in(&first, "a new password").await.expect("the new password");
    assert!(works(&last).await);
    mutate(&last, r#"deleteAccount(password: "a new password")"#).await;
    assert!(!works(&last).await);
}

#[tokio::test]
async fn a_profile_edit_keeps_what_it_omits_and_clears_what_is_null() {
    let server = serve(&site(Engine::Sqlite).await, &[]).await;
    let reader = server.anonymous();
    let profile = async || {
        ask(&reader, r#"{ user(handle: "Ada") { name bio avatarUrl } }"#).await["user"].take()
    };
    assert_eq!(profile().await, Value::Null);
    let ada = server.sign_up("ada").await;

    mutate(&ada, r#"updateProfile(input: { bio: "Brews.", avatarUrl: "https://example.org/a" })"#)
        .await;
    let expected = json!({ "name": "ada", "bio": "Brews.", "avatarUrl": "https://example.org/a" });
    assert_eq!(profile().await, expected);

    mutate(&ada, r#"updateProfile(input: { name: "Ada L.", avatarUrl: null })"#).await;
    mutate(&ada, "updateProfile(input: {})").await;
    assert_eq!(profile().await, json!({ "name": "Ada L.", "bio": "Brews.", "avatarUrl": null }));
}
