//! PostgreSQL, which is followed by triggers that only ever append.
//!
//! - `catalog` reads its tables and `views` what those read, and `types` says how their columns are served.
//! - `writing` has what mutations need.
//! - `objects` names what a site keeps in Freshet's schema, `script` installs it, and `rights` says who may use it.
//! - `trigger` is what runs in the application's transactions, and `log` what instances do with its rows.
//! - `shape` notices the changes for which no trigger runs, and `source` reports to the drain.

mod catalog;
mod log;
mod objects;
mod rights;
mod script;
mod shape;
mod source;
mod trigger;
mod types;
mod views;
mod writing;

use std::{collections::BTreeMap, sync::Arc};

use freshet_cache::{Cache, Catalog, Options, Pool, sql, sql::Sql};
use sea_orm::{DbErr, prelude::async_trait::async_trait};

use crate::{
    follow::{Following, Plan, Site, SourceSettings, Vetting},
    own_names::INTERNAL_SCHEMA,
    structure::{CatalogQueries, Definition, Dialect, Table},
};
use objects::Objects;
use script::{Installed, Work};
use source::Triggers;

/// How long installing may hold up the writers of a table.
const LOCK_MILLISECONDS: u32 = 200;

pub struct Postgres;

#[async_trait]
impl Dialect for Postgres {
    fn catalog(&self) -> CatalogQueries {
        catalog::QUERIES
    }

    async fn views(&self, db: &Pool, _: &[Table]) -> Result<BTreeMap<String, Definition>, DbErr> {
        views::definitions(db).await
    }

    fn length_of(&self, is_bytes: bool) -> &'static str {
        match is_bytes {
            true => "CAST(octet_length({}) AS BIGINT)",
            false => "CAST(octet_length(CAST({} AS TEXT)) AS BIGINT)",
        }
    }
}

#[async_trait]
impl Following for Postgres {
    async fn start(
        &self,
        catalog: &Catalog,
        options: Options,
        plan: Plan,
        vetting: Vetting,
        settings: &SourceSettings,
    ) -> anyhow::Result<Cache> {
        let source = Triggers::new(plan, vetting, settings.clone()).await?;
        Ok(Cache::following(catalog, settings.db.pool().clone(), options, Arc::new(source)).await?)
    }

    async fn installed_site(&self, db: &Pool) -> Result<Option<Site>, DbErr> {
        let objects = Objects::of(db).await?;
        Ok(script::relations(db, &objects)
            .await?
            .contains(&objects.site.table)
            .then_some(objects.site))
    }

    async fn installing_script(&self, db: &Pool, plan: &Plan) -> Result<Vec<String>, DbErr> {
        let objects = Objects::of(db).await?;
        let Work { additions, repairs, removals } =
            Installed::read(db, &objects).await?.work_for(&objects, plan);
        let mut script = [removals, additions, repairs].concat();
        if !script.is_empty() {
            // The claim keeps the running servers of an older file from putting their own triggers back.
            script.extend([rights::granting(&objects), objects.site.claiming(plan)]);
        }
        Ok(script)
    }

    async fn uninstalling_script(&self, db: &Pool) -> Result<Vec<String>, DbErr> {
        let objects = Objects::of(db).await?;
        Ok(Installed::read(db, &objects).await?.removal(&objects))
    }

    fn impatience(&self) -> String {
        script::impatience(LOCK_MILLISECONDS)
    }

    fn script_frame(&self) -> (String, &'static str) {
        (format!("SET lock_timeout = {LOCK_MILLISECONDS};\n"), "")
    }

    fn rights_to_install(&self) -> String {
        format!(
            "it must own the served tables or be a member of their owner, and have CREATE on the database, \
             or on the schema {INTERNAL_SCHEMA} if that exists"
        )
    }

    fn trigger_removals_query(&self, prefix: &str) -> Sql {
        sql!(
            "SELECT format('DROP FUNCTION %I() CASCADE', proname) FROM pg_proc \
             WHERE starts_with(proname, " {prefix} ") AND pg_function_is_visible(oid)"
        )
    }

    fn existing_tables_query(&self, names: &[&str]) -> Sql {
        sql!(
            "SELECT CAST(relname AS TEXT) FROM pg_class \
             WHERE relname IN " {Sql::tuple(names.iter().copied())} " AND pg_table_is_visible(oid)"
        )
    }
}
