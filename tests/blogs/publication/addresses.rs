//! Each address has its true status and its content, for a reader that runs no script.

use freshet_testkit::{Engine, on_every_database};
use regex::Regex;
use reqwest::Method;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::{assert_outcomes, get, outcome, request, text, website, with_role};
use crate::support::{edit, mutate, publish, save, site};

#[tokio::test]
async fn each_address_has_its_true_status() {
    let site = site(Engine::Sqlite).await;
    let server = website(&site, &[]).await;
    let editor = with_role(&site, &server, "editor").await;
    let tides = publish(&editor, json!({ "tags": ["f#/海"] })).await;
    edit(&editor, &tides, json!({ "slug": "2019/潮" })).await;
    for slug in ["about", "search", "feed.xml"] {
        publish(&editor, json!({ "kind": "PAGE", "slug": slug })).await;
    }
    publish(&editor, json!({ "slug": "tag/old", "tags": ["sea", "Café.js", "C++", "C#"] })).await;

    let path = "301 /articles/2019/%E6%BD%AE";
    assert_outcomes(
        &server,
        &[
            ("/?utm_source=mail", "200"),
            ("/?after=nonsense", "404"),
            ("/articles/2019/%e6%bd%ae", "200"),
            ("/articles/2019/潮/", path),
            ("/articles/tides-1", path),
            ("/2019/潮/index.html", path),
            ("/tides-1", "404"),
            ("/1", "404"),
            ("/about", "200"),
            ("/about/", "301 /about"),
            ("/articles/about", "301 /about"),
            ("/articles/search", "200"),
            ("/articles/feed.xml", "200"),
            ("/tags/f%23%2F海", "200"),
            ("/tags/SEA/", "301 /tags/sea"),
            ("/category/water/sea/", "301 /tags/sea"),
            ("/tag/old", "301 /articles/tag/old"),
            ("/tag/cafe-js/feed/", "301 /tags/caf%C3%A9.js/feed.xml"),
            ("/tag/c", "404"),
            ("/tag/sea/page/2/", "301 /tags/sea"),
            ("/page/2/", "301 /"),
            ("/2019/潮/amp/", path),
            ("/2016/12/", "301 /archive/2016-12"),
            ("/2016/13/", "404"),
            ("/tags/none", "404"),
            ("/people/Editor", "301 /people/editor"),
            ("/people/nobody", "404"),
            ("/archive/2016-12", "200"),
            ("/archive/2016-13", "404"),
            ("/sign-in", "200"),
            ("//sign-in/", "301 /sign-in"),
            ("/edit/Article%3A1", "200"),
            ("/edit", "404"),
            ("/%00%ff%0d%0a", "404"),
            ("/graphiql", "200"),
            ("/assets/site.js", "200"),
            ("/assets/gone.js", "404"),
        ],
    )
    .await;
    assert!(text(&server, "/search").await.contains("<title data-served>Search · Freshet"));
    assert!(
        text(&server, "/robots.txt").await.contains("Sitemap: https://tides.example/sitemap.xml")
    );
    assert_eq!(request(&server, Method::POST, "/about").send().await.unwrap().status(), 405);
}

