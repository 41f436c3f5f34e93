//! Compares what Redis holds with the tables, while the site is live.
//!
//! A difference alone proves nothing, for a write may be on its way. So each suspect is read from
//! Redis, then from SQL, then the log is drained, and then it is read from Redis again. If that very
//! value is still there, no write explains the difference. A guest's check leaves that drain to the
//! running instances.

mod keys;

use std::{fmt, sync::Arc};

use freshet_redis::{Link, Redis};
use sea_orm::{ConnectionTrait, DatabaseConnection};

use crate::{
    Catalog, Error, LEASE, Pool, Result,
    catalog::{ListDef, RowsDef},
    encoding::{self, Encoded},
    engine::{Engine, Options},
    log::{incarnation, reporter::LogReporter},
    source::{LONGEST_BACKLOG, Source},
    sql::{
        self, Renderer,
        lists::{ListQuery, Segment},
    },
    store::{
        Space, Store, Subject,
        cell::Cell,
        window::{Contents, Length, Member},
    },
    write::drain::Work,
};
use keys::Keys;

const LISTS_AT_ONCE: usize = 50;

/// The outcome of [`Catalog::check`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Audit {
    /// How many cached rows and lists were compared.
    pub compared: u64,
    /// Those that differ from the tables, each as its declaration's name and its key.
    pub stale: Vec<String>,
}

impl Catalog {
    /// Compares the cached rows and lists with the tables. It finds the writes that triggers cannot
    /// see, and raises no false alarm while others write. [`reset`](Self::reset) mends what it finds.
    ///
    /// Without `redis` it uses the address that the instances have recorded, which has no password.
    pub async fn check(&self, db: DatabaseConnection, redis: Option<Redis>) -> Result<Audit> {
        let (catalog, db, options) = (Arc::new(self.clone()), Pool::from(db), Options::default());
        let (source, renderer) =
            LogReporter::open(&catalog, &db, &options.installing_advice).await?;
        let Some(link) = connect(redis, source.log.redis_address(&db).await?).await? else {
            return Ok(Audit::default());
        };
        let engine = Engine::new(catalog, db, renderer, options);
        let Work { epoch, server, incarnation, .. } =
            Work::read(&engine, &source, 0, false).await.map_err(unusable)?;
        // The next instance will start a new epoch, so nothing that Redis holds now can be served.
        if !epoch.identity.starts_with(&incarnation::prefix(incarnation)) {
            return Ok(Audit::default());
        }
        if epoch.identity != engine.identity(incarnation, Some(&link)) {
            return Err(unusable(format!(
                "the instances use another Redis or other settings ({})",
                epoch.identity
            )));
        }

        let store = Store::new(engine.catalog.clone(), link, epoch.id, server);
        Auditor { engine: &engine, source: Some(&source), store, audit: Audit::default() }
            .run()
            .await
    }

    /// The same for a guest, whose source gives the epoch and the recorded address. `None` if no instance
    /// is draining in that epoch and Redis.
    pub async fn check_guest(
        &self,
        db: Pool,
        redis: Option<Redis>,
        (epoch, redis_address): (i64, String),
    ) -> Result<Option<Audit>> {
        let Some(link) = connect(redis, Some(redis_address).filter(|it| !it.is_empty())).await?
        else {
            return Ok(None);
        };
        let renderer = Renderer::new(db.get_database_backend());
        let engine = Engine::new(Arc::new(self.clone()), db, renderer, Options::default());
        let store = Store::new(engine.catalog.clone(), link, epoch, String::new());
        let is_drained = store.time_since_a_drain().await.map_err(unusable)? < LEASE;
        let Some(homes) = engine.homes.as_ref().filter(|_| is_drained) else { return Ok(None) };
        let store = store.in_present_generations(homes).await.map_err(unusable)?;
        Auditor { engine: &engine, source: None, store, audit: Audit::default() }
            .run()
            .await
            .map(Some)
    }
}

async fn connect(given: Option<Redis>, recorded: Option<String>) -> Result<Option<Link>> {
    let redis = match (given, recorded) {
        (Some(redis), _) => redis,
        (None, Some(address)) => Redis::open(&address).map_err(unusable)?,
        (None, None) => return Ok(None),
    };
    let link = redis.connect().await;
    link.map(Some).map_err(|error| unusable(format!("{}: {error}", redis.address())))
}

fn subjects(space: Space, keys: impl Iterator<Item = Encoded>) -> Vec<Subject> {
    keys.map(|key| Subject { space, key }).collect()
}

fn unusable(cause: impl fmt::Display) -> Error {
    Error::Setup(format!("cannot read the cache: {cause}"))
}

struct Auditor<'a> {
    engine: &'a Engine,
    /// `None` for a guest.
    source: Option<&'a dyn Source>,
    store: Store,
    audit: Audit,
}

