//! What each database's module must do for its tables to be followed.

use freshet_cache::{Cache, Catalog, Options, Pool, sql::Sql};
use sea_orm::{DbErr, prelude::async_trait::async_trait};

use super::{plan::Plan, settings::SourceSettings, site::Site, vetting::Vetting};
use crate::structure::Dialect;

#[async_trait]
pub trait Following: Dialect {
    /// Starts a cache whose source reports the plan's tables.
    async fn start(
        &self,
        catalog: &Catalog,
        options: Options,
        plan: Plan,
        vetting: Vetting,
        settings: &SourceSettings,
    ) -> anyhow::Result<Cache>;

    /// `None` if the instances share nothing, or nothing has been installed.
    async fn installed_site(&self, db: &Pool) -> Result<Option<Site>, DbErr>;

    /// The statements that are needed for the plan's tables to be followed, each a transaction of its own.
    async fn installing_script(&self, db: &Pool, plan: &Plan) -> Result<Vec<String>, DbErr>;

    async fn uninstalling_script(&self, db: &Pool) -> Result<Vec<String>, DbErr>;

    /// Whether a script must run in the transaction of the migration lock, which shuts out other writers.
    fn runs_scripts_under_lock(&self) -> bool {
        false
    }

    /// Goes before a statement, and has it give up soon on a lock.
    fn impatience(&self) -> String;

    /// What the database's own client must run before a printed script, and after it.
    fn script_frame(&self) -> (String, &'static str);

    /// The rights that installing takes, as a remedy.
    fn rights_to_install(&self) -> String;

    /// Selects a statement that removes each trigger whose name starts so.
    fn trigger_removals_query(&self, prefix: &str) -> Sql;

    /// Selects the names of those of these tables that exist.
    fn existing_tables_query(&self, names: &[&str]) -> Sql;

    async fn sees_every_trigger(&self, _db: &Pool) -> Result<bool, DbErr> {
        Ok(true)
    }
}
