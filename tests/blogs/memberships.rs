//! What WordPress or Ghost kept for some readers does not become everyone's.

use freshet_testkit::{Engine, Site};
use serde_json::{Value, json};

use crate::support::{articles, at_slug, fixture, import, published, save, site};

fn item(kind: &str, title: &str, body: &str, more: &str) -> String {
    format!(
        "<item><title>{title}</title><wp:post_id>{title}</wp:post_id><wp:post_name>{title}</wp:post_name>
        <wp:post_type>{kind}</wp:post_type><wp:status>publish</wp:status>
        <wp:post_date_gmt>2019-05-03 08:00:00</wp:post_date_gmt>
        <content:encoded><![CDATA[{body}]]></content:encoded>{more}</item>"
    )
}

fn meta(of: &str, key: &str, value: &str) -> String {
    format!(
        "<wp:{of}meta><wp:meta_key>{key}</wp:meta_key><wp:meta_value>{value}</wp:meta_value></wp:{of}meta>"
    )
}

fn comment(text: &str, more: &str) -> String {
    format!(
        "<wp:comment><wp:comment_approved>1</wp:comment_approved><wp:comment_content>{text}</wp:comment_content>{more}</wp:comment>"
    )
}

fn save_export(site: &Site, items: &[String]) -> &'static str {
    save(site, "export.xml", format!("<rss><channel>{}</channel></rss>", items.concat()))
}

