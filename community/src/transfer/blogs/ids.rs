//! Reserves ids, so that what users write during an import takes none of them.

use std::vec::IntoIter;

use anyhow::{Context, Result};
use freshet_host::Database;

use crate::{dialect, transfer::record::Id};

/// One value for each table whose rows an import gives ids to.
#[derive(Default)]
pub struct PerTable<T> {
    pub users: T,
    pub articles: T,
    pub comments: T,
}

pub type Ids = PerTable<Reserved>;

pub struct Reserved(IntoIter<i64>);

impl Reserved {
    pub fn take(&mut self) -> Result<Id> {
        self.0.next().map(Id).context("too few ids were reserved")
    }
}

impl Ids {
    /// For a dry run.
    pub fn imaginary(PerTable { users, articles, comments }: PerTable<usize>) -> Self {
        Self::of([users, articles, comments].map(|count| (1..=count as i64).collect()))
    }

    pub async fn reserve(
        db: &Database,
        PerTable { users, articles, comments }: PerTable<usize>,
    ) -> Result<Self> {
        let counts = [users, articles, comments];
        Ok(Self::of(dialect::of(db.pool()).reserve_ids(db.begin().await?, counts).await?))
    }

    fn of(ids: [Vec<i64>; 3]) -> Self {
        let [users, articles, comments] = ids.map(|ids| Reserved(ids.into_iter()));
        Self { users, articles, comments }
    }
}
