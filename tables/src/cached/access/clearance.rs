//! A *clearance* is a rule as it stands for one viewer, such as "in organisation 7". It lasts until something that it was
//! made from changes, such as that viewer's memberships.

use freshet_cache::{
    Loader, Memo,
    query::{Column, Predicate, Scalar},
};
use freshet_host::{Error, Result};

use super::{binding::bind, viewer::Viewer};
use crate::{
    cached::{TableCache, guard::Check},
    model::Model,
};

pub const SIGN_IN_FIRST: Error =
    Error::Unauthenticated("sign in first, and send the token as `Authorization: Bearer TOKEN`");

pub struct Clearances {
    pub model: &'static Model,
    pub(super) caches: &'static [TableCache],
    /// By the viewer, and the address of the check.
    kept: Memo<(Option<Viewer>, usize), Predicate>,
}

/// Asks what is left of a rule for rows with some known values. Viewers who get the same answer see the same.
pub(super) struct Remainders {
    pub check: &'static Check,
    pub columns: Vec<Column>,
    /// Each has a value for each column, or `None` for one that is not known.
    pub rows: Vec<Vec<Option<Scalar>>>,
}

impl Clearances {
    pub(super) fn new(model: &'static Model, caches: &'static [TableCache], bytes: usize) -> Self {
        Self { model, caches, kept: Memo::new(bytes) }
    }

    async fn of(
        &self,
        loader: &Loader,
        viewer: Option<&Viewer>,
        check: &'static Check,
    ) -> Result<Predicate> {
        let key = (viewer.cloned(), std::ptr::from_ref(check).addr());
        if let Some(clearance) = self.kept.get(loader, &key) {
            return Ok(clearance);
        }
        let recording = loader.recording();
        let bound = bind(self.model, &recording, viewer, &check.rule).await?;
        if viewer.is_none() && check.asks_for_token && bound.as_constant() == Some(false) {
            return Err(SIGN_IN_FIRST);
        }
        let clearance = Box::pin(recording.narrow(&bound)).await?;
        self.kept.keep(&recording, key, clearance.clone(), clearance.bytes());
        Ok(clearance)
    }
}

impl Remainders {
    pub async fn for_viewer(
        &self,
        clearances: &Clearances,
        loader: &Loader,
        viewer: Option<&Viewer>,
    ) -> Result<Vec<Predicate>> {
        let clearance = clearances.of(loader, viewer, self.check).await?;
        Ok(self.rows.iter().map(|values| clearance.given(&self.columns, values)).collect())
    }

    pub fn heap_bytes(&self) -> usize {
        let of_value =
            |it: &Option<Scalar>| if let Some(Scalar::Text(text)) = it { text.len() } else { 0 };
        let of_row = |row: &Vec<_>| size_of_val(&**row) + row.iter().map(of_value).sum::<usize>();
        size_of_val(&*self.columns)
            + size_of_val(&*self.rows)
            + self.rows.iter().map(of_row).sum::<usize>()
    }
}

impl PartialEq for Remainders {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.check, other.check)
            && self.rows == other.rows
            && self.columns == other.columns
    }
}
