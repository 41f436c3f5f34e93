//! The flags of `freshet check`, and what it reports.

use crate::{
    advice,
    storage::{Storage, wait_for_instances},
};
use anyhow::{Result, ensure};
use clap::{Args, builder::BoolishValueParser};
use freshet_cache::Redis;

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
    #[cfg(feature = "community")]
    #[arg(long, env = "FRESHET_TIME_ZONE", default_value = "UTC", value_name = "NAME", help_heading = crate::headings::COMMUNITY)]
    pub time_zone: freshet_community::Calendar,
}

impl Check {
    pub fn is_without_redis(&self) -> bool {
        self.redis_url.as_ref().is_some_and(|url| url.eq_ignore_ascii_case("off"))
    }

    /// `None` stands for the one that the instances have recorded.
    pub fn redis(&self) -> Result<Option<Redis>> {
        Ok(self.redis_url.as_deref().map(Redis::open).transpose()?)
    }

    /// Prints the faults and what was `compared`. Fails if there are any and they are not to be mended, and otherwise
    /// says whether there are.
    pub fn report(
        &self,
        storage: &Storage,
        compared: &str,
        stale: &[String],
        others: Vec<String>,
    ) -> Result<bool> {
        let found = stale.len() + others.len();
        let faults = stale.iter().map(|entry| format!("stale in the cache: {entry}")).chain(others);
        faults.take(FAULTS_SHOWN).for_each(|fault| println!("{fault}"));
        println!("Compared {compared}: {found} wrong.");
        ensure!(found == 0 || self.repair, "{found} wrong; run `{}`", self.repairing(storage));
        Ok(found > 0)
    }

    fn repairing(&self, storage: &Storage) -> String {
        let mut command = storage.command("check --repair");
        command.extend(self.redis_url.as_deref().map(|url| advice::flag("redis-url", url)));
        #[cfg(feature = "community")]
        command.extend(
            Some(self.time_zone.name())
                .filter(|name| *name != "UTC")
                .map(|name| advice::flag("time-zone", name)),
        );
        command
    }
}

pub async fn conclude_repair() {
    wait_for_instances().await;
    println!("Mended them.");
}
