//! Filters, orders and aggregates, mostly over `examples/tracker`. `random` compares many more with plain SQL.

mod aggregates;
mod filters;
mod limits;
mod precision;

use freshet_testkit::{Database, Engine, Redis, Server, Site, eventually, on_every_database};
use parking_lot::Mutex;
use regex::Regex;
use serde_json::{Value, json};

use super::{Application, FILE, cached, settle, sql_loads};
use crate::{
    socket::Socket,
    support::{BINARY, code, post, save, send},
};

on_every_database!(the_tour_runs_and_is_cached);

macro_rules! example {
    ($name:literal) => {
        include_str!(concat!("../../../../examples/tracker/", $name))
    };
}

const TOUR: &str = example!("tour.graphql");

/// With every row and column open to anyone.
pub(super) async fn tracker(engine: Engine) -> Application {
    let application = tracker_with_rules(engine).await;
    let rules = Regex::new(r"(?m)^(read\S* = \[\n[^\]]*\]|(read|reveal|where-null).*)\n").unwrap();
    let file = application.file().replace("access = \"rule\"", "access = \"public\"");
    save(&application.site, FILE, &*rules.replace_all(&file, ""));
    application
}

pub(super) async fn tracker_with_rules(engine: Engine) -> Application {
    tracker_in(Database::logged(engine).await, engine).await
}

pub(super) async fn tracker_in(database: Database, engine: Engine) -> Application {
    let site = Site::new(BINARY, database, Redis::start().await);
    let numbers = [example!("sqlite.sql"), example!("postgres.sql"), example!("mysql.sql")];
    site.database()
        .execute([example!("schema.sql"), numbers[engine as usize], example!("data.sql")].concat())
        .await;
    save(&site, FILE, example!("freshet.toml"));
    save(&site, "tour.graphql", TOUR);
    Application {
        db: site.database().connect().await,
        site: site.with_env("FRESHET_TABLES", FILE),
        engine,
    }
}

impl Application {
    /// With the cache in use, and its first epoch settled.
    pub(super) async fn serve_cached(&self, flags: &[&str]) -> Server {
        let server = self.site.serve(flags).await;
        cached(&server).await;
        settle(&server).await;
        server
    }
}

/// The data of a query, and its trace.
pub(super) async fn traced(server: &Server, query: &str) -> (Value, Value) {
    let (_, mut reply) =
        send(post(server, &json!({ "query": query })).header("x-freshet-trace", "1")).await;
    assert!(reply["errors"].is_null(), "{query}: {reply}");
    (reply["data"].take(), reply["extensions"]["cache"].take())
}

/// Repeats a query until it takes no statement, and gives that answer.
pub(super) async fn warm(server: &Server, query: &str) -> Value {
    let last = Mutex::new(Value::Null);
    eventually("the query is cached", || async {
        let (data, trace) = traced(server, query).await;
        *last.lock() = data;
        trace["statements"] == 0
    })
    .await;
    last.into_inner()
}

/// The trace's lines for what has come from SQL.
fn from_sql(trace: &Value) -> impl Iterator<Item = &Value> {
    trace["loads"].as_array().unwrap().iter().filter(|it| it["source"] == "sql")
}

/// The code and the message of a refusal.
async fn refusal(server: &Server, query: &str) -> String {
    let reply = server.anonymous().request(query, json!({})).await;
    format!(
        "{}: {}",
        code(&reply).unwrap_or("no error"),
        reply["errors"][0]["message"].as_str().unwrap_or_default()
    )
}

async fn the_tour_runs_and_is_cached(engine: Engine) {
    let application = tracker_with_rules(engine).await;
    let server = application.serve_cached(&[]).await;
    let tabs = Vec::from_iter(TOUR.split("\n# ---\n"));
    let ((board, queries), admin) = (tabs.split_last().unwrap(), server.client("token-1"));

    for query in queries {
        let data = admin.data(query, json!({})).await;
        assert!(data.to_string().contains("\"nodes\":[{"), "{query}: {data}");
        if query.contains("\nmutation ") {
            continue;
        }
        eventually("the query is cached", || async {
            let loads = sql_loads(&server).await;
            assert_eq!(admin.data(query, json!({})).await, data);
            sql_loads(&server).await == loads
        })
        .await;
    }

    let mut socket = Socket::open(&server, Some("token-1")).await;
    socket.follow("1", board.split_once("@live").unwrap().1).await;
    application.write("UPDATE issue SET status = 'done' WHERE project_id = 1").await;
    let groups = json!([{ "key": { "status": "done" }, "count": 250 }]);
    assert_eq!(socket.event().await["project"]["issues"]["groups"], groups);
    assert_eq!(
        admin.data("{ project(rowId: 1) { workloads { totalCount } } }", json!({})).await["project"]
            ["workloads"]["totalCount"],
        0
    );
    let page = reqwest::Client::builder()
        .no_proxy()
        .build()
        .unwrap()
        .get(server.url())
        .send()
        .await
        .unwrap();
    assert!(page.text().await.unwrap().contains("query Dashboard"));
}
