//! A schema served over a database and a Redis of its own, and a client of that.

use std::io::Read;

use freshet_cache::{Cache, Catalog, Options, Redis};
use freshet_graphql::{Backend, Schema, Server, Settings};
use freshet_testkit::{Database, Engine, eventually};
use serde_json::Value;
use tokio::net::TcpListener;

pub const ENCODINGS: [&str; 3] = ["identity", "gzip", "zstd"];

pub struct Served {
    database: Database,
    cache: Cache,
    origin: String,
    client: reqwest::Client,
    _redis: freshet_testkit::Redis,
}

impl Served {
    /// Runs `statements`, and then serves what `declare` makes of the tables.
    pub async fn start<B: Backend>(
        statements: &[&str],
        declare: impl FnOnce(&mut Catalog) -> (Schema<B>, B),
    ) -> Self {
        let (database, redis) =
            tokio::join!(Database::start(Engine::Sqlite), freshet_testkit::Redis::start());
        for statement in statements {
            database.execute(statement).await;
        }
        let (db, mut catalog) = (database.connect().await, Catalog::new("test"));
        let (schema, backend) = declare(&mut catalog);
        catalog.install(&db).await.unwrap();
        let options = Options::default().redis(Redis::open(&redis.url()).unwrap());
        let cache = Cache::connect(&catalog, db, options).await.unwrap();

        let mut settings = Settings::default();
        settings.rates.rate_limit = false;
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let server = Server::new(schema, backend, cache.clone(), settings);
        tokio::spawn(server.serve(listener, std::future::pending()));
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        Self { database, cache, origin, client, _redis: redis }
    }

    pub async fn write(&self, statement: &str) {
        self.database.execute(statement).await;
        self.cache.settle().await;
    }

    pub async fn ask(&self, request: &Value, viewer: Option<i64>) -> Value {
        self.ask_in("identity", request, viewer).await
    }

    /// Accepts only one of the [`ENCODINGS`].
    pub async fn ask_in(&self, encoding: &str, request: &Value, viewer: Option<i64>) -> Value {
        let mut request = self.client.post(format!("{}/graphql", self.origin)).json(request);
        if let Some(viewer) = viewer {
            request = request.bearer_auth(viewer);
        }
        let response = request.header("accept-encoding", encoding).send().await.unwrap();
        let used = response.headers().get("content-encoding").cloned();
        assert!(used.iter().all(|used| used == encoding), "{used:?} for {encoding}");
        let body = &response.bytes().await.unwrap()[..];
        let json: Box<dyn Read> = match used {
            None => Box::new(body),
            Some(_) if encoding == "gzip" => Box::new(flate2::read::GzDecoder::new(body)),
            Some(_) => Box::new(zstd::Decoder::new(body).unwrap()),
        };
        serde_json::from_reader(json).unwrap()
    }

    /// Asks until the memo answers, which it does not before the first drain.
    pub async fn until_remembered(&self, request: &Value) {
        let before = self.memo_hits().await;
        eventually("the response is remembered", || async {
            self.ask(request, None).await;
            self.memo_hits().await > before
        })
        .await;
    }

    pub async fn memo_hits(&self) -> usize {
        self.counter(r#"freshet_requests_total{outcome="memo"}"#).await
    }

    pub async fn counter(&self, series: &str) -> usize {
        let page = self.client.get(format!("{}/metrics", self.origin)).send().await.unwrap();
        let page = page.text().await.unwrap();
        let value = page.lines().find_map(|line| line.strip_prefix(series));
        value.map_or(0, |value| value.trim().parse().unwrap())
    }
}
