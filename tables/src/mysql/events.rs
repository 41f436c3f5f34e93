//! Turns the binary log's events into changes. Whatever is not understood stands for more, never for less.

use std::{collections::HashMap, sync::Arc};

use freshet_cache::guest::{Change, EVERY_COLUMN, RowChange, bit};
use mysql_async::{
    BinlogStream, Value,
    binlog::{
        EventFlags,
        events::{Event, EventData, RowsEventData, TableMapEvent},
        row::BinlogRow,
        value::BinlogValue,
    },
    consts::ColumnType,
};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    keys::key_text,
    layout::{Layout, TableLayout},
    position::Position,
    statements::{Meaning, meaning},
};
use crate::{follow::ROWS_PER_TRANSACTION, types::BinlogEncoding};

/// The events of MariaDB, which the library does not know: those that change no row,
const MARIADB_NOTES: std::ops::RangeInclusive<u8> = 160..=164;
/// the one among them that begins a transaction,
const MARIADB_GTID: u8 = 162;
/// and compressed rows.
const MARIADB_COMPRESSED_ROWS: std::ops::RangeInclusive<u8> = 166..=171;
/// MySQL's second kind of heartbeat.
pub const HEARTBEAT_V2: u8 = 41;

pub enum Finding {
    Change(Change),
    /// Any row may have changed.
    Everything,
    /// The tables' definitions may have too.
    Definitions,
}

pub struct Decoder {
    layout: Arc<Layout>,
    /// By place, how many rows this transaction has changed. `None` once it counts for the whole table.
    rows_changed: HashMap<usize, Option<usize>>,
    findings: Vec<Finding>,
    position: Position,
}

impl Decoder {
    pub fn new(layout: Arc<Layout>, position: Position) -> Self {
        Self { layout, rows_changed: HashMap::new(), findings: Vec::new(), position }
    }

    /// `position` is where the event ends.
    pub fn decode(
        &mut self,
        event: &Event,
        position: Position,
        stream: &BinlogStream,
    ) -> Vec<Finding> {
        use EventData::*;
        self.position = position;
        let (layout, kind) = (self.layout.clone(), event.header().event_type_raw());
        let table = |id| {
            let map = stream.get_tme(id)?;
            Some(layout.table(&map.database_name(), &map.table_name()).map(|table| (map, table)))
        };
        match event.read_data() {
            Ok(Some(RowsEvent(rows))) => match table(rows.table_id()) {
                Some(Some((map, table))) => self.rows(&rows, map, table),
                Some(None) => {}
                None => self.findings.push(Finding::Everything),
            },
            Ok(None) if MARIADB_COMPRESSED_ROWS.contains(&kind) => {
                match table_id(event).and_then(table) {
                    Some(Some((_, table))) => self.any_rows_of(table, true),
                    Some(None) => {}
                    None => self.findings.push(Finding::Everything),
                }
            }
            Ok(Some(QueryEvent(query))) => {
                self.rows_changed.clear();
                let text = query.query();
                self.findings.extend(match meaning(&text) {
                    Meaning::Harmless => None,
                    Meaning::Definition if !layout.may_be_named_in(&query.schema(), &text) => None,
                    Meaning::Write => Some(Finding::Everything),
                    Meaning::Definition | Meaning::Unknown => Some(Finding::Definitions),
                });
            }
            Ok(None) if kind == MARIADB_GTID => self.rows_changed.clear(),
            Ok(None) if MARIADB_NOTES.contains(&kind) => {}
            Ok(None) if event.header().flags().contains(EventFlags::LOG_EVENT_IGNORABLE_F) => {}
            // The events of a compressed transaction follow it one by one.
            Ok(Some(
                TableMapEvent(_)
                | XidEvent(_)
                | GtidEvent(_)
                | AnonymousGtidEvent(_)
                | PreviousGtidsEvent(_)
                | RowsQueryEvent(_)
                | IgnorableEvent(_)
                | TransactionPayloadEvent(_)
                | XaPrepareLogEvent(_)
                | FormatDescriptionEvent(_)
                | StopEvent
                | IntvarEvent(_)
                | RandEvent(_)
                | UserVarEvent(_)
                | TransactionContextEvent(_)
                | ViewChangeEvent(_),
            )) => {}
            _ => self.findings.push(Finding::Definitions),
        }
        std::mem::take(&mut self.findings)
    }

