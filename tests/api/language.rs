//! The schema, and the corners of the GraphQL specification that libraries tend to get wrong.

use freshet_testkit::Engine;
use serde_json::json;

use crate::support::{article, ask, code, publish, serve, site, text, titles};

#[tokio::test]
async fn the_checked_in_schema_is_the_one_that_is_served() {
    let printed = site(Engine::Sqlite).await.stdout(&["schema"]).await;
    let is_current = printed == include_str!("../../schema.graphql");
    assert!(is_current, "run `cargo run -- schema > schema.graphql`");
}

#[tokio::test]
async fn variables_are_coerced_as_the_specification_says() {
    let server = serve(&site(Engine::Sqlite).await, &[]).await;
    let ada = server.sign_up("ada").await;
    let id = publish(&ada, "Stout", "Dark.").await;

    let defaults = r#"query($yes: Boolean = true) {
        a: preview(body: "") @include(if: $yes)
        b: preview(body: "") @skip(if: $yes)
    }"#;
    assert_eq!(ask(&ada, defaults).await, json!({ "a": "" }));
    assert_eq!(ada.data(defaults, json!({ "yes": false })).await, json!({ "b": "" }));

    let only_on_typename = "query($yes: Boolean = true) { __typename @include(if: $yes) }";
    assert_eq!(ask(&ada, only_on_typename).await, json!({ "__typename": "Query" }));

    let sized = "query($size: Int) { articles(first: $size) { totalCount } }";
    for size in [json!(1.5), json!("1"), json!(1_u64 << 32)] {
        let reply = ada.request(sized, json!({ "size": size })).await;
        assert_eq!(code(&reply), Some("BAD_USER_INPUT"), "{size}: {reply}");
    }
    let literal = ada.request("{ articles(first: 1.0) { totalCount } }", json!({})).await;
    assert_eq!(code(&literal), Some("BAD_USER_INPUT"), "{literal}");

    // An unset variable leaves its input field out: an edit keeps it, and a default applies.
    let edit = "mutation($id: ID!, $title: String, $cover: String) {
        updateArticle(input: { id: $id, title: $title, coverUrl: $cover }) { __typename }
    }";
    ada.data(edit, json!({ "id": id, "cover": "https://example.org/c" })).await;
    ada.data(edit, json!({ "id": id, "title": "Porter" })).await;
    ada.data(edit, json!({ "id": id, "title": null })).await;
    let expected = json!({ "title": "Porter", "coverUrl": "https://example.org/c" });
    assert_eq!(article(&ada, &id, "title coverUrl").await, expected);
    let create = r#"mutation($draft: Boolean) {
        createArticle(input: { title: "T", body: "", draft: $draft }) { article { status } }
    }"#;
    assert_eq!(ask(&ada, create).await["createArticle"]["article"]["status"], "DRAFT");
}

#[tokio::test]
async fn a_repeated_mutation_field_runs_once_and_an_aliased_one_again() {
    let server = serve(&site(Engine::Sqlite).await, &[]).await;
    let ada = server.sign_up("ada").await;
    let create = r#"createArticle(input: { title: "Stout", body: "", draft: false })"#;

    let repeated = format!(
        "mutation {{ {create} {{ article {{ id }} }} {create} {{ article {{ title }} }} }}"
    );
    let merged = json!({ "id": "Article:1", "title": "Stout" });
    assert_eq!(ask(&ada, &repeated).await["createArticle"]["article"], merged);
    assert_eq!(titles(&ada, "articles").await, ["Stout"]);

    let count = "{ article { author { articleCount } } }";
    let data = ask(&ada, &format!("mutation {{ a: {create} {count} b: {create} {count} }}")).await;
    assert_eq!(["a", "b"].map(|key| &data[key]["article"]["author"]["articleCount"]), [2, 3]);
}

#[tokio::test]
async fn strings_mean_what_the_specification_says() {
    let server = serve(&site(Engine::Sqlite).await, &[]).await;
    let ada = server.sign_up("ada").await;

    for (literal, expected) in [
        (r#""Tea \ud83c\udf75""#, "Tea 🍵"),
        (r#""Tea \u{1F375} \u00e9\/\"""#, "Tea 🍵 é/\""),
        (r#""""She said \"""hi\""" \n""""#, r#"She said """hi""" \n"#),
        ("\"\"\"\r\n    one\r\n      two\n\n  \"\"\"", "one\n  two"),
    ] {
        let create = format!(
            r#"mutation {{ createArticle(input: {{ title: "T", body: {literal} }}) {{ article {{ body }} }} }}"#
        );
        assert_eq!(ask(&ada, &create).await["createArticle"]["article"]["body"], expected);
    }
    for half in [r#"{ preview(body: "\ud83c") }"#, r#"{ preview(body: "\udf75\ud83c") }"#] {
        assert_eq!(code(&ada.request(half, json!({})).await), Some("BAD_USER_INPUT"), "{half}");
    }
}

#[tokio::test]
async fn valid_documents_run_and_so_do_invalid_ones_with_one_meaning() {
    let server = serve(&site(Engine::Sqlite).await, &[]).await;
    let variables = json!({ "ids": ["Article:1"], "size": 2.0, "text": "ale" });

    for document in [
        "query($ids: [ ID! ]!) { nodes(ids: $ids) { id } }",
        "query($ids: [\n# a comment\nID ! ] !) { nodes(ids: $ids) { id } }",
        r#""A page." query Page("Its size." $size: Int) { articles(first: $size) { ...Total } }
           """A part.""" fragment Total on ArticleConnection { totalCount }"#,
        "\u{feff}{ __typename,,, }",
        r#"{ trending(period: "WEEK") { totalCount } }"#,
        "query($text: String) { search(query: $text) { totalCount } }",
    ] {
        assert!(server.anonymous().data(document, variables.clone()).await.is_object());
    }
}

#[tokio::test]
async fn a_refusal_says_what_is_wrong() {
    let server = serve(&site(Engine::Sqlite).await, &[]).await;
    let ada = server.sign_up("ada").await;

    for (document, words) in [
        (
            r#"mutation { createArticle(input: { title: "A", body: "", title: "B" }) { __typename } }"#,
            "`title`",
        ),
        ("query($id: ID!) { node(id: $id) { id } }", "$id is required, and was not given"),
        ("{ articles { totalCount }", "this `{` is missing its closing `}`"),
        ("", "the document is empty"),
        ("# only a comment\n", "the document is empty"),
    ] {
        let reply = ada.request(document, json!({})).await;
        assert_eq!((code(&reply), reply.get("data")), (Some("BAD_USER_INPUT"), None), "{reply}");
        assert!(text(&reply["errors"][0]["message"]).contains(words), "{reply}");
    }
}
