//! What a page costs with ten times the articles. The memo is off, or it would hide the answer.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    time::Instant,
};

use freshet_testkit::{Client, Site};
use serde_json::{Value, json};

use crate::{empty_site, report, setting};

const ROUNDS: usize = 100;
/// The reader follows the most prolific authors, of whom the first does the writing.
const FOLLOWED: u32 = 20;
const LARGEST_SKIP: u64 = 10_000;
const PUBLISH: &str = r#"mutation { createArticle(input: { title: "News", body: "Just in.", tags: ["pale-ale"], draft: false }) { article { id } } }"#;
/// A name, the field that holds the list, if any, and the list with its own arguments.
const LISTS: [(&str, Option<&str>, &str); 4] = [
    ("articles", None, "articles("),
    ("a tag", Some(r#"tag(name: "pale-ale")"#), "articles("),
    ("trending", None, "trending(period: ALL_TIME, "),
    ("a feed", Some("viewer"), "feed("),
];

struct Listing {
    query: String,
    pointer: &'static str,
}

impl Listing {
    fn new(owner: Option<&str>, list: &str) -> Self {
        let card = "title heat author { name }";
        let node = if list == "feed(" { &format!("article {{ {card} }}") } else { card };
        let list = format!(
            "list: {list}after: $after, skip: $skip) {{ totalCount pageInfo {{ startCursor }} nodes {{ {node} }} }}"
        );
        let selection = owner.map_or(list.clone(), |owner| format!("owner: {owner} {{ {list} }}"));
        Self {
            query: format!("query($after: String, $skip: Int) {{ {selection} }}"),
            pointer: if owner.is_some() { "/owner/list" } else { "/list" },
        }
    }

    async fn page(&self, client: &Client, after: &Value, skip: u64) -> Value {
        client
            .data(&self.query, json!({ "after": after, "skip": skip }))
            .await
            .pointer_mut(self.pointer)
            .unwrap()
            .take()
    }

    async fn deep_cursor(&self, client: &Client) -> Value {
        let mut cursor = Value::Null;
        let mut left = self.page(client, &cursor, 0).await["totalCount"].as_u64().unwrap() * 9 / 10;
        while left > 0 {
            let skip = left.min(LARGEST_SKIP);
            cursor = self.page(client, &cursor, skip - 1).await["pageInfo"]["startCursor"].take();
            left -= skip;
        }
        cursor
    }
}

async fn import(articles: u32) -> Site {
    let site = empty_site().await;
    site.stdout(&["seed", "--articles", &articles.to_string(), "--output", "seed.jsonl"]).await;
    site.stdout(&["migrate"]).await;
    let records =
        BufReader::new(File::open(site.folder().join("seed.jsonl")).unwrap()).lines().count();
    let started = Instant::now();
    site.stdout(&["import", "seed.jsonl"]).await;
    let seconds = started.elapsed().as_secs_f64();
    println!(
        "Importing {articles} articles: {records} records in {seconds:.0} s, {:.0} a second.\n",
        records as f64 / seconds
    );
    site
}

pub async fn run() {
    let articles = setting("BENCH_ARTICLES", 100_000);
    let (mut clients, mut authors, mut running) = (Vec::new(), Vec::new(), Vec::new());
    for articles in [articles, 10 * articles] {
        let site = import(articles).await;
        let server = site.serve(&["--memo", "off"]).await;
        let (reader, author) =
            (server.sign_up("reader").await, site.stdout(&["token", "ada"]).await);
        for id in 1..=FOLLOWED {
            reader
                .data(
                    &format!(r#"mutation {{ followUser(id: "User:{id}") {{ __typename }} }}"#),
                    json!({}),
                )
                .await;
        }
        clients.push(reader);
        authors.push(server.client(author.trim()));
        running.push((server, site));
    }

    report::header(&[
        "median µs, with totalCount",
        &format!("{articles} articles"),
        "ten times as many",
        "ratio",
    ]);
    for (name, owner, list) in LISTS {
        let listing = Listing::new(owner, list);
        let cursors =
            [listing.deep_cursor(&clients[0]).await, listing.deep_cursor(&clients[1]).await];
        let read = async |side: usize, after: &Value| {
            report::time(listing.page(&clients[side], after, 0)).await
        };
        let read_after = async |side: usize, mutation: &str| {
            authors[side].data(mutation, json!({})).await;
            read(side, &Value::Null).await
        };
        let like = |round: usize| {
            let verb = if round.is_multiple_of(2) { "like" } else { "unlike" };
            format!(
                r#"mutation {{ {verb}Article(id: "Article:{}") {{ article {{ id }} }} }}"#,
                round / 2 + 1
            )
        };
        report::compare(&format!("{name}: warm"), ROUNDS, async |side, _| {
            read(side, &Value::Null).await
        })
        .await;
        report::compare(&format!("{name}: after a like"), ROUNDS, async |side, round| {
            read_after(side, &like(round)).await
        })
        .await;
        report::compare(&format!("{name}: after a publication"), ROUNDS, async |side, _| {
            read_after(side, PUBLISH).await
        })
        .await;
        report::compare(&format!("{name}: 90% down"), ROUNDS, async |side, _| {
            read(side, &cursors[side]).await
        })
        .await;
    }
}
