//! `freshet migrate`, `check` and `reset-cache`.

use anyhow::{Context, Result, ensure};
use clap::{Args, builder::BoolishValueParser};
use freshet_cache::{Audit, Catalog, Redis};

use super::{Storage, advice, help, wait_for_instances};
use crate::{
    cached::Cached,
    calendar::Calendar,
    database::Database,
    domain::{
        counts::{self, Fault},
        published_tally,
    },
    tables::follow,
};

const FAULTS_SHOWN: usize = 50;

#[derive(Args)]
pub struct Check {
    /// Mend what is found
    #[arg(long, env = "FRESHET_REPAIR", value_parser = BoolishValueParser::new())]
    repair: bool,

    /// The instances' Redis [default: the address that they have recorded, without a password]
    #[arg(long, env = "FRESHET_REDIS_URL", hide_env_values = true, value_name = "URL")]
    redis_url: Option<String>,

    /// The instances' time zone
    #[arg(long, env = "FRESHET_TIME_ZONE", default_value = "UTC", value_name = "NAME", help_heading = help::COMMUNITY)]
    time_zone: Calendar,
}

pub async fn migrate(storage: &Storage) -> Result<()> {
    storage.migrate().await?;
    wait_for_instances().await;
    Ok(())
}

pub async fn reset_cache(storage: &Storage) -> Result<()> {
    let db = storage.open().await?;
    published_tally::mend(db.pool()).await?;
    Cached::catalog().reset(&db.pool().connection()).await?;
    wait_for_instances().await;
    Ok(())
}

impl Check {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let (db, (catalog, _)) = (storage.open().await?, Cached::declare(&self.time_zone, 1));
        let cache = self.audit(&catalog, &db).await?;
        let stored = counts::audit(&db).await?;

        let faults = cache
            .stale
            .iter()
            .map(|entry| format!("stale in the cache: {entry}"))
            .chain(stored.iter().map(ToString::to_string));
        faults.take(FAULTS_SHOWN).for_each(|fault| println!("{fault}"));
        let found = cache.stale.len() + stored.len();
        println!(
            "Compared {} cached rows and lists, the counts and the search index: {found} wrong.",
            cache.compared
        );
        if found == 0 {
            return Ok(());
        }
        ensure!(self.repair, "{found} wrong; run `{}`", self.repairing(storage));
        for fault in &stored {
            fault.mend(&db).await?;
        }
        // No change of an article tells the cache of these.
        let is_unseen =
            |it: &Fault| matches!(it, Fault::PublishedTally | Fault::SearchIndex { .. });
        if !cache.stale.is_empty() || stored.iter().any(is_unseen) {
            catalog.reset(&db.pool().connection()).await?;
        }
        wait_for_instances().await;
        println!("Mended them.");
        Ok(())
    }

    /// For tables of which Freshet keeps nothing but the cache.
    pub async fn run_on_cache(
        self,
        storage: &Storage,
        catalog: &Catalog,
        db: &Database,
    ) -> Result<()> {
        let Some(Audit { compared, stale, .. }) = self.audit_guest(catalog, db).await? else {
            println!(
                "No running server shares a cache of them in that Redis, so none was compared."
            );
            return Ok(());
        };
        stale.iter().take(FAULTS_SHOWN).for_each(|entry| println!("stale in the cache: {entry}"));
        println!("Compared {compared} cached rows and lists: {} wrong.", stale.len());
        if !stale.is_empty() {
            ensure!(self.repair, "{} wrong; run `{}`", stale.len(), self.repairing(storage));
            follow::reset(db.pool()).await?;
            wait_for_instances().await;
            println!("Mended them.");
        }
        Ok(())
    }

    fn repairing(&self, storage: &Storage) -> String {
        let redis = self.redis_url.as_deref().map(|url| advice::flag("redis-url", url));
        let zone = self.time_zone.zone().iana_name().filter(|name| *name != "UTC");
        let zone = zone.map(|name| advice::flag("time-zone", name));
        storage.command("check --repair") + &String::from_iter(redis.into_iter().chain(zone))
    }

    async fn audit_guest(&self, catalog: &Catalog, db: &Database) -> Result<Option<Audit>> {
        let url = self.redis_url.as_deref();
        let epoch = follow::shared_epoch(db.pool()).await?;
        let Some(epoch) = epoch.filter(|_| !url.is_some_and(|it| it.eq_ignore_ascii_case("off")))
        else {
            return Ok(None);
        };
        let checked =
            catalog.check_guest(db.pool().clone(), url.map(Redis::open).transpose()?, epoch);
        checked.await.context("give the instances' --redis-url (or `off`)")
    }

    async fn audit(&self, catalog: &Catalog, db: &Database) -> Result<Audit> {
        match self.redis_url.as_deref() {
            Some(off) if off.eq_ignore_ascii_case("off") => Ok(Audit::default()),
            url => {
                let checked =
                    catalog.check(db.pool().connection(), url.map(Redis::open).transpose()?).await;
                checked.context("give the instances' --redis-url (or `off`) and --time-zone")
            }
        }
    }
}
