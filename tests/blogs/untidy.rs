//! Sources as people really save them, and sources that cannot be trusted.

use freshet_testkit::{Engine, Site};

use crate::support::{fixture, import, post, published, save, save_all, site};

async fn published_records(site: &Site) -> Vec<String> {
    let export = site.stdout(&["export"]).await;
    export.lines().filter(|line| line.contains(r#""publishedAt":""#)).map(str::to_owned).collect()
}

/// Returns the complaint.
async fn refused(site: &Site, format: &str, path: &str) -> String {
    site.stdout(&["migrate"]).await;
    let output = site.run(&["import", "--format", format, path]).await;
    assert_eq!((output.status.code(), site.stdout(&["export"]).await), (Some(1), String::new()));
    String::from_utf8(output.stderr).unwrap()
}

#[tokio::test]
async fn a_byte_order_mark_and_crlf_change_nothing() {
    for (format, source, name) in [
        ("wordpress", "wordpress.xml", "export.xml"),
        ("ghost", "ghost.json", "export.json"),
        ("markdown", "jekyll/_posts/2019-05-03-tides.md", "2019-05-03-tides.md"),
    ] {
        let clean = std::fs::read_to_string(fixture(source)).unwrap();
        let untidy = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let wide = untidy.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let mut results = Vec::new();
        for bytes in [clean.into_bytes(), untidy.into_bytes(), wide] {
            let site = site(Engine::Sqlite).await;
            import(&site, format, save(&site, name, bytes)).await;
            results.push(published_records(&site).await);
        }
        assert!(!results[0].is_empty());
        assert_eq!([&results[1], &results[2]], [&results[0]; 2], "{format}");
    }
}

#[tokio::test]
async fn a_file_that_cannot_be_read_names_its_line_and_nothing_is_loaded() {
    let site = site(Engine::Sqlite).await;
    for (format, source) in [("wordpress", "wordpress.xml"), ("ghost", "ghost.json")] {
        let whole = std::fs::read_to_string(fixture(source)).unwrap();
        let cut = whole.lines().take(100).collect::<Vec<_>>().join("\n");
        let complaint = refused(&site, format, save(&site, source, cut)).await;
        assert!(complaint.contains("line 100"), "{complaint}");
    }

    save(&site, "blog/content/good.md", post("Good", ""));
    save(&site, "blog/hugo.toml", "title = 'Tides'\nignoreFiles\u{a0}= ['good']");
    let complaint = refused(&site, "markdown", "blog/content").await;
    for part in ["hugo.toml", "line 2: column 12 has a no-break space (U+00A0)"] {
        assert!(complaint.contains(part), "{complaint}");
    }
}

#[tokio::test]
async fn a_post_that_cannot_be_read_is_named_and_stops_no_other() {
    let site = site(Engine::Sqlite).await;
    let files = [
        ("good.md", post("Good", "")),
        ("bad.md", "+++\ntitle = 'Bad'\ndraft = maybe\n+++\nHm.".into()),
        ("spaced.md", post("Spaced", "author:\u{a0}Ada\ntags: [sea]")),
        ("masked.md", post("Masked", "\u{200b}draft: true")),
        ("broken/_index.md", "---\ncascade: {draft: true\n---".into()),
        ("broken/below.md", post("Below", "")),
    ];
    save_all(&site, "posts", &files);
    save(&site, "posts/latin.md", b"---\ntitle: Caf\xe9\n---");

    let report = import(&site, "markdown", "posts").await;

    assert_eq!(published(&site).await, ["Good"]);
    for line in [
        "Imported 4 articles (with 3 drafts)",
        "bad.md: line 3",
        "latin.md: line 2: it is not UTF-8",
        "spaced.md: line 4: column 8 has a no-break space (U+00A0)",
    ] {
        assert!(report.contains(line), "{line} is not in {report}");
    }
}

#[tokio::test]
async fn no_entity_is_expanded_and_no_link_is_followed_out_of_a_folder() {
    let site = site(Engine::Sqlite).await;
    let secret =
        site.folder().join(save(&site, "2020-01-01-secret.md", "---\ntitle: A\n---\nzyzzyva"));
    let entities = format!(
        r#"<!DOCTYPE rss [<!ENTITY a "zyzzyva"><!ENTITY b SYSTEM "file://{}">]><rss"#,
        secret.display()
    );
    let export = std::fs::read_to_string(fixture("wordpress.xml")).unwrap();
    let export = export.replacen("<rss", &entities, 1).replace("Eleven tags", "&a; &b;");
    save(&site, "posts/2020-01-02-own.md", "---\ntitle: Own\n---\nFine.");
    std::os::unix::fs::symlink(&secret, site.folder().join("posts/2020-01-03-link.md")).unwrap();
    std::os::unix::fs::symlink(site.folder(), site.folder().join("posts/up")).unwrap();

    import(&site, "wordpress", save(&site, "export.xml", export)).await;
    import(&site, "markdown", "posts").await;

    let export = site.stdout(&["export"]).await;
    assert!(
        export.contains(r#""title":"&a; &b;""#) && export.contains(r#""title":"Own""#),
        "{export}"
    );
    assert!(!export.contains("zyzzyva"));
}

#[tokio::test]
async fn an_odd_post_is_adjusted_and_reported() {
    let site = site(Engine::Sqlite).await;
    let odd =
        format!("---\nTitle: {}\nDate: May 3, 2019\nslug: twice\n---\nA\0B", "long ".repeat(100));
    save(&site, "posts/odd.md", odd);
    save(&site, "posts/2020-01-01-twice.MD", "---\ntitle: Plain\n---\nFine.");

    let report = import(&site, "markdown", "posts").await;

    assert!(report.starts_with("Imported 2 articles") && report.contains("Changed:"), "{report}");
    assert!(published_records(&site).await.concat().contains("2019-05-03T00:00:00.000Z"));
}

#[tokio::test]
async fn a_whole_number_may_have_a_point() {
    let clean = std::fs::read_to_string(fixture("ghost.json")).unwrap();
    let mut results = Vec::new();
    for text in [clean.replace(r#""sort_order": 1"#, r#""sort_order": 1.0"#), clean] {
        let site = site(Engine::Sqlite).await;
        import(&site, "ghost", save(&site, "export.json", text)).await;
        results.push(published_records(&site).await);
    }
    assert!(!results[0].is_empty());
    assert_eq!(results[0], results[1]);
}
