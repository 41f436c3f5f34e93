//! Caches the tables of another application, from declarations that are made at run time.
//!
//! The cache is then a *guest*. It uses the same windows, loaders and drain as for entities, but installs
//! nothing: whoever declares the tables brings a [`Source`] of their changes. This is what
//! `freshet serve --tables` is built on. It takes SQL and checks little.

use std::sync::Arc;

use sea_orm::{ConnectionTrait, DbBackend};

use crate::{
    Cache, Catalog, Options, Pool, Result,
    engine::Engine,
    log::fingerprint,
    sql::Renderer,
    tracking,
    tracking::{Logged, Tracked},
};
pub use crate::{catalog::runtime::*, log::sweeper::Sweeper, source::*, sql::witness::server_name};

/// What a source must report of one table.
#[derive(Clone, Debug)]
pub struct Followed {
    /// Only PostgreSQL's tables have one.
    pub schema: Option<String>,
    /// Its name.
    pub name: &'static str,
    /// The columns that [`RowChange::changed`] has a [`bit`] for.
    pub compared: Vec<&'static str>,
    /// Those whose values it has, each as the text that its [`ColumnCodec`] reads.
    pub logged: Vec<&'static str>,
}

impl Catalog {
    /// The tables, in the order that [`Change::table`] refers to.
    pub fn followed(&self) -> Vec<Followed> {
        let name =
            |it: &Logged| if let Logged::Value(column) = it { Some(column.name) } else { None };
        let followed = |Tracked { table, compared, logged, .. }| Followed {
            schema: table.schema,
            name: table.name,
            compared: compared.iter().map(|column| column.name).collect(),
            logged: logged.iter().filter_map(name).collect(),
        };
        tracking::track(self).into_iter().map(followed).collect()
    }

    /// Differs between any two guests that cannot share an epoch.
    pub fn guest_fingerprint(&self, backend: DbBackend) -> String {
        fingerprint::of(self, &tracking::track(self), backend)
    }
}

impl Cache {
    /// A guest that drains `source`, and shares its Redis with other instances.
    pub async fn following(
        catalog: &Catalog,
        pool: Pool,
        options: Options,
        source: Arc<dyn Source>,
    ) -> Result<Self> {
        Ok(Self::draining(guest_engine(catalog, pool, options)?, source).await)
    }

    /// A guest that caches in its process alone, and asks `source` before each request.
    pub fn alone(
        catalog: &Catalog,
        pool: Pool,
        options: Options,
        source: Arc<dyn Source>,
    ) -> Result<Self> {
        Ok(Self::solitary(guest_engine(catalog, pool, options)?, source))
    }
}

fn guest_engine(catalog: &Catalog, pool: Pool, options: Options) -> Result<Engine> {
    catalog.validate()?;
    let renderer = Renderer::new(pool.get_database_backend());
    Ok(Engine::new(Arc::new(catalog.clone()), pool, renderer, options))
}
