//! Feeds, as a real parser reads them, and the sitemap.

use std::{collections::BTreeSet, fmt::Write};

use freshet_testkit::Engine;
use regex::Regex;
use reqwest::Method;
use serde_json::json;

use super::{ORIGIN, assert_outcomes, outcome, request, text, upload, website, with_role};
use crate::support::{edit, publish, save, site};

#[tokio::test]
async fn a_parser_reads_each_feed() {
    let site = site(Engine::Sqlite).await;
    let server = website(&site, &[]).await;
    let editor = with_role(&site, &server, "editor").await;
    let read = async |path| feed_rs::parser::parse(text(&server, path).await.as_bytes()).unwrap();
    assert!(read("/feed.xml").await.entries.is_empty());

    let image = upload(&server, &editor, 200).await;
    let body = format!("]]> \u{1} [More](/about) ![A wave]({image})");
    let id = publish(
        &editor,
        json!({ "title": "Ebb\u{b} & <flow>\u{ffff}", "body": body, "tags": ["sea"] }),
    )
    .await;
    publish(&editor, json!({ "kind": "PAGE", "tags": ["sea"] })).await;
    for path in ["/feed.xml", "/tags/sea/feed.xml", "/people/editor/feed.xml"] {
        let [entry] = &read(path).await.entries[..] else {
            panic!("{path} should have the post alone")
        };
        assert_eq!(entry.title.as_ref().unwrap().content, "Ebb & <flow>");
        assert_eq!(entry.links[0].href, format!("{ORIGIN}/articles/ebb-flow-1"));
        let html = entry.content.as_ref().unwrap().body.as_ref().unwrap();
        assert!(html.contains(&format!(r#"src="{ORIGIN}{image}""#)), "{html}");
        assert!(html.contains(&format!(r#"href="{ORIGIN}/about""#)), "{html}");
    }
    let before = read("/feed.xml").await.entries.remove(0).id;
    edit(&editor, &id, json!({ "slug": "renamed" })).await;
    assert_eq!(read("/feed.xml").await.entries[0].id, before);
}

#[tokio::test]
async fn the_feeds_of_old_blogs_lead_to_the_new() {
    let site = site(Engine::Sqlite).await;
    let server = website(&site, &[]).await;
    publish(&server.sign_up("ada").await, json!({ "tags": ["sea"] })).await;
    for path in [
        "/feed/",
        "/feed/atom/",
        "/?feed=rss2",
        "/rss/",
        "/index.xml",
        "/posts/index.xml",
        "/atom.xml",
    ] {
        assert_eq!(outcome(&server, path).await, "301 /feed.xml", "{path}");
    }
    assert_outcomes(
        &server,
        &[
            ("/category/sea/feed/", "301 /tags/sea/feed.xml"),
            ("/tags/sea/index.xml", "301 /tags/sea/feed.xml"),
            ("/author/ada/rss/", "301 /people/ada/feed.xml"),
            ("/tags/none/feed.xml", "404"),
            ("/wp-sitemap.xml", "301 /sitemap.xml"),
            ("/feed", "200"),
        ],
    )
    .await;
    let reader = request(&server, Method::GET, "/feed").header("accept", "application/rss+xml");
    assert_eq!(reader.send().await.unwrap().headers()["location"], "/feed.xml");
}

#[tokio::test]
async fn past_50_000_addresses_the_sitemap_is_an_index() {
    let site = site(Engine::Sqlite).await;
    let mut records =
        r#"{"type":"user","id":1,"handle":"ada","name":"Ada","createdAt":"2016-01-31T08:00:00Z"}"#
            .to_owned();
    write!(records, "\n{}", json!({ "type": "article", "id": i64::MAX, "author": 1, "title": "Last", "body": "", "publishedAt": "2020-01-01T00:00:00Z", "kind": "PAGE" })).unwrap();
    site.stdout(&["import", save(&site, "records.jsonl", records)]).await;
    // By SQL, since an import would also index them for search.
    let add = |ids: &str| {
        format!(
            "WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 50000)
             INSERT INTO articles (id, author_id, title, body, tags, published_at, created_at, updated_at)
             SELECT id, 1, 'Tides', '', '[]', id, id, id FROM n WHERE {ids}; DELETE FROM pending_changes"
        )
    };
    let location = Regex::new(&format!("<loc>{ORIGIN}(.*?)</loc>")).unwrap();
    let paths = |xml: &str| Vec::from_iter(location.captures_iter(xml).map(|it| it[1].to_owned()));

    site.database().execute(add("id < 49999")).await;
    let whole = text(&website(&site, &[]).await, "/sitemap.xml").await;
    assert_eq!((whole.contains("<urlset"), paths(&whole).len()), (true, 50_000));

    site.database().execute(add("id = 49999")).await;
    site.stdout(&["reset-cache"]).await;
    let (server, mut all) = (website(&site, &[]).await, Vec::new());
    let index = text(&server, "/sitemap.xml").await;
    assert!(index.contains("<sitemapindex"));
    for part in paths(&index) {
        all.extend(paths(&text(&server, &part).await));
    }
    assert_eq!((all.len(), BTreeSet::from_iter(&all).len()), (50_001, 50_001));
    assert_eq!(all.last().unwrap(), &format!("/last-{}", i64::MAX));
    assert_outcomes(&server, &[("/sitemap-0.xml", "404"), ("/sitemap-11.xml", "404")]).await;
}
