//! Compares what a site has installed with what its plan needs.

use std::collections::BTreeMap;

use freshet_cache::{Pool, sql, sql::Sql};
use sea_orm::DbErr;

use super::{
    objects::{Objects, qualified},
    trigger,
};
use crate::{
    follow::{Plan, Site},
    own_names::INTERNAL_SCHEMA,
};

/// Unlogged sequences came with it.
const VERSION_15: i32 = 150_000;

pub struct Installed {
    has_schema: bool,
    version: i32,
    /// The site's tables and sequences, with their schema.
    relations: Vec<String>,
    /// The body of each, by name.
    functions: BTreeMap<String, String>,
    triggers: Vec<Trigger>,
}

struct Trigger {
    /// As [`qualified`] writes it.
    table: String,
    function: String,
    /// It is on a partition, and comes and goes with that of the parent.
    is_inherited: bool,
    /// Logical replication and restores write with ordinary triggers turned off.
    always_fires: bool,
}

/// Statements, each a transaction of its own.
#[derive(Default)]
pub struct Work {
    /// Those that add something.
    pub additions: Vec<String>,
    /// Those that only put right what is there. A server that runs no others cannot get in a restore's way.
    pub repairs: Vec<String>,
    /// Those that remove what is not needed. A renamed table's trigger may be in the way of its successor's.
    pub removals: Vec<String>,
}

impl Installed {
    pub async fn read(db: &Pool, objects: &Objects) -> Result<Self, DbErr> {
        let (schema, prefix) = (&own_schema(), &objects.prefix);
        let server = sql!(
            "SELECT " {schema} " IS NOT NULL, CAST(current_setting('server_version_num') AS INTEGER)"
        );
        let functions = sql!(
            "SELECT CAST(proname AS TEXT), prosrc FROM pg_proc \
             WHERE pronamespace = " {schema} " AND starts_with(proname, " {prefix} ")"
        );
        let triggers = sql!(
            r#"SELECT format('"%s"."%s"', replace(nspname, '"', '""'), replace(relname, '"', '""')),
                 CAST(tgname AS TEXT), tgparentid <> 0, tgenabled = 'A'
               FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid JOIN pg_namespace n ON n.oid = relnamespace
               WHERE starts_with(tgname, "# {prefix} ")"
        );
        let trigger = |(table, function, is_inherited, always_fires)| Trigger {
            table,
            function,
            is_inherited,
            always_fires,
        };
        let (has_schema, version) = server.one(db).await?.unwrap_or_default();
        Ok(Self {
            has_schema,
            version,
            relations: relations(db, objects).await?,
            functions: functions.all(db).await?.into_iter().collect(),
            triggers: triggers.all(db).await?.into_iter().map(trigger).collect(),
        })
    }

    fn has(&self, relation: &String) -> bool {
        self.relations.contains(relation)
    }

    pub fn work_for(mut self, objects: &Objects, plan: &Plan) -> Work {
        let mut work = Work::default();
        let relations = self.missing_relations(objects);
        if !relations.is_empty() {
            // A transaction that is open may have left no trace. Making a trigger waits for it.
            work.additions =
                std::mem::take(&mut self.functions).keys().map(|it| dropping(it)).collect();
            work.additions.extend(relations);
            self.triggers.clear();
        }

        for watched in &plan.tables {
            let (table, function) = (qualified(watched.table), objects.function_for(watched.table));
            let body = trigger::body(objects, watched);
            // It runs with its owner's rights, so that the application's writers need none on the log.
            let defining = format!(
                "CREATE OR REPLACE FUNCTION {INTERNAL_SCHEMA}.{function}() RETURNS trigger LANGUAGE plpgsql \
                 SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS '{}'",
                body.replace('\'', "''")
            );
            match self.functions.remove(&function) {
                Some(installed) if installed == body => {}
                Some(_) => work.repairs.push(defining),
                None => work.additions.push(defining),
            }

            let enabling =
                |table: &str| format!("ALTER TABLE {table} ENABLE ALWAYS TRIGGER {function}");
            let is_its_own =
                |it: &Trigger| it.table == table && it.function == function && !it.is_inherited;
            let place = self.triggers.iter().position(is_its_own);
            if let Some(present) = &place.map(|at| self.triggers.swap_remove(at)) {
                let partitions =
                    self.triggers.iter().filter(|it| it.is_inherited && it.function == function);
                let lapsed = partitions.chain([present]).filter(|it| !it.always_fires);
                work.repairs.extend(lapsed.map(|it| enabling(&it.table)));
                continue;
            }
            work.additions.push(format!(
                "CREATE TRIGGER {function} AFTER INSERT OR UPDATE OR DELETE ON {table} FOR EACH ROW \
                 EXECUTE FUNCTION {INTERNAL_SCHEMA}.{function}(); {}",
                enabling(&table)
            ));
        }

        let strays = self.triggers.iter().filter(|it| !it.is_inherited);
        work.removals
            .extend(strays.map(|it| format!("DROP TRIGGER {} ON {}", it.function, it.table)));
        work.removals.extend(self.functions.keys().map(|it| dropping(it)));
        work
    }

