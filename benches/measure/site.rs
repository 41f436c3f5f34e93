//! An article's page under `--site`, against a remembered query for the same article.

use std::{fs, time::Duration};

use serde_json::json;

use crate::{load, report, seeded_site};

const SHELL: &str =
    r#"<!doctype html><html><head><title></title></head><body><div id="root"></div></body></html>"#;
const QUERY: &str = "query ($slug: String) { site { name } article(slug: $slug) {
    title excerpt bodyHtml coverUrl publishedAt readingMinutes tags { name } author { handle name } } }";
const ROUND: Duration = Duration::from_secs(1);

pub async fn run() {
    let site = seeded_site(1000).await;
    fs::create_dir(site.folder().join("dist")).unwrap();
    fs::write(site.folder().join("dist/index.html"), SHELL).unwrap();
    let server = site.serve(&["--site=dist", "--site-url=https://example.com"]).await;
    let newest =
        server.anonymous().data("{ articles(first: 1) { nodes { slug path } } }", json!({})).await;
    let article = &newest["articles"]["nodes"][0];

    let page =
        format!("GET {} HTTP/1.1\r\nhost: localhost\r\n\r\n", article["path"].as_str().unwrap());
    let scripts =
        [[load::request(QUERY, json!({ "slug": article["slug"] }), None)], [page.into_bytes()]];
    report::header(&["ms for 100,000 requests", "the query", "the page", "ratio"]);
    let sample = async |side: usize, _| {
        Duration::from_secs_f64(
            100.0 / load::rate(&server, &mut scripts[side].iter().cycle(), ROUND).await,
        )
    };
    report::compare("one article", 9, sample).await;
}
