//! What a drain asks the server. It asks on one connection, so that all the answers are one server's.

use std::{
    collections::{BTreeSet, HashMap},
    time::{Duration, Instant},
};

use freshet_cache::{Pool, guest::server_name, sql, sql::quote};
use freshet_host::Failure;
use sea_orm::{DbBackend, DbErr};
use sqlx::{AssertSqlSafe, Executor, MySql, Row, mysql::MySqlDatabaseError, pool::PoolConnection};
use xxhash_rust::xxh3::xxh3_64;

use super::position::Position;
use crate::{follow::Site, own_names::INTERNAL_SCHEMA};

pub const NO_REPLICATION: &str = "this user may not read the binary log; \
    grant it REPLICATION SLAVE and REPLICATION CLIENT on *.*";

/// A restore that is not logged shows after this and one drain, so within a lease.
const INSPECTED_AFTER: Duration = Duration::from_millis(500);
/// A statement is counted as it begins, and may end much later. So the tables are read again at growing
/// intervals, up to these. Without the log, nothing else shows the end of a long `ALTER TABLE`.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_PAUSE_WITHOUT_LOG: Duration = Duration::from_secs(5);
/// A pause is at least this many times as long as the reading before it.
const REST: u32 = 50;

pub struct Session(pub PoolConnection<MySql>);

/// What costs too much to ask in every drain.
#[derive(Clone)]
pub struct Inspection {
    taken: Instant,
    /// Why the log cannot be followed, with the remedy.
    pub obstacle: Option<&'static str>,
    /// How many statements of each kind that defines tables the server has run.
    counts: Vec<Vec<String>>,
    counts_changed: Instant,
    /// Of when each table was made, and of its columns.
    pub definitions: u64,
    definitions_due: Instant,
    /// The statement that gives the log's end.
    end_statement: &'static str,
}

/// SQL that names the server and its database, and the second at which it started. Null on a replica.
pub fn identity() -> String {
    format!("CONCAT({}, '@', UUID_SHORT() >> 24)", server_name(DbBackend::MySql))
}

pub async fn database_name(db: &Pool) -> Result<String, DbErr> {
    Ok(sql!("SELECT CAST(DATABASE() AS CHAR)").all::<String>(db).await?.concat())
}

/// Each database of the server has a table of its own name, so that rights can keep sites apart.
pub async fn site_of(db: &Pool) -> Result<Site, DbErr> {
    let table = quote(DbBackend::MySql, &database_name(db).await?);
    Ok(Site::new(DbBackend::MySql, format!("{INTERNAL_SCHEMA}.{table}")))
}

impl Session {
    /// Null is read as empty text.
    pub async fn ask(&mut self, sql: &str) -> sqlx::Result<Vec<Vec<String>>> {
        let rows = self.0.fetch_all(AssertSqlSafe(sql.to_owned())).await?;
        let text = |row: &sqlx::mysql::MySqlRow, at| {
            row.try_get_unchecked::<Option<String>, _>(at).map(Option::unwrap_or_default)
        };
        rows.iter().map(|row| (0..row.len()).map(|at| text(row, at)).collect()).collect()
    }

