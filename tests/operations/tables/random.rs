//! Random schemas with random writes, and any database that is given, against plain SQL.

use freshet_testkit::{Database, Engine, Redis, Site, on_every_database};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

use serde_json::{Value, json};

use super::{Application, ask, cached, oracle::Oracle, quote, settle};
use crate::{socket::Socket, support::BINARY};

on_every_database!(
    random_schemas_are_served_as_sql_has_them,
    random_queries_are_answered_as_sql_answers_them
);

const TABLES: [&str; 3] = ["order", "Line Items", "größe"];
const COLUMNS: [&str; 5] = ["select", "Full Name", "it's", "a\"b`c", "price?$1"];
/// Between them they differ only in case, accents and trailing spaces, and hold what SQL and keys escape.
const TEXTS: &[&str] =
    &["'a'", "'A'", "'á'", "'a '", "''", "'b:%'", "'Z'", "'東京'", "'o''c'", "'10'", "'9'"];

/// A type as SQLite, PostgreSQL and MySQL spell it, and some values.
const TYPES: [([&str; 3], &[&str]); 10] = [
    (["INTEGER", "INTEGER", "INT"], &["-7", "0", "9", "10", "2147483647"]),
    (["BIGINT"; 3], &["-9223372036854775807", "1", "9007199254740993"]),
    (["TEXT", "TEXT", "VARCHAR(20)"], TEXTS),
    (["TEXT COLLATE NOCASE", "TEXT COLLATE \"C\"", "VARCHAR(20) COLLATE utf8mb4_bin"], TEXTS),
    (["DECIMAL(8, 2)"; 3], &["-1.5", "0", "0.99", "9.9", "10", "100"]),
    (["REAL", "DOUBLE PRECISION", "DOUBLE"], &["-0.1", "0", "0.3", "2.5e10", "1e-7"]),
    (["BOOLEAN"; 3], &["TRUE", "FALSE"]),
    (["DATE"; 3], &["'1969-12-31'", "'2024-02-29'", "'2024-03-01'"]),
    (
        ["DATETIME", "TIMESTAMPTZ", "TIMESTAMP(6)"],
        &["'2001-01-01 00:00:00'", "'2001-01-01 00:00:00.25'", "'2024-10-27 01:30:00'"],
    ),
    (
        ["DATETIME", "TIMESTAMP", "DATETIME(3)"],
        &["'1900-01-01 00:00:00'", "'2001-01-01 10:00:00.5'", "'2001-01-01 10:00:10'"],
    ),
];

#[derive(Clone, Copy)]
enum Key {
    Number,
    Text,
    Uuid,
}

impl Key {
    fn sql(self, engine: Engine) -> &'static str {
        match (self, engine) {
            (Self::Number, _) => "INTEGER",
            (Self::Uuid, Engine::Postgres) => "UUID",
            _ => "VARCHAR(40)",
        }
    }

    fn value(self, row: usize) -> String {
        match self {
            Self::Number => (row * 3).to_string(),
            Self::Text => format!("'{}{row}'", ["k", "K", "é:", "%"][row % 4]),
            Self::Uuid => {
                format!("'{:08x}-0000-4000-8000-{row:012x}'", row * 0x0101_0101 % (1 << 32))
            }
        }
    }
}

struct Made {
    name: String,
    key: &'static [Key],
    rows: usize,
}

