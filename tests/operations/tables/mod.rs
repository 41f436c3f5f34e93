//! Serving another application's database, with `--tables`.

mod access;
mod binary_log;
mod cost;
mod exactness;
mod file;
mod harmless;
mod installing;
mod manual;
mod migrations;
mod mutations;
mod oracle;
mod postgres_log;
mod queries;
mod random;
mod reflecting;
mod reloading;
mod rules;
mod twins;
mod types;
mod updating;
mod views;
mod writes;

use freshet_testkit::{Database, Engine, Redis, Server, Site, eventually};
use reqwest::Method;
use sea_orm::{ConnectionTrait, DatabaseConnection, DbErr};
use serde_json::{Value, json};

use crate::support::{BINARY, code, post, request, save, send};

const FILE: &str = "freshet.toml";

/// Makers have items, of which Ada has bought 1 and 2, and Ben 2 and 3.
const SHOP: &str = "
    CREATE TABLE maker (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL UNIQUE, licence VARCHAR(40));
    CREATE TABLE item (
        id INT PRIMARY KEY, maker_id INT, title VARCHAR(40) NOT NULL, note VARCHAR(40), retired INT,
        FOREIGN KEY (maker_id) REFERENCES maker (id) ON DELETE CASCADE ON UPDATE CASCADE);
    CREATE INDEX item_maker ON item (maker_id);
    CREATE INDEX item_title ON item (title);
    CREATE TABLE basket (id INT PRIMARY KEY, buyer VARCHAR(40) NOT NULL);
    CREATE TABLE basket_item (
        basket_id INT NOT NULL, item_id INT NOT NULL, PRIMARY KEY (basket_id, item_id),
        FOREIGN KEY (basket_id) REFERENCES basket (id),
        FOREIGN KEY (item_id) REFERENCES item (id) ON DELETE CASCADE);
    INSERT INTO maker VALUES (1, 'Acme', 'k1'), (2, 'Bolt', 'k2');
    INSERT INTO item (id, maker_id, title) VALUES (1, 1, 'Anvil'), (2, 1, 'Rope'), (3, 2, 'Nut');
    INSERT INTO basket VALUES (1, 'ada'), (2, 'ben');
    INSERT INTO basket_item VALUES (1, 1), (1, 2), (2, 2), (2, 3)";

/// A database that is not Freshet's, with the file that `reflect --public` has printed for it.
struct Application {
    site: Site,
    db: DatabaseConnection,
    engine: Engine,
}

impl Application {
    async fn with(engine: Engine, script: &str) -> Self {
        Self::in_database(Database::logged(engine).await, engine, script).await
    }

    async fn in_database(database: Database, engine: Engine, script: &str) -> Self {
        database.execute(script).await;
        Self::on(Site::new(BINARY, database, Redis::start().await), engine).await
    }

    async fn on(site: Site, engine: Engine) -> Self {
        let application = Self { db: site.database().connect().await, site, engine };
        application.reflect().await;
        Self { site: application.site.with_env("FRESHET_TABLES", FILE), ..application }
    }

    async fn reflect(&self) {
        save(&self.site, FILE, self.site.stdout(&["reflect", "--public"]).await);
    }

    fn file(&self) -> String {
        std::fs::read_to_string(self.site.folder().join(FILE)).unwrap()
    }

    /// Replaces some text of the file.
    fn edit(&self, old: &str, new: &str) {
        let file = self.file();
        assert!(file.contains(old), "no `{old}` in:\n{file}");
        save(&self.site, FILE, file.replace(old, new));
    }

    fn set_access(&self, table: &str, lines: &str) {
        let head = format!("[tables.{table}]\n");
        self.edit(&format!("{head}access = \"public\""), &format!("{head}{lines}"));
    }

    async fn try_write(&self, sql: &str) -> Result<u64, DbErr> {
        Ok(self.db.execute_unprepared(sql).await?.rows_affected())
    }

    async fn write(&self, sql: &str) {
        self.try_write(sql).await.unwrap_or_else(|error| panic!("`{sql}` failed: {error}"));
    }

    async fn number(&self, expression: &str, table: &str) -> u64 {
        let text = self.spelling(["TEXT", "TEXT", "CHAR"]);
        let sql = format!("SELECT CAST({expression} AS {text}) FROM {table}");
        self.site.database().ask(&sql).await.parse().unwrap()
    }

    /// In one statement, up to this id.
    async fn add_baskets(&self, last: usize) {
        let rows = Vec::from_iter((3..=last).map(|id| format!("({id}, 'bo')"))).join(", ");
        self.write(&format!("INSERT INTO basket VALUES {rows}")).await;
    }

    /// The name of a table or a sequence that Freshet keeps in PostgreSQL.
    async fn own(&self, suffix: &str) -> String {
        let sql = format!(
            "SELECT 'freshet_internal.' || relname FROM pg_class WHERE relname ~ '^freshet_public_.*_{suffix}$'"
        );
        self.site.database().ask(&sql).await
    }

    /// As ten seconds without a server would.
    async fn let_the_heartbeat_run_out(&self) {
        if self.engine == Engine::Postgres {
            self.write(&format!("SELECT setval('{}', 1)", self.own("heartbeat").await)).await;
        }
    }

    /// The one of three spellings that is for this database.
    fn spelling<'a>(&self, [sqlite, postgres, mysql]: [&'a str; 3]) -> &'a str {
        match self.engine {
            Engine::Sqlite => sqlite,
            Engine::Postgres => postgres,
            Engine::Mysql => mysql,
        }
    }
}

fn quote(engine: Engine, name: &str) -> String {
    let mark = if engine == Engine::Mysql { "`" } else { "\"" };
    format!("{mark}{}{mark}", name.replace(mark, &mark.repeat(2)))
}

/// With its titles in the cache.
async fn warm_shop(engine: Engine) -> (Application, Server) {
    let application = Application::with(engine, SHOP).await;
    let server = application.site.serve(&[]).await;
    cached(&server).await;
    settle(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));
    (application, server)
}

async fn is_cached(server: &Server) -> bool {
    server.metric("freshet_cache_in_use").await == 1.0
}

/// Without that, nothing could be stale.
async fn cached(server: &Server) {
    eventually("the cache is in use", || is_cached(server)).await;
}

async fn until_logged(server: &Server, words: &str) {
    eventually(&format!("the log says `{words}`"), || async { server.logs().contains(words) })
        .await;
}

/// How many statements a query takes.
async fn statements_for(server: &Server, query: &str) -> Value {
    let traced = post(server, &json!({ "query": query })).header("x-freshet-trace", "1");
    send(traced).await.1["extensions"]["cache"]["statements"].take()
}

/// How many rows and lists have come from the database, whether a trace would show them or not.
async fn sql_loads(server: &Server) -> f64 {
    server.metric("freshet_cache_loads_total{layer=\"sql\"}").await
}

async fn settle(server: &Server) {
    let response = request(server, Method::POST, "/settle").send().await.unwrap();
    assert_eq!(response.status(), 200, "{:?}", response.text().await);
}

async fn ask(server: &Server, query: &str) -> Value {
    server.anonymous().data(query, json!({})).await
}

/// One field of each node of a connection.
fn each(connection: &Value, field: &str) -> Value {
    connection["nodes"].as_array().unwrap().iter().map(|it| it[field].clone()).collect()
}

/// The titles of all items, or the code of the refusal.
async fn titles(server: &Server) -> Value {
    let reply = server.anonymous().request("{ items { nodes { title } } }", json!({})).await;
    code(&reply).map_or_else(|| each(&reply["data"]["items"], "title"), Value::from)
}
