//! Serving another application's database, with `--tables`.

mod access;
mod exactness;
mod file;
mod guest;
mod migrations;
mod oracle;
mod random;
mod reflecting;
mod types;
mod writes;

use freshet_testkit::{Engine, Server, Site};
use reqwest::Method;
use sea_orm::{ConnectionTrait, DatabaseConnection, DbErr};
use serde_json::{Value, json};

use crate::support::{code, empty_site, request, save};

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
        let site = empty_site(engine).await;
        site.database().execute(script).await;
        Self::on(site, engine).await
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
