//! SQLite, which is followed by its `data_version`, and has nothing installed.
//!
//! `catalog` reads the tables and `views` what those read. `types` says how their columns are served, and `source` tells of commits.
//! `writing` has what mutations need.

mod catalog;
mod source;
mod types;
mod views;
mod writing;

use std::{collections::BTreeMap, sync::Arc};

use freshet_cache::{Cache, Catalog, Options, Pool, sql, sql::Sql};
use sea_orm::{DbErr, prelude::async_trait::async_trait};

use crate::{
    follow::{Following, Plan, Site, SourceSettings, Vetting},
    structure::{CatalogQueries, Definition, Dialect, Table},
};
use source::DataVersion;

pub struct Sqlite;

#[async_trait]
impl Dialect for Sqlite {
    fn catalog(&self) -> CatalogQueries {
        catalog::QUERIES
    }

    async fn complete(&self, db: &Pool, table: &mut Table) -> Result<(), DbErr> {
        catalog::complete(db, table).await
    }

    async fn views(
        &self,
        db: &Pool,
        tables: &[Table],
    ) -> Result<BTreeMap<String, Definition>, DbErr> {
        views::definitions(db, tables).await
    }

    fn length_of(&self, _: bool) -> &'static str {
        "octet_length({})"
    }
}

#[async_trait]
impl Following for Sqlite {
    async fn start(
        &self,
        catalog: &Catalog,
        options: Options,
        _: Plan,
        vetting: Vetting,
        settings: &SourceSettings,
    ) -> anyhow::Result<Cache> {
        let source = DataVersion::new(vetting, settings);
        Ok(Cache::alone(catalog, settings.db.pool().clone(), options, Arc::new(source))?)
    }

    async fn installed_site(&self, _: &Pool) -> Result<Option<Site>, DbErr> {
        Ok(None)
    }

    async fn installing_script(&self, _: &Pool, _: &Plan) -> Result<Vec<String>, DbErr> {
        Ok(Vec::new())
    }

    async fn uninstalling_script(&self, _: &Pool) -> Result<Vec<String>, DbErr> {
        Ok(Vec::new())
    }

    fn runs_scripts_under_lock(&self) -> bool {
        true
    }

    fn impatience(&self) -> String {
        String::new()
    }

    fn script_frame(&self) -> (String, &'static str) {
        ("BEGIN IMMEDIATE;\n".to_owned(), "COMMIT;\n")
    }

    fn rights_to_install(&self) -> String {
        "it must be able to write the file".to_owned()
    }

    fn trigger_removals_query(&self, prefix: &str) -> Sql {
        sql!(
            "SELECT 'DROP TRIGGER ' || name FROM sqlite_master \
             WHERE type = 'trigger' AND INSTR(name, " {prefix} ") = 1"
        )
    }

    fn existing_tables_query(&self, names: &[&str]) -> Sql {
        let names = Sql::tuple(names.iter().copied());
        sql!("SELECT name FROM sqlite_master WHERE type = 'table' AND name IN " {names})
    }
}
