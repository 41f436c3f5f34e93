//! The source of changes for entities: the log that their triggers fill.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use sea_orm::{DatabaseTransaction, DbErr, prelude::async_trait::async_trait};

use super::{
    Contents, Entry, Log, fingerprint, incarnation, incarnation::Inspection,
    install::not_installed, sweeper::Sweeper,
};
use crate::{
    Catalog, Pool, Result,
    source::{Backlog, Change, Epoch, Owner, Report, RowChange, Source},
    sql::{Renderer, inspect},
    tracking,
    tracking::Tracked,
};

pub(crate) struct LogReporter {
    pub log: Log,
    db: Pool,
    catalog: Arc<Catalog>,
    tables: Vec<Tracked>,
    fingerprint: String,
    installing_advice: String,
    sweeper: Sweeper,
    inspection: Mutex<Option<Inspection>>,
}

impl LogReporter {
    /// Checks the declarations and the triggers, and also gives the renderer for their queries.
    pub async fn open(
        catalog: &Arc<Catalog>,
        db: &Pool,
        installing_advice: &str,
    ) -> Result<(Self, Renderer)> {
        catalog.validate()?;
        let tables = tracking::track(catalog);
        let renderer = inspect::verify(db, catalog, &tables).await?;
        let log = Log::new(catalog, renderer.backend);
        let installed = catalog.installed_fingerprint(db, &log, &tables).await?;
        installed.ok_or_else(|| not_installed(installing_advice))?;
        let reporter = Self {
            log,
            db: db.clone(),
            catalog: catalog.clone(),
            fingerprint: fingerprint::of(catalog, &tables, renderer.backend),
            tables,
            installing_advice: installing_advice.to_owned(),
            sweeper: Sweeper::default(),
            inspection: Mutex::default(),
        };
        Ok((reporter, renderer))
    }

    fn of_other_declarations(&self) -> Report {
        let reason = format!(
            "the database has the triggers of other declarations; if this instance is the newer, {}",
            self.installing_advice
        );
        Report::Unfollowed { incarnation: None, reason }
    }

    /// Another release's log may lack a table.
    async fn has_other_fingerprint(&self) -> bool {
        let installed = self.log.fingerprint(&self.db).await;
        installed.is_ok_and(|it| it.as_ref() != Some(&self.fingerprint))
    }

    async fn inspect(&self, server: &str, epoch: &Epoch) -> Result<Inspection, DbErr> {
        // An instance that has looked more lately may be why the epoch differs.
        let is_fresh = |it: &Inspection| {
            !it.is_due() && epoch.identity.starts_with(&incarnation::prefix(it.incarnation(server)))
        };
        if let Some(inspection) = self.inspection.lock().clone().filter(is_fresh) {
            return Ok(inspection);
        }
        let inspection = Inspection::take(&self.db, &self.catalog, &self.tables).await?;
        Ok(self.inspection.lock().insert(inspection).clone())
    }
}

#[async_trait]
impl Source for LogReporter {
    async fn report(
        &self,
        most: usize,
        snapshot: Option<&DatabaseTransaction>,
    ) -> Result<Report, DbErr> {
        let contents = match snapshot {
            Some(snapshot) => self.log.read(snapshot, most).await,
            None => self.log.read(&self.db, most).await,
        };
        if matches!(contents, Err(DbErr::Query(_))) && self.has_other_fingerprint().await {
            return Ok(self.of_other_declarations());
        }
        let Contents { epoch, fingerprint, server, entries } = contents?;
        let Some(server) = server else { return Ok(Report::NotPrimary) };
        if fingerprint != self.fingerprint {
            return Ok(self.of_other_declarations());
        }

        // A snapshot has a connection, and must not wait for a second one.
        let known = self.inspection.lock().clone().filter(|_| snapshot.is_some());
        let inspection = match known {
            Some(inspection) => inspection,
            None => self.inspect(&server, &epoch).await?,
        };
        let incarnation = inspection.incarnation(&server);
        if !inspection.has_all_triggers {
            let advice = &self.installing_advice;
            let reason = format!("some of the cache's triggers are missing or disabled; {advice}");
            return Ok(Report::Unfollowed { incarnation: Some(incarnation), reason });
        }
        let changes = entries.and_then(|mut entries| {
            self.sweeper.forget_drained(epoch.id, &mut entries, |it| it.id);
            entries.into_iter().map(parse).collect()
        });
        Ok(Report::Backlog(Backlog { server, incarnation, epoch, changes }))
    }

    fn note_cleared(&self, epoch: i64, changes: &[i64], grace: Option<Duration>) {
        self.sweeper.add(epoch, changes, grace);
    }

    async fn begin_epoch(&self, ending: i64, new_owner: Option<Owner<'_>>) -> Result<(), DbErr> {
        self.log.begin_epoch(&self.db, ending, new_owner).await
    }

    async fn tend(&self) {
        let delete = |epoch, ids: Vec<_>| async move {
            self.log.delete(&self.db, epoch, &ids).await.map(|()| ids.len() as u64)
        };
        self.sweeper.run(delete, || self.log.vacuum(&self.db)).await;
    }
}

/// `None` if it could stand for any change.
fn parse(Entry { id, source, changed, old, new }: Entry) -> Option<Change> {
    let values = |json: Option<String>| json.map(|it| serde_json::from_str(&it)).transpose().ok();
    let row = RowChange { changed, old: values(old)?, new: values(new)? };
    Some(Change { id, table: source.try_into().ok()?, row: Some(row) })
}
