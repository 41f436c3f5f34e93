//! The server's memory while 64 connections send requests that it has never seen.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::{load::CONNECTIONS, report, seeded_site, setting, usage};

const CARD: &str = "nodes { id title excerpt likeCount tags { name } author { name } }";

/// Takes turns at each thing that a request can make the process keep.
fn novel(n: u64) -> (String, Value) {
    let filler = |bytes| format!("{n}{}", "x".repeat(bytes));
    let by_handle =
        |default| format!("query($h: String {default}) {{ user(handle: $h) {{ id }} }}");
    let query = match n % 8 {
        0 if n.is_multiple_of(256) => by_handle(format!(r#"= "{}""#, filler(1 << 20))),
        0 => by_handle(format!(r#"= "{}""#, filler(10_000))),
        1 => return (by_handle(String::new()), json!({ "h": filler(n as usize % 100_000) })),
        2 => format!("{{ a{n}: articles(first: 100) {{ {CARD} }} }}"),
        3 => format!(
            "{{ {} }}",
            (0..400).map(|at| format!("a{n}_{at}: __typename ")).collect::<String>()
        ),
        4 => format!(r#"{{ search(query: "word{n}") {{ {CARD} }} }}"#),
        5 => {
            let day = jiff::Timestamp::from_second(n as i64 % 1_000_000 * 86_400).unwrap();
            format!(r#"{{ trending(period: DAY, at: "{day}") {{ totalCount {CARD} }} }}"#)
        }
        6 => format!(r#"{{ article(id: "Article:{n}") {{ body }} tag(name: "t{n}") {{ id }} }}"#),
        _ => format!("{{ articles(skip: {}) {{ b{n}: nodes {{ body bodyHtml }} }} }}", n % 9973),
    };
    (query, json!({}))
}

pub async fn run() {
    let (site, seconds) = (seeded_site(10_000).await, setting("BENCH_SECONDS", 600));
    let (server, sent) = (site.serve(&[]).await, Cell::new(0));
    let (client, end) = (server.anonymous(), Instant::now() + Duration::from_secs(seconds));
    let converse = async |_| {
        let mut failed = 0;
        while Instant::now() < end {
            let (query, variables) = novel(sent.replace(sent.get() + 1));
            failed += u64::from(client.request(&query, variables).await.get("errors").is_some());
        }
        failed
    };
    let failed: u64 = join_all((0..CONNECTIONS).map(converse)).await.into_iter().sum();

    report::header(&["seconds", "requests", "with errors", "peak MB"]);
    let peak = usage::peak_megabytes(server.process_id());
    println!("| {seconds} | {} | {failed} | {peak:.0} |", sent.get());
}
