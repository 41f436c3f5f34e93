//! Remembers which changes have been announced, so that one instance's drain spares all the others.
//!
//! An announcement is a drain's last step, after which it may delete its changes at any moment. So to
//! pass over an announced change is the same as to read the log a little later. The announcement must be
//! of the drain's own epoch, or:
//!
//! 1. Change 7 is announced, and the database is restored to before it, which starts an epoch.
//! 2. A writer's new change gets the id 7.
//! 3. Its drain passes over that, and the writer answers.

use foldhash::HashSet;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::lease::LEASE;
use crate::source::Change;

#[derive(Default)]
pub(crate) struct AnnouncedChanges(Mutex<Option<Recent>>);

struct Recent {
    epoch: i64,
    since: Instant,
    ids: HashSet<i64>,
}

impl Recent {
    /// They are forgotten soon, so that changes whose instance died before its sweep get another.
    fn applies_in(&self, epoch: i64) -> bool {
        self.epoch == epoch && self.since.elapsed() < LEASE
    }
}

impl AnnouncedChanges {
    pub fn note(&self, epoch: i64, ids: &[i64]) {
        let mut recent = self.0.lock();
        recent.take_if(|recent| !recent.applies_in(epoch));
        let fresh = || Recent { epoch, since: Instant::now(), ids: HashSet::default() };
        recent.get_or_insert_with(fresh).ids.extend(ids);
    }

    pub fn remove_from(&self, epoch: i64, changes: &mut Vec<Change>) {
        if let Some(recent) = self.0.lock().as_ref().filter(|recent| recent.applies_in(epoch)) {
            changes.retain(|change| !recent.ids.contains(&change.id));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_announcement_counts_only_in_its_epoch() {
        let announced = AnnouncedChanges::default();
        announced.note(1, &[7]);
        let left_in = |epoch| {
            let change = |id| Change { id, table: 0, row: None };
            let mut changes = vec![change(7), change(8)];
            announced.remove_from(epoch, &mut changes);
            changes.iter().map(|change| change.id).collect::<Vec<_>>()
        };
        assert_eq!((left_in(1), left_in(2)), (vec![8], vec![7, 8]));
    }
}