impl Auditor<'_> {
    async fn run(mut self) -> Result<Audit> {
        let engine = self.engine;
        for (index, def) in engine.catalog.rows.iter().enumerate() {
            // Walking a view could take as long as running it once for each batch of keys.
            if engine.catalog.view_of(def.table()).is_some() {
                continue;
            }
            let mut keys = Keys::of(&def.key);
            while let Some(keys) = keys.next(engine).await? {
                self.rows(def, subjects(Space::Rows(index), keys.iter().map(encoding::encode_key)))
                    .await?;
            }
        }
        for (index, def) in engine.catalog.lists.iter().enumerate() {
            let (mut keys, mut last) = (Keys::of(def.partition_columns()), None);
            while let Some(keys) = keys.next(engine).await? {
                // Values come in order, so those of one range are together.
                let partitions = keys.iter().map(|key| def.partition_key(key));
                let distinct =
                    partitions.filter(|key| last.replace(key.clone()).as_ref() != Some(key));
                self.lists(def, subjects(Space::List(index), distinct)).await?;
            }
        }
        Ok(self.audit)
    }

    async fn rows(&mut self, def: &RowsDef, subjects: Vec<Subject>) -> Result<()> {
        let cells = self.store.get(&subjects).await.map_err(unusable)?;
        let cached: Vec<_> = subjects
            .into_iter()
            .zip(cells)
            .filter(|(_, cell)| matches!(cell, Cell::Value { .. }))
            .collect();
        self.audit.compared += cached.len() as u64;
        let keys: Vec<_> = cached.iter().map(|(subject, _)| subject.key.clone()).collect();
        let rows = sql::rows::select(&self.engine.db, &self.engine.renderer, def, &keys).await?;

        // Parsed, because a map need not serialise in the same order twice.
        let parsed = |json: &[u8]| serde_json::from_slice::<serde_json::Value>(json).ok();
        let (mut suspects, mut before) = (Vec::new(), Vec::new());
        for ((subject, cell), row) in cached.into_iter().zip(rows) {
            let actual = row.and_then(|(_, json)| parsed(&json));
            if !matches!(&cell, Cell::Value { payload, .. } if parsed(payload) == actual) {
                suspects.push(subject);
                before.push(cell);
            }
        }
        self.convict(def.key.len(), &suspects, before, async |store| store.get(&suspects).await)
            .await
    }

    async fn lists(&mut self, def: &ListDef, subjects: Vec<Subject>) -> Result<()> {
        let (mut suspects, mut before) = (Vec::new(), Vec::new());
        for subjects in subjects.chunks(LISTS_AT_ONCE) {
            for (subject, contents) in
                subjects.iter().zip(self.store.peek_windows(subjects).await.map_err(unusable)?)
            {
                let Some(contents) = contents else { continue };
                self.audit.compared += 1;
                if !self.agrees(def, &subject.key, &contents).await? {
                    suspects.push(subject.clone());
                    before.push(Some(contents));
                }
            }
        }
        self.convict(def.partition_columns().len(), &suspects, before, async |store| {
            store.peek_windows(&suspects).await
        })
        .await
    }

    async fn agrees(&self, def: &ListDef, partition: &Encoded, cached: &Contents) -> Result<bool> {
        let Engine { db, renderer, .. } = self.engine;
        let segment = Segment::whole(partition.clone());
        let limit = cached.members.len() + cached.marks.len() + 1;
        let query = ListQuery::Positions { segment: segment.clone(), offset: 0, limit };
        let actual = sql::lists::ask(db, renderer, def, &[query]).await?.concat();

        let is_clean = |member: &&Member| cached.marks.iter().all(|mark| mark.id() != member.id());
        let in_window = |member: &&Member| cached.whole || Some(*member) <= cached.members.last();
        let same_members = actual
            .iter()
            .filter(in_window)
            .filter(is_clean)
            .eq(cached.members.iter().filter(is_clean));
        Ok(match cached.length {
            Length::Known(length) if same_members && !cached.whole && cached.marks.is_empty() => {
                sql::lists::count(db, renderer, def, &[segment]).await? == [length]
            }
            _ => same_members,
        })
    }

    async fn drain(&mut self) -> Result<()> {
        let (engine, again) = (self.engine, || unusable("a new epoch is beginning; try again"));
        if let Some(source) = self.source {
            let work = Work::read(engine, source, LONGEST_BACKLOG, true).await.map_err(unusable)?;
            let effects = work.effects.filter(|_| work.epoch.id == self.store.epoch);
            effects.ok_or_else(again)?.apply(engine, &self.store).await.map_err(unusable)?;
        } else if let Some(homes) = &engine.homes {
            // A drain that has come within the second lease began after the suspects were read.
            tokio::time::sleep(2 * LEASE).await;
            if self.store.time_since_a_drain().await.map_err(unusable)? >= LEASE {
                return Err(again());
            }
            self.store = self.store.in_present_generations(homes).await.map_err(unusable)?;
        }
        Ok(())
    }

    /// Reports the suspects that a drain leaves as they were.
    async fn convict<T: PartialEq>(
        &mut self,
        key_length: usize,
        suspects: &[Subject],
        before: Vec<T>,
        read: impl AsyncFnOnce(&Store) -> Result<Vec<T>, freshet_redis::Error>,
    ) -> Result<()> {
        if suspects.is_empty() {
            return Ok(());
        }
        self.drain().await?;
        let after = read(&self.store).await.map_err(unusable)?;
        for (subject, _) in suspects
            .iter()
            .zip(before.iter().zip(after))
            .filter(|(_, (before, after))| *before == after)
        {
            let key = encoding::decode_key(&subject.key, key_length).unwrap_or_default();
            self.audit.stale.push(format!("{} {key:?}", subject.space.name(&self.engine.catalog)));
        }
        Ok(())
    }
}
