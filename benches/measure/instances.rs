//! What a request and a write cost as instances are added to one Redis and one database.

use std::time::Duration;

use freshet_testkit::{Server, Site};
use futures_util::future::join_all;
use serde_json::json;

use crate::{load, report, seeded_site, setting, throughput, usage};

const WARM_UP: Duration = Duration::from_secs(10);
const TIMED: Duration = Duration::from_secs(8);
/// What the docs advise for many instances.
const FLAGS: [&str; 2] = ["--sql-concurrency", "4"];

/// Redis commands, announcements, SQL statements, and the CPU of each part.
async fn counters(site: &Site, servers: &[Server]) -> [f64; 6] {
    let info: String = site.redis().command(&["INFO", "everything"]).await;
    let field = |name: &str| {
        let value = info.lines().find_map(|line| line.strip_prefix(name)?.split(',').next());
        value.map_or(0.0, |value| value.parse::<f64>().unwrap())
    };
    let statements = servers.iter().map(|it| it.metric("freshet_sql_statements_total"));
    [
        field("total_commands_processed:"),
        field("cmdstat_xadd:calls="),
        join_all(statements).await.into_iter().sum(),
        servers.iter().map(|server| usage::cpu_microseconds(server.process_id())).sum(),
        (field("used_cpu_sys:") + field("used_cpu_user:")) * 1e6,
        site.database().process_id().map_or(0.0, usage::cpu_microseconds),
    ]
}

fn likes(articles: u32, tokens: &[String]) -> Vec<Vec<u8>> {
    let request = |verb, n: usize| {
        let query = format!(
            "mutation($id: ID!) {{ {verb}Article(id: $id) {{ article {{ likeCount }} }} }}"
        );
        let id = format!("Article:{}", 1 + n as u32 * 7919 % articles);
        load::request(&query, json!({ "id": id }), Some(&tokens[n % tokens.len()]))
    };
    ["like", "unlike"].iter().flat_map(|verb| (0..5000).map(move |n| request(verb, n))).collect()
}

pub async fn run() {
    let articles = setting("BENCH_ARTICLES", 10_000);
    let site = seeded_site(articles).await;
    let mut servers = vec![site.serve(&FLAGS).await];
    let tokens = throughput::tokens(&site, &servers[0]).await;
    let scripts = [
        ("an anonymous read", throughput::mixed(articles, &[])),
        ("a request of the signed-in mix", throughput::mixed(articles, &tokens)),
        ("a like", likes(articles, &tokens)),
    ];
    report::header(&[
        "for each",
        "instances",
        "a second",
        "Redis commands",
        "announcements",
        "SQL statements",
        "server µs",
        "Redis µs",
        "database µs",
    ]);
    for count in [1, 4, 16] {
        servers.extend(join_all((servers.len()..count).map(|_| site.serve(&FLAGS))).await);
        for (name, script) in &scripts {
            let mut script = script.iter().cycle();
            load::spread(&servers, &mut script, WARM_UP).await;
            let before = counters(&site, &servers).await;
            let answered = f64::from(load::spread(&servers, &mut script, TIMED).await);
            print!("| {name} | {count} | {:.0} |", answered / TIMED.as_secs_f64());
            for (after, before) in counters(&site, &servers).await.into_iter().zip(before) {
                let each = (after - before) / answered;
                print!(" {each:.*} |", if each < 10.0 { 2 } else { 0 });
            }
            println!();
        }
    }
}
