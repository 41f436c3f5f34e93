//! An import brings its images, pages, pins and name, and the old addresses go on working.

use freshet_testkit::{Engine, Server, Site};
use image::ImageFormat;
use serde_json::{Value, json};

use super::{assert_outcomes, outcome, picture, website, with_role};
use crate::support::{at_slug, edit, mutate, post, save, save_all, site};

/// Each is known later by its width.
fn save_pictures(site: &Site, files: &[(&str, u32)]) {
    for (path, width) in files {
        save(site, path, picture(*width, 10, ImageFormat::Png));
    }
}

/// The width of the image that an old address leads to.
async fn width_at(server: &Server, path: &str) -> Option<u32> {
    let location = outcome(server, path).await.strip_prefix("301 ")?.to_owned();
    assert_eq!(outcome(server, &location).await, "200");
    location.split(['-', 'x']).nth(1)?.parse().ok()
}

async fn front(server: &Server) -> Value {
    let query = "{ site { name description language } pages { nodes { path } } pinnedArticles { nodes { title } } }";
    server.anonymous().data(query, json!({})).await
}

#[tokio::test]
async fn a_hugo_site_brings_its_bundles_and_static_files() {
    let site = site(Engine::Sqlite).await;
    let body = "![](high%20water.png) ![](/img/map.png) ![](https://old.example/img/map.png) ![](https://else.example/img/other.png)
![](../../../../outside.png) ![](link.png) ![](broken.png) [Table](tides.pdf)\n\n`![](unused.png)`";
    let config = "baseURL = 'https://old.example/'\ntitle = 'Tides'\nlanguageCode = 'en-GB'\nparams.description = 'Sea'";
    save_all(
        &site,
        "blog",
        &[
            ("hugo.toml", config.into()),
            ("content/posts/moon/index.md", post("Moon", "pinned: true") + body),
            ("content/posts/moon/broken.png", "<html>".into()),
            ("content/posts/storm/index.md", post("Storm", "draft: true\nimage: sky.png")),
            ("content/posts/sun.md", post("Sun", "")),
            ("content/about.md", "---\ntitle: About\n---\nWe sail.".into()),
            ("content/search.md", "---\ntitle: Search\nlayout: search\n---\n".into()),
        ],
    );
    save_pictures(
        &site,
        &[
            ("blog/content/posts/moon/high water.png", 11),
            ("blog/content/posts/moon/featured.png", 12),
            ("blog/static/img/map.png", 13),
            ("blog/content/posts/storm/sky.png", 14),
            ("blog/static/img/other.png", 15),
            ("blog/content/posts/moon/unused.png", 16),
            ("outside.png", 17),
        ],
    );
    std::os::unix::fs::symlink(
        site.folder().join("outside.png"),
        site.folder().join("blog/content/posts/moon/link.png"),
    )
    .unwrap();
    let import = ["import", "--format=markdown", "blog"];
    let report = site.stdout(&import).await;
    for words in [
        "1 standing page, 4 images, the site's name (Tides)",
        "broken.png keeps its old address: it must be a JPEG",
        "(tides.pdf)",
    ] {
        assert!(report.contains(words), "{report}");
    }
    assert!(
        site.stdout(&import)
            .await
            .starts_with("Imported 0 articles (with 0 drafts), 0 comments and 0 users.\n\n")
    );

    let server = website(&site, &[]).await;
    assert_eq!(
        front(&server).await,
        json!({
            "site": { "name": "Tides", "description": "Sea", "language": "en-GB" },
            "pages": { "nodes": [{ "path": "/about" }] },
            "pinnedArticles": { "nodes": [{ "title": "Moon" }] },
        })
    );
    assert_outcomes(
        &server,
        &[
            ("/posts/moon/", "301 /articles/moon"),
            ("/about/", "301 /about"),
            ("/posts/storm/", "404"),
        ],
    )
    .await;
    for (path, width) in [
        ("/posts/moon/high%20water.png", Some(11)),
        ("/posts/moon/featured.png", Some(12)),
        ("/img/map.png", Some(13)),
        ("/posts/storm/sky.png", None),
        ("/img/other.png", None),
        ("/posts/moon/link.png", None),
    ] {
        assert_eq!(width_at(&server, path).await, width, "{path}");
    }

    // An old address answers exactly while a public article uses its image.
    let editor = with_role(&site, &server, "editor").await;
    let id = async |slug| at_slug(&editor, slug, "id").await["id"].as_str().unwrap().to_owned();
    mutate(&editor, &format!(r#"publishArticle(id: "{}")"#, id("storm").await)).await;
    assert_eq!(width_at(&server, "/posts/storm/sky.png").await, Some(14));
    edit(&editor, &id("moon").await, json!({ "body": "No pictures." })).await;
    assert_eq!(width_at(&server, "/img/map.png").await, None);
    assert_eq!(width_at(&server, "/posts/moon/featured.png").await, Some(12));
}

#[tokio::test]
async fn wordpress_brings_its_uploads_in_any_size() {
    let site = site(Engine::Sqlite).await;
    let item = |id: u32, kind: &str, path: &str, more: &str| {
        let name = path.rsplit('/').next().unwrap();
        format!(
            "<item><title>{name}</title><link>https://old.example/{path}/</link><wp:post_id>{id}</wp:post_id>
             <wp:post_name>{name}</wp:post_name><wp:post_type>{kind}</wp:post_type><wp:status>publish</wp:status>
             <wp:post_date_gmt>2019-05-03 08:00:00</wp:post_date_gmt>{more}</item>"
        )
    };
    let meta = |key, value| {
        format!(
            "<wp:postmeta><wp:meta_key>{key}</wp:meta_key><wp:meta_value>{value}</wp:meta_value></wp:postmeta>"
        )
    };
    let body = r#"<wp:is_sticky>1</wp:is_sticky><content:encoded><![CDATA[<a href="/wp-content/uploads/2019/05/wave.png">
        <img width="10" src="http://www.old.example/wp-content/uploads/2019/05/wave-300x200.png?w=300"></a>
        <img src="/wp-content/uploads/gone.png">]]></content:encoded>"#;
    let items = [
        item(1, "post", "2019/05/about", body),
        item(2, "page", "about", ""),
        item(3, "page", "about/crew", ""),
        item(4, "page", "members", ""),
        item(
            5,
            "memberpressrule",
            "rule",
            &(meta("_mepr_rules_type", "single_page") + &meta("_mepr_rules_content", "4")),
        ),
    ];
    let export = format!(
        "<rss><channel><title>Ebb &amp;amp; flow</title><link>https://old.example</link><language>de-DE</language>{}</channel></rss>",
        items.concat()
    );
    save_pictures(&site, &[("uploads/2019/05/wave.png", 21)]);
    let report = site
        .stdout(&[
            "import",
            "--format=wordpress",
            save(&site, "export.xml", export),
            "--media=uploads",
        ])
        .await;
    assert!(
        report.contains("3 standing pages, 1 image") && report.contains("see --media (gone.png)"),
        "{report}"
    );

    let server = website(&site, &[]).await;
    assert_eq!(
        front(&server).await,
        json!({
            "site": { "name": "Ebb & flow", "description": null, "language": "de-DE" },
            "pages": { "nodes": [{ "path": "/about" }, { "path": "/about/crew" }] },
            "pinnedArticles": { "nodes": [{ "title": "about" }] },
        })
    );
    let post = "301 /articles/2019/05/about";
    assert_outcomes(
        &server,
        &[
            ("/2019/05/about/", post),
            ("/?p=1", post),
            ("/?page_id=3", "301 /about/crew"),
            ("/members/", "404"),
            ("/?page_id=4", "404"),
            ("/?p=999", "404"),
        ],
    )
    .await;
    for name in ["wave.png", "wave-300x200.png?w=300"] {
        assert_eq!(
            width_at(&server, &format!("/wp-content/uploads/2019/05/{name}")).await,
            Some(21)
        );
    }
}

