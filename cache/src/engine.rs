//! The state that one instance's tasks and loaders share.

use std::sync::{Arc, atomic::AtomicBool};

use freshet_redis::Redis;
use smallvec::SmallVec;

use crate::{
    Catalog, Pool,
    log::install::INSTALLING_ADVICE,
    planner::Windows,
    process::{
        announced::AnnouncedChanges,
        announcements::{Announcements, Slot},
        copies::Copies,
        counters::Counters,
        flight::InFlight,
        health::Health,
        lease::Lease,
        turns::Turns,
    },
    sql::Renderer,
    store::{Homes, Subject, generations::table_digest},
    tracking,
    tracking::Tracked,
};

/// How a [`Cache`](crate::Cache) runs. By default it has no Redis, so every read goes to the database.
#[derive(Clone, Debug)]
pub struct Options {
    redis: Option<Redis>,
    copy_bytes: usize,
    sql_concurrency: usize,
    pub(crate) installing_advice: String,
    takes_over: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            redis: None,
            copy_bytes: 32 << 20,
            sql_concurrency: 8,
            installing_advice: INSTALLING_ADVICE.to_owned(),
            takes_over: false,
        }
    }
}

impl Options {
    /// Caches in this Redis. Every instance on one database must use the same one.
    #[must_use]
    pub fn redis(self, redis: Redis) -> Self {
        Self { redis: Some(redis), ..self }
    }

    /// Bounds the copies of rows and pages that are kept in the process: 32 MiB by default. With 0 the
    /// process keeps nothing, and neither does a [`Memo`](crate::Memo).
    #[must_use]
    pub fn copy_bytes(self, copy_bytes: usize) -> Self {
        Self { copy_bytes, ..self }
    }

    /// Bounds the reads that run SQL at once: 8 by default. Others wait a second and then fail with
    /// [`Error::Overloaded`](crate::Error::Overloaded). Keep it two below the size of the connection
    /// pool, so that the change log can always be drained. Queries that no declaration covers take half at most.
    #[must_use]
    pub fn sql_concurrency(self, reads: usize) -> Self {
        Self { sql_concurrency: reads.max(1), ..self }
    }

    /// Names the command that calls [`Catalog::install`], so that errors and the log can advise it.
    #[must_use]
    pub fn installing_command(self, command: &str) -> Self {
        Self { installing_advice: format!("run `{command}`"), ..self }
    }

    /// For a cache that replaces another in a process that is serving. It is ready at once, and reads from
    /// the database until its first drain.
    #[must_use]
    pub fn taking_over(self) -> Self {
        Self { takes_over: true, ..self }
    }
}

pub(crate) struct Engine {
    pub catalog: Arc<Catalog>,
    pub tables: Vec<Tracked>,
    /// See [`Catalog::covered_rows`].
    pub covered_rows: Vec<Vec<usize>>,
    pub windows: Windows,
    /// `Some` if its tables have generations, as a guest's do.
    pub homes: Option<Arc<Homes>>,
    pub variant: String,
    /// See [`Options::taking_over`].
    pub takes_over: bool,

    pub db: Pool,
    pub renderer: Renderer,
    pub redis: Option<Redis>,

    pub lease: Lease,
    pub announced_changes: AnnouncedChanges,
    pub health: Health,
    /// Whether a watching loader has been made since the last drain.
    pub is_watched: AtomicBool,

    pub announcements: Announcements,
    pub copies: Option<Copies>,
    pub in_flight: InFlight,
    pub counters: Counters,
    pub turns: Turns,
}

impl Engine {
    pub fn new(catalog: Arc<Catalog>, db: Pool, renderer: Renderer, options: Options) -> Self {
        let tables = tracking::track(&catalog);
        Self {
            homes: catalog.is_guest.then(|| Arc::new(tracking::homes(&catalog, &tables))),
            covered_rows: catalog.covered_rows(),
            windows: Windows::of(&catalog),
            variant: catalog.variant(),
            takes_over: options.takes_over,
            tables,
            db,
            renderer,
            redis: options.redis,
            lease: Lease::new(),
            announced_changes: AnnouncedChanges::default(),
            health: if options.takes_over { Health::started() } else { Health::default() },
            is_watched: AtomicBool::new(false),
            announcements: Announcements::new(),
            copies: (options.copy_bytes > 0).then(|| Copies::new(options.copy_bytes)),
            in_flight: InFlight::new(&catalog),
            counters: Counters::default(),
            turns: Turns::new(options.sql_concurrency),
            catalog,
        }
    }

    /// Where a change to it is announced: by itself, or with all of its table.
    pub fn slots_of(&self, subject: &Subject) -> SmallVec<[Slot; 2]> {
        let table = self.homes.as_ref().and_then(|homes| homes.of(subject.space));
        let of_table = table.map(|table| Slot::of_digest(table_digest(table)));
        [Slot::of(subject)].into_iter().chain(of_table).collect()
    }
}
