//! The SQL that differs by database. No other module asks which one it has.

pub mod interface;
mod mysql;
mod postgres;
mod sqlite;

use sea_orm::{ConnectionTrait, DbBackend};

pub use interface::{Dialect, LikeToggle};

pub fn of(db: &impl ConnectionTrait) -> &'static dyn Dialect {
    match db.get_database_backend() {
        DbBackend::Postgres => &postgres::Postgres,
        DbBackend::MySql => &mysql::MySql,
        _ => &sqlite::Sqlite,
    }
}