#[tokio::test]
async fn a_page_has_what_a_preview_needs_and_names_stay_text() {
    let site = site(Engine::Sqlite).await;
    let server = website(&site, &[]).await;
    let admin = with_role(&site, &server, "admin").await;
    let hostile = r#"\"></title><script>x</script>"#;
    mutate(&admin, &format!(r#"updateProfile(input: {{ name: "{hostile}", bio: "{hostile}" }})"#))
        .await;
    let menu = format!(r#"[{{ label: "{hostile}", url: "/a\"><script>" }}]"#);
    mutate(
        &admin,
        &format!(r#"updateSite(input: {{ name: "{hostile}", language: "fr_CA", menu: {menu} }})"#),
    )
    .await;
    let hostile = &hostile[1..];
    let cover = "https://example.com/a.png?b=\"><script>";
    let input = json!({ "title": hostile, "body": "It *rises*.", "tags": [hostile], "coverUrl": cover, "slug": "tides" });
    publish(&admin, input).await;

    let page = text(&server, "/articles/tides").await;
    for part in [
        r#"<html lang="fr-CA">"#,
        r#"rel="canonical" href="https://tides.example/articles/tides""#,
        r#"property="og:description" content="It rises.""#,
        r#"property="og:image" content="https://example.com/a.png"#,
        "<p>It <em>rises</em>.</p>",
        r#"<script type="module" src="/assets/site.js">"#,
    ] {
        assert!(page.contains(part), "{part} in {page}");
    }
    for path in ["/", "/articles/tides", "/people/admin", "/feed.xml"] {
        let page = text(&server, path).await;
        assert!(page.contains("script&#62;") && !page.contains("<script>"), "{page}");
    }
}

on_every_database!(what_is_withdrawn_leaves_every_answer_of_a_second_instance);

async fn what_is_withdrawn_leaves_every_answer_of_a_second_instance(engine: Engine) {
    let site = site(engine).await;
    let (writing, reading) = (website(&site, &[]).await, website(&site, &[]).await);
    let editor = with_role(&site, &writing, "editor").await;
    publish(&editor, json!({ "title": "Other", "tags": ["sea"] })).await;
    let id = publish(&editor, json!({ "slug": "old", "tags": ["sea"] })).await;
    edit(&editor, &id, json!({ "slug": "secret" })).await;
    let lists =
        ["/", "/tags/sea", "/people/editor", "/feed.xml", "/tags/sea/feed.xml", "/sitemap.xml"];

    for (round, (withdraw, restore)) in
        [("unpublishArticle", "publishArticle"), ("hide", "unhide")].into_iter().enumerate()
    {
        edit(&editor, &id, json!({ "body": format!("Round {round}") })).await;
        assert!(text(&reading, "/articles/secret").await.contains(&format!("<p>Round {round}")));
        assert_eq!(outcome(&reading, "/old").await, "301 /articles/secret");
        for path in lists {
            assert!(text(&reading, path).await.contains("secret"), "{path}");
        }

        mutate(&editor, &format!(r#"{withdraw}(id: "{id}")"#)).await;
        for path in ["/articles/secret", "/articles/old", "/old"] {
            let answer = request(&reading, Method::GET, path)
                .bearer_auth(editor.token())
                .send()
                .await
                .unwrap();
            assert_eq!(answer.status(), 404, "{path}");
        }
        for path in lists {
            assert!(!text(&reading, path).await.contains("secret"), "{path}");
        }
        mutate(&editor, &format!(r#"{restore}(id: "{id}")"#)).await;
    }
}

#[tokio::test]
async fn a_page_is_remembered_and_must_be_checked_before_each_use() {
    let site = site(Engine::Sqlite).await;
    let server = website(&site, &["--metrics-listen=127.0.0.1:0"]).await;
    let ada = server.sign_up("ada").await;
    let id = publish(&ada, json!({ "slug": "tides" })).await;
    let first = get(&server, "/articles/tides").await;
    assert_eq!(first.headers()["cache-control"], "no-cache");
    assert!(
        first.headers()["content-security-policy"].to_str().unwrap().contains("script-src 'self'")
    );
    let again = || {
        request(&server, Method::GET, "/articles/tides")
            .header("if-none-match", &first.headers()["etag"])
    };
    assert_eq!(again().send().await.unwrap().status(), 304);
    edit(&ada, &id, json!({ "title": "Ebb" })).await;
    assert_eq!(again().send().await.unwrap().status(), 200);

    // Behind a proxy that asks for a password, a browser sends that too.
    let gzipped = again()
        .header("accept-encoding", "gzip")
        .basic_auth("ada", Some("proxy"))
        .send()
        .await
        .unwrap();
    assert_eq!(gzipped.headers()["content-encoding"], "gzip");
    let page =
        std::io::read_to_string(flate2::read::GzDecoder::new(&gzipped.bytes().await.unwrap()[..]));
    assert_eq!(page.unwrap(), text(&server, "/articles/tides").await);

    let metrics = Regex::new(r"http://\S+/metrics")
        .unwrap()
        .find(&server.banner())
        .unwrap()
        .as_str()
        .to_owned();
    let metrics =
        reqwest::Client::builder().no_proxy().build().unwrap().get(metrics).send().await.unwrap();
    assert!(metrics.text().await.unwrap().contains("freshet_requests"));
    assert_eq!(outcome(&server, "/metrics").await, "404");
}

#[tokio::test]
async fn links_lead_a_crawler_to_every_article() {
    let site = site(Engine::Sqlite).await;
    site.stdout(&["seed", "--articles=35"]).await;
    let server = website(&site, &[]).await;
    let (older, mut next, mut articles) =
        (Regex::new(r#"rel="next" href="(.*?)""#).unwrap(), Some(String::new()), 0);
    while let Some(query) = next {
        let page = text(&server, &format!("/{query}")).await;
        articles += page.matches(r#"<a href="/articles/"#).count();
        next = older.captures(&page).map(|it| it[1].to_owned());
    }
    assert_eq!(articles, 35);
}

#[tokio::test]
async fn no_address_leads_out_of_the_folder() {
    let site = site(Engine::Sqlite).await;
    save(&site, "dist/.env", "secret");
    save(&site, "outside.txt", "secret");
    std::os::unix::fs::symlink("../outside.txt", site.folder().join("dist/link.txt")).unwrap();
    let server = website(&site, &[]).await;
    for path in [
        "/../outside.txt",
        "/assets/../../outside.txt",
        "/%2e%2e%2foutside.txt",
        "/link.txt",
        "/.env",
    ] {
        // A client would tidy the path.
        let mut stream =
            TcpStream::connect(server.url().trim_start_matches("http://")).await.unwrap();
        stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).await.unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).await.unwrap();
        assert!(answer.contains(" 404 ") && !answer.contains("secret"), "{path}: {answer}");
    }
}

#[tokio::test]
async fn a_site_that_cannot_be_served_is_named_at_the_start() {
    let site = site(Engine::Sqlite).await;
    save(&site, "dist/index.html", super::INDEX);
    save(&site, "plain/index.html", "<p>Hello");
    for (folder, url, words) in [
        ("nowhere", "https://tides.example", "cannot read nowhere/index.html"),
        ("plain", "https://tides.example", "needs <html>, <title>"),
        ("dist", "https://tides.example/blog", "without a path"),
        ("dist", "ftp://tides.example", "http or https"),
    ] {
        let complaint = String::from_utf8(
            site.run(&["serve", "--site", folder, "--site-url", url]).await.stderr,
        )
        .unwrap();
        assert!(complaint.contains(words), "{complaint}");
    }
}
