//! The fault checker: writers and readers use three real instances while things break.
//!
//! Each writer owns one author and makes one mutation at a time, so that author passes through a
//! known sequence of states. A read may show the last state answered before the read began, or any
//! begun before it ended. Whatever else it shows is stale. No clock takes part in that verdict.
//!
//! | module | job |
//! | --- | --- |
//! | `cast` | the users |
//! | `model` | one author's state |
//! | `change` | the mutations, and their effect on that state |
//! | `application`, `application_mutations` | the same changes and reads over another application's tables |
//! | `history` | which states a read may show |
//! | `question` | the reads, and their right answers in one state |
//! | `verdict` | whether a reply fits the states that it may show |
//! | `fleet` | the instances, and which of them are healthy |
//! | `workload` | the writers and readers |
//! | `fault` | what breaks |
//! | `stage`, `redis_faults`, `database_faults`, `following_faults` | how it breaks |
//! | `report` | what was seen |
//!
//! The seed fixes each writer's mutations and the order and length of the faults. How they
//! interleave is up to the machine.

mod application;
mod application_mutations;
mod cast;
mod change;
mod database_faults;
mod fault;
mod fleet;
mod following_faults;
mod history;
mod model;
mod question;
mod redis_faults;
mod report;
mod stage;
mod verdict;
mod workload;

use freshet_testkit::{Engine, on_every_database};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

pub use self::fleet::{INSTANCES, Product};
pub use self::workload::Workload;
use self::{fault::Fault, stage::Stage};
use crate::support::{LEASE, on_database_servers, setting};

on_every_database!(no_read_is_stale);
on_database_servers!(no_read_of_tables_is_stale);

async fn no_read_is_stale(engine: Engine) {
    let reads = setting("FRESHET_CHECK_READS");
    let mut faults = Fault::ALL.to_vec();
    // To stay short, the default run tries on PostgreSQL alone what no database takes part in.
    if reads.is_none() && engine != Engine::Postgres {
        faults.retain(|fault| fault.involves_the_database());
    }
    if engine == Engine::Sqlite {
        faults.retain(|fault| !fault.needs_a_database_server());
    }
    check(Stage::start(engine, Product::Community, true).await, faults, reads).await;
}

/// SQLite's tables are cached by each process alone, which no fault here reaches.
async fn no_read_of_tables_is_stale(engine: Engine) {
    let reads = setting("FRESHET_CHECK_READS");
    let few =
        [Fault::Evicting, Fault::InstanceKilled, Fault::DatabaseRestarted, Fault::SwitchedOver];
    let faults =
        [if reads.is_some() { &Fault::ALL[..] } else { &few }, Fault::of_following(engine)];
    check(Stage::start(engine, Product::Tables, true).await, faults.concat(), reads).await;
}

/// The one place where the promise is given up, by a flag. Reads may then be stale for a lease.
#[tokio::test(flavor = "multi_thread")]
async fn an_unidentified_redis_is_stale_for_at_most_a_lease() {
    let stage = Stage::start(Engine::Sqlite, Product::Community, false).await;
    stage.workload.report().grace = LEASE;
    let faults = vec![Fault::FailedOver, Fault::FailedOverAndBack, Fault::RestartedFromSnapshot];
    check(stage, faults, setting("FRESHET_CHECK_READS").map(|reads| reads / 10)).await;
}

async fn check(mut stage: Stage, mut faults: Vec<Fault>, reads: Option<u64>) {
    let mut rng = StdRng::seed_from_u64(seed());
    loop {
        faults.shuffle(&mut rng);
        for &fault in &faults {
            stage.suffer(fault, &mut rng).await;
        }
        let report = stage.workload.report();
        if !report.is_clean() || report.reads() >= reads.unwrap_or(0) {
            break;
        }
        println!("\nSo far:\n\n{report}");
    }
    stage.workload.finish().await;
}

fn seed() -> u64 {
    setting("FRESHET_CHECK_SEED").unwrap_or(1)
}
