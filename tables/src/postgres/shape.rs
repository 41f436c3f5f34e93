//! A number that is another whenever a followed table changes without its trigger running: by `ALTER TABLE`
//! or `TRUNCATE`, or by a partition coming or going. So it is when a served view is defined anew.

use freshet_cache::{Pool, sql, sql::Sql};
use parking_lot::Mutex;
use sea_orm::DbErr;
use xxhash_rust::xxh3::xxh3_64;

use super::objects::{Objects, qualified};
use crate::{follow::Plan, own_names::INTERNAL_SCHEMA};

pub struct Shapes {
    tables: String,
    /// The names of the views, and of the tables that the database lacks.
    missing: String,
    prefix: String,
    /// With the server and the snapshot that were seen just before it was taken.
    latest: Mutex<Option<(String, Shape)>>,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub number: u64,
    /// Otherwise the triggers fail no write, and leave no trace of one either.
    pub triggers_have_rights: bool,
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

    /// While `moment` is the same, nothing has committed. So an idle database is not asked at all.
    pub async fn at(&self, db: &Pool, moment: Option<String>) -> Result<Shape, DbErr> {
        let latest = self.latest.lock().clone();
        if let Some((_, shape)) = latest.filter(|(it, _)| Some(it) == moment.as_ref()) {
            return Ok(shape);
        }
        let (marks, triggers_have_rights): (String, _) =
            self.marks_query().one(db).await?.unwrap_or_default();
        let number = xxh3_64(marks.as_bytes());
        let shape = Shape { number, triggers_have_rights };
        *self.latest.lock() = moment.map(|moment| (moment, shape));
        Ok(shape)
    }

    /// A catalog's row has a new `xmin` after each change, and keeps it through a vacuum. None of this locks a table.
    fn marks_query(&self) -> Sql {
        sql!(
            "WITH RECURSIVE family (oid) AS (
                SELECT CAST(to_regclass(name) AS oid) FROM json_array_elements_text(CAST(CAST(" {&self.tables} " AS TEXT) AS JSON)) AS name
                UNION SELECT oid FROM pg_class WHERE relname = ANY (CAST(ARRAY(SELECT json_array_elements_text(CAST(CAST(" {&self.missing} " AS TEXT) AS JSON))) AS name[]))
                UNION SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = family.oid),
            given AS MATERIALIZED (SELECT ARRAY(SELECT oid FROM family WHERE oid IS NOT NULL) AS tables, CAST(" {&self.prefix} " AS TEXT) AS prefix),
            own AS (SELECT c.oid, relnamespace, wanted
                FROM given, (VALUES ('_changes', 'INSERT'), ('_heartbeat', 'SELECT'), ('_skipped', 'UPDATE'), ('_site', NULL)) AS it (suffix, wanted)
                JOIN pg_namespace n ON nspname = '{INTERNAL_SCHEMA}' JOIN pg_class c ON relnamespace = n.oid
                WHERE relname = CAST(prefix || suffix AS name)),
            triggers AS (SELECT xmin, tgfoid FROM given, pg_trigger WHERE tgrelid = ANY (tables) AND starts_with(tgname, prefix)),
            functions AS (SELECT xmin, proowner FROM pg_proc WHERE oid = ANY (ARRAY(SELECT tgfoid FROM triggers))),
            rules AS (SELECT xmin, oid FROM given, pg_rewrite WHERE ev_class = ANY (tables)),
            marks (mark) AS (
                SELECT xmin FROM given, pg_class WHERE oid = ANY (tables)
                UNION ALL SELECT xmin FROM given, pg_attribute WHERE attrelid = ANY (tables) AND attnum > 0
                UNION ALL SELECT xmin FROM given, pg_index WHERE indrelid = ANY (tables) AND indisunique
                UNION ALL SELECT xmin FROM given, pg_policy WHERE polrelid = ANY (tables)
                UNION ALL SELECT xmin FROM rules
                UNION ALL SELECT xmin FROM pg_proc WHERE oid = ANY (ARRAY(SELECT refobjid FROM pg_depend
                    WHERE classid = CAST('pg_rewrite' AS regclass) AND objid = ANY (ARRAY(SELECT oid FROM rules))))
                UNION ALL SELECT xmin FROM triggers UNION ALL SELECT xmin FROM functions UNION ALL SELECT xmin FROM pg_enum)
            SELECT concat_ws(' ', (SELECT concat(count(*), ' ', sum(CAST(CAST(mark AS TEXT) AS BIGINT))) FROM marks),
                    (SELECT sum(CAST(oid AS BIGINT)) FROM (TABLE family UNION ALL SELECT oid FROM own) AS it)),
                NOT EXISTS (SELECT FROM own, (SELECT DISTINCT proowner FROM functions) AS it
                    WHERE NOT (has_schema_privilege(proowner, relnamespace, 'USAGE') AND has_table_privilege(proowner, own.oid, wanted)))"
        )
    }
}
