//! The commands for the community.

pub mod accounts;
pub mod content;
pub mod import;
mod opening;

use anyhow::{Context, Result};
use freshet_cache::Audit;
use freshet_community::{
    CommunityFlags,
    audit::{self, Fault},
};
use freshet_host::{Hosting, Launch};

use crate::{
    check::{Check, conclude_repair},
    storage::{Storage, wait_for_instances},
};

pub async fn serve(flags: CommunityFlags, hosting: Hosting, storage: &Storage) -> Result<()> {
    let service = flags.service(storage.images()?)?;
    let launch = Launch {
        url: storage.url()?,
        migrating_command: storage.command("migrate"),
        caches_alone: false,
    };
    service.serve(hosting.start(launch, storage.prepare()).await?).await
}

pub async fn migrate(storage: &Storage) -> Result<()> {
    storage.migrate().await?;
    wait_for_instances().await;
    Ok(())
}

pub async fn reset_cache(storage: &Storage) -> Result<()> {
    audit::reset_cache(&storage.open().await?).await?;
    wait_for_instances().await;
    Ok(())
}

pub async fn check(check: Check, storage: &Storage) -> Result<()> {
    let (db, catalog) = (storage.open().await?, freshet_community::catalog(&check.time_zone));
    let Audit { compared, stale, .. } = match check.is_without_redis() {
        true => Audit::default(),
        false => {
            let checked = catalog.check(db.pool().connection(), check.redis()?).await;
            checked.context("give the instances' --redis-url (or `off`) and --time-zone")?
        }
    };
    let stored = audit::faults(&db).await?;
    let compared = format!("{compared} cached rows and lists, the counts and the search index");
    if check.report(storage, &compared, &stale, stored.iter().map(Fault::to_string).collect())? {
        for fault in &stored {
            fault.mend(&db).await?;
        }
        if !stale.is_empty() || stored.iter().any(Fault::needs_cache_reset) {
            catalog.reset(&db.pool().connection()).await?;
        }
        conclude_repair().await;
    }
    Ok(())
}
