//! An address goes on leading to its article.

use freshet_testkit::{Client, Engine, on_every_database};
use serde_json::{Value, json};

use crate::support::{at_slug, edit, mutate, publish, refusal, save, site, try_publish};

on_every_database!(
    every_slug_that_an_article_has_had_leads_to_it,
    a_number_finds_only_an_article_that_has_had_it_in_its_slug,
    a_slug_is_one_article_s,
    only_who_may_edit_an_article_can_take_its_former_slug,
    equivalent_spellings_are_one_tag,
);

async fn every_slug_that_an_article_has_had_leads_to_it(engine: Engine) {
    let server = site(engine).await.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    let first = publish(&ada, json!({ "title": "नमस्ते दोस्तों" })).await;
    assert_eq!(at_slug(&ada, "windows-1", "slug").await["slug"], "नमस्ते-दोस्तों-1");

    let second = publish(&ada, json!({ "slug": "windows-1" })).await;
    edit(&ada, &second, json!({ "slug": "2019/05/tides" })).await;

    let expected = json!({ "id": second, "slug": "2019/05/tides" });
    for slug in ["windows-1", "2019/05/tides"] {
        assert_eq!(at_slug(&ada, slug, "id slug").await, expected, "{slug}");
    }
    assert_eq!(at_slug(&ada, "नमस्ते-दोस्तों-1", "id").await["id"], first);

    edit(&ada, &first, json!({ "slug": "windows-1" })).await;
    assert_eq!(at_slug(&ada, "windows-1", "id").await["id"], first);
    mutate(&ada, &format!(r#"deleteArticle(id: "{second}")"#)).await;
    assert_eq!(at_slug(&ada, "2019/05/tides", "id").await, Value::Null);
}

/// Those of the first five articles that a slug with their number finds.
async fn found_by_number(reader: &Client) -> Vec<u32> {
    let mut found = Vec::new();
    for number in 1..=5 {
        let article = at_slug(reader, &format!("tides-{number}"), "id").await;
        found.extend((!article.is_null()).then_some(number));
    }
    found
}

async fn a_number_finds_only_an_article_that_has_had_it_in_its_slug(engine: Engine) {
    let (original, copy) = tokio::join!(site(engine), site(engine));
    let server = original.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    publish(&ada, json!({})).await;
    for (first, later) in [
        (json!(null), json!("chosen-later")),
        (json!("chosen-at-once"), json!("chosen-again")),
        (json!("given-up"), json!(null)),
    ] {
        let id = publish(&ada, json!({ "slug": first })).await;
        edit(&ada, &id, json!({ "slug": later })).await;
    }
    publish(&ada, json!({ "slug": "never-edited" })).await;
    assert_eq!(found_by_number(&ada).await, [1, 2, 4]);

    original.database().execute("UPDATE articles SET slug = 'by-a-script' WHERE id = 1").await;
    edit(&ada, "Article:4", json!({ "slug": "chosen-anew" })).await;
    assert_eq!(found_by_number(&ada).await, [1, 2, 4]);

    let export = original.stdout(&["export"]).await;
    copy.stdout(&["import", save(&copy, "export.jsonl", &export)]).await;
    assert_eq!(copy.stdout(&["export"]).await, export);
    assert_eq!(found_by_number(&copy.serve(&[]).await.anonymous()).await, [1, 2, 4]);
}

#[tokio::test]
async fn of_what_an_earlier_release_stored_a_number_finds_what_may_have_had_it() {
    let site = site(Engine::Sqlite).await;
    let at = "2020-01-01T00:00:00Z";
    let mut export =
        json!({ "type": "user", "id": 1, "handle": "ada", "name": "Ada", "createdAt": at })
            .to_string();
    for (id, slug, version, origin) in [
        (1, None, 1, None),
        (2, Some("edited"), 2, None),
        (3, Some("never-edited"), 1, None),
        (4, Some("imported"), 1, Some("a")),
        (5, Some("imported-and-edited"), 2, Some("b")),
    ] {
        let article = json!({
            "type": "article", "id": id, "author": 1, "title": "Tides", "body": "", "publishedAt": at,
            "slug": slug, "version": version, "origin": origin,
        });
        export = format!("{export}\n{article}");
    }

    site.stdout(&["import", save(&site, "export.jsonl", export)]).await;
    assert_eq!(found_by_number(&site.serve(&[]).await.anonymous()).await, [1, 2]);

    // As that release's own database was.
    for sql in [
        "DROP TRIGGER numbered_slug_replaced",
        "DROP TRIGGER numbered_slug_removed",
        "DROP TABLE once_numbered_articles",
        "DELETE FROM seaql_migrations WHERE version = 'm015_numbered_slugs'",
    ] {
        site.database().execute(sql).await;
    }
    assert_eq!(found_by_number(&site.serve(&[]).await.anonymous()).await, [1, 2]);
}

async fn a_slug_is_one_article_s(engine: Engine) {
    let server = site(engine).await.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    let made = publish(&ada, json!({ "title": "Tides" })).await;
    let chosen = publish(&ada, json!({ "slug": "moon-1" })).await;
    publish(&ada, json!({ "slug": "café" })).await;

    for taken in ["tides-1", "moon-1", "cafe\u{301}"] {
        assert_eq!(
            refusal(&try_publish(&ada, json!({ "slug": taken })).await),
            ["CONFLICT", "slug"]
        );
    }
    for malformed in ["", "a b", "a?b"] {
        let reply = try_publish(&ada, json!({ "slug": malformed })).await;
        assert_eq!(refusal(&reply), ["BAD_USER_INPUT", "slug"], "{malformed}");
    }
    publish(&ada, json!({ "slug": "cafe" })).await;

    edit(&ada, &made, json!({ "title": "Moon" })).await;
    let slug = at_slug(&ada, "tides-1", "slug").await["slug"].take();
    assert_eq!(at_slug(&ada, slug.as_str().unwrap(), "id").await["id"], made);
    assert_eq!(at_slug(&ada, "moon-1", "id").await["id"], chosen);
}

async fn only_who_may_edit_an_article_can_take_its_former_slug(engine: Engine) {
    let site = site(engine).await;
    let server = site.serve(&[]).await;
    let (ada, bob) = tokio::join!(server.sign_up("ada"), server.sign_up("bob"));
    let moved = publish(&ada, json!({ "slug": "2019/05/tides" })).await;
    edit(&ada, &moved, json!({ "slug": "tides" })).await;
    let other = publish(&bob, json!({})).await;

    let draft = try_publish(&bob, json!({ "slug": "2019/05/tides", "draft": true })).await;
    let renaming = r#"mutation($id: ID!) { updateArticle(input: { id: $id, slug: "2019/05/tides" }) { __typename } }"#;
    for reply in [draft, bob.request(renaming, json!({ "id": other })).await] {
        assert_eq!(refusal(&reply), ["CONFLICT", "slug"]);
    }
    assert_eq!(at_slug(&bob, "2019/05/tides", "id").await["id"], moved);

    site.stdout(&["user", "role", "bob", "editor"]).await;
    edit(&bob, &other, json!({ "slug": "2019/05/tides" })).await;
    assert_eq!(at_slug(&ada, "2019/05/tides", "id").await["id"], other);
}

async fn equivalent_spellings_are_one_tag(engine: Engine) {
    let site = site(engine).await;
    let server = site.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    for tag in ["purée", "PURE\u{301}E", "older"] {
        publish(&ada, json!({ "tags": [tag] })).await;
    }
    drop(server);
    // As a release that kept spellings apart left it.
    for sql in [
        "UPDATE articles SET tags = '[\"pure\u{301}e\",\"ｐｕｒéｅ\"]' WHERE id = 3",
        "UPDATE tags SET name = 'pure\u{301}e' WHERE name = 'older'",
        "INSERT INTO tags VALUES ('ｐｕｒéｅ', 1)",
        "DELETE FROM seaql_migrations WHERE version = 'm006_equivalent_tags'",
    ] {
        site.database().execute(sql).await;
    }

    let server = site.serve(&[]).await;

    let query = r#"{ tags { nodes { name articleCount } } tag(name: "pure\u0301e") { articles { totalCount } } }"#;
    let expected = json!({
        "tags": { "nodes": [{ "name": "purée", "articleCount": 3 }] },
        "tag": { "articles": { "totalCount": 3 } },
    });
    assert_eq!(server.anonymous().data(query, json!({})).await, expected);
    site.stdout(&["check"]).await;
}