    /// The name of the file that is being written, and its end. The inner error is an obstacle.
    pub async fn log_end(
        &mut self,
        inspection: &Inspection,
    ) -> sqlx::Result<Result<(String, Position), &'static str>> {
        let is_denied =
            |it: &MySqlDatabaseError| Failure::of_mysql_number(it.number()) == Failure::Denied;
        let rows = match self.ask(inspection.end_statement).await {
            Err(sqlx::Error::Database(error))
                if error.try_downcast_ref().is_some_and(is_denied) =>
            {
                return Ok(Err(NO_REPLICATION));
            }
            rows => rows?,
        };
        Ok(match rows.first().map(Vec::as_slice) {
            // A filter goes by a statement's default database, whichever tables it names.
            Some([_, _, only, without, ..]) if !only.is_empty() || !without.is_empty() => Err(
                "the binary log leaves some statements out; start the database without binlog-do-db and binlog-ignore-db",
            ),
            Some([file, offset, ..]) => {
                let position = offset.parse().ok().and_then(|offset| Position::new(file, offset));
                position.map(|position| (file.clone(), position)).ok_or(LOG_IS_OFF)
            }
            _ => Err(LOG_IS_OFF),
        })
    }

    pub async fn has_tls(&mut self) -> sqlx::Result<bool> {
        let cipher = self.ask("SHOW SESSION STATUS LIKE 'Ssl_cipher'").await?;
        Ok(cipher.iter().any(|row| row.last().is_some_and(|it| !it.is_empty())))
    }

    /// The tables are seldom read unless the server has run some definition, so their number costs little.
    pub async fn inspect(
        &mut self,
        former: Option<Inspection>,
        tables: &BTreeSet<String>,
        has_log: bool,
    ) -> sqlx::Result<Inspection> {
        if let Some(inspection) = former.as_ref().filter(|it| it.taken.elapsed() < INSPECTED_AFTER)
        {
            return Ok(inspection.clone());
        }
        let taken = Instant::now();
        let (variables, counts) = (self.ask(VARIABLES).await?, self.ask(COUNTS).await?);
        let pairs = variables
            .iter()
            .chain(&counts)
            .filter_map(|row| Some((&**row.first()?, &**row.last()?)));
        let settings: HashMap<_, _> = pairs.collect();
        let version = settings.get("version").copied().unwrap_or_default();
        let (obstacle, end_statement) = (obstacle(&settings, version), end_statement(version));

        let unchanged = former.filter(|it| it.counts == counts);
        let counts_changed = unchanged.as_ref().map_or(taken, |it| it.counts_changed);
        let (definitions, definitions_due) = match unchanged.filter(|it| taken < it.definitions_due)
        {
            Some(inspection) => (inspection.definitions, inspection.definitions_due),
            None => {
                let started = Instant::now();
                let mut rows = self.ask(DEFINITIONS).await?;
                let longest = if has_log { LONGEST_PAUSE } else { LONGEST_PAUSE_WITHOUT_LOG };
                let pause =
                    (counts_changed.elapsed() / 4).min(longest).max(started.elapsed() * REST);
                rows.retain(|row| tables.contains(&row[0]));
                rows.sort_unstable();
                (xxh3_64(rows.concat().join("\0").as_bytes()), taken + pause)
            }
        };
        Ok(Inspection {
            taken,
            obstacle,
            counts,
            counts_changed,
            definitions,
            definitions_due,
            end_statement,
        })
    }
}

const LOG_IS_OFF: &str =
    "the binary log is off; start the database with log-bin and binlog-format=ROW";

const VARIABLES: &str = "SHOW GLOBAL VARIABLES WHERE variable_name IN \
    ('version', 'log_bin', 'binlog_format', 'binlog_order_commits', 'log_slave_updates', 'log_replica_updates', 'wsrep_on')";

const COUNTS: &str = "SHOW GLOBAL STATUS WHERE variable_name IN \
    ('Com_create_table', 'Com_alter_table', 'Com_rename_table', 'Com_drop_table', 'Com_truncate', 'Slaves_running')";

const DEFINITIONS: &str = "
    SELECT table_name, create_time FROM information_schema.tables WHERE table_schema = DATABASE()
    UNION ALL SELECT table_name, CONCAT_WS(' ', ordinal_position, column_name, column_type, is_nullable)
    FROM information_schema.columns WHERE table_schema = DATABASE()";

fn obstacle(settings: &HashMap<&str, &str>, version: &str) -> Option<&'static str> {
    let is = |name, value| settings.get(name) == Some(&value);
    let may_replicate =
        !version.contains("MariaDB") || is("wsrep_on", "ON") || !is("Slaves_running", "0");
    if !is("log_bin", "ON") {
        Some(LOG_IS_OFF)
    } else if settings.get("binlog_format").is_some_and(|it| *it != "ROW") {
        Some("the binary log has statements in place of rows; set binlog_format to ROW")
    } else if is("binlog_order_commits", "OFF") {
        Some("commits do not show in the order of the binary log; set binlog_order_commits to ON")
    } else if may_replicate && (is("log_slave_updates", "OFF") || is("log_replica_updates", "OFF"))
    {
        Some(
            "the binary log lacks what other servers write; start the database with log-slave-updates",
        )
    } else {
        None
    }
}

/// MySQL 8.2 brought the new name, and 8.4 took the old one away.
fn end_statement(version: &str) -> &'static str {
    let is_old =
        version.contains("MariaDB") || version.starts_with("8.0") || version.starts_with("8.1.");
    if is_old { "SHOW MASTER STATUS" } else { "SHOW BINARY LOG STATUS" }
}
