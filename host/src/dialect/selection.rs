//! Chooses the dialect.

use sea_orm::DbBackend;

use super::{interface::Dialect, mysql::MySql, postgres::Postgres, sqlite::Sqlite};

pub const ALL: [&dyn Dialect; 3] = [&Postgres, &MySql, &Sqlite];
/// The database that a plain path names.
pub const IN_A_FILE: DbBackend = DbBackend::Sqlite;

pub fn of(backend: DbBackend) -> &'static dyn Dialect {
    match backend {
        DbBackend::Postgres => &Postgres,
        DbBackend::MySql => &MySql,
        _ => &Sqlite,
    }
}

/// The database that a URL's scheme names, and the scheme that its driver takes.
pub fn backend_of(scheme: &str) -> Option<(DbBackend, &'static str)> {
    match scheme {
        "postgres" | "postgresql" => Some((DbBackend::Postgres, "postgres")),
        "mysql" | "mariadb" => Some((DbBackend::MySql, "mysql")),
        "sqlite" => Some((DbBackend::Sqlite, "sqlite")),
        _ => None,
    }
}
