//! The row in which the instances of one site agree on an epoch, and on what they cache.
//!
//! It is in a table of Freshet's own schema. Each statement has its values written out, so that it can go
//! into a script, or follow a `SET TRANSACTION` in one round trip.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use freshet_cache::{
    Pool,
    guest::{Owner, new_epoch},
    sql,
};
use sea_orm::{ConnectionTrait, DbBackend, DbErr};

use super::{Plan, SourceSettings, report_retypings};

pub const OF_ANOTHER_FILE: &str = "another server has started with another --tables file; give this one the same, and send it SIGHUP";

pub struct Site {
    /// Quoted, and with its schema.
    pub table: String,
    backend: DbBackend,
    has_claimed: AtomicBool,
}

impl Site {
    pub fn new(backend: DbBackend, table: String) -> Self {
        Self { table, backend, has_claimed: AtomicBool::new(false) }
    }

    /// `text` is the type for long text. What `mark` is for differs by database.
    pub fn columns(text: &str) -> String {
        format!(
            "epoch BIGINT NOT NULL DEFAULT 0, identity {text}, redis_address {text}, fingerprint {text}, \
             field_types {text}, mark BIGINT NOT NULL DEFAULT -1"
        )
    }

    /// Changes no row if another instance has ended that epoch. `more` is further assignments.
    pub fn ending(&self, epoch: i64, new_owner: Option<Owner<'_>>, more: &str) -> String {
        let owner = new_owner.map(|Owner { identity, redis_address }| {
            let (identity, address) = (self.text(identity), self.text(redis_address));
            format!(", identity = {identity}, redis_address = {address}")
        });
        let (table, owner) = (&self.table, owner.unwrap_or_default());
        format!(
            "UPDATE {table} SET epoch = {}{owner}{more} WHERE id = 1 AND epoch = {epoch}",
            new_epoch()
        )
    }

    pub fn resetting(&self) -> String {
        format!("UPDATE {} SET epoch = {} WHERE id = 1", self.table, new_epoch())
    }

    /// Has the instances with other plans read from the database.
    pub fn claiming(&self, plan: &Plan) -> String {
        let (table, ours) = (&self.table, self.text(&plan.fingerprint));
        format!(
            "UPDATE {table} SET epoch = {}, fingerprint = {ours} WHERE id = 1 AND COALESCE(fingerprint, '') <> {ours}",
            new_epoch()
        )
    }

    pub fn has_claimed(&self) -> bool {
        self.has_claimed.load(Relaxed)
    }

    /// Claims the site, which an instance does once for each model, so the latest wins. At the start it also says
    /// how the fields differ from those that were served last.
    pub async fn claim(&self, settings: &SourceSettings, plan: &Plan) -> Result<(), DbErr> {
        let db = settings.db.pool();
        let (table, now) = (&self.table, serde_json::json!(plan.field_types).to_string());
        let stored = sql!("SELECT field_types FROM {table} WHERE id = 1");
        let before = stored.one::<Option<String>>(db).await?.flatten();
        db.execute_unprepared(&self.claiming(plan)).await?;
        if before.as_ref() != Some(&now) {
            let before = before
                .filter(|_| settings.is_first)
                .and_then(|json| serde_json::from_str(&json).ok());
            report_retypings(&before.unwrap_or_default(), &plan.field_types);
            let sql = format!("UPDATE {table} SET field_types = {} WHERE id = 1", self.text(&now));
            db.execute_unprepared(&sql).await?;
        }
        self.has_claimed.store(true, Relaxed);
        Ok(())
    }

    pub async fn epoch(&self, db: &Pool) -> Result<Option<(i64, String)>, DbErr> {
        let table = &self.table;
        sql!("SELECT epoch, COALESCE(redis_address, '') FROM {table} WHERE id = 1").one(db).await
    }

    fn text(&self, text: &str) -> String {
        sql!({ text }).statement(self.backend).to_string()
    }
}
