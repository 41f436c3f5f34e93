//! What a released Freshet stored opens whole in this one, and its tokens and cursors still work.
//!
//! Each folder of `releases/` is named for a commit. It holds a generated database of each kind, an
//! export, and the requests that the release was sent with its answers. Its folder `tables` has the same
//! for `--tables`. `record` makes one.

mod record;
mod tables;

use std::{fs, io::Read, path::PathBuf};

use flate2::read::GzDecoder;
use freshet_testkit::{Client, Dump, Engine, Server, Site, on_every_database};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_freshet");
const RELEASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/upgrade/releases");

on_every_database!(
    a_released_database_gives_the_same_answers,
    a_released_export_gives_the_same_answers,
    each_role_is_what_its_two_columns_made_it
);

#[derive(Deserialize, Serialize)]
struct Exchange {
    token: Option<String>,
    query: String,
    data: Value,
}

async fn a_released_database_gives_the_same_answers(engine: Engine) {
    for release in releases() {
        let site = Site::start(BINARY, engine).await;
        let kind = site.database().kind();
        site.database().restore(&Dump(unpack(release.join(format!("{kind}.dump.gz"))))).await;

        assert_same_site(&site, release.join(format!("{kind}.answers.json.gz"))).await;
    }
}

async fn a_released_export_gives_the_same_answers(engine: Engine) {
    for release in releases() {
        let site = Site::start(BINARY, engine).await;
        site.stdout(&["import", release.join("export.jsonl.gz").to_str().unwrap()]).await;

        assert_same_site(&site, release.join("sqlite.answers.json.gz")).await;
    }
}

/// An operator's own SQL may have set `moderator` alone, which then overruled the rank.
async fn each_role_is_what_its_two_columns_made_it(engine: Engine) {
    let cases = [
        (false, 0, "MEMBER"),
        (false, 1, "AUTHOR"),
        (false, 4, "MEMBER"),
        (true, 0, "MODERATOR"),
        (true, 1, "MODERATOR"),
        (true, 3, "EDITOR"),
        (true, 4, "ADMIN"),
    ];
    let site = Site::start(BINARY, engine).await;
    let dump = format!("{RELEASES}/bea8dc5/{}.dump.gz", site.database().kind());
    site.database().restore(&Dump(unpack(dump.into()))).await;
    for (id, (moderator, rank, _)) in (1..).zip(cases) {
        let columns = format!("moderator = {moderator}, role_rank = {rank}");
        site.database().execute(format!("UPDATE users SET {columns} WHERE id = {id}")).await;
    }

    let server = site.serve(&[]).await;

    for (id, (_, _, role)) in (1..).zip(cases) {
        let query = format!(r#"{{ user(id: "User:{id}") {{ role }} }}"#);
        assert_eq!(server.anonymous().data(&query, json!({})).await["user"]["role"], role, "{id}");
    }
}

async fn assert_same_site(site: &Site, answers: PathBuf) {
    let exchanges: Vec<Exchange> = serde_json::from_slice(&unpack(answers)).unwrap();
    let server = site.serve(&[]).await;
    for Exchange { token, query, data } in &exchanges {
        assert_eq!(
            caller(&server, token.as_deref()).data(query, json!({})).await,
            *data,
            "{query}"
        );
    }
    site.stdout(&["check"]).await;

    let sign_in = format!(
        r#"mutation {{ signIn(input: {{ handle: "zoe", password: "{}" }}) {{ token }} }}"#,
        Server::PASSWORD
    );
    let session = server.anonymous().data(&sign_in, json!({})).await;
    let zoe = server.client(session["signIn"]["token"].as_str().unwrap());
    let publish = r#"mutation { createArticle(input: { title: "After", body: "", tags: ["upgraded"], draft: false }) { __typename } }"#;
    zoe.data(publish, json!({})).await;
    let tagged =
        zoe.data(r#"{ tag(name: "upgraded") { articles { nodes { title } } } }"#, json!({})).await;
    assert_eq!(tagged["tag"]["articles"]["nodes"], json!([{ "title": "After" }]));
}

fn caller(server: &Server, token: Option<&str>) -> Client {
    token.map_or_else(|| server.anonymous(), |token| server.client(token))
}

fn releases() -> Vec<PathBuf> {
    let releases: Vec<_> =
        fs::read_dir(RELEASES).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!releases.is_empty());
    releases
}

fn unpack(path: PathBuf) -> Vec<u8> {
    let mut bytes = Vec::new();
    GzDecoder::new(fs::File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}
