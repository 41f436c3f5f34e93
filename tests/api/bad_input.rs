//! Each limit in the schema is enforced, and its error names the argument or input field.

use freshet_testkit::{Client, Engine, on_every_database};
use serde_json::{Value, json};

use crate::support::{
    Content, ask, assert_refused, hour, mutate, publish, serve, site, text, titles,
};

const BAD: &str = "BAD_USER_INPUT";

/// A field's name, its fewest and most characters, and a mutation with `TEXT` for its value.
const LENGTHS: [(&str, usize, usize, &str); 12] = [
    ("name", 1, 100, r#"signUp(input: { handle: "nLENGTH", name: TEXT, password: "12345678" })"#),
    ("password", 8, 256, r#"signUp(input: { handle: "pLENGTH", name: "P", password: TEXT })"#),
    ("name", 1, 100, "updateProfile(input: { name: TEXT })"),
    ("bio", 0, 5000, "updateProfile(input: { bio: TEXT })"),
    ("title", 1, 300, r#"createArticle(input: { title: TEXT, body: "" })"#),
    ("body", 0, 200_000, r#"createArticle(input: { title: "T", body: TEXT })"#),
    (
        "tags",
        1,
        50,
        r#"createArticle(input: { title: "T", body: "", tags: [TEXT], draft: false })"#,
    ),
    ("title", 1, 300, r#"updateArticle(input: { id: "Article:1", title: TEXT })"#),
    ("tags", 1, 50, r#"updateArticle(input: { id: "Article:1", tags: [TEXT] })"#),
    ("body", 1, 50_000, r#"addComment(input: { articleId: "Article:1", body: TEXT })"#),
    ("body", 1, 50_000, r#"updateComment(input: { id: "Comment:1", body: TEXT })"#),
    (
        "idempotencyKey",
        1,
        255,
        r#"createArticle(input: { title: "T", body: "", idempotencyKey: TEXT })"#,
    ),
];

on_every_database!(text_is_stored_up_to_its_limit_in_characters_and_never_with_a_nul);

async fn assert_bad_mutation(client: &Client, mutation: &str, field: &str) {
    assert_refused(client, &format!("mutation {{ {mutation} {{ __typename }} }}"), BAD, field)
        .await;
}

async fn text_is_stored_up_to_its_limit_in_characters_and_never_with_a_nul(engine: Engine) {
    let server = serve(&site(engine).await, &[]).await;
    let ada = server.sign_up("ada").await;
    publish(&ada, "Stout", "").await;

    for (field, fewest, most, template) in LENGTHS {
        let with = |text: &str| {
            template
                .replace("LENGTH", &text.len().to_string())
                .replace("TEXT", &json!(text).to_string())
        };
        // Four bytes in UTF-8, and two units in UTF-16.
        let of_length = |length| with(&"🍺".repeat(length));
        mutate(&ada, &of_length(fewest)).await;
        mutate(&ada, &of_length(most)).await;
        for length in fewest.checked_sub(1).into_iter().chain([most + 1]) {
            assert_bad_mutation(&ada, &of_length(length), field).await;
        }
        assert_bad_mutation(&ada, &with("with a \0 in it"), field).await;
    }

    assert_refused(&ada, r#"{ search(query: "a\u0000") { totalCount } }"#, BAD, "query").await;
    let look_ups = r#"{
        user(handle: "a\u0000") { id } tag(name: "a\u0000") { id }
        article(slug: "a\u0000") { id } node(id: "Tag:\u0000") { id }
    }"#;
    let nothing = json!({ "user": null, "tag": null, "article": null, "node": null });
    assert_eq!(ask(&ada, look_ups).await, nothing);
}

#[tokio::test]
async fn a_bad_value_names_its_field() {
    let server = serve(&site(Engine::Sqlite).await, &[]).await;
    let ada = server.sign_up("ada").await;
    publish(&ada, "Stout", "").await;
    let sign_up = |handle: &str| {
        format!(r#"signUp(input: {{ handle: "{handle}", name: "N", password: "12345678" }})"#)
    };
    let edit = |field: &str, value: Value| {
        format!(r#"updateArticle(input: {{ id: "Article:1", {field}: {value} }})"#)
    };

    for handle in ["a", &"a".repeat(31), "a b", "ädä"] {
        assert_bad_mutation(&ada, &sign_up(handle), "handle").await;
    }
    let taken = format!("mutation {{ {} {{ token }} }}", sign_up("ADA"));
    assert_refused(&ada, &taken, "CONFLICT", "handle").await;
    for address in ["javascript:alert(1)", "data:image/png,x", "//example.org", "http://", ""] {
        assert_bad_mutation(&ada, &edit("coverUrl", json!(address)), "coverUrl").await;
        let profile = format!(r#"updateProfile(input: {{ avatarUrl: "{address}" }})"#);
        assert_bad_mutation(&ada, &profile, "avatarUrl").await;
    }
    assert_bad_mutation(&ada, &edit("tags", (0..11).map(|n| n.to_string()).collect()), "tags")
        .await;
    assert_bad_mutation(&ada, &edit("title", json!(" ")), "title").await;
    assert_bad_mutation(&ada, r#"publishArticle(id: "Article:1", at: "soon")"#, "at").await;
    let short = r#"changePassword(input: { currentPassword: "any", newPassword: "1234567" })"#;
    assert_bad_mutation(&ada, short, "newPassword").await;

    for (query, field) in [
        ("articles(first: 101)", "first"),
        ("articles(first: -1)", "first"),
        ("articles(last: 101)", "last"),
        ("articles(first: 1, last: 1)", "last"),
        ("articles(skip: 10001)", "skip"),
        ("articles(skip: -1)", "skip"),
        (r#"search(query: "stout", first: 101)"#, "first"),
        (r#"trending(at: "2016-01-31")"#, "at"),
        (r#"archive(from: "2016-13")"#, "from"),
        (r#"archive(from: "2016-02", to: "2016-01")"#, "to"),
        ("article", "id"),
        (r#"user(id: "User:1", handle: "ada")"#, "id"),
        (&format!("nodes(ids: {:?})", ["Article:1"; 101]), "ids"),
    ] {
        assert_refused(&ada, &format!("{{ {query} {{ __typename }} }}"), BAD, field).await;
    }
}

#[tokio::test]
async fn a_cursor_is_valid_in_its_own_list_for_ever_and_in_no_other() {
    // Clients keep cursors, so no release may change this one: article 2's in `articles`.
    const RELEASED: &str = "VB2sndhr_n___q4FFkb__n_________9";
    let mut content = Content::with_users(2);
    (1..=3).for_each(|id| _ = content.article(id, 1, Some(&hour(id))));
    let site = site(Engine::Sqlite).await;
    content.import(&site).await;
    let server = serve(&site, &[]).await;
    let reader = server.anonymous();
    let query = r#"{
        articles(first: 2) { pageInfo { endCursor } }
        user(id: "User:1") { articles { pageInfo { endCursor } } }
    }"#;
    let data = ask(&reader, query).await;

    assert_eq!(data["articles"]["pageInfo"]["endCursor"], RELEASED);
    assert_eq!(titles(&reader, &format!(r#"articles(after: "{RELEASED}")"#)).await, ["Article 1"]);
    assert_eq!(titles(&reader, &format!(r#"articles(before: "{RELEASED}")"#)).await, ["Article 3"]);

    let foreign = text(&data["user"]["articles"]["pageInfo"]["endCursor"]);
    for cursor in [foreign, "", "garbage!", &RELEASED[..12], &format!("{RELEASED}AAAA")] {
        for field in ["after", "before"] {
            let query = format!(r#"{{ articles({field}: "{cursor}") {{ totalCount }} }}"#);
            assert_refused(&reader, &query, BAD, field).await;
        }
    }
    let other_author =
        format!(r#"{{ user(id: "User:2") {{ articles(after: "{foreign}") {{ totalCount }} }} }}"#);
    assert_refused(&reader, &other_author, BAD, "after").await;
}
