//! What the tests of this binary share.

use freshet_testkit::{Client, Engine, Site};
use serde_json::{Value, json};

pub fn fixture(name: &str) -> String {
    format!("{}/tests/blogs/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub async fn site(engine: Engine) -> Site {
    Site::start(env!("CARGO_BIN_EXE_freshet"), engine).await
}

/// Returns the report.
pub async fn import(site: &Site, format: &str, path: &str) -> String {
    site.stdout(&["import", "--format", format, path, "--site-url=https://blog.example.org"]).await
}

/// Writes a file into the site's working directory, and returns its name.
pub fn save<'a>(site: &Site, name: &'a str, contents: impl AsRef<[u8]>) -> &'a str {
    let path = site.folder().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, contents).unwrap();
    name
}

/// Writes each file of a site under `folder`.
pub fn save_all(site: &Site, folder: &str, files: &[(&str, String)]) {
    for (path, contents) in files {
        save(site, &format!("{folder}/{path}"), contents);
    }
}

/// A dated post with these lines of YAML.
pub fn post(title: &str, more: &str) -> String {
    format!("---\ntitle: {title}\ndate: 2019-05-03\n{more}\n---\nText.")
}

/// The records of `freshet export` that are articles.
pub async fn articles(site: &Site) -> Vec<Value> {
    let export = site.stdout(&["export"]).await;
    let records = export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    records.filter(|record| record["type"] == "article").collect()
}

/// The titles of the articles that are not drafts, in the order of the alphabet.
pub async fn published(site: &Site) -> Vec<String> {
    let public = articles(site).await.into_iter().filter(|it| it["publishedAt"].is_string());
    let mut titles: Vec<_> = public.map(|it| it["title"].as_str().unwrap().to_owned()).collect();
    titles.sort();
    titles
}

/// Some fields of an article, or null.
pub async fn at_slug(reader: &Client, slug: &str, fields: &str) -> Value {
    let query = format!("query($slug: String!) {{ article(slug: $slug) {{ {fields} }} }}");
    reader.data(&query, json!({ "slug": slug })).await["article"].take()
}

/// Publishes an article with these fields of `CreateArticleInput`, and returns the reply.
pub async fn try_publish(author: &Client, mut input: Value) -> Value {
    let defaults = json!({ "title": "Tides", "body": "", "draft": false });
    for (name, value) in defaults.as_object().unwrap() {
        input.as_object_mut().unwrap().entry(name).or_insert(value.clone());
    }
    let mutation =
        "mutation($input: CreateArticleInput!) { createArticle(input: $input) { article { id } } }";
    author.request(mutation, json!({ "input": input })).await
}

/// Returns its id.
pub async fn publish(author: &Client, input: Value) -> String {
    let reply = try_publish(author, input).await;
    let id = reply["data"]["createArticle"]["article"]["id"].as_str();
    id.unwrap_or_else(|| panic!("{reply}")).to_owned()
}

pub async fn edit(author: &Client, id: &str, mut input: Value) {
    input["id"] = id.into();
    let mutation =
        "mutation($input: UpdateArticleInput!) { updateArticle(input: $input) { __typename } }";
    author.data(mutation, json!({ "input": input })).await;
}

/// Runs one mutation for its effect.
pub async fn mutate(client: &Client, field: &str) {
    client.data(&format!("mutation {{ {field} {{ __typename }} }}"), json!({})).await;
}

/// The code and the field of a reply's first error.
pub fn refusal(reply: &Value) -> [&str; 2] {
    ["code", "field"].map(|part| reply["errors"][0]["extensions"][part].as_str().unwrap_or(""))
}
