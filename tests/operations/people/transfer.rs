//! An export carries all that people and moderators have done.

use freshet_testkit::{Engine, on_every_database};

use super::{Town, act, ask, comment, identity, new_key, publication};
use crate::support::site_with;

on_every_database!(an_export_imports_to_the_same_answers);

const OVERVIEW: &str = r#"{
    articles { totalCount nodes { id commentsClosed commentCount comments { nodes { id hidden replyCount } } } }
    nodes(ids: ["User:1", "User:2", "User:3", "Article:2", "Article:3"]) {
        ... on User { role suspended articleCount viewerIsBlocking comments { totalCount } }
        ... on Article { hidden publishedAt }
    }
    tags { nodes { name articleCount } }
    viewer { email apiKeys { id readOnly } unreadNotificationCount notifications { nodes { id kind read } } }
    reports { nodes { id reason } }
    moderationLog { nodes { action subjectId reason } }
}"#;

async fn an_export_imports_to_the_same_answers(engine: Engine) {
    let Town { site, root, ada, ben, server: _server } = Town::found(Engine::Sqlite, &[]).await;
    let key = new_key(&root, "readOnly: true").await;
    for (client, field) in [
        (&ada, &publication("Hidden")[..]),
        (&ben, &publication("Swept")),
        (&ben, &comment("Swept, @root", None)),
        (&ada, &comment("Stays, @root", Some(1))),
        (&root, "markNotificationsRead"),
        (&ada, &comment("Hidden, @root", None)),
        (&ada, r#"followUser(id: "User:1")"#),
        (&ada, r#"report(id: "User:3", reason: "Spam")"#),
        (&ada, r#"report(id: "User:3", reason: "Threats")"#),
        (&ada, r#"blockUser(id: "User:3")"#),
        (&ada, r#"setCommentsClosed(articleId: "Article:1", closed: true)"#),
        (&root, r#"hide(id: "Article:2")"#),
        (&root, r#"hide(id: "Comment:3")"#),
        (&root, r#"setRole(userId: "User:2", role: EDITOR)"#),
        (
            &root,
            r#"suspendUser(input: { id: "User:3", hideContent: true, until: "2200-01-01T00:00:00Z" })"#,
        ),
    ] {
        act(client, field).await;
    }
    let export = site.stdout(&["export"]).await;

    let copy = site_with(engine, &export).await;

    assert_eq!(copy.stdout(&["export"]).await, export);
    let server = copy.serve(&[]).await;
    assert_eq!(identity(&server.client(ben.token())).await, "UNAUTHENTICATED");
    for client in [&root, &ada] {
        assert_eq!(
            ask(&server.client(client.token()), OVERVIEW).await,
            ask(client, OVERVIEW).await
        );
    }
    for admin in [&root, &server.client(root.token())] {
        act(admin, r#"reinstateUser(id: "User:3")"#).await;
    }
    assert_eq!(ask(&server.client(key), OVERVIEW).await, ask(&root, OVERVIEW).await);
    copy.stdout(&["check"]).await;
}
