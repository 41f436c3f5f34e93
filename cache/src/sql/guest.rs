//! The triggers of a guest, and what it watches besides them.
//!
//! These triggers must never fail a write, though a column that they name may be dropped. And as nobody
//! need be draining, they delete the log's oldest rows themselves, and log an unknown change in their
//! place. That starts a new epoch, as so long a log would have done anyway.

use sea_orm::{ConnectionTrait, DbBackend, DbErr};

use super::{
    inspect::names,
    triggers::{EVENTS, Triggers, prefix},
};
use crate::{
    catalog::runtime::Guest,
    log::LONGEST_BACKLOG,
    tracking::{EVERY_COLUMN, UNKNOWN_SOURCE},
};

/// How many of the latest ids stay in the log. MySQL uses two for each row.
const KEPT: usize = 3 * LONGEST_BACKLOG;
/// One write in this many prunes. It is prime, so that no stride of ids avoids it.
const PRUNING: usize = 997;

impl Triggers<'_> {
    pub fn create_as_guest(&self, guest: &Guest) -> Vec<String> {
        match self.dialect.backend {
            DbBackend::Postgres => self.with_function(&self.postgres_body()),
            DbBackend::MySql => {
                EVENTS.map(|event| self.after(event, &self.mysql_body(event))).into()
            }
            _ => {
                let own =
                    guest.replacements.iter().filter(|(table, _)| *table == self.tracked.table);
                let replaced = own
                    .flat_map(|(_, it)| ["INSERT", "UPDATE"].map(|event| self.replaced(event, it)));
                replaced.chain(self.create()).collect()
            }
        }
    }

    /// The block that may fail writes nothing, so it takes no transaction id. A transaction that has
    /// logged an unknown change by pruning need log no more, which keeps a bulk load cheap.
    fn postgres_body(&self) -> String {
        let (log, source, (insert, _)) = (self.log, self.source, self.insert());
        let (old, new, mask) = (self.values("OLD"), self.values("NEW"), self.mask());
        let done = format!("{}.overflowed", self.application);
        format!(
            "DECLARE origin BIGINT := {source}; mask BIGINT := {EVERY_COLUMN}; was TEXT; became TEXT; logged BIGINT;
BEGIN
  IF current_setting('{done}', true) = 'on' THEN RETURN NULL; END IF;
  BEGIN
    IF TG_OP IN ('UPDATE', 'DELETE') THEN was := {old}; END IF;
    IF TG_OP IN ('UPDATE', 'INSERT') THEN became := {new}; END IF;
    IF TG_OP = 'UPDATE' THEN mask := {mask}; END IF;
    IF TG_OP = 'TRUNCATE' THEN origin := {UNKNOWN_SOURCE}; END IF;
  EXCEPTION WHEN OTHERS THEN origin := {UNKNOWN_SOURCE};
  END;
  {insert} VALUES (origin, mask, was, became) RETURNING id INTO logged;
  IF logged % {PRUNING} = 0 THEN BEGIN
    DELETE FROM {log} WHERE id IN (SELECT id FROM {log} WHERE id < logged - {KEPT} FOR UPDATE SKIP LOCKED);
    IF FOUND THEN
      {insert} VALUES ({UNKNOWN_SOURCE}, 0, NULL, NULL);
      PERFORM set_config('{done}', 'on', true);
    END IF;
  EXCEPTION WHEN OTHERS THEN NULL;
  END; END IF;
  RETURN NULL;
END"
        )
    }

    /// 1054 is an unknown column. Rows are pruned one by one, since a `DELETE` cannot pass over locked
    /// ones, and within a statement from where the last pruning ended.
    fn mysql_body(&self, event: &str) -> String {
        let (log, append, (insert, id)) = (self.log, self.append(event), self.insert());
        let unknown = format!("{insert} VALUES ({id}{UNKNOWN_SOURCE}, 0, NULL, NULL)");
        let (at, below) = (
            format!("@{}_pruned_at", self.application),
            format!("@{}_pruned_below", self.application),
        );
        format!(
            "DECLARE latest BIGINT DEFAULT UUID_SHORT() & {};
  BEGIN
    DECLARE EXIT HANDLER FOR 1054 {unknown};
    {append};
  END;
  IF latest % {PRUNING} = 0 THEN BEGIN
    DECLARE oldest BIGINT DEFAULT IF({at} = UNIX_TIMESTAMP(NOW(6)), {below}, 0);
    DECLARE overdue CURSOR FOR SELECT id FROM {log} FORCE INDEX (PRIMARY)
      WHERE id >= oldest AND id < latest - {KEPT} ORDER BY id FOR UPDATE SKIP LOCKED;
    DECLARE EXIT HANDLER FOR NOT FOUND SET {at} = UNIX_TIMESTAMP(NOW(6)), {below} = latest - {KEPT};
    OPEN overdue;
    FETCH overdue INTO oldest;
    {unknown};
    LOOP DELETE FROM {log} WHERE id = oldest; FETCH overdue INTO oldest; END LOOP;
  END; END IF",
            i64::MAX
        )
    }

    /// Logs as deleted each row that the write may replace. If it stays, its readers find it again.
    fn replaced(&self, event: &str, conflict: &str) -> String {
        let (name, table) = (self.name(), self.dialect.table(&self.tracked.table));
        let ((insert, _), source, old) = (self.insert(), self.source, self.values(&table));
        format!(
            "CREATE TRIGGER {name}before_{} BEFORE {event} ON {table} FOR EACH ROW BEGIN \
             {insert} SELECT {source}, {EVERY_COLUMN}, {old}, NULL FROM {table} WHERE {conflict}; END",
            event.to_lowercase()
        )
    }
}