    /// The schema goes with its last site.
    pub fn removal(&self, objects: &Objects) -> Vec<String> {
        let Objects { log, heartbeat, skipped, site, .. } = objects;
        let mut script: Vec<_> = self.functions.keys().map(|it| dropping(it)).collect();
        if !self.relations.is_empty() {
            script.push(format!(
                "DROP TABLE IF EXISTS {}, {log}; DROP SEQUENCE IF EXISTS {heartbeat}, {skipped}",
                site.table
            ));
        }
        script.extend(self.has_schema.then(|| format!(
            "DO $$ BEGIN DROP SCHEMA {INTERNAL_SCHEMA}; \
             EXCEPTION WHEN dependent_objects_still_exist OR insufficient_privilege THEN NULL; END $$"
        )));
        script
    }

    /// No publication carries an unlogged table. No key keeps a dump's rows from being loaded.
    fn missing_relations(&self, objects: &Objects) -> Vec<String> {
        let Objects { log, heartbeat, skipped, site, .. } = objects;
        let sequence = if self.version >= VERSION_15 { "UNLOGGED SEQUENCE" } else { "SEQUENCE" };
        let wanted = [
            // To give its empty pages back, a vacuum would lock it.
            (
                log,
                format!(
                    "UNLOGGED TABLE {log} (source BIGINT, seen TEXT[]) WITH (vacuum_truncate = false)"
                ),
            ),
            (heartbeat, format!("{sequence} {heartbeat}")),
            (skipped, format!("{sequence} {skipped}")),
            (
                &site.table,
                format!(
                    "UNLOGGED TABLE {} (id INTEGER DEFAULT 1, {})",
                    site.table,
                    Site::columns("TEXT")
                ),
            ),
        ];
        let missing = wanted.into_iter().filter(|(name, _)| !self.has(name));
        let schema = (!self.has_schema).then(|| format!("SCHEMA {INTERNAL_SCHEMA}"));
        schema
            .into_iter()
            .chain(missing.map(|(_, it)| it))
            .map(|it| format!("CREATE {it}"))
            .collect()
    }
}

/// Its triggers go with it.
fn dropping(function: &str) -> String {
    format!("DROP FUNCTION {INTERNAL_SCHEMA}.{function}() CASCADE")
}

/// The site's tables and sequences, with their schema.
pub async fn relations(db: &Pool, objects: &Objects) -> Result<Vec<String>, DbErr> {
    let query = sql!(
        "SELECT concat('{INTERNAL_SCHEMA}.', relname) FROM pg_class \
         WHERE relnamespace = " {own_schema()} " AND starts_with(relname, " {&objects.prefix} ")"
    );
    query.all(db).await
}

/// Has the statement after it give up on a lock.
pub fn impatience(milliseconds: u32) -> String {
    format!("SET LOCAL lock_timeout = {milliseconds}; ")
}

fn own_schema() -> Sql {
    sql!("(SELECT oid FROM pg_namespace WHERE nspname = '{INTERNAL_SCHEMA}')")
}
