//! Empty databases on each engine.

mod backup;
mod mysql;
mod pooler;
mod postgres;
mod replication;
mod server;

use sea_orm::{ConnectOptions, ConnectionTrait, DatabaseConnection, DbErr, QueryResult, Statement};
use tokio::sync::OnceCell;

use self::server::DatabaseServer;
pub use self::{backup::Dump, pooler::Pooler};
use crate::os::Folder;
use crate::wait::{Backoff, PATIENCE};

/// The most connections in a pool from [`Database::connect`].
pub const POOL_SIZE: u32 = 8;

/// A kind of database that Freshet runs on.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Engine {
    /// SQLite, in a file.
    Sqlite,
    /// PostgreSQL, with a linguistic default collation if the installation has one.
    Postgres,
    /// MariaDB, or the server that `FRESHET_TEST_MYSQL` names.
    Mysql,
}

/// Makes the tests `name::sqlite`, `name::postgres` and `name::mysql` from each
/// `async fn name(engine: Engine)`.
#[macro_export]
macro_rules! on_every_database {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            $crate::on_every_database!(@one $test, sqlite, Sqlite);
            $crate::on_every_database!(@one $test, postgres, Postgres);
            $crate::on_every_database!(@one $test, mysql, Mysql);
        }
    )+};
    (@one $test:ident, $name:ident, $engine:ident) => {
        #[::tokio::test(flavor = "multi_thread")]
        async fn $name() {
            super::$test($crate::Engine::$engine).await;
        }
    };
}

/// A database that one test has to itself. Keep it for as long as its connections are in use.
#[derive(Debug)]
pub struct Database {
    url: String,
    engine: Engine,
    home: Home,
}

#[derive(Debug)]
enum Home {
    File { _folder: Folder },
    SharedServer(&'static DatabaseServer),
    OwnServer(Box<DatabaseServer>),
}

impl Database {
    /// Creates an empty database, on a server that the whole test process shares.
    pub async fn start(engine: Engine) -> Self {
        static POSTGRES: OnceCell<DatabaseServer> = OnceCell::const_new();
        static MYSQL: OnceCell<DatabaseServer> = OnceCell::const_new();

        let server = match engine {
            Engine::Sqlite => return Self::sqlite(),
            Engine::Postgres => POSTGRES.get_or_init(postgres::start).await,
            Engine::Mysql => MYSQL.get_or_init(mysql::start).await,
        };
        Self { url: server.create_database().await, engine, home: Home::SharedServer(server) }
    }

    /// Like [`start`](Self::start), on a MySQL that has a binary log. Fewer tests share that one, since each
    /// server that follows the log reads what all of them write.
    pub async fn logged(engine: Engine) -> Self {
        static MYSQL: OnceCell<DatabaseServer> = OnceCell::const_new();

        if engine != Engine::Mysql {
            return Self::start(engine).await;
        }
        let server = MYSQL.get_or_init(|| mysql::start_with_binary_log(&[])).await;
        Self { url: server.create_database().await, engine, home: Home::SharedServer(server) }
    }

    /// Like [`dedicated`](Self::dedicated) MySQL, with more settings on its command line.
    pub async fn mysql_with(settings: &[&str]) -> Self {
        let server = mysql::start_with_binary_log(settings).await;
        let (url, engine) = (server.create_database().await, Engine::Mysql);
        Self { url, engine, home: Home::OwnServer(Box::new(server)) }
    }

    /// Creates an empty database on a server of its own, which the test may [`kill`](Self::kill).
    pub async fn dedicated(engine: Engine) -> Self {
        let server = match engine {
            Engine::Sqlite => return Self::sqlite(),
            Engine::Postgres => postgres::start().await,
            Engine::Mysql => mysql::start_with_binary_log(&[]).await,
        };
        Self {
            url: server.create_database().await,
            engine,
            home: Home::OwnServer(Box::new(server)),
        }
    }

    /// Like [`dedicated`](Self::dedicated) PostgreSQL, with TLS.
    pub async fn secured(security: &crate::Security) -> Self {
        let server = postgres::start_with_certificates_beside(&security.authority()).await;
        let (url, engine) = (server.create_database().await, Engine::Postgres);
        Self { url, engine, home: Home::OwnServer(Box::new(server)) }
    }

