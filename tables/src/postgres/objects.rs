//! The names of what one site keeps in Freshet's schema.

use freshet_cache::{
    Pool,
    sql::{Sql, quote},
};
use sea_orm::{DbBackend, DbErr};
use xxhash_rust::xxh3::xxh3_64;

use crate::{follow::Site, names, own_names::INTERNAL_SCHEMA, structure::Table};

pub const BACKEND: DbBackend = DbBackend::Postgres;

/// Sites in one database differ in their default schema.
pub struct Objects {
    /// The start of every name.
    pub prefix: String,
    /// The table that the triggers append to.
    pub log: String,
    /// The sequence that holds the second until which they do.
    pub heartbeat: String,
    /// The sequence that holds the id of the last transaction for which they have not.
    pub skipped: String,
    pub site: Site,
}

impl Objects {
    pub async fn of(db: &Pool) -> Result<Self, DbErr> {
        let schema = Sql::text("SELECT COALESCE(CAST(current_schema() AS TEXT), '')")
            .all::<String>(db)
            .await?
            .concat();
        let hash = xxh3_64(schema.as_bytes()) as u32;
        let prefix = format!("freshet_{:.20}_{hash:08x}", names::words(&schema));
        let [log, heartbeat, skipped, site] = ["changes", "heartbeat", "skipped", "site"]
            .map(|name| format!("{INTERNAL_SCHEMA}.{prefix}_{name}"));
        Ok(Self { prefix, log, heartbeat, skipped, site: Site::new(BACKEND, site) })
    }

    /// Without its schema. It follows from the table alone, so it outlasts edits of the file. The table's
    /// trigger has this name too: a table could not become a partition of one whose trigger had the same.
    pub fn function_for(&self, table: &Table) -> String {
        format!("{}_{:016x}", self.prefix, xxh3_64(qualified(table).as_bytes()))
    }
}

pub fn qualified(table: &Table) -> String {
    let parts = table.schema.iter().chain([&table.name]);
    Vec::from_iter(parts.map(|it| quote(BACKEND, it))).join(".")
}

/// What a statement has put together as JSON.
pub fn parsed<T: serde::de::DeserializeOwned>(json: &str) -> Result<T, DbErr> {
    serde_json::from_str(json).map_err(|error| DbErr::Json(error.to_string()))
}
