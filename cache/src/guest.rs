//! Caches the tables of another application, from declarations that are made at run time.
//!
//! The cache is then a *guest*. It has the same queries, loaders and drain as for entities, but installs nothing:
//! whoever declares the tables brings a [`Source`] of their changes. `freshet serve --tables` is built on this.
//!
//! 1. Begin with [`Catalog::guest`], and describe each [`Table`](crate::query::Table) and its columns. A column's
//!    codec is SQL, which is not checked.
//! 2. Declare [views](Catalog::view), [rows](Catalog::guest_rows), the [expected](Catalog::expect) queries, and the
//!    columns that any other may [use](Catalog::watch).
//! 3. Make a source that reports what [`Catalog::followed`] lists, and start with [`Cache::following`].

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
pub use crate::{
    catalog::guest::{Key, Part},
    log::sweeper::Sweeper,
    source::*,
    sql::witness::server_name,
};

/// What a source must report of one table.
#[derive(Clone, Debug)]
pub struct Followed {
    /// Only PostgreSQL's tables have one.
    pub schema: Option<String>,
    /// Its name.
    pub name: &'static str,
    /// The columns that [`RowChange::changed`] has a [`bit`] for.
    pub compared: Vec<&'static str>,
    /// Those whose values it has, each as the text that its codec reads.
    pub logged: Vec<&'static str>,
}

impl Catalog {
    /// The tables, in the order that [`Change::table`] refers to.
    pub fn followed(&self) -> Vec<Followed> {
        let name =
            |it: &Logged| if let Logged::Value(column) = it { Some(column.name) } else { None };
        let followed = |Tracked { table, compared, logged, .. }| Followed {
            schema: table.schema.as_deref().map(str::to_owned),
            name: table.name,
            compared: compared.iter().map(|column| column.name).collect(),
            logged: logged.iter().filter_map(name).collect(),
        };
        let tables = tracking::track(self).into_iter();
        tables.filter(|it| self.view_of(&it.table).is_none()).map(followed).collect()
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

    /// A guest that keeps nothing, and so needs no source. It is for a command that reads once.
    pub fn uncached(catalog: &Catalog, pool: Pool) -> Result<Self> {
        Ok(Self::passing_through(guest_engine(catalog, pool, Options::default().copy_bytes(0))?))
    }
}

fn guest_engine(catalog: &Catalog, pool: Pool, options: Options) -> Result<Engine> {
    catalog.validate()?;
    let renderer = Renderer::new(pool.get_database_backend());
    Ok(Engine::new(Arc::new(catalog.clone()), pool, renderer, options))
}