/// One table's definition, as it grows.
struct Draft {
    engine: Engine,
    columns: Vec<String>,
    constraints: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Draft {
    fn add(&mut self, name: &str, ty: &str, mut value: impl FnMut(usize) -> String) -> String {
        let name = quote(self.engine, name);
        self.columns.push(format!("{name} {ty}"));
        self.rows.iter_mut().enumerate().for_each(|(at, row)| row.push(value(at)));
        name
    }

    /// Each row refers to the row of `target` that is picked for it, or to none.
    fn refer(
        &mut self,
        stem: &str,
        target: &Made,
        picks: &[Option<usize>],
        action: &str,
    ) -> String {
        let null = if picks.contains(&None) { "NULL" } else { "NOT NULL" };
        let columns = target.key.iter().enumerate().map(|(at, key)| {
            let value = |row: usize| picks[row].map_or("NULL".to_owned(), |it| key.value(it));
            self.add(&format!("{stem}{at}_id"), &format!("{} {null}", key.sql(self.engine)), value)
        });
        let columns = Vec::from_iter(columns).join(", ");
        let key = Vec::from_iter((0..target.key.len()).map(|at| format!("k{at}"))).join(", ");
        self.constraints
            .push(format!("FOREIGN KEY ({columns}) REFERENCES {} ({key}) {action}", target.name));
        columns
    }

    fn sql(&self, name: &str) -> String {
        let rows =
            Vec::from_iter(self.rows.iter().map(|it| format!("({})", it.join(", ")))).join(", ");
        let parts = [&self.columns[..], &self.constraints].concat().join(", ");
        format!("CREATE TABLE {name} ({parts}); INSERT INTO {name} VALUES {rows};")
    }
}

/// The last table is longer than the windows of its lists. A junction joins two of them.
fn schema(engine: Engine, random: &mut ChaCha8Rng) -> String {
    let draft = |rows| Draft {
        engine,
        columns: Vec::new(),
        constraints: Vec::new(),
        rows: vec![Vec::new(); rows],
    };
    let (mut script, mut made) = (String::new(), Vec::<Made>::new());
    if engine == Engine::Mysql {
        script += "ALTER DATABASE CHARACTER SET utf8mb4;";
    }
    for (place, (name, rows)) in TABLES.into_iter().zip([8, 25, 215]).enumerate() {
        let keys: [&[Key]; 4] =
            [&[Key::Number], &[Key::Text], &[Key::Uuid], &[Key::Text, Key::Number]];
        let (name, key, mut table) =
            (quote(engine, name), *keys.choose(random).unwrap(), draft(rows));
        let parts = key.iter().enumerate().map(|(at, it)| {
            table.add(&format!("k{at}"), &format!("{} NOT NULL", it.sql(engine)), |row| {
                it.value(row)
            })
        });
        let primary = format!("PRIMARY KEY ({})", Vec::from_iter(parts).join(", "));
        table.constraints.push(primary);
        made.push(Made { name: name.clone(), key, rows });

        let mut indexable = Vec::new();
        for column in COLUMNS {
            let ((spellings, values), is_nullable) =
                (TYPES.choose(random).unwrap(), random.random_bool(0.5));
            let ty = format!(
                "{} {}",
                spellings[engine as usize],
                if is_nullable { "NULL" } else { "NOT NULL" }
            );
            let values = [*values, if is_nullable { &["NULL"] } else { &[] }].concat();
            indexable
                .push(table.add(column, &ty, |_| (*values.choose(random).unwrap()).to_owned()));
        }
        for stem in ["left", "right"].into_iter().take(random.random_range(1..=2)) {
            let target = made.choose(random).unwrap();
            let picks: Vec<_> = (0..rows)
                .map(|row| (row % 5 > 0).then(|| random.random_range(0..row.min(target.rows))))
                .collect();
            let action = ["ON DELETE CASCADE ON UPDATE CASCADE", "ON DELETE SET NULL", ""]
                .choose(random)
                .unwrap();
            indexable.push(table.refer(stem, target, &picks, action));
        }
        script += &table.sql(&name);
        for number in 0..2 {
            let count = random.random_range(1..=2);
            let columns: Vec<_> = indexable.sample(random, count).collect();
            let terms = columns
                .iter()
                .map(|it| format!("{it} {}", ["ASC", "DESC"].choose(random).unwrap()));
            script += &format!(
                "CREATE INDEX i{place}_{number} ON {name} ({});",
                Vec::from_iter(terms).join(", ")
            );
        }
    }

    let mut junction = draft(20);
    let ends = [("near", 7), ("far", 3)].map(|(stem, modulus)| {
        let picks: Vec<_> = (0..20).map(|row| Some(row % modulus)).collect();
        junction.refer(stem, made.choose(random).unwrap(), &picks, "ON DELETE CASCADE")
    });
    junction.constraints.push(format!("PRIMARY KEY ({})", ends.join(", ")));
    script + junction.sql("link").trim_end_matches(';')
}

/// Cold, warm, and after each round of writes.
async fn compare_through_writes(application: &Application, seed: u64, page_size: usize) -> usize {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let server = application.site.serve(&["--max-cost=1000000"]).await;
    cached(&server).await;
    let oracle = Oracle::of(application, &server, page_size).await;
    let rows = oracle.compare().await;
    oracle.compare().await;
    for writes in [8, 40] {
        oracle.churn(random, writes).await;
        settle(&server).await;
        oracle.compare().await;
    }
    let report = application.site.stdout(&["check"]).await;
    assert!(report.ends_with(": 0 wrong.\n") || application.engine == Engine::Sqlite, "{report}");
    rows
}

/// The same queries cold, warm, after each round of writes, and live. One instance has only Redis to keep them in.
async fn compare_queries_through_writes(application: &Application, seed: u64, page_size: usize) {
    const QUERIES: usize = 16;
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let servers =
        [application.site.serve(&["--memo=off"]).await, application.serve_cached(&[]).await];
    let oracles = [
        Oracle::of(application, &servers[0], page_size).await,
        Oracle::of(application, &servers[1], page_size).await,
    ];
    let queries = oracles[0].make_up_queries(QUERIES, random).await;
    let (mut socket, mut live) = (Socket::open(&servers[1], None).await, Vec::new());
    for (id, query) in queries.iter().enumerate() {
        live.push(socket.follow(&id.to_string(), &query.document()).await);
    }

    for (round, writes) in [0, 1, 2, 6, 30].into_iter().enumerate() {
        if writes > 0 {
            oracles[0].churn(random, writes).await;
        }
        settle(&servers[0]).await;
        let members = oracles[round % 2].compare_queries(&queries).await;
        assert!(round > 0 || members > QUERIES, "the queries find only {members} rows");
        for (id, query) in queries.iter().enumerate() {
            let [one, other] = [
                ask(&servers[0], &query.document()).await,
                ask(&servers[1], &query.document()).await,
            ];
            assert_eq!(one, other, "{}", query.document());
            while live[id] != one {
                let mut next: Value = socket.receive().await;
                let from: usize = next["id"].as_str().unwrap().parse().unwrap();
                assert_eq!(next["payload"]["errors"], json!(null));
                live[from] = next["payload"]["data"].take();
            }
        }
    }
}

/// `FRESHET_TEST_SEEDS` asks for more than two.
pub fn seeds(engine: Engine) -> impl Iterator<Item = u64> {
    let count = std::env::var("FRESHET_TEST_SEEDS").map_or(2, |it| it.parse().unwrap());
    (0..count).map(move |it| it * 3 + engine as u64)
}

async fn random_queries_are_answered_as_sql_answers_them(engine: Engine) {
    for seed in seeds(engine).map(|it| it + 1000) {
        let application =
            Application::with(engine, &schema(engine, &mut ChaCha8Rng::seed_from_u64(seed))).await;
        eprintln!("seed {seed}");
        compare_queries_through_writes(&application, seed, 60).await;
    }
}

async fn random_schemas_are_served_as_sql_has_them(engine: Engine) {
    for seed in seeds(engine) {
        let application =
            Application::with(engine, &schema(engine, &mut ChaCha8Rng::seed_from_u64(seed))).await;
        eprintln!("seed {seed}");
        assert_eq!(compare_through_writes(&application, seed, 45).await, 268);
    }
}

/// `FRESHET_TEST_SCRIPT` is a file of SQL, whose name has `sqlite`, `postgres` or `mysql` in it.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a database from elsewhere"]
async fn a_given_database_is_served_as_sql_has_it() {
    let path = std::env::var("FRESHET_TEST_SCRIPT").unwrap();
    let engines =
        [("sqlite", Engine::Sqlite), ("postgres", Engine::Postgres), ("mysql", Engine::Mysql)];
    let (_, engine) = engines.into_iter().find(|(name, _)| path.contains(name)).unwrap();
    let site = Site::new(BINARY, Database::logged(engine).await, Redis::start().await);
    let script = std::fs::read(&path).unwrap();
    match engine {
        Engine::Sqlite => site.database().execute(String::from_utf8(script).unwrap()).await,
        _ => site.database().restore(&freshet_testkit::Dump(script)).await,
    }

    let application = Application::on(site, engine).await;
    let rows = compare_through_writes(&application, 0, 100).await;

    assert_ne!(rows, 0);
    println!("{rows} rows agree");
}
