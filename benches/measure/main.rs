//! Freshet's benchmarks: `scripts/bench [NAME…]`. Each starts real servers, and measures the things
//! that it compares in turns, in one run. `docs/performance.md` explains them.

mod feeds;
mod instances;
mod load;
mod memory;
mod plans;
mod report;
mod scale;
mod search;
mod site;
mod subscribers;
mod throughput;
mod triggers;
mod usage;

use freshet_testkit::{Engine, Site};

const NAMES: [&str; 14] = [
    "throughput",
    "rate-limit",
    "eviction",
    "site",
    "instances",
    "feeds",
    "subscribers",
    "live",
    "memory",
    "triggers",
    "plans",
    "relevance",
    "search",
    "scale",
];

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mut names: Vec<_> = std::env::args().skip(1).filter(|name| name != "--bench").collect();
    if names.is_empty() {
        names = NAMES.map(str::to_owned).into();
    }
    for name in names {
        println!("\n## {name}\n");
        match name.as_str() {
            "throughput" => throughput::by_layer().await,
            "rate-limit" => throughput::with_rate_limits().await,
            "eviction" => throughput::under_eviction().await,
            "site" => site::run().await,
            "feeds" => feeds::run().await,
            "subscribers" => subscribers::of_events().await,
            "live" => subscribers::of_a_live_page().await,
            "memory" => memory::run().await,
            "instances" => instances::run().await,
            "triggers" => triggers::run().await,
            "plans" => plans::run().await,
            "relevance" => search::relevance().await,
            "search" => search::speed().await,
            "scale" => scale::run().await,
            _ => panic!("there is no benchmark `{name}`; choose from {NAMES:?}"),
        }
    }
}

fn setting<T: std::str::FromStr>(name: &str, default: T) -> T {
    std::env::var(name)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is not valid")))
}

fn engine() -> Engine {
    match setting("BENCH_DATABASE", "postgres".to_owned()).as_str() {
        "postgres" => Engine::Postgres,
        "sqlite" => Engine::Sqlite,
        "mysql" => Engine::Mysql,
        other => panic!("BENCH_DATABASE is {other}; choose postgres, sqlite or mysql"),
    }
}

fn binary() -> String {
    setting("FRESHET_BINARY", env!("CARGO_BIN_EXE_freshet").to_owned())
}

async fn empty_site() -> Site {
    Site::start(&binary(), engine()).await
}

async fn seeded_site(articles: u32) -> Site {
    let site = empty_site().await;
    site.stdout(&["seed", "--articles", &articles.to_string()]).await;
    site
}
