//! Sites with content, commands with input, and requests with any header.

use std::process::{Output, Stdio};
use std::time::Duration;

use freshet_testkit::{Engine, Server, Site};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

pub const BINARY: &str = env!("CARGO_BIN_EXE_freshet");
pub const COMMUNITY: &str = include_str!("community.jsonl");

/// The token of the community's `User:1`, who wrote `Article:1` and the draft `Article:2`.
pub const ADA: &str = "fr_ada";
/// The token of the community's `User:2`, who follows Ada.
pub const BEN: &str = "fr_ben";

/// An ordinary query, which the community answers with [`tides`].
pub const TITLE: &str = r#"{ article(id: "Article:1") { title } }"#;

/// Only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn tides() -> Value {
    json!({ "data": { "article": { "title": "Tides" } } })
}

pub async fn empty_site(engine: Engine) -> Site {
    Site::start(BINARY, engine).await
}

pub async fn site_with(engine: Engine, records: &str) -> Site {
    let site = empty_site(engine).await;
    site.stdout(&["import", save(&site, "records.jsonl", records)]).await;
    site
}

pub async fn community() -> Site {
    site_with(Engine::Sqlite, COMMUNITY).await
}

/// Writes a file into the site's working directory, and returns its name.
pub fn save<'a>(site: &Site, name: &'a str, contents: impl AsRef<[u8]>) -> &'a str {
    std::fs::write(site.folder().join(name), contents).unwrap();
    name
}

/// A command that knows only the site's database, with pipes for the test to hold.
pub fn command(site: &Site, arguments: &[&str]) -> Command {
    let mut command = Command::new(BINARY);
    command
        .args(arguments)
        .current_dir(site.folder())
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("FRESHET_DATABASE_URL", site.database().url())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    command
}

pub async fn run_with_input(site: &Site, arguments: &[&str], input: &str) -> Output {
    let mut child = command(site, arguments).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).await.unwrap();
    child.wait_with_output().await.unwrap()
}

/// Asserts that a command failed with one line, which has `words` in it.
#[track_caller]
pub fn assert_complains(output: &Output, words: &str) {
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "expected `{words}`, got: {complaint}");
    assert_eq!(complaint.lines().count(), 1, "{complaint}");
    assert!(complaint.contains(words), "expected `{words}`, got: {complaint}");
}

/// The code of a reply's first error.
pub fn code(reply: &Value) -> Option<&str> {
    reply["errors"][0]["extensions"]["code"].as_str()
}

pub fn request(server: &Server, method: Method, path: &str) -> RequestBuilder {
    let client = reqwest::Client::builder().no_proxy().timeout(PATIENCE).build().unwrap();
    client.request(method, server.url() + path)
}

pub fn post(server: &Server, body: &Value) -> RequestBuilder {
    request(server, Method::POST, "/graphql").json(body)
}

pub fn get(server: &Server, parameters: &[(&str, &str)]) -> RequestBuilder {
    let query = serde_urlencoded::to_string(parameters).unwrap();
    request(server, Method::GET, &format!("/graphql?{query}"))
}

/// The status and the JSON of the response.
pub async fn send(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

/// Joins `count` pieces, each made from its number.
pub fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect::<Vec<_>>().join(" ")
}
