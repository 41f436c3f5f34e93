//! The GraphQL schema of the served tables.
//!
//! - `rows` finds rows and `lists` pages through them. Every path to a row is one of the two, and both ask
//!   `access` who may read it.
//! - `objects` defines each table's type, `fields` its columns, and `node` the ids.
//! - `tour` is GraphiQL's first query.

mod access;
mod fields;
mod lists;
mod node;
mod objects;
mod rows;
mod tour;

use std::{convert::Infallible, sync::Arc};

use freshet_cache::Loader;
use freshet_graphql::{Backend, Schema};

use super::{cached::Source, model::Model};
use crate::{
    database::Database,
    error::{Error, Result},
    jwt::Verifier,
};
pub use tour::tour;

type SchemaBuilder = freshet_graphql::SchemaBuilder<Tables>;
type Shared = freshet_graphql::Shared<Tables>;
type Personal = freshet_graphql::Personal<Tables>;

pub struct Tables {
    pub model: &'static Model,
    pub db: Arc<Database>,
    pub verifier: Option<Arc<Verifier>>,
}

/// A token's values for [`Model::claims`]. Those who agree in them see the same.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Viewer(Arc<[Option<String>]>);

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

pub fn schema(sources: &'static [Source]) -> anyhow::Result<Schema<Tables>> {
    let mut schema = Schema::builder();
    node::define(&mut schema, sources);
    for source in sources {
        objects::define(&mut schema, sources, source);
    }
    for source in sources {
        lists::define(&mut schema, sources, source);
    }
    Ok(schema.finish()?)
}