    fn sqlite() -> Self {
        let folder = Folder::new();
        let file = folder.path().join("test.db");
        // An empty file is a valid database, so the URL works without `mode=rwc`.
        std::fs::File::create(&file).expect("an empty SQLite file");
        Self {
            url: format!("sqlite://{}", file.display()),
            engine: Engine::Sqlite,
            home: Home::File { _folder: folder },
        }
    }

    /// Its address, for a user with every privilege.
    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// `sqlite`, `postgres`, `mariadb` or `mysql`.
    pub fn kind(&self) -> &'static str {
        match self.engine {
            Engine::Sqlite => "sqlite",
            Engine::Postgres => "postgres",
            Engine::Mysql if mysql::is_mariadb() => "mariadb",
            Engine::Mysql => "mysql",
        }
    }

    /// Its name on its server.
    pub fn name(&self) -> &str {
        self.url.rsplit('/').next().unwrap_or_default()
    }

    /// The text in the first column of a query's first row.
    pub async fn ask(&self, sql: &str) -> String {
        first_row(&self.url, sql).await.try_get_by_index(0).expect("a column of text")
    }

    /// Opens a new pool. On SQLite it turns on the write-ahead log.
    pub async fn connect(&self) -> DatabaseConnection {
        connect(&self.url)
            .await
            .unwrap_or_else(|error| panic!("cannot connect to {}: {error}", self.url))
    }

    /// Runs `sql` on a connection of its own, as an outside writer would: again, if it loses a deadlock.
    pub async fn execute(&self, sql: impl AsRef<str>) {
        execute(&self.url, sql.as_ref()).await;
    }

    /// The id of its server's process, to measure what that uses. SQLite has none.
    pub fn process_id(&self) -> Option<u32> {
        match &self.home {
            Home::OwnServer(server) => Some(server.process_id()),
            Home::SharedServer(server) => Some(server.process_id()),
            Home::File { .. } => None,
        }
    }

    /// Crashes the server. What was committed survives.
    ///
    /// # Panics
    ///
    /// Unless this is a [`dedicated`](Self::dedicated) PostgreSQL or MySQL database.
    pub fn kill(&self) {
        self.own_server().kill();
    }

    /// Crashes the server if it is running, starts it on the same port, and waits for its recovery.
    ///
    /// # Panics
    ///
    /// As [`kill`](Self::kill) does.
    pub async fn restart(&self) {
        self.own_server().restart().await;
    }

    fn own_server(&self) -> &DatabaseServer {
        match &self.home {
            Home::OwnServer(server) => server,
            Home::SharedServer(_) => {
                panic!("other tests use this server: use `Database::dedicated`")
            }
            Home::File { .. } => panic!("SQLite has no server"),
        }
    }
}

async fn connect(url: &str) -> Result<DatabaseConnection, DbErr> {
    let mut options = ConnectOptions::new(url);
    options
        .max_connections(POOL_SIZE)
        .acquire_timeout(PATIENCE)
        .sqlx_logging(false)
        .map_sqlx_sqlite_opts(|sqlite| {
            sqlite.busy_timeout(PATIENCE).pragma("journal_mode", "WAL").pragma("synchronous", "OFF")
        });
    // Unboxed, this future nests so deeply that a test which awaits it overflows rustc's limit.
    Box::pin(sea_orm::Database::connect(options)).await
}

async fn execute(url: &str, sql: &str) {
    let outcome = async {
        let connection = connect(url).await?;
        let mut backoff = Backoff::new();
        while let Err(error) = connection.execute_unprepared(sql).await {
            if !(error.to_string().to_lowercase().contains("deadlock") && backoff.pause().await) {
                return Err(error);
            }
        }
        connection.close().await
    };
    if let Err(error) = Box::pin(outcome).await {
        panic!("`{sql}` failed on {url}: {error}");
    }
}

async fn first_row(url: &str, sql: &str) -> QueryResult {
    let outcome = async {
        let connection = connect(url).await?;
        let row = connection
            .query_one_raw(Statement::from_string(connection.get_database_backend(), sql))
            .await?;
        connection.close().await?;
        row.ok_or(DbErr::RecordNotFound("any".into()))
    };
    Box::pin(outcome).await.unwrap_or_else(|error| panic!("`{sql}` failed on {url}: {error}"))
}
