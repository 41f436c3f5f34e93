//! Notifications, and the blocks that stop them.

use freshet_testkit::{Client, Engine, Server, on_every_database};
use serde_json::json;

use super::{Town, act, ask, attempt, comment};
use crate::socket::Socket;

on_every_database!(
    a_comment_notifies_each_user_once_and_never_its_author,
    a_notification_goes_and_returns_with_what_it_is_about,
    a_block_ends_follows_and_notifications
);

/// Newest first, each with a star while it is unread. The counts must agree with the list.
async fn inbox(client: &Client) -> Vec<String> {
    let query = "{ viewer { unreadNotificationCount notifications { totalCount nodes { kind read actor { handle } } } } }";
    let viewer = ask(client, query).await["viewer"].take();
    let nodes = viewer["notifications"]["nodes"].as_array().unwrap();
    assert_eq!(viewer["notifications"]["totalCount"], nodes.len());
    assert_eq!(
        viewer["unreadNotificationCount"],
        nodes.iter().filter(|it| it["read"] == false).count()
    );
    let lines = nodes.iter().map(|it| {
        let star = if it["read"] == true { "" } else { "*" };
        format!("{} {}{star}", it["kind"], it["actor"]["handle"]).replace('"', "")
    });
    lines.collect()
}

async fn a_comment_notifies_each_user_once_and_never_its_author(engine: Engine) {
    let town = Town::found(engine, &[]).await;
    let other = town.site.serve(&[]).await;
    let mut socket = Socket::open(&other, Some(town.ben.token())).await;
    socket.subscribe("1", "subscription { notificationAdded { kind comment { id } } }").await;

    act(&town.ben, &comment("Me, @ben. Not `@root`, root@root.example or @nobody.", None)).await;
    act(&town.ada, &comment("Yes, @ben and @Ben. 请看 @ROOT。", Some(1))).await;
    act(&town.ben, &comment("Thanks, @ada", None)).await;
    act(&town.ben, r#"followUser(id: "User:2")"#).await;
    act(&town.ben, r#"followUser(id: "User:2")"#).await;

    assert_eq!(inbox(&town.ada).await, ["FOLLOW ben*", "MENTION ben*", "COMMENT ben*"]);
    assert_eq!(inbox(&town.ben).await, ["REPLY ada*"]);
    assert_eq!(inbox(&town.root).await, ["MENTION ada*"]);
    assert_eq!(
        socket.event().await["notificationAdded"],
        json!({ "kind": "REPLY", "comment": { "id": "Comment:2" } })
    );

    act(&town.ada, r#"markNotificationsRead(upTo: "Notification:4")"#).await;
    assert_eq!(
        inbox(&other.client(town.ada.token())).await,
        ["FOLLOW ben*", "MENTION ben", "COMMENT ben"]
    );
    assert_eq!(inbox(&town.ben).await, ["REPLY ada*"]);
}

async fn a_notification_goes_and_returns_with_what_it_is_about(engine: Engine) {
    let town = Town::found(engine, &[]).await;
    act(&town.ben, &comment("Why?", None)).await;

    for (deed, undoing) in [
        (r#"hide(id: "Comment:1")"#, r#"unhide(id: "Comment:1")"#),
        (r#"hide(id: "Article:1")"#, r#"unhide(id: "Article:1")"#),
        (r#"unpublishArticle(id: "Article:1")"#, r#"publishArticle(id: "Article:1")"#),
        (
            r#"suspendUser(input: { id: "User:3", hideContent: true })"#,
            r#"reinstateUser(id: "User:3")"#,
        ),
    ] {
        act(&town.root, deed).await;
        assert_eq!(inbox(&town.ada).await, [""; 0], "{deed}");
        act(&town.root, undoing).await;
        assert_eq!(inbox(&town.ada).await, ["COMMENT ben*"], "{undoing}");
    }

    act(&town.root, &comment("Good question.", Some(1))).await;
    act(&town.ben, r#"deleteComment(id: "Comment:1")"#).await;
    act(&town.ben, r#"followUser(id: "User:2")"#).await;
    assert_eq!(inbox(&town.ada).await, ["FOLLOW ben*", "COMMENT root*"]);
    act(&town.ben, &format!("deleteAccount(password: {:?})", Server::PASSWORD)).await;
    assert_eq!(inbox(&town.ada).await, ["COMMENT root*"]);
    act(&town.ada, r#"deleteArticle(id: "Article:1")"#).await;
    assert_eq!(inbox(&town.ada).await, [""; 0]);
    town.assert_consistent().await;
}

async fn a_block_ends_follows_and_notifications(engine: Engine) {
    let Town { root, ada, ben, server: _server, .. } = Town::found(engine, &[]).await;
    let standing = r#"{
        viewer { blockedUsers { totalCount } user { followerCount followingCount } }
        user(id: "User:3") { viewerIsBlocking }
    }"#;
    act(&root, &comment("First", None)).await;
    act(&root, r#"followUser(id: "User:3")"#).await;
    act(&ben, r#"followUser(id: "User:1")"#).await;
    act(&ben, &comment("No", Some(1))).await;
    assert_eq!(inbox(&root).await, ["REPLY ben*", "FOLLOW ben*"]);

    act(&root, r#"blockUser(id: "User:3")"#).await;

    assert_eq!(attempt(&ben, &comment("Again", Some(1))).await, "FORBIDDEN");
    act(&ben, &comment("Hey, @root", None)).await;
    assert_eq!(inbox(&root).await, [""; 0]);
    let expected = json!({
        "viewer": { "blockedUsers": { "totalCount": 1 }, "user": { "followerCount": 0, "followingCount": 0 } },
        "user": { "viewerIsBlocking": true },
    });
    assert_eq!(ask(&root, standing).await, expected);
    assert_eq!(ask(&ada, standing).await["user"]["viewerIsBlocking"], false);

    act(&ada, r#"blockUser(id: "User:3")"#).await;
    assert_eq!(attempt(&ben, r#"likeArticle(id: "Article:1")"#).await, "FORBIDDEN");
    act(&ada, r#"unblockUser(id: "User:3")"#).await;
    act(&ben, r#"likeArticle(id: "Article:1")"#).await;
}

#[tokio::test]
async fn a_blocked_user_puts_no_new_words_under_the_blocker_s() {
    let Town { root, ada, ben, server: _server, .. } = Town::found(Engine::Sqlite, &[]).await;
    // Root begins the thread of 1 and 2. Ada begins that of 3 to 7, in which Ben answers Root and Ada.
    for (author, answered) in [
        (&root, None),
        (&ben, Some(1)),
        (&ada, None),
        (&root, Some(3)),
        (&ben, Some(4)),
        (&ben, Some(5)),
        (&ben, Some(3)),
    ] {
        act(author, &comment("Before", answered)).await;
    }
    let edit = |id| format!(r#"updateComment(input: {{ id: "Comment:{id}", body: "After" }})"#);

    act(&root, r#"blockUser(id: "User:3")"#).await;

    for (id, outcome) in [(2, "FORBIDDEN"), (5, "FORBIDDEN"), (6, "FORBIDDEN"), (7, "OK")] {
        assert_eq!(attempt(&ben, &comment("After", Some(id))).await, outcome, "reply to {id}");
        assert_eq!(attempt(&ben, &edit(id)).await, outcome, "edit of {id}");
    }
    act(&ada, r#"blockUser(id: "User:3")"#).await;
    assert_eq!(attempt(&ben, &edit(7)).await, "FORBIDDEN");
    act(&ben, r#"deleteComment(id: "Comment:7")"#).await;
    act(&root, r#"unblockUser(id: "User:3")"#).await;
    act(&ada, r#"unblockUser(id: "User:3")"#).await;
    act(&ben, &edit(2)).await;
}

#[tokio::test]
async fn a_handle_with_underscores_is_told_and_shown_as_typed() {
    let town = Town::found(Engine::Sqlite, &[]).await;
    let (wren, elm) = tokio::join!(town.server.sign_up("_wren_"), town.server.sign_up("elm_"));

    act(&town.ben, &comment("Ask @_wren_, @_ash and @elm_", None)).await;

    assert_eq!([inbox(&wren).await, inbox(&elm).await], [["MENTION ben*"]; 2]);
    let shown = ask(&wren, r#"{ node(id: "Comment:1") { ... on Comment { bodyHtml } } }"#).await;
    assert_eq!(shown["node"]["bodyHtml"], "<p>Ask @_wren_, @_ash and @elm_</p>\n");
}
