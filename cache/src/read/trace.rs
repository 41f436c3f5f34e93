//! Notes where answers came from: in totals for the instance, and in detail for a traced request.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Serialize, Serializer};

use crate::{
    engine::Engine,
    planner::Watched,
    process::counters::Origin,
    query::{Column, Table},
    source::bit,
    store::{Space, Store},
};

/// Collects what the loaders of one request did. It holds names and counts, never keys or values.
///
/// It serialises as `{roundTrips, statements, loads: [{name, source, keys, roundTrips, milliseconds}]}`.
/// `roundTrips` are those to Redis, and the loads of one batch each report the whole batch's cost.
///
/// After a [`Query`](crate::query::Query) it also has `watches: [{name, keptAs, table, by, columns}]`. The list `name` is
/// read again when `table` gains or loses a row, or changes in `columns`, among the rows that have the query's value of
/// `by`. One that is kept as a `window` is only repaired, and one that is kept as a `result` is selected again.
#[derive(Clone, Debug, Default)]
pub struct Trace(Arc<Mutex<Report>>);

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    round_trips: u32,
    statements: u32,
    loads: Vec<Load>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    watches: Vec<Watch>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Watch {
    name: String,
    kept_as: &'static str,
    table: &'static str,
    by: Vec<&'static str>,
    columns: Vec<&'static str>,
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

    fn add_watch(&self, watch: Watch) {
        let watches = &mut self.0.lock().watches;
        if !watches.contains(&watch) {
            watches.push(watch);
        }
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

    pub(super) fn trace_window(&self, space: Space) {
        let (Some(trace), Space::List(index)) = (&self.trace, space) else { return };
        let def = &self.engine.catalog.lists[index];
        let columns =
            def.order.iter().map(|(it, _)| it).chain(def.filter.iter().map(|it| &it.column));
        trace.add_watch(Watch {
            name: def.name.clone(),
            kept_as: "window",
            table: def.table().name,
            by: def.partition_columns().iter().map(Column::name).collect(),
            columns: columns.map(Column::name).collect(),
        });
    }

    pub(super) fn trace_watches(&self, list: &Table, watches: &[Watched]) {
        let Some(trace) = &self.trace else { return };
        for Watched { scope, versions } in watches {
            let def = &self.engine.catalog.versioned[scope.table];
            let columns = def.columns.iter().enumerate().filter(|(at, _)| versions & bit(*at) != 0);
            trace.add_watch(Watch {
                name: list.name.to_owned(),
                kept_as: if self.engine.catalog.is_unfollowed(&def.table) {
                    "nothing"
                } else {
                    "result"
                },
                table: def.table.name,
                by: scope.anchor.iter().map(|(at, _)| def.anchors[*at].name).collect(),
                columns: columns.map(|(_, column)| column.name).collect(),
            });
        }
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
