//! A folder's posts are public only if its generator published them, and are found where it put them.

use freshet_testkit::{Engine, Site};
use serde_json::json;

use crate::support::{articles, import, post, published, save_all, site};

/// Each address must be a slug of the article with that title.
async fn assert_addresses(site: &Site, expected: &[(&str, &str)]) {
    let articles = articles(site).await;
    for (address, title) in expected {
        let found = articles.iter().find(|article| {
            let former = article["formerSlugs"].as_array();
            article["slug"] == *address || former.is_some_and(|it| it.contains(&json!(address)))
        });
        assert_eq!(found.map(|it| &it["title"]), Some(&json!(title)), "{address}");
    }
}

#[tokio::test]
async fn hugo_withholds_by_cascade_build_options_bundles_and_configuration() {
    let config = r#"
        ignoreFiles = ['/scraps/']
        [languages.en]
        [languages.de]
        disabled = true
        [frontmatter]
        expiryDate = ['until', ':default']
        [[cascade]]
        draft = true
        target = { path = '/posts/inner/**' }
        [[cascade]]
        draft = true
        target = { environment = 'staging' }"#;
    let files = [
        ("hugo.toml", config.into()),
        (
            "content/_index.md",
            post("Home", "cascade: {_target: {path: /posts/x*}, _build: {render: false}}"),
        ),
        ("content/posts/plain.md", post("Plain", "")),
        ("content/posts/_under.md", post("Underscored", "")),
        ("content/posts/dated.md", "---\ntitle: Dated\npublished: 2019-05-01\n---".into()),
        ("content/posts/json.md", r#"{"title": "Json", "date": "2019-05-01"} Text."#.into()),
        ("content/posts/plain.de.md", post("In a disabled language", "")),
        ("content/posts/x1.md", post("Target of the home page", "")),
        ("content/posts/inner/a.md", post("Target of the configuration", "")),
        ("content/posts/scraps/a.md", post("Ignored", "")),
        ("content/posts/soon/_index.md", post("Soon", "cascade: {draft: true}")),
        ("content/posts/soon/deep/a.md", post("Cascaded", "")),
        ("content/posts/soon/b.md", post("Overruled", "draft: false")),
        ("content/posts/shut/_index.md", post("Shut", "draft: true")),
        ("content/posts/shut/a.md", post("In a draft section", "")),
        ("content/posts/bundle/index.md", post("Bundle", "")),
        ("content/posts/bundle/notes/index.md", post("Resource", "")),
        ("content/posts/headless/index.md", post("Headless", "headless: true")),
        ("content/posts/link.md", post("Only a link", "build: {render: link}")),
        ("content/posts/unlisted.md", post("Unlisted", "build: {list: never}")),
        ("content/posts/feed.md", post("No page", "outputs: [json]")),
        ("content/posts/gone.md", post("Expired", "unpublishdate: 2020-01-01")),
        ("content/posts/until.md", post("Expired too", "until: 2020-01-01")),
        ("notes/idea.md", post("Outside the content", "")),
    ];
    for folder in ["blog", "blog/content", "blog/content/posts", "."] {
        let site = site(Engine::Sqlite).await;
        save_all(&site, "blog", &files);

        let report = import(&site, "markdown", folder).await;

        let expected = ["Bundle", "Dated", "Json", "Overruled", "Plain", "Underscored"];
        assert_eq!(published(&site).await, expected, "{folder}");
        assert!(
            report.contains("posts that the generator did not publish, now drafts"),
            "{report}"
        );
    }
}

#[tokio::test]
async fn hugo_follows_mounts_and_makes_addresses_as_it_is_configured() {
    let site = site(Engine::Sqlite).await;
    let mounts = "mounts: [{source: text, target: content, excludeFiles: 'posts/old/**'}]";
    let late = "---\ntitle: Low, & High\ndate: 2019-05-03T23:30:00-07:00\n---";
    let files = [
        ("config/_default/hugo.yaml", "permalinks: {news: '/:year/:month/:day/:title/'}".into()),
        ("config/_default/languages.yaml", "en: {}\nfr: {}".into()),
        ("config/_default/module.yaml", mounts.into()),
        ("text/posts/b/index.md", post("Chosen", "slug: chosen\naliases: [before]")),
        ("text/posts/Tide Table.md", post("Table", "")),
        ("text/posts/old/chosen.md", post("Not mounted", "")),
        ("text/tides/index.en.md", post("Tides", "")),
        ("text/tides/index.fr.md", post("Marées", "")),
        ("text/news/late.md", late.into()),
        ("text/log/2019/12.md", post("December", "")),
    ];
    save_all(&site, "blog", &files);

    import(&site, "markdown", "blog/text").await;

    assert_eq!(
        published(&site).await,
        ["Chosen", "December", "Low, & High", "Marées", "Table", "Tides"]
    );
    let expected = [
        ("posts/chosen", "Chosen"),
        ("chosen", "Chosen"),
        ("posts/before", "Chosen"),
        ("posts/tide-table", "Table"),
        ("tides", "Tides"),
        ("fr/tides", "Marées"),
        ("2019/05/03/low-high", "Low, & High"),
    ];
    assert_addresses(&site, &expected).await;
    assert!(articles(&site).await.iter().any(|it| it["slug"] == "log/2019/12"));
}

#[tokio::test]
async fn without_a_configuration_what_any_generator_would_withhold_is_a_draft() {
    let site = site(Engine::Sqlite).await;
    let files = [
        ("posts/b/index.md", post("Chosen", "slug: chosen")),
        ("posts/b/notes.md", post("Resource", "")),
        ("tides/index.en.md", post("Tides", "")),
        ("soon/_index.md", post("Soon", "cascade: {draft: true}")),
        ("soon/a.md", post("Cascaded", "")),
        ("shut/_index.md", "+++\ndraft = true\n+++".into()),
        ("shut/a.md", post("In a draft section", "")),
        ("_private/a.md", post("Underscored", "")),
        ("hidden.md", post("Hidden", "hidden: true")),
    ];
    save_all(&site, "text", &files);

    import(&site, "markdown", "text").await;

    assert_eq!(published(&site).await, ["Chosen", "Tides"]);
    assert_addresses(&site, &[("posts/chosen", "Chosen"), ("tides", "Tides")]).await;
}

#[tokio::test]
async fn jekyll_withholds_by_defaults_exclusions_and_names() {
    let config = "
        timezone: Asia/Tokyo
        exclude: [_posts/old, '*.wip.md']
        defaults:
          - {scope: {path: _posts/held/open}, values: {published: true}}
          - {scope: {path: _posts/held, type: posts}, values: {published: false}}
          - {scope: {path: '', type: pages}, values: {published: false}}
          - {scope: {path: _posts/notes}, values: {permalink: '/n/:short_year/:slug/'}}";
    let files = [
        ("_config.yml", config.into()),
        ("_posts/2019-05-03-tides.md", post("Tides", "")),
        (
            "_posts/2019-05-03-late.md",
            "---\ntitle: Late\ndate: 2019-05-03 20:00:00 +0000\n---".into(),
        ),
        ("_posts/2019-05-03-moon.md", post("Moon", "categories: Sky night")),
        ("_posts/notes/2019-05-03-A_Note.md", post("Note", "")),
        ("_posts/held/open/2019-05-03-a.md", post("Opened", "")),
        ("_posts/held/2019-05-03-b.md", post("Held by default", "")),
        ("_posts/old/2019-05-03-c.md", post("Excluded", "")),
        ("_posts/2019-05-03-d.wip.md", post("Excluded by a pattern", "")),
        ("_posts/_attic/2019-05-03-e.md", post("Underscored", "")),
        ("_posts/undated.md", post("No date in its name", "")),
        ("_posts/2019-05-03-f.md", post("Empty flag", "published:")),
    ];
    for folder in ["blog", "blog/_posts"] {
        let site = site(Engine::Sqlite).await;
        save_all(&site, "blog", &files);

        import(&site, "markdown", folder).await;

        assert_eq!(published(&site).await, ["Late", "Moon", "Note", "Opened", "Tides"], "{folder}");
        let expected = [
            ("2019/05/03/tides.html", "Tides"),
            ("2019/05/04/late.html", "Late"),
            ("sky/night/2019/05/03/moon.html", "Moon"),
            ("n/19/a-note", "Note"),
        ];
        assert_addresses(&site, &expected).await;
    }
}

#[tokio::test]
async fn zola_withholds_by_sections_and_patterns() {
    let site = site(Engine::Sqlite).await;
    let config =
        "base_url = 'https://blog.example.org'\nignored_content = ['**/scraps']\n[languages.fr]";
    let files = [
        ("config.toml", config.into()),
        ("content/blog/2019-05-03_Élan vital.md", post("Élan", "")),
        ("content/blog/tides/index.fr.md", post("Marées", "")),
        ("content/blog/unseen.md", post("Not rendered", "render: false")),
        ("content/blog/scraps/a.md", post("Ignored", "")),
        ("content/shut/_index.md", "+++\ndraft = true\n+++".into()),
        ("content/shut/deep/a.md", post("In a draft section", "draft: false")),
        ("content/ranked/_index.md", "+++\nsort_by = 'weight'\n+++".into()),
        ("content/ranked/a.md", post("Cannot be sorted", "")),
    ];
    save_all(&site, "blog", &files);

    import(&site, "markdown", "blog/content").await;

    assert_eq!(published(&site).await, ["Marées", "Élan"]);
    assert_addresses(&site, &[("blog/elan-vital", "Élan"), ("fr/blog/tides", "Marées")]).await;
}

#[tokio::test]
async fn astro_withholds_what_no_collection_loads() {
    let site = site(Engine::Sqlite).await;
    let loader = r#"glob({ base: "./src/content/blog", pattern: ["**/*.(md|mdx)", "!old/**"] })"#;
    let files = [
        ("astro.config.mjs", String::new()),
        (
            "src/content.config.ts",
            format!("const blog = defineCollection({{ loader: {loader} }});"),
        ),
        ("src/content/blog/Tide Table.md", post("Table", "")),
        ("src/content/blog/_wip/a.md", post("Underscored", "")),
        ("src/content/blog/old/a.md", post("Excluded", "")),
        ("src/content/ideas/a.md", post("In no collection", "")),
        ("src/pages/notes/moon.md", post("Moon", "")),
    ];
    save_all(&site, "blog", &files);

    import(&site, "markdown", "blog/src").await;

    assert_eq!(published(&site).await, ["Moon", "Table"]);
    assert_addresses(&site, &[("blog/tide-table", "Table"), ("notes/moon", "Moon")]).await;
}
