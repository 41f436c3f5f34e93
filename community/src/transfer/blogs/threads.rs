//! Fits comments that nest to any depth into threads of two levels.

use foldhash::{HashMap, HashSet};

use super::post::{Origin, Remark};
use crate::transfer::record::Id;

#[derive(Clone, Copy)]
pub struct Place {
    pub id: Id,
    pub parent: Option<Id>,
}

impl Place {
    pub fn top_level(self) -> Id {
        self.parent.unwrap_or(self.id)
    }
}

/// Oldest first, but each after the one that it answers. A circle of answers is broken somewhere.
pub fn in_order(mut remarks: Vec<Remark>) -> Vec<Remark> {
    remarks.sort_by_key(|remark| remark.date);
    let mut seen = HashSet::default();
    remarks.retain(|remark| seen.insert(remark.origin));
    let origins: Vec<Origin> = remarks.iter().map(|remark| remark.origin).collect();
    let mut waiting: HashMap<_, _> = origins.iter().copied().zip(remarks).collect();

    let mut ordered = Vec::new();
    for origin in origins {
        let (start, mut next) = (ordered.len(), Some(origin));
        while let Some(remark) = next.and_then(|origin| waiting.remove(&origin)) {
            next = remark.answers;
            ordered.push(remark);
        }
        ordered[start..].reverse();
    }
    ordered
}
