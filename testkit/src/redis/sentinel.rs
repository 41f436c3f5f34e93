//! A primary and a replica, watched by three sentinels.

use std::collections::HashMap;

use super::node::{Redis, Role};
use super::security::{Security, escape};
use crate::wait::eventually;

const SERVICE: &str = "freshet";

/// Not the stores' password, so that a client that mixes them up fails.
const SENTINEL_PASSWORD: &str = "w@tch&ward";

/// A Redis that Sentinel fails over.
#[derive(Debug)]
pub struct Sentinel {
    sentinels: Vec<Redis>,
    stores: [Redis; 2],
    security: Security,
}

impl Sentinel {
    /// Starts all five processes, and waits until they could agree on a failover.
    pub async fn start(security: &Security) -> Self {
        let primary = Redis::secured(security).await;
        let replica = Redis::secured(security).await;
        replica.replicate(primary.url()).await;

        let mut lines = format!(
            "sentinel monitor {SERVICE} 127.0.0.1 {} 2
             sentinel down-after-milliseconds {SERVICE} 2000
             sentinel failover-timeout {SERVICE} 4000\n",
            primary.port(),
        );
        let mut own_security = security.clone();
        if let Some(password) = security.password {
            lines += &format!("sentinel auth-pass {SERVICE} {password}\n");
            own_security.password = Some(SENTINEL_PASSWORD);
        }
        let mut sentinels = Vec::new();
        for _ in 0..3 {
            sentinels.push(Redis::launch(Role::Sentinel, &own_security, &lines).await);
        }
        for sentinel in &sentinels {
            eventually("a sentinel knows its peers and the replica", || async {
                let view = view_of(sentinel).await;
                view["num-other-sentinels"] == "2" && view["num-slaves"] == "1"
            })
            .await;
        }
        Self { sentinels, stores: [primary, replica], security: security.clone() }
    }

    /// Its address, in the form `redis+sentinel://host:port,host:port,host:port/SERVICE`.
    pub fn url(&self) -> String {
        let addresses: Vec<_> = self.sentinels.iter().map(Redis::address).collect();
        let mut url = format!("{}/{SERVICE}", self.security.url("+sentinel", &addresses));
        if self.security.password.is_some() {
            url += &format!("?sentinel_password={}", escape(SENTINEL_PASSWORD));
        }
        url
    }

    /// The store that the sentinels now name as the primary.
    pub async fn primary(&self) -> &Redis {
        let view = view_of(&self.sentinels[2]).await;
        self.stores
            .iter()
            .find(|store| store.port() == view["port"])
            .expect("the sentinels name one of the stores")
    }

    /// Kills the primary and the URL's first sentinel, as if they shared a machine, and waits until
    /// the other sentinels have promoted the replica. That can be done once.
    pub async fn fail_over(&self) {
        self.primary().await.kill();
        self.sentinels[0].kill();
        eventually("the sentinels promote the replica", || async {
            self.primary().await.is_primary().await
        })
        .await;
    }
}

async fn view_of(sentinel: &Redis) -> HashMap<String, String> {
    sentinel.command(&["SENTINEL", "MASTER", SERVICE]).await
}
