//! Follows SQLite by its `data_version`, which is another once any other connection has committed.
//!
//! Nothing is written to the file. The connection that asks is used for nothing else, since it would not see
//! a commit of its own.

use std::{
    os::unix::fs::MetadataExt,
    time::{Duration, Instant, SystemTime},
};

use freshet_cache::{
    Pool,
    guest::{Backlog, Epoch, Owner, Report, Source, new_epoch},
};
use freshet_host::{DatabaseUrl, failure_of_query};
use sea_orm::{DatabaseTransaction, DbErr, prelude::async_trait::async_trait};
use sqlx::{Executor, Row, SqliteConnection};
use tokio::sync::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use crate::follow::{SourceSettings, Vetting};

/// How often the path is looked at, since open connections stay with a file that has been replaced.
const FILE_CHECKED_AFTER: Duration = Duration::from_millis(250);

pub struct DataVersion {
    db: Pool,
    url: DatabaseUrl,
    vetting: Vetting,
    watcher: Mutex<Option<Watcher>>,
}

type FileId = Option<(u64, Option<SystemTime>)>;

struct Watcher {
    connection: SqliteConnection,
    file: FileId,
    file_checked: Instant,
    data_version: Option<i64>,
    schema_version: i64,
    epoch: i64,
}

impl DataVersion {
    pub fn new(vetting: Vetting, SourceSettings { db, url, .. }: &SourceSettings) -> Self {
        Self { db: db.pool().clone(), url: url.clone(), vetting, watcher: Mutex::default() }
    }

    fn file_id(&self) -> FileId {
        std::fs::metadata(self.url.to_string()).ok().map(|it| (it.ino(), it.created().ok()))
    }

    async fn on_present_file(&self, former: Option<Watcher>) -> sqlx::Result<Watcher> {
        match former {
            Some(watcher) if watcher.file_checked.elapsed() < FILE_CHECKED_AFTER => {
                return Ok(watcher);
            }
            // To connect while the file is away would create it.
            Some(watcher) if self.file_id().is_none_or(|id| Some(id) == watcher.file) => {
                return Ok(Watcher { file_checked: Instant::now(), ..watcher });
            }
            Some(_) => self.db.reconnect(),
            None => {}
        }
        let (file, file_checked, pool) = (self.file_id(), Instant::now(), self.db.connection());
        let connection = pool.get_sqlite_connection_pool().acquire().await?.detach();
        Ok(Watcher {
            connection,
            file,
            file_checked,
            data_version: None,
            schema_version: 0,
            epoch: 0,
        })
    }
}

impl Watcher {
    async fn look(&mut self) -> sqlx::Result<()> {
        let version = self.ask("PRAGMA data_version").await?;
        if self.data_version.replace(version) != Some(version) {
            self.schema_version = self.ask("PRAGMA schema_version").await?;
            self.epoch = new_epoch();
        }
        Ok(())
    }

    async fn ask(&mut self, pragma: &'static str) -> sqlx::Result<i64> {
        // A statement that has not run to its end would hold a snapshot, and so hold up checkpoints.
        let rows = self.connection.fetch_all(sqlx::query(pragma)).await?;
        rows.first().ok_or(sqlx::Error::RowNotFound)?.try_get(0)
    }
}

#[async_trait]
impl Source for DataVersion {
    async fn report(&self, _: usize, _: Option<&DatabaseTransaction>) -> Result<Report, DbErr> {
        let mut kept = self.watcher.lock().await;
        let mut watcher = self.on_present_file(kept.take()).await.map_err(failure_of_query)?;
        watcher.look().await.map_err(failure_of_query)?;
        let Watcher { file, schema_version, epoch, .. } = *kept.insert(watcher);

        let incarnation = xxh3_64(format!("{file:?}").as_bytes());
        let shape = incarnation.wrapping_add_signed(schema_version);
        Ok(match self.vetting.objection(shape).await {
            Some(reason) => Report::Unfollowed { incarnation: Some(incarnation), reason },
            None => Report::Backlog(Backlog {
                server: String::new(),
                incarnation,
                epoch: Epoch { id: epoch, identity: String::new() },
                changes: Some(Vec::new()),
            }),
        })
    }

    /// Each commit begins an epoch, so there is never a change to clear.
    fn note_cleared(&self, _: i64, _: &[i64], _: Option<Duration>) {}

    async fn begin_epoch(&self, _: i64, _: Option<Owner<'_>>) -> Result<(), DbErr> {
        self.watcher.lock().await.take();
        Ok(())
    }

    async fn tend(&self) {
        self.vetting.run(|_| async { Ok(None) }).await;
    }
}
