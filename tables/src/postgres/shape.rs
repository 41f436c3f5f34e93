//! A number that is another whenever a followed table changes without its trigger running: by `ALTER TABLE`
//! or `TRUNCATE`, or by a partition coming or going. So it is when a served view is defined anew.

use freshet_cache::{Pool, guest::server_name, sql, sql::Sql};
use parking_lot::Mutex;
use sea_orm::DbErr;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::objects::{BACKEND, Objects, parsed, qualified};
use crate::{follow::Plan, own_names::INTERNAL_SCHEMA};

pub struct Shapes {
    tables: String,
    /// The names of the views, and of the tables that the database lacks.
    missing: String,
    prefix: String,
    latest: Mutex<Shape>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Shape {
    /// The server and the snapshot in which it was taken.
    moment: String,
    marks: String,
    /// Otherwise the triggers fail no write, and leave no trace of one either.
    pub triggers_have_rights: bool,
}

impl Shape {
    pub fn number(&self) -> u64 {
        xxh3_64(self.marks.as_bytes())
    }
}

impl Shapes {
    pub fn new(objects: &Objects, plan: &Plan) -> Self {
        let tables = Vec::from_iter(plan.tables.iter().map(|it| qualified(it.table)));
        // A label may start with a schema. A namesake in another costs no more than a needless look.
        let is_missing = |label: &&String| plan.tables.iter().all(|it| it.table.label != **label);
        let names = |label: &String| {
            [label.as_str(), label.split_once('.').map_or("", |(_, name)| name)].map(str::to_owned)
        };
        let missing = Vec::from_iter(plan.labels.iter().filter(is_missing).flat_map(names));
        let [tables, missing] = [tables, missing].map(|it| serde_json::json!(it).to_string());
        Self { tables, missing, prefix: objects.prefix.clone(), latest: Mutex::default() }
    }

    /// An expression for a [`Shape`] in JSON. While the moment is that of the latest, nothing has committed. So the catalog of an
    /// idle database is not read at all.
    pub fn expression(&self) -> Sql {
        let (latest, moment) = (self.latest.lock().clone(), moment());
        let json = serde_json::json!(latest).to_string();
        sql!("CASE WHEN {moment} = " {latest.moment} " THEN CAST(CAST(" {json} " AS TEXT) AS JSON) ELSE (" {self.query()} ") END")
    }

    pub fn remember(&self, shape: &Shape) {
        self.latest.lock().clone_from(shape);
    }

    /// By itself, for when the log cannot be read.
    pub async fn read(&self, db: &Pool) -> Result<Shape, DbErr> {
        let json = sql!("SELECT CAST(" {self.expression()} " AS TEXT)").one::<String>(db).await?;
        parsed(&json.unwrap_or_default())
    }

    /// A catalog's row has a new `xmin` after each change, and keeps it through a vacuum. None of this locks a table.
    /// A foreign key shows in its triggers. `pg_class` is asked for one row at a time, since for a list the planner would scan all of it.
    fn query(&self) -> Sql {
        let moment = moment();
        sql!(
            "WITH RECURSIVE family (oid) AS (
                SELECT CAST(to_regclass(name) AS oid) FROM json_array_elements_text(CAST(CAST(" {&self.tables} " AS TEXT) AS JSON)) AS name
                UNION SELECT unnest(ARRAY(SELECT oid FROM pg_class WHERE relname = CAST(label AS name)))
                    FROM json_array_elements_text(CAST(CAST(" {&self.missing} " AS TEXT) AS JSON)) AS label
                UNION SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = family.oid),
            given AS MATERIALIZED (SELECT ARRAY(SELECT oid FROM family WHERE oid IS NOT NULL) AS tables, CAST(" {&self.prefix} " AS TEXT) AS prefix),
            own AS MATERIALIZED (SELECT n.oid AS relnamespace, wanted,
                    (SELECT oid FROM pg_class WHERE relname = CAST(prefix || suffix AS name) AND relnamespace = n.oid) AS oid
                FROM given, (VALUES ('_changes', 'INSERT'), ('_heartbeat', 'SELECT'), ('_skipped', 'UPDATE'), ('_site', NULL)) AS it (suffix, wanted)
                JOIN pg_namespace n ON nspname = '{INTERNAL_SCHEMA}'),
            triggers AS (SELECT xmin, tgfoid, starts_with(tgname, prefix) AS is_own FROM given, pg_trigger WHERE tgrelid = ANY (tables)),
            functions AS (SELECT proowner FROM pg_proc WHERE oid = ANY (ARRAY(SELECT tgfoid FROM triggers WHERE is_own))),
            rules AS (SELECT xmin, oid FROM given, pg_rewrite WHERE ev_class = ANY (tables)),
            marks (mark) AS (
                SELECT (SELECT xmin FROM pg_class WHERE oid = family.oid) FROM family
                UNION ALL SELECT xmin FROM given, pg_attribute WHERE attrelid = ANY (tables) AND attnum > 0
                UNION ALL SELECT xmin FROM given, pg_index WHERE indrelid = ANY (tables) AND indisunique
                UNION ALL SELECT xmin FROM given, pg_policy WHERE polrelid = ANY (tables)
                UNION ALL SELECT xmin FROM rules
                UNION ALL SELECT xmin FROM pg_proc WHERE oid = ANY (ARRAY(SELECT refobjid FROM pg_depend
                    WHERE classid = CAST('pg_rewrite' AS regclass) AND objid = ANY (ARRAY(SELECT oid FROM rules))))
                UNION ALL SELECT xmin FROM pg_proc WHERE oid = ANY (ARRAY(SELECT tgfoid FROM triggers))
                UNION ALL SELECT xmin FROM triggers UNION ALL SELECT xmin FROM pg_enum)
            SELECT json_build_object('moment', {moment},
                'marks', concat_ws(' ', (SELECT concat(count(mark), ' ', sum(CAST(CAST(mark AS TEXT) AS BIGINT))) FROM marks),
                    (SELECT sum(CAST(oid AS BIGINT)) FROM (TABLE family UNION ALL SELECT oid FROM own) AS it)),
                'triggers_have_rights', NOT EXISTS (SELECT FROM own, (SELECT DISTINCT proowner FROM functions) AS it
                    WHERE own.oid IS NOT NULL AND NOT (has_schema_privilege(proowner, relnamespace, 'USAGE') AND has_table_privilege(proowner, own.oid, wanted))))"
        )
    }
}

fn moment() -> String {
    format!("concat({}, ' ', pg_current_snapshot())", server_name(BACKEND))
}
