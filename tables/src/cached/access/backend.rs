//! The served tables as `freshet-graphql` sees them.

use std::{convert::Infallible, sync::Arc};

use freshet_cache::{Cache, Loader, query::Predicate};
use freshet_graphql::{Backend, Criterion};
use freshet_host::{Database, Error, Result, jwt::Verifier};

use super::{
    clearance::{Clearances, Remainders},
    sign_in::SignIns,
    viewer::Viewer,
};
use crate::{cached::TableCache, model::Model};

pub type Shared = freshet_graphql::Shared<Tables>;

/// What mutations need, and no other resolver reaches.
pub struct WritePath {
    pub db: Arc<Database>,
    pub cache: Cache,
    /// How many fields of mutations one caller may send in a minute.
    pub rate: u32,
}

pub struct Tables {
    pub writes: WritePath,
    sign_ins: SignIns,
    clearances: Clearances,
}

impl Tables {
    /// It keeps `bytes` of what it has worked out for viewers.
    pub fn new(
        model: &'static Model,
        caches: &'static [TableCache],
        writes: WritePath,
        verifier: Option<Arc<Verifier>>,
        bytes: usize,
    ) -> Self {
        if model.sign_in.as_ref().is_some_and(|it| it.tokens.is_some()) {
            writes.db.hide_values();
        }
        Self {
            writes,
            sign_ins: SignIns::new(model, verifier, bytes / 4),
            clearances: Clearances::new(model, caches, bytes / 4 * 3),
        }
    }
}

impl Backend for Tables {
    type Declared = Clearances;
    type Viewer = Viewer;
    type Flag = Infallible;
    type Error = Error;

    fn declared(&self) -> &Clearances {
        &self.clearances
    }

    async fn authenticate(&self, loader: &Loader, token: &[u8]) -> Result<Viewer> {
        self.sign_ins.viewer(loader, token).await
    }

    async fn answer(&self, _: &Loader, _: &Viewer, flags: &[Infallible]) -> Result<Vec<bool>> {
        Ok(flags.iter().map(|flag| match *flag {}).collect())
    }

    fn statements(&self) -> Option<u64> {
        Some(self.writes.db.statements())
    }
}

impl Criterion<Tables> for Remainders {
    type Outcome = Vec<Predicate>;

    async fn judge(
        &self,
        clearances: &Clearances,
        loader: &Loader,
        viewer: Option<&Viewer>,
    ) -> Result<Vec<Predicate>> {
        self.for_viewer(clearances, loader, viewer).await
    }

    fn bytes(&self, outcome: &Vec<Predicate>) -> usize {
        self.heap_bytes()
            + size_of_val(&**outcome)
            + outcome.iter().map(Predicate::bytes).sum::<usize>()
    }
}
