//! Replicas, and the steps of a switchover. They need [`Database::dedicated`] PostgreSQL or MySQL.

use url::Url;

use super::{Database, Engine, Home, mysql, postgres};
use crate::wait::eventually;

impl Database {
    /// Starts a read-only replica, and waits until it has caught up.
    pub async fn replica(&self) -> Self {
        let server = match self.engine {
            Engine::Postgres => postgres::start_standby_of(&self.url).await,
            _ => mysql::start_with_binary_log(&[]).await,
        };
        let (url, system) = (server.url(self.name()), server.system_url());
        if self.engine == Engine::Mysql {
            let port = Url::parse(&self.url).ok().and_then(|url| url.port()).expect("a port");
            let follow = match mysql::is_mariadb() {
                true => format!(
                    "MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = {port}, MASTER_USER"
                ),
                false => format!(
                    "REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = {port}, SOURCE_USER"
                ),
            };
            super::execute(
                &system,
                &format!("SET GLOBAL read_only = 1; CHANGE {follow} = 'root'; START REPLICA"),
            )
            .await;
        }
        let replica = Self { url, engine: self.engine, home: Home::OwnServer(Box::new(server)) };
        replica.catch_up_with(self).await;
        replica
    }

    /// Waits until this replica has all that `primary` has committed.
    pub async fn catch_up_with(&self, primary: &Self) {
        let has_arrived = match self.engine {
            Engine::Postgres => {
                let end = primary.ask("SELECT CAST(pg_current_wal_flush_lsn() AS TEXT)").await;
                format!("pg_last_wal_replay_lsn() >= '{end}'")
            }
            _ => {
                let status = if mysql::is_mariadb() { "MASTER" } else { "BINARY LOG" };
                let end = super::first_row(&primary.url, &format!("SHOW {status} STATUS")).await;
                let (file, at): (String, u64) = end.try_get_many_by_index().expect("a position");
                format!("MASTER_POS_WAIT('{file}', {at}, 1) >= 0")
            }
        };
        self.until("the replica has caught up", &has_arrived).await;
    }

    /// Makes a replica fall behind, while it goes on answering.
    pub async fn lag(&self) {
        self.by_engine("SELECT pg_wal_replay_pause()", "STOP REPLICA").await;
    }

    /// Makes a replica a primary.
    pub async fn promote(&self) {
        self.by_engine(
            "SELECT pg_promote()",
            "STOP REPLICA; RESET REPLICA ALL; SET GLOBAL read_only = 0",
        )
        .await;
    }

    /// Makes a primary read-only with its connections open, and waits for the writes that had begun.
    pub async fn demote(&self) {
        self.set_read_only(true).await;
        let none_running = match self.engine {
            // A connection that went silent just after its BEGIN holds nothing, and stays so for good.
            Engine::Postgres => format!(
                "NOT EXISTS (SELECT FROM pg_stat_activity WHERE backend_type = 'client backend' AND xact_start < '{}'
                             AND (state_change > now() - INTERVAL '5s' OR pid IN (SELECT pid FROM pg_locks WHERE locktype = 'relation')))",
                self.ask("SELECT CAST(now() AS TEXT)").await
            ),
            // InnoDB brings this table up to date only once nobody has read it for 0.1 s.
            _ => "SLEEP(0.15) = 0 AND NOT EXISTS (SELECT 1 FROM information_schema.innodb_trx WHERE trx_rows_modified > 0)".to_owned(),
        };
        self.until("no write is running", &none_running).await;
    }

    /// Makes each commit of MySQL's wait between being logged and showing, as it does for a replica's receipt.
    pub async fn hold_commits(&self) {
        let source = semisynchronous_source();
        let plugins = "SELECT CAST(COUNT(*) AS CHAR) FROM information_schema.plugins WHERE plugin_name LIKE 'rpl_semi%'";
        if !mysql::is_mariadb() && self.ask(plugins).await == "0" {
            self.execute(format!("INSTALL PLUGIN {source} SONAME 'semisync_source.so'")).await;
        }
        let settings = ["wait_point = 'AFTER_SYNC'", "timeout = 60000", "enabled = 1"];
        self.execute(settings.map(|it| format!("SET GLOBAL {source}_{it}")).join("; ")).await;
    }

    /// Ends [`hold_commits`](Self::hold_commits).
    pub async fn release_commits(&self) {
        self.execute(format!("SET GLOBAL {}_enabled = 0", semisynchronous_source())).await;
    }

    /// Turns the whole server's writes off or on.
    pub async fn set_read_only(&self, read_only: bool) {
        let postgres = format!("ALTER SYSTEM SET default_transaction_read_only = {read_only}");
        self.by_engine(&postgres, &format!("SET GLOBAL read_only = {read_only}")).await;
        if self.engine == Engine::Postgres {
            self.execute("SELECT pg_reload_conf()").await;
            let setting = "CAST(current_setting('transaction_read_only') AS BOOLEAN)";
            self.until("the setting holds", &format!("{setting} = {read_only}")).await;
        }
    }

    async fn by_engine(&self, postgres: &str, mysql: &str) {
        let sql = if self.engine == Engine::Postgres { postgres } else { mysql };
        super::execute(&self.own_server().system_url(), sql).await;
    }

    async fn until(&self, what: &str, condition: &str) {
        let (system, sql) = (
            self.own_server().system_url(),
            format!("SELECT CASE WHEN {condition} THEN 'yes' ELSE 'no' END"),
        );
        eventually(what, || async {
            super::first_row(&system, &sql).await.try_get_by_index::<String>(0).expect("text")
                == "yes"
        })
        .await;
    }
}

fn semisynchronous_source() -> &'static str {
    if mysql::is_mariadb() { "rpl_semi_sync_master" } else { "rpl_semi_sync_source" }
}