/// SQLite's log bounds itself. It also keeps its ids from being used again, which `AUTOINCREMENT` would do
/// with a table that can never be dropped. Ids commit in order there, so whoever has missed a pruned row
/// finds the log too long.
pub(crate) fn sqlite_log(application: &str, log: &str, counter: &str) -> [String; 5] {
    let name = prefix(application);
    [
        format!("CREATE TABLE IF NOT EXISTS {counter} (highest INTEGER NOT NULL)"),
        format!("INSERT INTO {counter} SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM {counter})"),
        format!(
            "CREATE TRIGGER {name}spent AFTER DELETE ON {log} BEGIN \
             UPDATE {counter} SET highest = OLD.id WHERE highest < OLD.id; END"
        ),
        format!(
            "CREATE TRIGGER {name}reused AFTER INSERT ON {log} WHEN NEW.id <= (SELECT highest FROM {counter}) BEGIN \
             UPDATE {log} SET id = 1 + MAX((SELECT highest FROM {counter}), (SELECT MAX(id) FROM {log})) WHERE id = NEW.id; END"
        ),
        format!(
            "CREATE TRIGGER {name}overdue AFTER INSERT ON {log} WHEN NEW.id % {PRUNING} = 0 BEGIN \
             DELETE FROM {log} WHERE id < NEW.id - {KEPT}; END"
        ),
    ]
}

/// Text that changes whenever a followed table changes without its triggers running: by `ALTER TABLE`,
/// by a partition coming or going, or by a `TRUNCATE` that they miss. SQLite's triggers have that mark.
pub(crate) async fn shape(db: &impl ConnectionTrait, application: &str) -> Result<String, DbErr> {
    let ask = async |sql: &str| names(db, sql, vec![prefix(application).into()]).await;
    let mut lines = match db.get_database_backend() {
        DbBackend::Postgres => ask(POSTGRES_SHAPE).await?,
        DbBackend::MySql => [
            ask(MYSQL_COLUMNS).await?,
            ask(MYSQL_TABLES).await?,
            names(db, MYSQL_CASCADES, Vec::new()).await?,
            innodb_ids(db, application).await?.unwrap_or_default(),
        ]
        .concat(),
        _ => Vec::new(),
    };
    lines.sort_unstable();
    Ok(lines.join("\n"))
}

const POSTGRES_SHAPE: &str = "
    SELECT concat_ws(' ', c.oid, c.relnamespace, c.relfilenode, c.relrowsecurity, (
        SELECT md5(string_agg(concat_ws(' ', attname, atttypid, atttypmod, attcollation, attnotnull,
            ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = atttypid ORDER BY enumsortorder)), ',' ORDER BY attnum))
        FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0))
    FROM pg_class c WHERE c.oid IN (SELECT tgrelid FROM pg_trigger WHERE starts_with(tgname, $1) AND tgenabled <> 'D')";

macro_rules! followed_by_mysql {
    () => {
        "(SELECT event_object_table FROM information_schema.triggers
          WHERE event_object_schema = DATABASE() AND INSTR(trigger_name, ?) = 1)"
    };
}

const MYSQL_COLUMNS: &str = concat!(
    "SELECT CAST(CONCAT_WS(' ', table_name, column_name, column_type, collation_name, is_nullable) AS CHAR)
     FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name IN ",
    followed_by_mysql!()
);

const MYSQL_TABLES: &str = concat!(
    "SELECT CAST(CONCAT_WS(' ', table_name, engine, create_time) AS CHAR)
     FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name IN ",
    followed_by_mysql!()
);

const MYSQL_CASCADES: &str = "
    SELECT CAST(CONCAT_WS(' ', table_name, referenced_table_name, update_rule, delete_rule) AS CHAR)
    FROM information_schema.referential_constraints WHERE constraint_schema = DATABASE()";

/// InnoDB gives a truncated table a new id. `None` without the `PROCESS` privilege, which that takes.
pub(crate) async fn innodb_ids(
    db: &impl ConnectionTrait,
    application: &str,
) -> Result<Option<Vec<String>>, DbErr> {
    let is_mariadb =
        names(db, "SELECT CAST(VERSION() AS CHAR)", Vec::new()).await?.concat().contains("MariaDB");
    let (view, encoding) =
        if is_mariadb { ("innodb_sys_tables", "filename") } else { ("innodb_tables", "utf8mb4") };
    let stored = |name| format!("CAST(CONVERT({name} USING {encoding}) AS BINARY)");
    let sql = format!(
        "SELECT CAST(table_id AS CHAR) FROM information_schema.{view} \
         WHERE CAST(SUBSTRING_INDEX(name, '#', 1) AS BINARY) IN (SELECT CONCAT({}, '/', {}) FROM {} AS followed)",
        stored("DATABASE()"),
        stored("event_object_table"),
        followed_by_mysql!()
    );
    match names(db, &sql, vec![prefix(application).into()]).await {
        Err(error) if error.to_string().contains("PROCESS") => Ok(None),
        ids => Ok(Some(ids?).filter(|ids| !ids.is_empty())),
    }
}