    fn rows(&mut self, event: &RowsEventData<'_>, map: &TableMapEvent<'_>, table: &TableLayout) {
        let has_old = event.columns_before_image().is_some();
        let mut images =
            event.columns_before_image().into_iter().chain(event.columns_after_image());
        let is_legible = table.columns.is_some_and(|columns| {
            columns as u64 == event.num_columns()
                && images.all(|image| image.count_ones() >= columns && image[..columns].all())
                && (0..columns).all(|at| has_known_width(map, at))
        });
        if !is_legible {
            return self.any_rows_of(table, has_old);
        }
        let mut rows = event.rows(map);
        while self.may_learn_from(table, has_old) {
            match rows.next() {
                Some(Ok((old, new))) => self.row(table, old.as_ref(), new.as_ref()),
                Some(Err(_)) => return self.any_rows_of(table, has_old),
                None => return,
            }
        }
    }

    fn row(&mut self, table: &TableLayout, old: Option<&BinlogRow>, new: Option<&BinlogRow>) {
        let mut changed = EVERY_COLUMN;
        match (old, new) {
            (Some(old), Some(new)) => {
                let differs = |at: usize| old.as_ref(at) != new.as_ref(at);
                let compared =
                    table.compared.iter().enumerate().filter(|(_, at)| at.is_none_or(differs));
                changed = compared.fold(0, |mask, (nth, _)| mask | bit(nth));
                let set_off =
                    table.on_update.iter().filter(|(_, it)| it.iter().copied().any(differs));
                set_off.for_each(|(place, _)| self.whole_table(*place));
            }
            (Some(_), None) => table.on_delete.iter().for_each(|place| self.whole_table(*place)),
            _ => {}
        }

        let Some(place) = table.place else { return };
        let Some(count) = self.rows_changed.entry(place).or_insert(Some(0)) else { return };
        *count += 1;
        let values = |row: Option<_>| row.map_or(Some(None), |row| logged(table, row).map(Some));
        match (*count, values(old), values(new)) {
            (nth @ ..=ROWS_PER_TRANSACTION, Some(old), Some(new)) => {
                self.add(place, nth, Some(RowChange { changed, old, new }));
            }
            _ => self.whole_table(place),
        }
    }

    /// False once all that such rows can reach counts as changed, which spares reading a bulk write.
    fn may_learn_from(&self, table: &TableLayout, has_old: bool) -> bool {
        reach(table, has_old).any(|place| self.rows_changed.get(&place) != Some(&None))
    }

    fn any_rows_of(&mut self, table: &TableLayout, has_old: bool) {
        reach(table, has_old).for_each(|place| self.whole_table(place));
    }

    fn whole_table(&mut self, place: usize) {
        if self.rows_changed.insert(place, None) != Some(None) {
            self.add(place, 0, None);
        }
    }

    fn add(&mut self, table: usize, nth: usize, row: Option<RowChange>) {
        let parts = [self.position.file, self.position.offset, table as u64, nth as u64];
        let id = xxh3_64(parts.map(u64::to_be_bytes).as_flattened()).cast_signed();
        self.findings.push(Finding::Change(Change { id, table, row }));
    }
}

/// The places of the tables that such rows may change.
fn reach(table: &TableLayout, has_old: bool) -> impl Iterator<Item = usize> {
    let on_update = table.on_update.iter().map(|(place, _)| place);
    table.on_delete.iter().chain(on_update).filter(move |_| has_old).copied().chain(table.place)
}

fn logged(table: &TableLayout, row: &BinlogRow) -> Option<Vec<serde_json::Value>> {
    let value = |column: &Option<(usize, BinlogEncoding)>| match column
        .map(|(at, stored)| (row.as_ref(at), stored))
    {
        None | Some((Some(BinlogValue::Value(Value::NULL)), _)) => Some(serde_json::Value::Null),
        Some((Some(BinlogValue::Value(value)), stored)) => key_text(stored, value).map(Into::into),
        Some(_) => None,
    };
    table.logged.iter().map(value).collect()
}

/// The times of MariaDB's old format may have fractions of a second, of which the log says nothing.
fn has_known_width(map: &TableMapEvent<'_>, at: usize) -> bool {
    use ColumnType::{MYSQL_TYPE_DATETIME, MYSQL_TYPE_TIME, MYSQL_TYPE_TIMESTAMP};
    let kind = map.get_column_type(at).ok().flatten();
    kind.is_some_and(|it| {
        ![MYSQL_TYPE_DATETIME, MYSQL_TYPE_TIME, MYSQL_TYPE_TIMESTAMP].contains(&it)
    })
}

/// Each event of rows starts with it, in six bytes.
fn table_id(event: &Event) -> Option<u64> {
    let bytes = event.data().get(..6)?;
    Some(bytes.iter().rev().fold(0, |id, byte| id << 8 | u64::from(*byte)))
}
