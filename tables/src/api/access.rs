//! Who may read which rows.

use freshet_cache::{guest::Part, query::Predicate};
use freshet_host::{Error, Result};

use super::backend::{Shared, Viewer};
use crate::{
    cached::{Record, TableCache},
    model::{Access, TableConfig},
};

/// The rows of one table that a caller may read.
pub enum Reach {
    All,
    /// Those whose owner has this key. A token without the claim owns nothing.
    Owned(Option<Part>),
}

impl Reach {
    /// Only a table that is not public makes the response the viewer's alone.
    pub fn of(cx: &Shared, config: &TableConfig) -> Result<Self> {
        let mut reach = Self::All;
        let decide = |Viewer(claims): &Viewer| {
            if let Access::Owner { column, claim } = config.access {
                reach = Self::Owned(
                    claims[claim].as_deref().and_then(|it| column.ty.part_for_claim(it)),
                );
            }
            true
        };
        match matches!(config.access, Access::Public) || cx.viewer_may(decide) {
            true => Ok(reach),
            false => Err(Error::Unauthenticated(
                "sign in first, and send the token as `Authorization: Bearer TOKEN`",
            )),
        }
    }

    pub fn includes(&self, cache: &TableCache, record: &Record) -> bool {
        let Self::Owned(caller) = self else { return true };
        let owner =
            cache.config.owner().and_then(|column| column.ty.part(cache.link(record, column)?));
        owner.is_some() && owner == *caller
    }

    /// What it adds to the key of a partition.
    pub fn part(self) -> Option<Option<Part>> {
        if let Self::Owned(caller) = self { Some(caller) } else { None }
    }
}

/// Passes the rows of a table that are served, and that the caller may read.
pub fn readable(cx: &Shared, cache: &TableCache) -> Result<Vec<Predicate>> {
    let is_owned = match (Reach::of(cx, cache.config)?, &cache.columns.owner) {
        (Reach::All, _) => None,
        (Reach::Owned(Some(caller)), Some(owner)) => Some(owner.equals(caller)),
        (Reach::Owned(_), _) => Some(Predicate::any([])),
    };
    Ok(is_owned.into_iter().chain(cache.columns.is_served()).collect())
}
