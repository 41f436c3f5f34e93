//! Each kind of blog comes in with one command.

use freshet_testkit::{Engine, on_every_database};
use serde_json::{Value, json};

use crate::support::{at_slug, edit, fixture, import, publish, refusal, site, try_publish};

on_every_database!(
    a_wordpress_blog_keeps_its_addresses_text_and_threads,
    a_second_import_adds_nothing_and_an_export_carries_it_all,
    a_site_with_content_keeps_it,
);

const SOURCES: [(&str, &str); 4] = [
    ("wordpress", "wordpress.xml"),
    ("ghost", "ghost.json"),
    ("markdown", "jekyll"),
    ("markdown", "hugo"),
];

async fn a_wordpress_blog_keeps_its_addresses_text_and_threads(engine: Engine) {
    let site = site(engine).await;
    let report = import(&site, "wordpress", &fixture("wordpress.xml")).await;
    let server = site.serve(&[]).await;
    let reader = server.anonymous();

    let fields = "title publishedAt coverUrl author { name } tags { name } bodyHtml
        comments { nodes { bodyHtml author { name } replies { nodes { author { name } } } } }";
    let replies =
        json!([{ "author": { "name": "Ada Shore" } }, { "author": { "name": "Anonymous" } }]);
    let expected = json!({
        "title": "Tides & currents",
        "publishedAt": "2019-05-03T08:00:00.000Z",
        "coverUrl": "https://blog.example.org/pier.jpg",
        "author": { "name": "Ada Shore" },
        "tags": [{ "name": "sea" }, { "name": "moon" }],
        "bodyHtml": "<p>The sea rises<br>\ntwice a day.</p>\n<figure class=\"aligncenter\">\
            <img src=\"https://blog.example.org/pier.jpg\" alt=\"A pier\"><figcaption>At noon</figcaption>\
            </figure>\n<pre>low\n\n    high</pre>\n<p>[tide_table port=\"7\"]</p>",
        "comments": { "nodes": [{
            "bodyHtml": "<p>Is it *really* twice?</p>\n",
            "author": { "name": "Ben" },
            "replies": { "nodes": replies },
        }] },
    });
    for slug in ["upgrading-to-windows-10", "tides", "2019/05/upgrading-to-windows-10"] {
        assert_eq!(at_slug(&reader, slug, fields).await, expected, "{slug}");
    }
    assert_eq!(at_slug(&reader, "κύμα", "title").await, json!({ "title": "Eleven tags" }));
    for slug in ["private", "locked"] {
        assert_eq!(at_slug(&reader, slug, "id").await, Value::Null, "{slug}");
    }
    assert!(!site.stdout(&["export"]).await.contains('@'));
    for line in [
        "Imported 5 articles (with 3 drafts), 3 comments and 3 users.",
        "1 deep replies",
        "1 unknown shortcodes",
        "1 standing page",
        "2 images that were not found",
        "2 spam and unapproved comments",
        "1 tags past the tenth",
    ] {
        assert!(report.contains(line), "{line} is not in {report}");
    }
}

#[tokio::test]
async fn a_ghost_blog_keeps_its_fields_and_its_paid_text_stays_private() {
    let site = site(Engine::Sqlite).await;
    import(&site, "ghost", &fixture("ghost.json")).await;
    let server = site.serve(&[]).await;

    let query = "{ articles { nodes { slug body excerpt canonicalUrl meta tags { name } } } }";
    let expected = json!([{
        "slug": "tides",
        "body": r#"<p>See <a href="https://blog.example.org/moon/">the moon</a>.</p>"#,
        "excerpt": "Twice a day.",
        "canonicalUrl": "https://example.net/tides",
        "meta": { "coauthors": ["Ben"], "metaTitle": "All about tides" },
        "tags": [{ "name": "sea" }],
    }]);
    assert_eq!(server.anonymous().data(query, json!({})).await["articles"]["nodes"], expected);
}

#[tokio::test]
async fn ghosts_cards_read_without_its_theme_and_a_cover_keeps_its_credit() {
    let site = site(Engine::Sqlite).await;
    let html = [
        r#"<div class="kg-card kg-signup-card"><form><div>Email sent!</div></form></div>"#,
        r#"<div class="kg-video-container"><video poster="https://a.example/blank.png" style="background: url('https://a.example/still.png')"></video>"#,
        r#"<div class="kg-video-player-container"><div><span>0:00</span></div></div></div>"#,
        r#"<div class="kg-header-card" data-kg-background-image="https://a.example/sky.png">Sky</div>"#,
        r#"<img class="kg-bookmark-icon" src="https://a.example/icon.png"><span class="kg-bookmark-author">Tides</span><span>Ada</span>"#,
    ];
    let post = json!({
        "id": "1", "slug": "cards", "status": "published", "published_at": "2021-03-01", "html": html.concat(), "feature_image": "https://a.example/pier.png",
    });
    let meta = json!({ "post_id": "1", "feature_image_caption": "Photo: <b>CC BY</b>" });
    let export = json!({ "data": { "posts": [post], "posts_meta": [meta] } }).to_string();

    let report = import(&site, "ghost", crate::support::save(&site, "export.json", export)).await;

    let server = site.serve(&[]).await;
    let expected = [
        "<figure><figcaption>Photo: <b>CC BY</b></figcaption></figure>",
        r#"<div><video poster="https://a.example/still.png" controls=""></video></div>"#,
        r#"<div><img src="https://a.example/sky.png" alt="">Sky</div>"#,
        "<span>Tides</span> <span>Ada</span>",
    ];
    assert_eq!(
        at_slug(&server.anonymous(), "cards", "bodyHtml").await["bodyHtml"],
        expected.concat()
    );
    assert!(report.contains("sign-up forms (cards)"), "{report}");
}

