//! One application's workload runs on two databases in step, and only one of them has Freshet.
//!
//! Three sessions take turns, so their transactions overlap. Each has a table of its own, and all share two
//! counters, for which they do not wait long. So the outcome depends on nothing but the order of the statements.

use freshet_testkit::{Database, Engine, Server, on_every_database};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};
use sea_orm::{ConnectOptions, ConnectionTrait, DatabaseConnection, Statement};
use serde_json::json;

use super::{Application, ask, cached, settle};

on_every_database!(each_statement_has_the_outcome_that_it_has_without_freshet);

const SESSIONS: usize = 3;
const STEPS_PER_STATE: usize = 90;
const LEVELS: [&str; 4] = ["READ UNCOMMITTED", "READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"];

struct Twins {
    engine: Engine,
    /// With Freshet, and without. Each with its database's name.
    sides: [(Vec<DatabaseConnection>, String); 2],
    is_open: [bool; SESSIONS],
    random: ChaCha8Rng,
    failures: usize,
}

async fn each_statement_has_the_outcome_that_it_has_without_freshet(engine: Engine) {
    let (application, plain) =
        (Application::with(engine, &schema(engine)).await, Database::start(engine).await);
    plain.execute(schema(engine)).await;
    let seed = std::env::var("FRESHET_CHECK_SEED").map_or(1, |it| it.parse().unwrap());
    let mut twins = Twins {
        engine,
        sides: [
            sessions(application.site.database(), engine).await,
            sessions(&plain, engine).await,
        ],
        is_open: [false; SESSIONS],
        random: ChaCha8Rng::seed_from_u64(seed),
        failures: 0,
    };

    for (round, stop) in [Server::kill, Server::terminate].into_iter().enumerate() {
        let server = application.site.serve(&[]).await;
        twins.work(Some(&server)).await;
        twins.migrate(2 * round).await;
        twins.work(Some(&server)).await;
        stop(&server);
        server.exited().await;
        twins.work(None).await;
        application.let_the_heartbeat_run_out().await;
        twins.migrate(2 * round + 1).await;
        twins.work(None).await;
    }

    let server = application.site.serve(&[]).await;
    twins.end_transactions().await;
    cached(&server).await;
    settle(&server).await;
    let count = application.number("COUNT(*)", "own0").await;
    assert_eq!(ask(&server, "{ own0s { totalCount } }").await["own0s"]["totalCount"], count);
    assert!(twins.failures > 0, "no transaction has got in another's way");
}

fn schema(engine: Engine) -> String {
    let (key, options) = match engine {
        Engine::Sqlite => ("INTEGER PRIMARY KEY", ""),
        Engine::Postgres => ("SERIAL PRIMARY KEY", "WITH (autovacuum_enabled = false)"),
        Engine::Mysql => ("INT AUTO_INCREMENT PRIMARY KEY", ""),
    };
    let digits = Vec::from_iter((0..50).map(|it| format!("({it})"))).join(", ");
    let own = (0..SESSIONS).map(|at| {
        format!(
            "CREATE TABLE own{at} (id {key}, code INT UNIQUE, n INT NOT NULL, spare INT, extra INT) {options};
             CREATE INDEX own{at}_n ON own{at} (n); CREATE INDEX own{at}_extra ON own{at} (extra);"
        )
    });
    format!(
        "{} CREATE TABLE counter (id INT PRIMARY KEY, n INT NOT NULL) {options}; INSERT INTO counter VALUES (1, 0), (2, 0);
         CREATE TABLE digit (n INT PRIMARY KEY) {options}; INSERT INTO digit VALUES {digits}",
        String::from_iter(own)
    )
}

/// The last is for migrations, and waits for readers as long as it must.
async fn sessions(database: &Database, engine: Engine) -> (Vec<DatabaseConnection>, String) {
    database.connect().await.execute_unprepared("SELECT 1").await.unwrap();
    let impatience = match database.kind() {
        "sqlite" => "PRAGMA busy_timeout = 0",
        "postgres" => "SET lock_timeout = 100; SELECT setseed(0.5)",
        "mariadb" => "SET innodb_lock_wait_timeout = 0",
        _ => "SET innodb_lock_wait_timeout = 1",
    };
    let mut sessions = Vec::new();
    for session in 0..=SESSIONS {
        let mut options = ConnectOptions::new(database.url());
        options.max_connections(1).sqlx_logging(false).test_before_acquire(false);
        let connection = Box::pin(sea_orm::Database::connect(options)).await.unwrap();
        if session < SESSIONS {
            connection.execute_unprepared(impatience).await.unwrap();
        }
        sessions.push(connection);
    }
    (sessions, if engine == Engine::Sqlite { "test.db" } else { database.name() }.to_owned())
}

impl Twins {
    async fn work(&mut self, server: Option<&Server>) {
        for _ in 0..STEPS_PER_STATE {
            let session = self.random.random_range(0..SESSIONS);
            let sql = self.statement(session);
            self.run(session, &sql).await;
            if let Some(server) = server.filter(|_| self.random.random_ratio(1, 4)) {
                let query = format!(
                    "{{ own{session}s(first: 3) {{ totalCount nodes {{ n }} }} counter(rowId: 1) {{ n }} }}"
                );
                server.anonymous().request(&query, json!({})).await;
            }
        }
    }