#[tokio::test]
async fn ghost_brings_its_pictures_and_a_site_keeps_its_own_name() {
    let site = site(Engine::Sqlite).await;
    let image = |name: &str| format!("__GHOST_URL__/content/images/{name}.png");
    let post = |slug: &str, kind: &str| {
        json!({
            "id": slug, "slug": slug, "title": slug, "type": kind, "status": "published", "featured": 1, "author_id": "a",
            "published_at": "2019-05-03T08:00:00Z", "feature_image": image("cover"),
            "html": format!(r#"<img src="{}">"#, image("size/w600/format/webp/2019/wave")),
        })
    };
    let export = |name: &str, posts| {
        let settings = [("title", name), ("is_private", "false"), ("icon", &image("icon"))]
            .map(|(key, value)| json!({ "key": key, "value": value }));
        let users =
            [json!({ "id": "a", "slug": "ada", "name": "Ada", "profile_image": image("ada") })];
        json!({ "data": { "posts": posts, "users": users, "settings": settings } }).to_string()
    };
    save_pictures(
        &site,
        &[
            ("content/images/cover.png", 31),
            ("content/images/2019/wave.png", 32),
            ("content/images/icon.png", 33),
            ("content/images/ada.png", 34),
        ],
    );
    for (name, posts) in [("Tides", [post("moon", "post")]), ("Another", [post("about", "page")])] {
        site.stdout(&[
            "import",
            "--format=ghost",
            save(&site, "ghost.json", export(name, posts)),
            "--media=content",
        ])
        .await;
    }

    let server = website(&site, &[]).await;
    let front = front(&server).await;
    assert_eq!([&front["site"]["name"], &front["pages"]["nodes"][0]["path"]], ["Tides", "/about"]);
    assert_eq!(front["pinnedArticles"]["nodes"], json!([{ "title": "moon" }]));
    assert_eq!(
        width_at(&server, "/content/images/size/w600/format/webp/2019/wave.png").await,
        Some(32)
    );
    let pictures =
        r#"{ site { logoUrl } article(slug: "moon") { coverUrl author { avatarUrl } } }"#;
    let pictures = server.anonymous().data(pictures, json!({})).await.to_string();
    assert!(["-31x", "-33x", "-34x"].iter().all(|size| pictures.contains(size)), "{pictures}");
}

#[tokio::test]
async fn no_post_or_list_is_taken_for_a_page_nor_one_picture_for_another() {
    let undated = || "---\ntitle: Idea\n---\nSoon.".to_owned();
    let list =
        "---\ntitle: All\nlayout: page\n---\n{% for it in site.posts %}{{ it.title }}{% endfor %}";
    for (config, top) in [("notes.txt", undated()), ("hugo.toml", post("Top", "tags: [sea]"))] {
        let site = site(Engine::Sqlite).await;
        let pictures = "![](/shot-8x2.png) ![](/shot.png)";
        let mut files = vec![
            (config, "title = 'Tides'".to_owned()),
            ("content/top.md", top),
            ("content/all.md", list.into()),
        ];
        files.push(("content/posts/a.md", post("A", "author: Jane Doe") + pictures));
        files.push(("content/posts/b.md", post("B", "")));
        save_all(&site, "blog", &files);
        save_pictures(&site, &[("blog/static/shot-8x2.png", 8), ("blog/static/shot.png", 30)]);
        let is_hugo = config == "hugo.toml";
        site.stdout(&[
            "import",
            "--format=markdown",
            if is_hugo { "blog" } else { "blog/content" },
        ])
        .await;

        let server = website(&site, &[]).await;
        assert_eq!(front(&server).await["pages"]["nodes"], json!([]), "{config}");
        assert_eq!(outcome(&server, "/author/jane-doe/").await, "301 /people/jane_doe");
        if is_hugo {
            assert_eq!(width_at(&server, "/shot-8x2.png").await, Some(8));
        }
    }
}

#[tokio::test]
async fn a_link_to_another_post_loses_its_host_and_no_other_does() {
    let site = site(Engine::Sqlite).await;
    let links = [
        ("https://old.example/2019/caf%C3%A9/#top", "/2019/caf%C3%A9/#top"),
        ("http://www.old.example//2019/café", "/2019/caf%C3%A9"),
        ("https://old.example/?p=2", "/?p=2"),
        ("https://old.example/forum/", "https://old.example/forum/"),
        ("https://else.example/2019/café/", "https://else.example/2019/café/"),
    ];
    let [before, after] = [links.map(|it| it.0), links.map(|it| it.1)]
        .map(|all| all.map(|href| format!(r#"<a href="{href}">See</a>"#)).concat());
    let item = |id: u32, name: &str, body: &str| {
        format!(
            "<item><title>{name}</title><link>https://old.example/2019/{name}/</link><wp:post_id>{id}</wp:post_id>
             <wp:post_name>{name}</wp:post_name><wp:post_type>post</wp:post_type><wp:status>publish</wp:status>
             <wp:post_date_gmt>2019-05-03 08:00:00</wp:post_date_gmt>
             <content:encoded><![CDATA[<p>{body}</p>]]></content:encoded></item>"
        )
    };
    let items = item(1, "tides", &before) + &item(2, "café", "Open.");
    let export = format!("<rss><channel><link>https://old.example</link>{items}</channel></rss>");

    site.stdout(&["import", "--format=wordpress", save(&site, "export.xml", export)]).await;

    let server = website(&site, &[]).await;
    let body = at_slug(&server.anonymous(), "tides", "body").await["body"].take();
    assert_eq!(body.as_str().map(str::trim), Some(&*format!("<p>{after}</p>")));
    let moved = "301 /articles/caf%C3%A9";
    assert_outcomes(&server, &[("/2019/caf%C3%A9/", moved), ("/?p=2", moved)]).await;
}
