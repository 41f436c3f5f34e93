//! Stands in for the drain and the follower where the database is in the process, as SQLite is.
//!
//! Asking such a source takes microseconds, so each request asks. It has no changes to give, only an epoch
//! that is another after any commit, and that ends all that the process has kept.

use std::sync::Arc;

use tokio::time::timeout;

use super::{drain::INTERVAL, follower::Position};
use crate::{
    engine::Engine,
    process::{health::SILENT, lease::Moment},
    rounds::Rounds,
    source::{Backlog, Report, Source},
};

pub(crate) async fn run(
    engine: Arc<Engine>,
    source: Arc<dyn Source>,
    mut readers: Rounds<Option<Position>>,
) {
    let (mut round, mut last_epoch) = (0, None);
    loop {
        readers.begin();
        let (started, report) = (Moment::now(), source.report(0, None).await);
        match &report {
            Ok(_) => engine.health.note_primary(),
            Err(error) => {
                tracing::debug!(%error, "cannot tell whether the database has changed");
                engine.health.note_problem(SILENT);
            }
        }
        let mut position = None;
        if let Ok(Report::Backlog(Backlog { epoch, incarnation, .. })) = report {
            if last_epoch.replace(epoch.id) != Some(epoch.id) {
                round += 1;
                engine.announcements.note_gap(round);
            }
            engine.health.note_incarnation(incarnation);
            engine.lease.renew_alone(started, engine.copies.as_ref().map(|_| epoch.id));
            position = Some(Position { round, store: None });
        }
        readers.finish(&position);
        let _ = timeout(INTERVAL, readers.wanted()).await;
    }
}
