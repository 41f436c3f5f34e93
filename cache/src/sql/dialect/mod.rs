//! The SQL that differs by database. No other module asks which one it has.

mod interface;
mod mysql;
mod postgres;
mod sqlite;

use sea_orm::DbBackend;

pub(crate) use interface::{Collation, Deadline, Dialect, LogTables, TriggerParts};

pub(crate) fn of(backend: DbBackend) -> &'static dyn Dialect {
    match backend {
        DbBackend::Postgres => &postgres::Postgres,
        DbBackend::MySql => &mysql::MySql,
        _ => &sqlite::Sqlite,
    }
}