#[tokio::test]
async fn a_wordpress_post_that_a_plugin_closed_is_a_draft() {
    let site = site(Engine::Sqlite).await;
    let with_meta = |title, key, value| item("post", title, "Text", &meta("post", key, value));
    let with_body = |title, body| item("post", title, body, "");
    let in_category = |title, slug: &str| {
        item(
            "post",
            title,
            "Text",
            &format!(r#"<category domain="category" nicename="{slug}">A</category>"#),
        )
    };
    let ultimate = |on| {
        format!(r#"a:2:{{s:26:"_um_custom_access_settings";b:{on};s:14:"_um_accessible";i:2;}}"#)
    };
    let (open, closed) = (ultimate(0), ultimate(1));
    let rule =
        meta("post", "_mepr_rules_type", "category") + &meta("post", "_mepr_rules_content", "7");
    let paid = meta("term", "rcp_restricted_meta", r#"a:1:{s:9:"paid_only";b:1;}"#);
    let items = [
        format!("<wp:category><wp:category_nicename>paid</wp:category_nicename>{paid}</wp:category>"),
        "<wp:category><wp:term_id>7</wp:term_id><wp:category_nicename>club</wp:category_nicename></wp:category>".into(),
        with_meta("open-1", "_jetpack_newsletter_access", "everybody"),
        with_meta("open-2", "rcp_user_level", r#"a:1:{i:0;s:3:"all";}"#),
        with_meta("open-3", "um_content_restriction", &open),
        with_body("open-4", "A [private] matter, and [code][restrict]x[/restrict][/code]"),
        in_category("open-5", "sea"),
        with_meta("jetpack", "_jetpack_newsletter_access", "paid_subscribers"),
        with_meta("members", "_members_access_role", "editor"),
        with_meta("ultimate", "um_content_restriction", &closed),
        with_meta("unknown", "acme_paywall", "1"),
        with_body("divider", "<!--more-->Free<!-- wp:jetpack/paywall /-->Paid"),
        with_body("block", "<!-- wp:premium-content/container -->Paid<!-- /wp:premium-content/container -->"),
        with_body("hidden", r#"<!-- wp:paragraph {"metadata":{"blockVisibility":false}} -->No<!-- /wp:paragraph -->"#),
        with_body("shortcode", r#"[restrict paid="true"]Paid[/restrict]"#),
        with_body("shared", r#"<!-- wp:block {"ref":9} /-->"#),
        item("wp_block", "9", "[membership]Paid[/membership]", ""),
        in_category("by-term", "paid"),
        in_category("by-rule", "club"),
        item("memberpressrule", "rule", "", &rule),
    ];

    let report = import(&site, "wordpress", save_export(&site, &items)).await;

    assert_eq!(published(&site).await, ["open-1", "open-2", "open-3", "open-4", "open-5"]);
    assert!(report.contains("10 posts that were not open to everyone"), "{report}");
}

#[tokio::test]
async fn where_the_export_lacks_a_plugins_rules_the_user_decides() {
    let items = [
        item("page", "checkout", "[pmpro_checkout]", ""),
        item("post", "unsure", "Text", ""),
        item("post", "paid", "[membership]Paid[/membership]", ""),
    ];
    for (flags, expected) in [(&[][..], &[][..]), (&["--drafts=withheld"], &["checkout", "unsure"])]
    {
        let site = site(Engine::Sqlite).await;
        let command = ["import", "--format=wordpress", save_export(&site, &items)];

        let report = site.stdout(&[&command, flags].concat()).await;

        assert_eq!(published(&site).await, expected);
        assert!(report.contains("The site used Paid Memberships Pro"), "{report}");
    }

    let site = site(Engine::Sqlite).await;
    let report =
        site.stdout(&["import", "--format=ghost", "--drafts=all", &fixture("ghost.json")]).await;
    assert!(report.starts_with("Imported 4 articles (with 4 drafts)"), "{report}");
}

#[tokio::test]
async fn a_wordpress_post_keeps_its_listings_and_closed_comments_and_shows_nothing_private() {
    let site = site(Engine::Sqlite).await;
    let body = r#"[csharp]List<Fern> beds;

beds[c] = 1;[/csharp]
<pre lang="java">Set<Fern> all;</pre>
<img src="/uploads/a.png">[contact-form to="zyzzyva@example.org"][/contact-form]"#;
    let comments = comment("Shown", "") + &comment("zyzzyva", &meta("comment", "private", "1"));
    let closed = comments + "<wp:comment_status>closed</wp:comment_status>";
    let block = r#"<!-- wp:jetpack/contact-form {"to":"zyzzyva@example.org"} --><p>Hi</p><!-- /wp:jetpack/contact-form -->"#;
    let items = [item("post", "ferns", body, &closed), item("post", "form", block, "")];
    import(&site, "wordpress", save_export(&site, &items)).await;
    let server = site.serve(&[]).await;

    let expected = json!({
        "bodyHtml": "<pre><code class=\"language-csharp\">List&lt;Fern&gt; beds;\n\nbeds[c] = 1;</code></pre>\n\
            <pre><code class=\"language-java\">Set&lt;Fern&gt; all;</code></pre>\n\
            <p><img src=\"https://blog.example.org/uploads/a.png\"></p>",
        "commentsClosed": true,
        "commentCount": 1,
    });
    let reader = server.anonymous();
    assert_eq!(at_slug(&reader, "ferns", "bodyHtml commentsClosed commentCount").await, expected);
    assert_eq!(at_slug(&reader, "form", "commentsClosed").await["commentsClosed"], false);
    assert!(!site.stdout(&["export"]).await.contains("zyzzyva"));
}

#[tokio::test]
async fn a_ghost_site_with_a_password_comes_in_as_drafts() {
    let site = site(Engine::Sqlite).await;
    let mut export: Value =
        serde_json::from_slice(&std::fs::read(fixture("ghost.json")).unwrap()).unwrap();
    let tables = &mut export["db"][0]["data"];
    tables["settings"] = json!([{ "key": "is_private", "value": "true" }]);
    tables["users"].as_array_mut().unwrap().iter_mut().for_each(|it| it["bio"] = "zyzzyva".into());

    let report = import(&site, "ghost", save(&site, "export.json", export.to_string())).await;

    assert!(report.starts_with("Imported 4 articles (with 4 drafts)"), "{report}");
    assert!(!site.stdout(&["export"]).await.contains("zyzzyva"));
}

#[tokio::test]
async fn a_gated_card_of_ghost_stays_only_if_it_is_for_visitors() {
    let site = site(Engine::Sqlite).await;
    let card = |settings, text| {
        format!("<!--kg-gated-block:begin {settings}-->{text}<!--kg-gated-block:end-->")
    };
    let open = card("nonMember:true", "Shown");
    let html =
        card(r#"memberSegment:"status:free""#, "a") + &open + &card(r#"nonMember:"false""#, "b");
    let post = |status| json!({ "id": status, "slug": status, "status": status, "published_at": "2021-03-01", "html": html });
    let export = json!({ "data": { "posts": [post("published"), post("draft")] } });

    let report = import(&site, "ghost", save(&site, "export.json", export.to_string())).await;

    let articles = articles(&site).await;
    assert_eq!([&articles[0]["body"], &articles[1]["body"]], [&open, &html]);
    assert!(report.contains("anyone will see once you publish them (draft)"), "{report}");
}
