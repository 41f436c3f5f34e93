//! Search finds the same articles on every database.

use freshet_testkit::{Client, Engine, on_every_database};
use serde_json::json;

use crate::support::{mutate, publish, serve, site, titles};

on_every_database!(a_query_is_words_and_finds_an_edit_at_once);

async fn search(reader: &Client, query: &str) -> Vec<String> {
    titles(reader, &format!("search(query: {})", json!(query))).await
}

async fn a_query_is_words_and_finds_an_edit_at_once(engine: Engine) {
    let server = serve(&site(engine).await, &[]).await;
    let ada = server.sign_up("ada").await;
    let id = publish(&ada, "Stout", "To be or not to be a dark beer.").await;
    publish(&ada, "Chinese", "我们用缓存加速读取。").await;
    publish(&ada, "French", "Une BIÈRE au café, near the stout.").await;
    publish(&ada, "Plus", "Written in C++.").await;
    publish(&ada, "Plain", "Written in C, [see here](https://example.org/hidden).").await;

    for (query, expected) in [
        ("缓存", &["Chinese"][..]),
        ("缓存加速", &["Chinese"]),
        ("存缓", &[]),
        ("biere CAFE", &["French"]),
        ("cafe\u{301}", &["French"]),
        ("c++", &["Plus"]),
        ("c", &["Plain"]),
        ("to be or not", &["Stout"]),
        ("the", &["French"]),
        ("hidden", &[]),
        ("stout", &["Stout", "French"]),
        ("stout dark", &["Stout"]),
        ("stout -dark", &["Stout"]),
        ("stout NOT dark", &["Stout"]),
        ("stout NEAR cafe", &["French"]),
        ("dark | cafe", &[]),
        ("sto*", &[]),
        (r#""beer (dark & !stout:*"#, &["Stout"]),
        (r"'; % _ \", &[]),
        ("", &[]),
    ] {
        assert_eq!(search(&ada, query).await, expected, "{query}");
    }
    let newest = titles(&ada, r#"search(query: "stout", order: NEWEST)"#).await;
    assert_eq!(newest, ["French", "Stout"]);

    mutate(&ada, &format!(r#"updateArticle(input: {{ id: "{id}", body: "缓存" }})"#)).await;
    assert_eq!(search(&ada, "缓存").await, ["Chinese", "Stout"]);
    assert!(search(&ada, "stout dark").await.is_empty());

    mutate(&ada, &format!(r#"unpublishArticle(id: "{id}")"#)).await;
    assert_eq!(search(&ada, "缓存").await, ["Chinese"]);
}
