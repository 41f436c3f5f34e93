//! The faults of following another application's database.

use std::time::{Duration, Instant};

use freshet_testkit::eventually;
use futures_util::future::join_all;
use sea_orm::{ConnectionTrait, Statement};
use tokio::time::sleep;

use super::application::let_the_heartbeat_run_out;
use super::fleet::INSTANCES;
use super::stage::Stage;

impl Stage {
    /// Only the connections that read the binary log are ended.
    pub async fn cut_streams(&self, length: Duration) {
        let (database, start) = (self.database().connect().await, Instant::now());
        let sql = "SELECT CONCAT('KILL ', id) FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%' \
                   ORDER BY RAND() LIMIT 1";
        while start.elapsed() < length {
            let some = || {
                database.query_one_raw(Statement::from_string(database.get_database_backend(), sql))
            };
            eventually("a stream is open", || async { some().await.unwrap().is_some() }).await;
            if let Some(row) = some().await.unwrap() {
                // It may have ended by itself meanwhile.
                let _ =
                    database.execute_unprepared(&row.try_get_by_index::<String>(0).unwrap()).await;
            }
            sleep(length / 4).await;
        }
    }

    /// It writes while no instance runs, and commits once their successors have been reading for a while.
    pub async fn span_a_stop(&self, slot: usize, length: Duration) {
        let fleet = self.workload.fleet();
        let application = fleet.application().expect("an application");
        let stop_and_start = async |_| {
            let stopped = application.database.write().await;
            fleet.instances().iter().for_each(|instance| instance.server.kill());
            let_the_heartbeat_run_out(self.database(), self.engine).await;
            let (has_written, release) = application.hold_next_commit();
            drop(stopped);

            has_written.await.expect("the transaction is held");
            join_all((0..INSTANCES).map(|slot| fleet.replace(slot))).await;
            sleep(length).await;
            let _ = release.send(());
        };
        self.excusing_failures(self.workload.interrupt_a_write(slot, stop_and_start)).await;
    }

    /// Each wait is shorter than a lease, so that readers go on filling the cache.
    pub async fn delay_commits(&self, length: Duration) {
        let start = Instant::now();
        while start.elapsed() < 2 * length {
            self.database().hold_commits().await;
            sleep(length / 4).await;
            self.database().release_commits().await;
            self.workload.progress().await;
        }
    }
}
