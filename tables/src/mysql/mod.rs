//! MySQL and MariaDB, which are followed by their binary log. No trigger there is harmless: any that runs after an
//! update changes the insert id that the writer's driver reports.
//!
//! - `catalog` reads the tables and `views` what those read, and `types` says how their columns are served.
//! - `writing` has what mutations need.
//! - `server` asks about the log, and `address` and `stream` read it.
//! - `events`, `statements` and `keys` say what it means, given the `layout` of the tables.
//! - `source` reports that to the drain.

mod address;
mod catalog;
mod events;
mod keys;
mod layout;
mod position;
mod server;
mod source;
mod statements;
mod stream;
mod types;
mod views;
mod writing;

use std::{collections::BTreeMap, sync::Arc};

use freshet_cache::{Cache, Catalog, Options, Pool, sql, sql::Sql};
use freshet_host::Failure;
use sea_orm::{DbErr, prelude::async_trait::async_trait};

use crate::{
    follow::{Following, Plan, Site, SourceSettings, Vetting},
    own_names::INTERNAL_SCHEMA,
    structure::{CatalogQueries, Definition, Dialect, Table},
};
use server::{database_name, site_of};
use source::BinaryLog;

/// Its least is a second.
const IMPATIENCE: &str = "SET SESSION lock_wait_timeout = 1;";

pub struct MySql;

#[async_trait]
impl Dialect for MySql {
    fn catalog(&self) -> CatalogQueries {
        catalog::QUERIES
    }

    async fn views(
        &self,
        db: &Pool,
        tables: &[Table],
    ) -> Result<BTreeMap<String, Definition>, DbErr> {
        views::definitions(db, tables).await
    }

    fn length_of(&self, _: bool) -> &'static str {
        "CAST(LENGTH({}) AS SIGNED)"
    }

    fn null_text(&self) -> &'static str {
        "CAST(NULL AS CHAR)"
    }
}

#[async_trait]
impl Following for MySql {
    async fn start(
        &self,
        catalog: &Catalog,
        options: Options,
        plan: Plan,
        vetting: Vetting,
        settings: &SourceSettings,
    ) -> anyhow::Result<Cache> {
        let source = BinaryLog::new(plan, vetting, settings.clone()).await?;
        Ok(Cache::following(catalog, settings.db.pool().clone(), options, Arc::new(source)).await?)
    }

    async fn installed_site(&self, db: &Pool) -> Result<Option<Site>, DbErr> {
        let site = site_of(db).await?;
        match site.epoch(db).await {
            Err(error) if Failure::of(&error).is_missing_or_denied() => Ok(None),
            epoch => Ok(epoch?.map(|_| site)),
        }
    }

    /// The second row is only there to be written.
    async fn installing_script(&self, db: &Pool, _: &Plan) -> Result<Vec<String>, DbErr> {
        if self.installed_site(db).await?.is_some() {
            return Ok(Vec::new());
        }
        let site = site_of(db).await?;
        let (table, columns) = (&site.table, Site::columns("LONGTEXT"));
        Ok(vec![
            format!("CREATE DATABASE IF NOT EXISTS {INTERNAL_SCHEMA}"),
            format!(
                "CREATE TABLE IF NOT EXISTS {table} (id INTEGER PRIMARY KEY, {columns}) ENGINE = InnoDB CHARACTER SET utf8mb4"
            ),
            format!("INSERT IGNORE INTO {table} (id) VALUES (1), (2)"),
        ])
    }

    /// The database stays, since it may hold the tables of sites that this user cannot see.
    async fn uninstalling_script(&self, db: &Pool) -> Result<Vec<String>, DbErr> {
        Ok(Vec::from_iter(
            self.installed_site(db).await?.map(|site| format!("DROP TABLE {}", site.table)),
        ))
    }

    /// MySQL shows a trigger only to those who may drop it. Unlike its catalog, `SHOW GRANTS` has what roles give.
    async fn sees_every_trigger(&self, db: &Pool) -> Result<bool, DbErr> {
        let name = database_name(db).await?;
        let scopes = ["*.* ".to_owned(), format!("`{name}`.* ")];
        let suffices = |grant: &String| {
            let grant = grant.replace('\\', "").replace('"', "`");
            grant.split_once(" ON ").is_some_and(|(rights, scope)| {
                (rights.contains("ALL PRIVILEGES") || rights.contains("TRIGGER"))
                    && scopes.iter().any(|it| scope.starts_with(it))
            })
        };
        Ok(Sql::text("SHOW GRANTS").all::<String>(db).await?.iter().any(suffices))
    }

    fn impatience(&self) -> String {
        format!("{IMPATIENCE} ")
    }

    fn script_frame(&self) -> (String, &'static str) {
        (format!("SET NAMES utf8mb4;\n{IMPATIENCE}\n"), "")
    }

    fn rights_to_install(&self) -> String {
        format!("grant it CREATE, SELECT, INSERT, UPDATE and DROP on {INTERNAL_SCHEMA}.*")
    }

    fn trigger_removals_query(&self, prefix: &str) -> Sql {
        sql!(
            "SELECT CAST(CONCAT('DROP TRIGGER ', trigger_name) AS CHAR) FROM information_schema.triggers \
             WHERE event_object_schema = DATABASE() AND INSTR(trigger_name, " {prefix} ") = 1"
        )
    }

    fn existing_tables_query(&self, names: &[&str]) -> Sql {
        sql!(
            "SELECT CAST(table_name AS CHAR) FROM information_schema.tables \
             WHERE table_schema = DATABASE() AND table_name IN " {Sql::tuple(names.iter().copied())}
        )
    }
}
