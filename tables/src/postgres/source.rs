//! Tells the drain what the triggers have logged, or why nothing may be cached.

use std::{collections::HashMap, time::Duration};

use freshet_cache::{
    guest::{Backlog, Epoch, Owner, Report, Source, Sweeper},
    sql::Sql,
};
use freshet_host::Failure;
use sea_orm::{DatabaseTransaction, DbErr, prelude::async_trait::async_trait};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    log::{Contents, Log, SiteRow},
    objects::Objects,
    script,
    script::{Installed, Work},
    shape::Shapes,
    trigger,
};
use crate::{
    follow::{BEING_READ, OF_ANOTHER_FILE, Plan, SourceSettings, Vetting, impatiently},
    own_names::INTERNAL_SCHEMA,
};

const STILL_OPEN: &str = "a transaction that wrote while no server was running is still open; caching resumes when it ends";

const BLOATED: &str = "the change log has grown too large to read, and cannot be emptied; \
    wait for the transaction or the dump that holds it, or grant this user TRUNCATE on it";
/// A new site takes this many steps, after each of which the log is read again.
const STEPS: usize = 4;

pub struct Triggers {
    plan: Plan,
    /// The place of each table, by the source that its rows have.
    places: HashMap<i64, usize>,
    objects: Objects,
    settings: SourceSettings,
    shapes: Shapes,
    vetting: Vetting,
    sweeper: Sweeper,
}

impl Triggers {
    pub async fn new(
        plan: Plan,
        vetting: Vetting,
        settings: SourceSettings,
    ) -> Result<Self, DbErr> {
        let objects = Objects::of(settings.db.pool()).await?;
        Ok(Self {
            places: plan.tables.iter().map(trigger::source_of).zip(0..).collect(),
            shapes: Shapes::new(&objects, &plan),
            sweeper: Sweeper::default(),
            plan,
            objects,
            settings,
            vetting,
        })
    }

