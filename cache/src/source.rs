//! Where changes come from. The drain asks a [`Source`] one thing: what has committed, up to now?
//!
//! The tables of entities are followed by this crate's own triggers. Those of another application are
//! followed by whatever disturbs it least, and `freshet serve --tables` has a source for each database.

use std::time::Duration;

use sea_orm::{DatabaseTransaction, DbErr, prelude::async_trait::async_trait};

/// With more changes than this waiting, starting a new epoch is quicker than draining them.
pub const LONGEST_BACKLOG: usize = 20_000;

/// A bit for each compared column. See [`bit`].
pub type Mask = i64;
pub(crate) const LAST_BIT: usize = 62;
/// The mask of an insert or a delete.
pub const EVERY_COLUMN: Mask = -1;

/// What a database has committed, and the epoch that it is cached in.
///
/// Invariant: a report has every change that had committed when it was asked for, apart from those that are
/// cleared in its epoch, or that other sessions could see before that epoch began. And other sessions can
/// see each change that it has, or a fill would put the old row back.
#[async_trait]
pub trait Source: Send + Sync + 'static {
    /// More than `most` changes may be reported as everything. Only a catalog with joins asks for a report
    /// from a `snapshot`.
    async fn report(
        &self,
        most: usize,
        snapshot: Option<&DatabaseTransaction>,
    ) -> Result<Report, DbErr>;

    /// The latest report's changes are cleared and announced. With a `grace`, other instances must still
    /// get them for that long.
    fn note_cleared(&self, epoch: i64, changes: &[i64], grace: Option<Duration>);

    /// Covers all of the latest report by a new epoch, unless another instance has ended this one already.
    async fn begin_epoch(&self, ending: i64, new_owner: Option<Owner<'_>>) -> Result<(), DbErr>;

    /// Work that no drain waits for. It runs for as long as the cache does.
    async fn tend(&self) {}
}

/// A source's answer.
#[derive(Debug)]
pub enum Report {
    /// The server that answered takes no writes.
    NotPrimary,
    /// What has changed cannot be known, so nothing may be cached.
    Unfollowed {
        /// See [`Backlog::incarnation`].
        incarnation: Option<u64>,
        /// The cause and its remedy, in one sentence.
        reason: String,
    },
    /// What is to be cleared.
    Backlog(Backlog),
}

/// What is to be cleared, and where.
#[derive(Debug)]
pub struct Backlog {
    /// The server that answered, as [`server_name`](crate::guest::server_name) gives it.
    pub server: String,
    /// The same on all instances of one database, and never on a copy or after a restore.
    pub incarnation: u64,
    /// The epoch that the changes are relative to.
    pub epoch: Epoch,
    /// `None` stands for everything.
    pub changes: Option<Vec<Change>>,
}

/// A random prefix of the keys in Redis.
#[derive(Clone, Debug, Default)]
pub struct Epoch {
    /// The prefix.
    pub id: i64,
    /// Of the database that its keys were filled from, and the Redis that holds them.
    pub identity: String,
}

/// Whose an epoch is.
#[derive(Clone, Copy, Debug)]
pub struct Owner<'a> {
    /// See [`Epoch::identity`].
    pub identity: &'a str,
    /// For commands that are given no address.
    pub redis_address: &'a str,
}

/// Something that has happened to one table.
#[derive(Clone, Debug)]
pub struct Change {
    /// The same on every instance. Within an epoch, changes share one only if each report has all or none.
    pub id: i64,
    /// A place among the catalog's followed tables.
    pub table: usize,
    /// `None` if any of the table's rows may have changed.
    pub row: Option<RowChange>,
}

/// An insert, an update or a delete.
#[derive(Clone, Debug)]
pub struct RowChange {
    /// Which of the compared columns differ.
    pub changed: Mask,
    /// The logged columns before the change, unless it made the row.
    pub old: Option<Vec<serde_json::Value>>,
    /// The same after it, unless it deleted the row.
    pub new: Option<Vec<serde_json::Value>>,
}

/// That of the compared column at this place. Columns past the last bit share it.
pub fn bit(compared: usize) -> Mask {
    1 << compared.min(LAST_BIT)
}

/// Random, so that a restored database cannot count its way back to an epoch whose keys still exist.
pub fn new_epoch() -> i64 {
    rand::random_range(1..i64::MAX)
}
