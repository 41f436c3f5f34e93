//! Chooses the database's module. No other asks which database it has.

use freshet_host::Database;
use sea_orm::{DbBackend, DbErr};

use crate::{
    follow::Following, mysql::MySql, postgres::Postgres, sqlite::Sqlite, structure::Structure,
};

pub fn of(backend: DbBackend) -> &'static dyn Following {
    match backend {
        DbBackend::Postgres => &Postgres,
        DbBackend::MySql => &MySql,
        _ => &Sqlite,
    }
}

pub async fn read_structure(db: &Database) -> Result<Structure, DbErr> {
    Structure::read(db.pool(), of(db.backend())).await
}
