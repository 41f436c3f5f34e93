//! Notes where answers came from: in totals for the instance, and in detail for a traced request.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Serialize, Serializer};

use crate::{
    engine::Engine,
    process::counters::Origin,
    store::{Space, Store},
};

/// Collects what the loaders of one request did. It holds names and counts, never keys or values.
///
/// It serialises as `{roundTrips, statements, loads: [{name, source, keys, roundTrips, milliseconds}]}`.
/// `roundTrips` are those to Redis, and the loads of one batch each report the whole batch's cost.
#[derive(Clone, Debug, Default)]
pub struct Trace(Arc<Mutex<Report>>);

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    round_trips: u32,
    statements: u32,
    loads: Vec<Load>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Load {
    name: String,
    source: Origin,
    keys: usize,
    round_trips: u32,
    milliseconds: f64,
}

impl Trace {
    pub(crate) fn count_round_trip(&self) {
        self.0.lock().round_trips += 1;
    }

    pub(super) fn count_statement(&self) {
        self.0.lock().statements += 1;
    }

    fn add(&self, load: Load) {
        let loads = &mut self.0.lock().loads;
        // Copies are found one at a time, and read best as one line for each declaration.
        match loads.iter_mut().find(|it| {
            load.source == Origin::Process && (it.source, &it.name) == (load.source, &load.name)
        }) {
            Some(earlier) => earlier.keys += load.keys,
            None => loads.push(load),
        }
    }
}

impl Serialize for Trace {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.lock().serialize(serializer)
    }
}

/// What one request may read from.
#[derive(Clone)]
pub(crate) struct Sources {
    pub engine: Arc<Engine>,
    /// `None` without a lease.
    pub store: Option<Arc<Store>>,
    pub trace: Option<Trace>,
}

impl Sources {
    pub fn trace_copy(&self, space: Space) {
        self.trace(space, Origin::Process, 1, 0, 0.0);
    }

    pub(super) fn trace(
        &self,
        space: Space,
        source: Origin,
        keys: usize,
        round_trips: u32,
        milliseconds: f64,
    ) {
        if let Some(trace) = &self.trace {
            trace.add(Load {
                name: space.name(&self.engine.catalog).to_owned(),
                source,
                keys,
                round_trips,
                milliseconds,
            });
        }
    }
}
