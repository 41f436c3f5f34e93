//! Standing pages, pins and the site's settings, in the API.

use freshet_testkit::{Client, Engine, on_every_database};
use serde_json::{Value, json};

use super::{outcome, upload, website, with_role};
use crate::support::{at_slug, mutate, publish, refusal, save, site, try_publish};

async fn titles(reader: &Client, list: &str) -> Vec<String> {
    let data = reader
        .data(&format!("{{ list: {list} {{ totalCount nodes {{ title }} }} }}"), json!({}))
        .await;
    let nodes = data["list"]["nodes"].as_array().unwrap();
    assert_eq!(data["list"]["totalCount"], nodes.len(), "{list}");
    nodes.iter().map(|it| it["title"].as_str().unwrap().to_owned()).collect()
}

async fn attempt(client: &Client, field: &str) -> Value {
    client.request(&format!("mutation {{ {field} {{ __typename }} }}"), json!({})).await
}

on_every_database!(a_page_is_public_and_in_no_dated_list);

async fn a_page_is_public_and_in_no_dated_list(engine: Engine) {
    let site = site(engine).await;
    let server = site.serve(&[]).await;
    let (editor, reader) = (with_role(&site, &server, "editor").await, server.anonymous());
    let page =
        |title: &str| json!({ "kind": "PAGE", "title": title, "slug": title, "tags": ["sea"] });
    let zoo = publish(&editor, page("Zoo")).await;
    publish(&editor, page("été")).await;
    publish(&editor, page("about")).await;
    publish(&editor, json!({ "title": "Zoo post" })).await;

    assert_eq!(titles(&reader, "pages").await, ["about", "été", "Zoo"]);
    for list in ["articles", "trending(period: ALL_TIME)", r#"search(query: "zoo")"#] {
        assert_eq!(titles(&reader, list).await, ["Zoo post"], "{list}");
    }
    let rest = r#"{ tag(name: "sea") { id } viewer { drafts { totalCount } user { articleCount } }
        articleChanges { changes { article { kind } } } }"#;
    let rest = editor.data(rest, json!({})).await;
    assert_eq!(rest["tag"], Value::Null);
    assert_eq!(
        rest["viewer"],
        json!({ "drafts": { "totalCount": 0 }, "user": { "articleCount": 1 } })
    );
    assert_eq!(rest["articleChanges"]["changes"][0], json!({ "article": { "kind": "PAGE" } }));
    assert_eq!(
        at_slug(&reader, "Zoo", "status path older { id }").await,
        json!({ "status": "PUBLISHED", "path": "/Zoo", "older": null })
    );

    for (withdraw, restore) in [("unpublishArticle", "publishArticle"), ("hide", "unhide")] {
        mutate(&editor, &format!(r#"{withdraw}(id: "{zoo}")"#)).await;
        assert_eq!(titles(&reader, "pages").await, ["about", "été"]);
        assert_eq!(at_slug(&reader, "Zoo", "id").await, Value::Null);
        mutate(&editor, &format!(r#"{restore}(id: "{zoo}")"#)).await;
        assert_eq!(titles(&reader, "pages").await.len(), 3);
        assert_eq!(titles(&reader, "articles").await, ["Zoo post"]);
    }
    site.stdout(&["check"]).await;
}

#[tokio::test]
async fn a_page_is_scheduled_and_suspended_as_a_post_is() {
    let site = site(Engine::Sqlite).await;
    let server = website(&site, &[]).await;
    let (editor, admin) =
        (with_role(&site, &server, "editor").await, with_role(&site, &server, "admin").await);
    let id = publish(&editor, json!({ "kind": "PAGE", "slug": "about", "draft": true })).await;
    mutate(&editor, &format!(r#"publishArticle(id: "{id}", at: "2999-01-01T00:00:00Z")"#)).await;
    assert_eq!(outcome(&server, "/about").await, "404");
    site.database().execute("UPDATE articles SET scheduled_at = 1").await;
    freshet_testkit::eventually("the page comes out", || async {
        outcome(&server, "/about").await == "200"
    })
    .await;
    assert!(titles(&admin, "articles").await.is_empty());

    mutate(
        &admin,
        r#"suspendUser(input: { id: "User:1", hideContent: true, until: "2999-01-01T00:00:00Z" })"#,
    )
    .await;
    assert_eq!(outcome(&server, "/about").await, "404");
    let until = r#"{ user(id: "User:1") { suspendedUntil } }"#;
    assert_eq!(
        server.anonymous().data(until, json!({})).await["user"]["suspendedUntil"],
        Value::Null
    );
    assert_eq!(
        admin.data(until, json!({})).await["user"]["suspendedUntil"],
        "2999-01-01T00:00:00.000Z"
    );
    mutate(&admin, r#"reinstateUser(id: "User:1")"#).await;
    assert_eq!(outcome(&server, "/about").await, "200");
}

#[tokio::test]
async fn pages_pins_and_settings_take_their_roles_and_refuse_bad_input() {
    let site = site(Engine::Sqlite).await;
    let server = site.serve(&[]).await;
    let (admin, demoted) =
        (with_role(&site, &server, "admin").await, with_role(&site, &server, "editor").await);
    let (page, post) =
        (publish(&demoted, json!({ "kind": "PAGE" })).await, publish(&demoted, json!({})).await);
    assert_eq!(
        refusal(&attempt(&demoted, r#"updateSite(input: { name: "Mine" })"#).await)[0],
        "FORBIDDEN"
    );
    mutate(&admin, r#"setRole(userId: "User:2", role: MODERATOR)"#).await;

    assert_eq!(refusal(&try_publish(&demoted, json!({ "kind": "PAGE" })).await)[0], "FORBIDDEN");
    for field in [
        format!(r#"updateArticle(input: {{ id: "{page}", title: "Mine" }})"#),
        format!(r#"deleteArticle(id: "{page}")"#),
        format!(r#"pinArticle(id: "{post}")"#),
    ] {
        assert_eq!(refusal(&attempt(&demoted, &field).await)[0], "FORBIDDEN", "{field}");
    }
    assert_eq!(
        refusal(&attempt(&admin, &format!(r#"pinArticle(id: "{page}")"#)).await),
        ["BAD_USER_INPUT", "id"]
    );
    for (input, field) in [
        (r#"name: " ""#, "name"),
        (r#"language: "\"><b>""#, "language"),
        (r#"logoUrl: "/etc/passwd""#, "logoUrl"),
        (r#"menu: [{ label: "A", url: "javascript:alert(1)" }]"#, "url"),
        (r#"menu: [{ label: "A", url: "//example.com" }]"#, "url"),
    ] {
        let reply = attempt(&admin, &format!("updateSite(input: {{ {input} }})")).await;
        assert_eq!(refusal(&reply), ["BAD_USER_INPUT", field]);
    }
}

on_every_database!(pins_and_settings_show_at_once_and_move_with_a_backup);

async fn pins_and_settings_show_at_once_and_move_with_a_backup(engine: Engine) {
    let old = site(engine).await;
    let (server, other) = (old.serve(&[]).await, old.serve(&[]).await);
    let (admin, reader) = (with_role(&old, &server, "admin").await, other.anonymous());
    let settings = async |reader: &Client| {
        reader.data("{ site { name description logoUrl menu { url } } }", json!({})).await
    };
    assert_eq!(settings(&reader).await["site"]["name"], "Freshet");
    let logo = upload(&server, &admin, 200).await;
    mutate(
        &admin,
        &format!(
            r#"updateSite(input: {{ name: "Tides", description: "Sea", logoUrl: "{logo}" }})"#
        ),
    )
    .await;
    mutate(
        &admin,
        r#"updateSite(input: { description: null, menu: [{ label: "About", url: "/about" }] })"#,
    )
    .await;
    let expected = json!({ "site": { "name": "Tides", "description": null, "logoUrl": logo, "menu": [{ "url": "/about" }] } });
    assert_eq!(settings(&reader).await, expected);

    publish(&admin, json!({ "kind": "PAGE", "title": "About" })).await;
    for title in ["A", "B", "C", "D"] {
        publish(&admin, json!({ "title": title })).await;
    }
    assert!(titles(&reader, "pinnedArticles").await.is_empty());
    for (field, id) in
        [("pin", 2), ("pin", 3), ("pin", 4), ("pin", 5), ("pin", 2), ("unpin", 4), ("unpublish", 5)]
    {
        mutate(&admin, &format!(r#"{field}Article(id: "Article:{id}")"#)).await;
    }
    assert_eq!(titles(&reader, "pinnedArticles").await, ["B", "A"]);

    let (backup, new) = (old.stdout(&["export"]).await, site(engine).await);
    new.stdout(&["import", save(&new, "backup.jsonl", &backup)]).await;
    assert_eq!(new.stdout(&["export"]).await, backup);
    let moved = new.serve(&[]).await;
    assert_eq!(settings(&moved.anonymous()).await, expected);
    assert_eq!(titles(&moved.anonymous(), "pinnedArticles").await, ["B", "A"]);
    assert_eq!(titles(&moved.anonymous(), "pages").await, ["About"]);
    assert_eq!(outcome(&moved, &logo).await, "200");
}
