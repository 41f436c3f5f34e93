//! Feeds cost about the same whatever the number of followers, or of those followed.

use std::{
    fs::File,
    io::{BufWriter, Write},
};

use serde_json::json;

use crate::{empty_site, report};

const FOLLOWERS: [u32; 2] = [100, 100_000];
const FOLLOWED: [u32; 2] = [50, 5000];
const AT: &str = "2020-01-01T00:00:00Z";
const FEED: &str =
    "{ viewer { feed(first: 20) { totalCount nodes { at article { title author { name } } } } } }";
const PUBLISH: &str = r#"mutation { createArticle(input: { title: "News", body: "Just in.", draft: false }) { article { id } } }"#;

/// Users 1 and 2 are the authors, 3 and 4 the readers, and everyone from 5 on is the crowd.
fn write_community(file: File) {
    let mut file = BufWriter::new(file);
    let mut write = |record: serde_json::Value| writeln!(file, "{record}").unwrap();
    for id in 1..5 + FOLLOWERS[1] {
        write(
            json!({ "type": "user", "id": id, "handle": format!("u{id}"), "name": "A user", "createdAt": AT }),
        );
    }
    for id in 0..4 * FOLLOWED[1] {
        write(
            json!({ "type": "article", "id": id + 1, "author": 5 + id % FOLLOWED[1], "title": "Old", "body": "", "publishedAt": AT }),
        );
    }
    let follow =
        |user, target| json!({ "type": "follow", "user": user, "target": target, "createdAt": AT });
    for side in 0..2 {
        (5..5 + FOLLOWERS[side as usize]).for_each(|user| write(follow(user, 1 + side)));
        (5..5 + FOLLOWED[side as usize]).for_each(|target| write(follow(3 + side, target)));
    }
    file.flush().unwrap();
}

pub async fn run() {
    let site = empty_site().await;
    write_community(File::create(site.folder().join("community.jsonl")).unwrap());
    site.stdout(&["import", "community.jsonl"]).await;
    let handles: Vec<_> = (1..5 + FOLLOWERS[0]).map(|id| format!("u{id}")).collect();
    let tokens = site
        .stdout(
            &["token"].into_iter().chain(handles.iter().map(String::as_str)).collect::<Vec<_>>(),
        )
        .await;

    report::header(&["median µs", "few", "many", "ratio"]);
    for memo in ["on", "off"] {
        let server = site.serve(&["--memo", memo]).await;
        let users: Vec<_> = tokens.lines().map(|token| server.client(token)).collect();
        // These follow both authors, so each publication has as many cached feeds to mark.
        for follower in &users[4..] {
            follower.data(FEED, json!({})).await;
        }
        let name = format!("publishing to 100 or 100,000 followers, memo {memo}");
        report::compare(&name, 100, async |side, _| {
            report::time(users[side].data(PUBLISH, json!({}))).await
        })
        .await;
        let name = format!("a warm feed of 50 or 5,000 authors, memo {memo}");
        report::compare(&name, 500, async |side, _| {
            report::time(users[2 + side].data(FEED, json!({}))).await
        })
        .await;
    }
}