    fn statement(&mut self, session: usize) -> String {
        let (table, code, engine) =
            (format!("own{session}"), self.random.random_range(0..6), self.engine);
        let is_open = &mut self.is_open[session];
        match (self.random.random_range(0..24), engine) {
            (0..5, _) if std::mem::replace(is_open, false) => {
                (*["COMMIT", "COMMIT", "ROLLBACK"].choose(&mut self.random).unwrap()).to_owned()
            }
            (0..5, _) => {
                *is_open = true;
                let level = LEVELS.choose(&mut self.random).unwrap();
                match engine {
                    Engine::Sqlite => "BEGIN".to_owned(),
                    Engine::Postgres => format!("BEGIN ISOLATION LEVEL {level}"),
                    Engine::Mysql => {
                        format!("SET SESSION TRANSACTION ISOLATION LEVEL {level}; BEGIN")
                    }
                }
            }
            (5..8, _) => format!("INSERT INTO {table} (code, n) VALUES ({code}, 0)"),
            (8..11, Engine::Mysql) => format!(
                "INSERT INTO {table} (code, n) VALUES ({code}, 0) ON DUPLICATE KEY UPDATE id = LAST_INSERT_ID(id), n = n + 1"
            ),
            (8..11, _) => format!(
                "INSERT INTO {table} (code, n) VALUES ({code}, 0) ON CONFLICT (code) DO UPDATE SET n = {table}.n + 1"
            ),
            (11, _) => format!(
                "INSERT INTO {table} (n) SELECT 50 * a.n + b.n FROM digit a, digit b ORDER BY 1"
            ),
            (12 | 13, _) => format!("UPDATE {table} SET n = n + 1"),
            (14 | 15, _) => format!("DELETE FROM {table} WHERE code = {code} OR n > 100"),
            (16 | 17, Engine::Mysql) => {
                format!("UPDATE counter SET n = LAST_INSERT_ID(n + 1) WHERE id = {}", 1 + code % 2)
            }
            (16 | 17, _) => format!("UPDATE counter SET n = n + 1 WHERE id = {}", 1 + code % 2),
            (18 | 19, Engine::Postgres) => "SELECT concat(lastval(), ' ', random())".to_owned(),
            (18 | 19, Engine::Mysql) => {
                "SELECT CONCAT(LAST_INSERT_ID(), ' ', ROW_COUNT())".to_owned()
            }
            (18 | 19, _) => "SELECT last_insert_rowid() || ' ' || total_changes()".to_owned(),
            _ => format!("SELECT concat(COUNT(*), ' ', SUM(n), ' ', MAX(id)) FROM {table}"),
        }
    }

    async fn migrate(&mut self, nth: usize) {
        self.end_transactions().await;
        let (emptying, retyping, unindexing) = match self.engine {
            Engine::Sqlite => ("DELETE FROM own1", "ANALYZE", "DROP INDEX own2_extra"),
            Engine::Postgres => {
                ("TRUNCATE own1", "ALTER TABLE own0 ALTER n TYPE BIGINT", "DROP INDEX own2_extra")
            }
            Engine::Mysql => (
                "TRUNCATE own1",
                "ALTER TABLE own0 MODIFY n BIGINT NOT NULL",
                "DROP INDEX own2_extra ON own2",
            ),
        };
        let migrations: [&[&str]; 4] = [
            &[
                "ALTER TABLE own0 ADD COLUMN added INT",
                "ALTER TABLE own1 RENAME COLUMN extra TO further",
            ],
            &[unindexing, "ALTER TABLE own2 DROP COLUMN extra"],
            &[emptying, retyping],
            &["ALTER TABLE own0 DROP COLUMN spare", "CREATE INDEX own1_spare ON own1 (spare)"],
        ];
        for sql in migrations[nth] {
            assert!(self.run(SESSIONS, sql).await, "`{sql}` failed");
        }
    }

    async fn end_transactions(&mut self) {
        for session in 0..SESSIONS {
            self.is_open[session] = false;
            self.run(session, "COMMIT").await;
            self.run(session, "ROLLBACK").await;
        }
    }

    /// Whether it has succeeded.
    async fn run(&mut self, session: usize, sql: &str) -> bool {
        let [with, without] = self.sides.each_ref().map(async |(sessions, name)| {
            let outcome = outcome(&sessions[session], self.engine, sql).await;
            outcome.map_err(|error| error.to_string().replace(name, "the database"))
        });
        let (with, without) = tokio::join!(with, without);
        assert_eq!(with, without, "of `{sql}` in session {session}, with Freshet and without");
        let is_conflict = |it: &String| ["ock", "serialize"].iter().any(|word| it.contains(word));
        self.failures += usize::from(with.as_ref().is_err_and(is_conflict));
        with.is_ok()
    }
}

async fn outcome(
    db: &DatabaseConnection,
    engine: Engine,
    sql: &str,
) -> Result<String, sea_orm::DbErr> {
    if sql.starts_with("SELECT") {
        let row = db.query_one_raw(Statement::from_string(db.get_database_backend(), sql)).await?;
        return row.unwrap().try_get_by_index(0);
    }
    let result = db.execute_unprepared(sql).await?;
    let id = (engine != Engine::Postgres).then(|| result.last_insert_id());
    Ok(format!("{} rows, id {id:?}", result.rows_affected()))
}