    fn log(&self) -> Log<'_> {
        Log { db: self.settings.db.pool(), objects: &self.objects }
    }

    /// `None` if it has changed the site's row, which must then be read again.
    async fn step(&self, most: usize) -> Result<Option<Report>, DbErr> {
        let (log, ours) = (self.log(), &self.plan.fingerprint);
        let contents = log.read(most, &self.shapes.expression()).await?;
        let Some(server) = contents.server.clone() else { return Ok(Some(Report::NotPrimary)) };
        let shape = &contents.shape;
        self.shapes.remember(shape);
        let incarnation = xxh3_64_with_seed(server.as_bytes(), shape.number());
        let unfollowed = |reason: &str| {
            Ok(Some(Report::Unfollowed {
                incarnation: Some(incarnation),
                reason: reason.to_owned(),
            }))
        };
        if let Some(objection) = self.vetting.objection(shape.number()).await {
            return unfollowed(&objection);
        }
        if !shape.triggers_have_rights {
            // They have left no trace of what they have missed.
            log.note_gap().await?;
            return unfollowed(&format!(
                "the owner of Freshet's trigger functions may not use the change log; \
                 grant it USAGE on the schema {INTERNAL_SCHEMA}, and ALL on its tables and sequences"
            ));
        }

        let [SiteRow { epoch, fingerprint, mark, .. }] = &contents.sites[..] else {
            return log.renew_site(ours).await.map(|()| None);
        };
        if !self.objects.site.has_claimed() {
            return self.objects.site.claim(&self.settings, &self.plan).await.map(|()| None);
        }
        if fingerprint.as_ref() != Some(ours) {
            return unfollowed(OF_ANOTHER_FILE);
        }
        if contents.is_bloated {
            return if log.shrink().await? { Ok(None) } else { unfollowed(BLOATED) };
        }
        log.keep_appending(&contents).await?;
        if contents.skipped != *mark {
            if log.resume(*epoch, contents.skipped).await? {
                return Ok(None);
            }
            if contents.rows.len() > most {
                log.begin_epoch(*epoch, None).await?;
            }
            return unfollowed(STILL_OPEN);
        }
        Ok(Some(Report::Backlog(self.backlog(contents, most, server, incarnation))))
    }

    fn backlog(
        &self,
        contents: Contents,
        most: usize,
        server: String,
        incarnation: u64,
    ) -> Backlog {
        let Contents { mut sites, mut rows, .. } = contents;
        let SiteRow { epoch, identity, .. } = sites.swap_remove(0);
        let is_whole = rows.len() <= most;
        self.sweeper.forget_drained(epoch, &mut rows, |(id, ..)| *id);
        let parse = |(id, source, seen): (_, Option<_>, _)| {
            trigger::parse(id, *self.places.get(&source?)?, seen)
        };
        let changes = is_whole.then(|| rows.into_iter().map(parse).collect()).flatten();
        let epoch = Epoch { id: epoch, identity: identity.unwrap_or_default() };
        Backlog { server, incarnation, epoch, changes }
    }

    /// For a log that cannot be read. Migrations must be noticed all the same.
    async fn without_log(&self) -> Result<Report, DbErr> {
        let shape = self.shapes.read(self.settings.db.pool()).await?;
        let reason = self.vetting.objection(shape.number()).await.unwrap_or_else(|| {
            format!(
                "this user may not use the change log; grant it USAGE on the schema {INTERNAL_SCHEMA}, and \
                 SELECT, INSERT, UPDATE, DELETE and TRUNCATE on its tables, and SELECT and UPDATE on its sequences"
            )
        });
        Ok(Report::Unfollowed { incarnation: None, reason })
    }

    /// Objects unless each table has its trigger, and repairs those that are there.
    async fn check_triggers(&self) -> Result<Option<String>, DbErr> {
        let (db, Self { objects, plan, settings, .. }) = (self.settings.db.pool(), self);
        let Work { additions, repairs, .. } =
            Installed::read(db, objects).await?.work_for(objects, plan);
        if additions.is_empty() && repairs.is_empty() {
            return Ok(None);
        }
        let advice = format!("run `{}`", settings.migrating_command);
        if !additions.is_empty() || !settings.may_repair {
            return Ok(Some(format!(
                "some of Freshet's triggers are missing or out of date; {advice}"
            )));
        }
        let repaired = async {
            let stored = format!("SELECT concat(fingerprint) FROM {}", objects.site.table);
            if objects.site.has_claimed()
                && !Sql::text(&stored).all::<String>(db).await?.contains(&plan.fingerprint)
            {
                return Ok(OF_ANOTHER_FILE);
            }
            // Nobody has asked for this, so no writer may queue behind it.
            let repairs = Vec::from_iter([objects.site.claiming(plan)].into_iter().chain(repairs));
            impatiently(db, &script::impatience(1), &repairs).await?;
            anyhow::Ok(BEING_READ)
        };
        Ok(Some(match repaired.await {
            Ok(state) => state.to_owned(),
            Err(error) => format!("Freshet's triggers are out of date ({error:#}); {advice}"),
        }))
    }
}

#[async_trait]
impl Source for Triggers {
    async fn report(&self, most: usize, _: Option<&DatabaseTransaction>) -> Result<Report, DbErr> {
        for _ in 0..STEPS {
            match self.step(most).await {
                Ok(Some(report)) => return Ok(report),
                Ok(None) => {}
                Err(error) if Failure::of(&error).is_missing_or_denied() => {
                    return self.without_log().await;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(Report::Unfollowed { incarnation: None, reason: STILL_OPEN.to_owned() })
    }

    fn note_cleared(&self, epoch: i64, changes: &[i64], grace: Option<Duration>) {
        self.sweeper.add(epoch, changes, grace);
    }

    async fn begin_epoch(&self, ending: i64, new_owner: Option<Owner<'_>>) -> Result<(), DbErr> {
        self.log().begin_epoch(ending, new_owner).await
    }

    async fn tend(&self) {
        let log = &self.log();
        let delete = |epoch, ids: Vec<_>| async move { log.delete(epoch, &ids).await };
        tokio::join!(
            self.sweeper.run(delete, || log.vacuum()),
            self.vetting.run(|_| self.check_triggers())
        );
    }
}
