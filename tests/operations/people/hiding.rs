//! Hiding and suspension: what the model test cannot reach.

use freshet_testkit::{Engine, eventually, on_every_database};
use serde_json::json;

use super::{Town, act, ask, comment, identity, in_seconds, new_key};
use crate::{socket::Socket, support::save};

on_every_database!(
    each_act_is_undone_exactly,
    another_instance_finishes_hiding_what_a_killed_one_began,
    a_suspension_runs_out_and_holds_back_what_was_scheduled
);

const SUSPEND_ADA: &str = r#"suspendUser(input: { id: "User:2", hideContent: true })"#;
const PUBLIC_COUNT: &str = "{ articles { totalCount } }";

async fn each_act_is_undone_exactly(engine: Engine) {
    let town = Town::found(engine, &[]).await;
    act(&town.ben, &comment("Why?", None)).await;
    act(&town.ada, &comment("The moon.", Some(1))).await;
    act(&town.ben, r#"likeArticle(id: "Article:1")"#).await;
    let state = async || {
        let export = town.site.stdout(&["export"]).await;
        Vec::from_iter(
            export.lines().filter(|it| !it.contains("moderationEntry")).map(str::to_owned),
        )
    };
    let before = state().await;

    for (deed, undoing) in [
        (r#"hide(id: "Article:1", reason: "Spam")"#, r#"unhide(id: "Article:1")"#),
        (r#"hide(id: "Comment:1")"#, r#"unhide(id: "Comment:1")"#),
        (SUSPEND_ADA, r#"reinstateUser(id: "User:2")"#),
        (
            r#"setCommentsClosed(articleId: "Article:1", closed: true)"#,
            r#"setCommentsClosed(articleId: "Article:1", closed: false)"#,
        ),
    ] {
        act(&town.root, deed).await;
        assert_ne!(state().await, before, "{deed}");
        town.assert_consistent().await;
        act(&town.root, undoing).await;
        assert_eq!(state().await, before, "{undoing}");
    }

    let log = ask(&town.root, "{ moderationLog(last: 2) { totalCount nodes { action subjectId reason moderator { id } } } }").await;
    let oldest = json!([
        { "action": "hide", "subjectId": "Article:1", "reason": "Spam", "moderator": { "id": "User:1" } },
        { "action": "setRole", "subjectId": "User:1", "reason": "MEMBER to ADMIN", "moderator": null },
    ]);
    assert_eq!(log["moderationLog"], json!({ "totalCount": 9, "nodes": oldest }));
}

/// Gives Ada 1,500 articles, which it takes 30 steps to hide.
async fn town_with_spam(engine: Engine) -> Town {
    let town = Town::found(engine, &[]).await;
    let article = |id| {
        let at = "2020-01-01T00:00:00Z";
        json!({ "type": "article", "id": id, "author": 2, "title": "Spam", "body": "", "publishedAt": at }).to_string() + "\n"
    };
    let spam: String = (2..=1500).map(article).collect();
    town.site.stdout(&["import", save(&town.site, "spam.jsonl", spam)]).await;
    town
}

/// A wait of one lease for each step would pass the time for an answer.
#[tokio::test]
async fn a_write_of_many_steps_answers_while_redis_is_away() {
    let town = town_with_spam(Engine::Sqlite).await;
    town.site.redis().kill();

    act(&town.root, SUSPEND_ADA).await;

    assert_eq!(ask(&town.ben, PUBLIC_COUNT).await["articles"]["totalCount"], 0);
}

async fn another_instance_finishes_hiding_what_a_killed_one_began(engine: Engine) {
    let town = town_with_spam(engine).await;
    let survivor = town.site.serve(&[]).await;
    let public =
        async || ask(&survivor.anonymous(), PUBLIC_COUNT).await["articles"]["totalCount"].take();

    let mutation = format!("mutation {{ {SUSPEND_ADA} {{ __typename }} }}");
    let kill = async {
        eventually("the hiding begins", || async { public().await != 1500 }).await;
        town.server.kill();
    };
    let (reply, ()) = tokio::join!(town.root.try_request(&mutation, json!({})), kill);

    assert!(reply.is_err(), "it was done before the kill");
    eventually("all is hidden", || async { public().await == 0 }).await;
    act(&survivor.client(town.root.token()), r#"reinstateUser(id: "User:2")"#).await;
    assert_eq!(public().await, 1500);
    town.assert_consistent().await;
}

async fn a_suspension_runs_out_and_holds_back_what_was_scheduled(engine: Engine) {
    let town = Town::found(engine, &[]).await;
    let key = town.server.client(new_key(&town.ada, "").await);
    act(&town.ada, r#"createArticle(input: { title: "Later", body: "" })"#).await;
    act(&town.ada, &format!(r#"publishArticle(id: "Article:2", at: "{}")"#, in_seconds(3600)))
        .await;
    act(
        &town.root,
        &format!(
            r#"suspendUser(input: {{ id: "User:2", hideContent: true, until: "{}" }})"#,
            in_seconds(3600)
        ),
    )
    .await;
    assert_eq!([identity(&town.ada).await, identity(&key).await], ["UNAUTHENTICATED"; 2]);

    town.site.database().execute("UPDATE articles SET scheduled_at = 1000 WHERE id = 2").await;
    let later = r#"{ article(id: "Article:2") { hidden } }"#;
    eventually("it is due", || async { ask(&town.root, later).await["article"]["hidden"] == true })
        .await;
    assert_eq!(ask(&town.ben, PUBLIC_COUNT).await["articles"]["totalCount"], 0);

    town.site.database().execute("UPDATE users SET suspended_until = 1000 WHERE id = 2").await;
    eventually("both show", || async {
        ask(&town.ben, PUBLIC_COUNT).await["articles"]["totalCount"] == 2
    })
    .await;
    assert_eq!([identity(&town.ada).await, identity(&key).await], ["ada"; 2]);
    town.assert_consistent().await;
}

#[tokio::test]
async fn those_who_follow_changes_see_a_hidden_article_go_and_come_back() {
    let town = Town::found(Engine::Sqlite, &[]).await;
    let (mut live, mut subscriber) =
        tokio::join!(Socket::open(&town.server, None), Socket::open(&town.server, None));
    let mut adas = Socket::open(&town.server, Some(town.ada.token())).await;
    adas.subscribe("1", "subscription { feedItemAdded { id } }").await;
    live.follow("1", PUBLIC_COUNT).await;
    subscriber
        .subscribe("1", r#"subscription { articleChanged(id: "Article:1") { title } }"#)
        .await;
    let start =
        ask(&town.ben, "{ articleChanges { cursor } }").await["articleChanges"]["cursor"].take();
    let changes =
        &format!("{{ articleChanges(after: {start}) {{ changes {{ article {{ title }} }} }} }}");

    for (deed, count, article) in [
        (SUSPEND_ADA, 0, json!(null)),
        (r#"reinstateUser(id: "User:2")"#, 1, json!({ "title": "Tides" })),
    ] {
        act(&town.root, deed).await;

        assert_eq!(live.event().await["articles"]["totalCount"], count);
        assert_eq!(
            ask(&town.ben, changes).await["articleChanges"]["changes"],
            json!([{ "article": article }])
        );
    }
    assert_eq!(subscriber.event().await, json!({ "articleChanged": null }));
    assert_eq!(adas.close_code().await, 4403);
}

#[tokio::test]
async fn a_hidden_comment_with_a_reply_is_blank_to_all_but_moderators() {
    let town = Town::found(Engine::Sqlite, &[]).await;
    act(&town.ben, &comment("*Rude*", None)).await;
    act(&town.ada, &comment("Calm", Some(1))).await;
    let query = r#"{ node(id: "Comment:1") { ... on Comment { hidden deleted body bodyHtml author { handle } } } }"#;
    ask(&town.ada, query).await;

    act(&town.root, r#"hide(id: "Comment:1")"#).await;

    assert_eq!(ask(&town.root, query).await["node"]["bodyHtml"], "<p><em>Rude</em></p>\n");
    let blank =
        json!({ "hidden": true, "deleted": true, "body": "", "bodyHtml": "", "author": null });
    for reader in [&town.ada, &town.ben, &town.server.anonymous()] {
        assert_eq!(ask(reader, query).await["node"], blank);
    }
}

#[tokio::test]
async fn what_is_hidden_during_a_suspension_stays_hidden_after_it() {
    let town = Town::found(Engine::Sqlite, &[]).await;
    act(&town.ada, &comment("Spam", None)).await;
    act(&town.ben, &comment("Stop", Some(1))).await;
    let query = r#"{ nodes(ids: ["Article:1", "Comment:1"]) {
        ... on Article { hiddenBy } ... on Comment { hiddenBy }
    } }"#;

    for (deed, article, comment) in [
        (SUSPEND_ADA, &["SUSPENSION"][..], &["SUSPENSION"][..]),
        (r#"hide(id: "Comment:1")"#, &["SUSPENSION"], &["MODERATOR", "SUSPENSION"]),
        (r#"hide(id: "Article:1")"#, &["MODERATOR", "SUSPENSION"], &["MODERATOR", "SUSPENSION"]),
        (r#"unhide(id: "Article:1")"#, &["SUSPENSION"], &["MODERATOR", "SUSPENSION"]),
        (r#"reinstateUser(id: "User:2")"#, &[], &["MODERATOR"]),
    ] {
        act(&town.root, deed).await;
        let expected = json!([{ "hiddenBy": article }, { "hiddenBy": comment }]);
        assert_eq!(ask(&town.root, query).await["nodes"], expected, "{deed}");
    }
    assert_eq!(ask(&town.ben, query).await["nodes"][1], json!({ "hiddenBy": [] }));
}

#[tokio::test]
async fn a_profile_is_hidden_with_its_content_and_comes_back() {
    let town = Town::found(Engine::Sqlite, &[]).await;
    let profile = r#"name: "Pills", bio: "Buy pills", avatarUrl: "https://example.com/pills.png""#;
    act(&town.ada, &format!("updateProfile(input: {{ {profile} }})")).await;
    act(&town.ada, r#"followUser(id: "User:3")"#).await;
    let query = r#"{
        user(handle: "ada") { ...Profile }
        node(id: "User:2") { ...Profile }
        ben: user(handle: "ben") { followers { nodes { ...Profile } } }
    } fragment Profile on User { name bio avatarUrl }"#;
    let whole = ask(&town.ben, query).await;
    assert_eq!(whole["user"]["bio"], "Buy pills");

    act(&town.root, SUSPEND_ADA).await;

    assert_eq!(ask(&town.root, query).await, whole);
    let blank = json!({ "name": "ada", "bio": null, "avatarUrl": null });
    let expected =
        json!({ "user": blank, "node": blank, "ben": { "followers": { "nodes": [blank] } } });
    for reader in [&town.ben, &town.server.anonymous()] {
        assert_eq!(ask(reader, query).await, expected);
    }
    assert_eq!(ask(&town.root, query).await, whole);

    act(&town.root, r#"reinstateUser(id: "User:2")"#).await;
    assert_eq!(ask(&town.ben, query).await, whole);
}

#[tokio::test]
async fn a_repeated_act_is_logged_only_for_a_new_reason() {
    let town = Town::found(Engine::Sqlite, &[]).await;

    for reason in [r#""Spam""#, r#""Spam""#, "null", r#""Threats""#] {
        act(&town.root, &format!(r#"hide(id: "Article:1", reason: {reason})"#)).await;
        act(&town.root, &format!(r#"suspendUser(input: {{ id: "User:2", reason: {reason} }})"#))
            .await;
    }

    let log = ask(&town.root, "{ moderationLog(first: 5) { nodes { action reason } } }").await;
    let expected = json!([
        { "action": "suspendUser", "reason": "Threats" },
        { "action": "hide", "reason": "Threats" },
        { "action": "suspendUser", "reason": "Spam" },
        { "action": "hide", "reason": "Spam" },
        { "action": "setRole", "reason": "MEMBER to ADMIN" },
    ]);
    assert_eq!(log["moderationLog"]["nodes"], expected);
}
