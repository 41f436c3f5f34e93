//! The faults of the database, and the mistakes made in deploying it.

use std::time::{Duration, Instant};

use freshet_testkit::{Database, Proxy, eventually};
use futures_util::future::OptionFuture;
use sea_orm::{ConnectionTrait, TransactionTrait};
use serde_json::json;
use tokio::time::sleep;

use super::application;
use super::stage::{STATEMENT_TIMEOUT, Stage};
use crate::support::{cached, is_cached};

impl Stage {
    pub fn database(&self) -> &Database {
        self.promoted_database.as_ref().unwrap_or(self.workload.fleet().site.database())
    }

    /// Requests may fail during `outage` and until all instances are back. None may be stale.
    pub async fn excusing_failures(&self, outage: impl Future<Output = ()>) {
        let fleet = self.workload.fleet();
        fleet.database_health.fail();
        outage.await;
        for instance in fleet.instances() {
            let is_back =
                || async { instance.server.is_ready().await && is_cached(&instance.server).await };
            eventually("an instance is ready again", is_back).await;
        }
        fleet.database_health.recover();
    }

    pub async fn restart_database(&self, length: Duration) {
        self.excusing_failures(async {
            self.database().kill();
            sleep(length).await;
            self.database().restart().await;
        })
        .await;
    }

    /// No socket closes, and the instance in `slot` is told of the new address last.
    pub async fn switch_over(&self, slot: usize, length: Duration) -> Database {
        let (old, new) = (self.database(), self.database().replica().await);
        let fleet = self.workload.fleet();
        self.excusing_failures(async {
            // MySQL's `read_only` does not stop a user who has every right.
            let application = OptionFuture::from(fleet.application().map(|it| it.database.write()));
            let mut application = application.await;
            old.demote().await;
            new.catch_up_with(old).await;
            new.promote().await;
            if let Some(mut database) = application.take() {
                *database = new.connect().await;
            }
            for (_, link) in self.database_links.iter().enumerate().filter(|(at, _)| *at != slot) {
                link.move_address(new.url());
            }
            self.workload.progress().await;
            sleep(length).await;
            self.database_links[slot].move_address(new.url());
        })
        .await;
        new
    }

    /// The others must go on without a failure.
    pub async fn visit_lagging_replica(&self, slot: usize, length: Duration) {
        let (replica, instance) =
            (self.database().replica().await, self.workload.fleet().instance(slot));
        replica.lag().await;
        self.workload.progress().await;
        instance.health.fail();
        self.database_links[slot].redirect(replica.url());
        instance.server.unready("read-only").await;
        sleep(length).await;
        self.database_links[slot].redirect(self.database().url());
        instance.server.ready().await;
        cached(&instance.server).await;
        instance.health.recover();
    }

    pub async fn abandon_connections(&self) {
        self.excusing_failures(async {
            self.database_links.iter().for_each(Proxy::abandon_connections);
            sleep(STATEMENT_TIMEOUT).await;
            self.workload.progress().await;
        })
        .await;
    }

    /// The other authors' mutations must answer meanwhile, and the first author's afterwards.
    pub async fn lock_a_row(&self, length: Duration) {
        let first = "SELECT id FROM articles WHERE author_id = 1 ORDER BY id LIMIT 1";
        let lock = format!("SELECT id FROM articles WHERE id = ({first}) FOR UPDATE SKIP LOCKED");
        let database = self.database().connect().await;
        let try_locking = async || {
            let outsider = database.begin().await?;
            outsider.execute_unprepared("UPDATE users SET bio = 'locked' WHERE id = 1").await?;
            outsider.execute_unprepared(&lock).await.map(|_| outsider)
        };
        // It can deadlock with a mutation, and be the one that the database ends.
        let mut locked = try_locking().await;
        for _ in 0..10 {
            if locked.is_err() {
                locked = try_locking().await;
            }
        }
        let outsider = locked.unwrap();
        sleep(length).await;
        self.workload.progress().await;
        outsider.rollback().await.unwrap();
    }

    /// Its instance fills Redis with names and titles that the original never had.
    pub async fn serve_a_copy(&self, length: Duration) {
        let copy = self.database().copy().await;
        let (fleet, database, redis) =
            (self.workload.fleet(), copy.url(), self.redis_links[0].url());
        let mut flags = vec!["--database-url", &database, "--redis-url", &redis];
        flags.extend(fleet.application().map(|_| application::FLAG));
        let staging = fleet.site.serve(&flags).await;
        let (start, everything) =
            (Instant::now(), "{ articles(first: 100) { nodes { title author { name } } } }");
        while start.elapsed() < length {
            let text = format!("copied {:?}", start.elapsed());
            copy.execute(format!("UPDATE users SET name = '{text}' WHERE id < 10")).await;
            copy.execute(format!("UPDATE articles SET title = '{text}'")).await;
            staging.anonymous().data(everything, json!({})).await;
        }
    }
}
