//! The function that runs in the application's transactions, and the rows that it appends.
//!
//! It must change nothing for the writer, so it:
//!
//! - reads no table, which under `SERIALIZABLE` could abort the transaction, and deletes from none;
//! - calls neither `nextval` nor `random`, which would change what the session gets from them;
//! - catches the failure of all that names a column or one of Freshet's objects, which may be gone or closed;
//! - writes nothing in a block that catches, but for once a transaction. Each such write takes a
//!   transaction id of its own, and past 64 of those every snapshot of the server is slower.

use freshet_cache::{
    guest::{Change, EVERY_COLUMN, RowChange, bit},
    query::ColumnCodec,
    sql::quote,
};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::objects::{BACKEND, Objects, qualified};
use crate::{
    follow::{ROWS_PER_TRANSACTION, Watched},
    structure::Column,
    types::Scalar,
};

pub fn body(objects: &Objects, watched: &Watched) -> String {
    let Objects { log, heartbeat, skipped, .. } = objects;
    // The setting counts this transaction's rows, and goes back with the log if a savepoint is rolled back.
    let count = format!("freshet.{}", objects.function_for(watched.table));
    let (source, seen) = (source_of(watched), seen(watched));
    let is_wanted = format!(
        "pg_sequence_last_value('{heartbeat}') > date_part('epoch', clock_timestamp())\n      AND has_table_privilege(CAST('{log}' AS regclass), 'INSERT')"
    );
    format!(
        "DECLARE seen TEXT[];
BEGIN
  IF current_setting('{count}', true) = 'all' THEN RETURN NULL; END IF;
  BEGIN
    seen := CASE WHEN CAST(set_config('{count}',
        CAST(CAST(concat('0', current_setting('{count}', true)) AS INTEGER) + 1 AS TEXT), true) AS INTEGER) <= {ROWS_PER_TRANSACTION}
      AND {is_wanted}
      THEN {seen} END;
  EXCEPTION WHEN OTHERS THEN NULL;
  END;
  IF seen IS NOT NULL THEN
    INSERT INTO {log} VALUES ({source}, seen);
    RETURN NULL;
  END IF;
  BEGIN
    IF {is_wanted} THEN INSERT INTO {log} VALUES ({source}, NULL);
    ELSE PERFORM setval('{skipped}', txid_current());
    END IF;
    PERFORM set_config('{count}', 'all', true);
  EXCEPTION WHEN OTHERS THEN
    BEGIN PERFORM setval('{skipped}', txid_current()); EXCEPTION WHEN OTHERS THEN NULL; END;
  END;
  RETURN NULL;
END"
    )
}

/// Tells the rows of this function from those of any other, earlier ones for the same table too.
pub fn source_of(watched: &Watched) -> i64 {
    (xxh3_64(format!("{} {}", qualified(watched.table), seen(watched)).as_bytes()) >> 1)
        .cast_signed()
}

/// The operation, the mask, and the old and the new values. Null stands for the whole table.
fn seen(Watched { compared, logged, .. }: &Watched) -> String {
    if logged.iter().any(|it| it.is_virtual) {
        return "CAST(NULL AS TEXT[])".to_owned();
    }
    let read = |row: &str, it: &Column| match it.is_lost {
        true => "CAST(NULL AS TEXT)".to_owned(),
        false => {
            let column = format!("{row}.{}", quote(BACKEND, &it.name));
            format!("CAST({} AS TEXT)", ColumnCodec::apply(&it.ty.codec.read, &column))
        }
    };
    let bits = compared.iter().enumerate().map(|(at, it)| {
        // A collation may equate different text. A decimal's form leaves out the zeros that its sum shows.
        let [old, new] = ["OLD", "NEW"].map(|row| match it.ty.scalar {
            Scalar::Decimal if !it.is_lost => {
                format!("CAST({row}.{} AS TEXT)", quote(BACKEND, &it.name))
            }
            _ => read(row, it),
        });
        let differs = format!("{old} COLLATE \"C\" IS DISTINCT FROM {new}");
        let differs = if it.is_virtual { "TRUE" } else { &differs };
        format!("CASE WHEN {differs} THEN {} ELSE 0 END", bit(at))
    });
    let mask = bits.reduce(|mask, bit| format!("{mask} | {bit}")).unwrap_or_else(|| "0".to_owned());
    let values =
        ["OLD", "NEW"].into_iter().flat_map(|row| logged.iter().map(move |it| read(row, it)));
    format!(
        "ARRAY[TG_OP, CAST({mask} AS TEXT){}]",
        String::from_iter(values.map(|it| format!(", {it}")))
    )
}

/// `None` if it is nothing that the function appends.
pub fn parse(id: i64, table: usize, seen: Option<Vec<Value>>) -> Option<Change> {
    let Some(seen) = seen else { return Some(Change { id, table, row: None }) };
    let ([operation, mask], values) = seen.split_first_chunk()?;
    let (old, new) = values.split_at(values.len() / 2);
    let (old, new) = (Some(old.to_vec()), Some(new.to_vec()));
    let row = match operation.as_str()? {
        "INSERT" => RowChange { changed: EVERY_COLUMN, old: None, new },
        "DELETE" => RowChange { changed: EVERY_COLUMN, old, new: None },
        _ => RowChange { changed: mask.as_str()?.parse().ok()?, old, new },
    };
    Some(Change { id, table, row: Some(row) })
}
