//! Learns what another application has written, in the way that disturbs each database least.
//!
//! | module | follows | keeps in the application's schema |
//! | --- | --- | --- |
//! | `postgres` | triggers that only append | the triggers |
//! | `mysql` | the binary log | nothing |
//! | `sqlite` | `PRAGMA data_version` | nothing |
//!
//! `plan` says what they must report, `site` is the row in which instances agree on an epoch, and `vetting`
//! keeps anything from being cached for tables that are no longer what the model takes them for.

mod mysql;
mod plan;
mod postgres;
mod site;
mod sqlite;
mod vetting;

use std::sync::Arc;

use anyhow::Result;
use freshet_cache::{Cache, Catalog, Options, Pool};
use sea_orm::{ConnectionTrait, DbBackend, DbErr};

use crate::database::{Database, DatabaseUrl};
pub use plan::{Plan, report_retypings};
use site::Site;
pub use vetting::Vetting;

/// Past this many rows, a transaction counts as having changed their whole table.
const ROWS_PER_TRANSACTION: usize = 2000;

/// What a running server's sources need besides their plan.
#[derive(Clone)]
pub struct Setting {
    pub db: Arc<Database>,
    pub url: Arc<DatabaseUrl>,
    /// The command that installs what is missing.
    pub migrating_command: String,
    /// Whether triggers that a migration has outdated may be put right.
    pub may_repair: bool,
    /// The process has served no other model.
    pub is_first: bool,
}

pub async fn start(
    catalog: &Catalog,
    options: Options,
    plan: Plan,
    vetting: Vetting,
    setting: &Setting,
) -> Result<Cache> {
    let pool = setting.db.pool().clone();
    Ok(match pool.get_database_backend() {
        DbBackend::Postgres => {
            let source = postgres::Triggers::new(plan, vetting, setting.clone()).await?;
            Cache::following(catalog, pool, options, Arc::new(source)).await?
        }
        DbBackend::MySql => {
            let source = mysql::BinaryLog::new(plan, vetting, setting.clone()).await?;
            Cache::following(catalog, pool, options, Arc::new(source)).await?
        }
        _ => {
            let source = sqlite::DataVersion::new(vetting, setting);
            Cache::alone(catalog, pool, options, Arc::new(source))?
        }
    })
}

/// The statements that are needed for the plan's tables to be followed, each a transaction of its own.
pub async fn installing_script(db: &Pool, plan: &Plan) -> Result<Vec<String>, DbErr> {
    match db.get_database_backend() {
        DbBackend::Postgres => postgres::installing_script(db, plan).await,
        DbBackend::MySql => mysql::installing_script(db).await,
        _ => Ok(Vec::new()),
    }
}

pub async fn uninstalling_script(db: &Pool) -> Result<Vec<String>, DbErr> {
    match db.get_database_backend() {
        DbBackend::Postgres => postgres::uninstalling_script(db).await,
        DbBackend::MySql => mysql::uninstalling_script(db).await,
        _ => Ok(Vec::new()),
    }
}

/// The epoch, and the address of its Redis. `None` if the instances share nothing.
pub async fn shared_epoch(db: &Pool) -> Result<Option<(i64, String)>, DbErr> {
    match installed_site(db).await? {
        Some(site) => site.epoch(db).await,
        None => Ok(None),
    }
}

/// Abandons all that the instances share.
pub async fn reset(db: &Pool) -> Result<(), DbErr> {
    match installed_site(db).await? {
        Some(site) => db.execute_unprepared(&site.resetting()).await.map(drop),
        None => Ok(()),
    }
}

pub async fn is_installed(db: &Pool) -> Result<bool, DbErr> {
    Ok(installed_site(db).await?.is_some())
}

async fn installed_site(db: &Pool) -> Result<Option<Site>, DbErr> {
    match db.get_database_backend() {
        DbBackend::Postgres => postgres::installed_site(db).await,
        DbBackend::MySql => mysql::installed_site(db).await,
        _ => Ok(None),
    }
}
