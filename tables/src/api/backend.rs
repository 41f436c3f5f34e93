//! The served tables as `freshet-graphql` sees them.

use std::{convert::Infallible, sync::Arc};

use freshet_cache::Loader;
use freshet_graphql::Backend;
use freshet_host::{Database, Error, Result, jwt::Verifier};

use crate::model::Model;

pub type SchemaBuilder = freshet_graphql::SchemaBuilder<Tables>;

pub type Shared = freshet_graphql::Shared<Tables>;

pub struct Tables {
    pub model: &'static Model,
    pub db: Arc<Database>,
    pub verifier: Option<Arc<Verifier>>,
}

/// A token's values for [`Model::claims`]. Those who agree in them see the same.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Viewer(pub Arc<[Option<String>]>);

impl Backend for Tables {
    type Declared = ();
    type Viewer = Viewer;
    type Flag = Infallible;
    type Error = Error;

    fn declared(&self) -> &() {
        &()
    }

    async fn authenticate(&self, _: &Loader, token: &[u8]) -> Result<Viewer> {
        let verifier =
            self.verifier.as_ref().ok_or(Error::Unauthenticated("this API takes no token"))?;
        let claims = verifier.verify(token).await?;
        Ok(Viewer(self.model.claims.iter().map(|name| claims.scalar(name)).collect()))
    }

    async fn answer(&self, _: &Loader, _: &Viewer, flags: &[Infallible]) -> Result<Vec<bool>> {
        Ok(flags.iter().map(|flag| match *flag {}).collect())
    }

    fn statements(&self) -> Option<u64> {
        Some(self.db.statements())
    }
}