#[tokio::test]
async fn folders_of_markdown_keep_their_dates_slugs_and_aliases() {
    let site = site(Engine::Sqlite).await;
    import(&site, "markdown", &fixture("jekyll")).await;
    import(&site, "markdown", &fixture("hugo")).await;
    let server = site.serve(&[]).await;
    let reader = server.anonymous();

    let expected = json!([
        { "slug": "moon", "publishedAt": "2020-02-01T20:00:00.000Z", "author": { "name": "Ada Shore" } },
        { "slug": "currents", "publishedAt": "2019-06-01T08:30:00.000Z", "author": { "name": "Ben" } },
        { "slug": "tides", "publishedAt": "2019-05-03T00:00:00.000Z", "author": { "name": "Ada Shore" } },
    ]);
    let query = "{ articles { nodes { slug publishedAt author { name } } } }";
    assert_eq!(reader.data(query, json!({})).await["articles"]["nodes"], expected);
    for (alias, slug) in
        [("/old/tides.html", "tides"), ("2019/05/03/tides", "tides"), ("luna/", "moon")]
    {
        assert_eq!(at_slug(&reader, alias, "slug").await["slug"], slug);
    }
    let html = at_slug(&reader, "tides", "bodyHtml").await["bodyHtml"].take();
    assert!(html.as_str().unwrap().contains(r#"<code class="language-python">"#), "{html}");
}

async fn a_second_import_adds_nothing_and_an_export_carries_it_all(engine: Engine) {
    let (old, new) = (site(engine).await, site(engine).await);
    for (format, name) in SOURCES {
        import(&old, format, &fixture(name)).await;
    }
    let export = old.stdout(&["export"]).await;
    new.stdout(&["import", crate::support::save(&new, "all.jsonl", &export)]).await;

    for (format, name) in SOURCES {
        let report = import(&new, format, &fixture(name)).await;
        assert!(report.starts_with("Imported 0 articles"), "{report}");
    }

    assert_eq!(new.stdout(&["export"]).await, export);
    let query = r#"{ article(slug: "old/tides.html") { id } articles { nodes {
        slug excerpt bodyFormat bodyHtml canonicalUrl meta firstPublishedAt headings { anchor } older { id }
    } } }"#;
    let (old, new) = tokio::join!(old.serve(&[]), new.serve(&[]));
    assert_eq!(
        new.anonymous().data(query, json!({})).await,
        old.anonymous().data(query, json!({})).await
    );
}

async fn a_site_with_content_keeps_it(engine: Engine) {
    let site = site(engine).await;
    let server = site.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    let own = publish(&ada, json!({ "title": "Mine", "slug": "tides" })).await;

    import(&site, "ghost", &fixture("ghost.json")).await;

    assert_eq!(at_slug(&ada, "tides", "id").await["id"], own);
    let query =
        "{ articles { totalCount } viewer { user { articleCount } drafts { totalCount } } }";
    let viewer = json!({ "user": { "articleCount": 1 }, "drafts": { "totalCount": 0 } });
    assert_eq!(
        ada.data(query, json!({})).await,
        json!({ "articles": { "totalCount": 2 }, "viewer": viewer })
    );
    publish(&ada, json!({ "title": "After" })).await;
    site.stdout(&["check"]).await;
}

#[tokio::test]
async fn those_who_were_given_posts_may_edit_them_where_only_authors_publish() {
    let site = site(Engine::Sqlite).await;
    let server = site.serve(&["--publishing=authors"]).await;
    let cy = server.sign_up("cy").await;
    import(&site, "wordpress", &fixture("wordpress.xml")).await;
    site.stdout(&["import", "--format=markdown", "--author=cy", &fixture("hugo")]).await;

    let ada = server.client(site.stdout(&["token", "ada"]).await.trim());
    for (author, slug) in [(ada, "tides"), (cy, "moon")] {
        let id = at_slug(&author, slug, "id").await["id"].take();
        edit(&author, id.as_str().unwrap(), json!({ "title": "Edited" })).await;
    }
    let guest = server.client(site.stdout(&["token", "ben"]).await.trim());
    assert_eq!(refusal(&try_publish(&guest, json!({})).await)[0], "FORBIDDEN");
}

#[tokio::test]
async fn a_dry_run_reports_the_same_and_writes_nothing() {
    let site = site(Engine::Sqlite).await;
    site.stdout(&["migrate"]).await;
    let (file, before) = (fixture("wordpress.xml"), site.database().dump().await.0);

    let plan = site.stdout(&["import", "--format=WordPress", "--dry-run", &file]).await;

    assert!(site.database().dump().await.0 == before);
    assert_eq!(plan.replace("Would import", "Imported"), import(&site, "wordpress", &file).await);
}
