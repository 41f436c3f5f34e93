//! Follows PostgreSQL by triggers that only ever append.
//!
//! - `objects` names what a site keeps in Freshet's schema, `script` installs it, and `rights` says who may use it.
//! - `trigger` is what runs in the application's transactions, and `log` what instances do with its rows.
//! - `shape` notices the changes for which no trigger runs.

mod log;
mod objects;
mod rights;
mod script;
mod shape;
mod trigger;

use std::{collections::HashMap, time::Duration};

use freshet_cache::{
    Pool,
    runtime::{Backlog, Epoch, Owner, Report, Source, Sweeper},
};
use sea_orm::{DatabaseTransaction, DbErr, prelude::async_trait::async_trait};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    Plan, Setting, Vetting,
    site::{OF_ANOTHER_FILE, Site},
    vetting::BEING_READ,
};
use crate::{
    database::{Failure, impatiently, texts},
    tables::INTERNAL_SCHEMA,
};
use log::{Contents, Log, SiteRow};
use objects::Objects;
use script::{Installed, Work};
use shape::Shapes;

const STILL_OPEN: &str = "a transaction that wrote while no server was running is still open; caching resumes when it ends";
const WITHOUT_RIGHTS: &str = "the owner of Freshet's trigger functions may not use the change log; \
    grant it USAGE on the schema freshet_internal, and ALL on its tables and sequences";
const BLOATED: &str = "the change log has grown too large to read, and cannot be emptied; \
    wait for the transaction or the dump that holds it, or grant this user TRUNCATE on it";
/// A new site takes this many steps, after each of which the log is read again.
const STEPS: usize = 4;

pub struct Triggers {
    plan: Plan,
    /// The place of each table, by the source that its rows have.
    places: HashMap<i64, usize>,
    objects: Objects,
    setting: Setting,
    shapes: Shapes,
    vetting: Vetting,
    sweeper: Sweeper,
}

pub async fn installing_script(db: &Pool, plan: &Plan) -> Result<Vec<String>, DbErr> {
    let objects = Objects::of(db).await?;
    let Work { additions, repairs, removals } =
        Installed::read(db, &objects).await?.work_for(&objects, plan);
    let mut script = [removals, additions, repairs].concat();
    if !script.is_empty() {
        // The claim keeps the running servers of an older file from putting their own triggers back.
        script.extend([rights::granting(&objects), objects.site.claiming(plan)]);
    }
    Ok(script)
}

pub async fn uninstalling_script(db: &Pool) -> Result<Vec<String>, DbErr> {
    let objects = Objects::of(db).await?;
    Ok(Installed::read(db, &objects).await?.removal(&objects))
}

pub async fn installed_site(db: &Pool) -> Result<Option<Site>, DbErr> {
    let objects = Objects::of(db).await?;
    let is_installed = Installed::read(db, &objects).await?.has(&objects.site.table);
    Ok(is_installed.then_some(objects.site))
}

impl Triggers {
    pub async fn new(plan: Plan, vetting: Vetting, setting: Setting) -> Result<Self, DbErr> {
        let objects = Objects::of(setting.db.pool()).await?;
        Ok(Self {
            places: plan.tables.iter().map(trigger::source_of).zip(0..).collect(),
            shapes: Shapes::new(&objects, &plan),
            sweeper: Sweeper::default(),
            plan,
            objects,
            setting,
            vetting,
        })
    }

    fn log(&self) -> Log<'_> {
        Log { db: self.setting.db.pool(), objects: &self.objects }
    }

    /// `None` if it has changed the site's row, which must then be read again.
    async fn step(&self, most: usize) -> Result<Option<Report>, DbErr> {
        let (db, log, ours) = (self.setting.db.pool(), self.log(), &self.plan.fingerprint);
        let contents = log.read(most).await?;
        let Some(server) = contents.server.clone() else { return Ok(Some(Report::NotPrimary)) };
        // It is taken after the epoch, so it is no older than that of whoever began the epoch.
        let shape = self.shapes.at(db, Some(format!("{server} {}", contents.snapshot))).await?;
        let incarnation = xxh3_64_with_seed(server.as_bytes(), shape.number);
        let unfollowed = |reason: &str| {
            Ok(Some(Report::Unfollowed {
                incarnation: Some(incarnation),
                reason: reason.to_owned(),
            }))
        };
        if let Some(objection) = self.vetting.objection(shape.number).await {
            return unfollowed(&objection);
        }
        if !shape.triggers_have_rights {
            // They have left no trace of what they have missed.
            log.note_gap().await?;
            return unfollowed(WITHOUT_RIGHTS);
        }

        let [SiteRow { epoch, fingerprint, mark, .. }] = &contents.sites[..] else {
            return log.renew_site(ours).await.map(|()| None);
        };
        if !self.objects.site.has_claimed() {
            return self.objects.site.claim(&self.setting, &self.plan).await.map(|()| None);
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
        let shape = self.shapes.at(self.setting.db.pool(), None).await?;
        let reason = self.vetting.objection(shape.number).await.unwrap_or_else(|| {
            format!(
                "this user may not use the change log; grant it USAGE on the schema {INTERNAL_SCHEMA}, and \
                 SELECT, INSERT, UPDATE, DELETE and TRUNCATE on its tables, and SELECT and UPDATE on its sequences"
            )
        });
        Ok(Report::Unfollowed { incarnation: None, reason })
    }

    /// Objects unless each table has its trigger, and repairs those that are there.
    async fn check_triggers(&self) -> Result<Option<String>, DbErr> {
        let (db, Self { objects, plan, setting, .. }) = (self.setting.db.pool(), self);
        let Work { additions, repairs, .. } =
            Installed::read(db, objects).await?.work_for(objects, plan);
        if additions.is_empty() && repairs.is_empty() {
            return Ok(None);
        }
        let advice = format!("run `{}`", setting.migrating_command);
        if !additions.is_empty() || !setting.may_repair {
            return Ok(Some(format!(
                "some of Freshet's triggers are missing or out of date; {advice}"
            )));
        }
        let repaired = async {
            let stored = format!("SELECT concat(fingerprint) FROM {}", objects.site.table);
            if objects.site.has_claimed() && !texts(db, &stored).await?.contains(&plan.fingerprint)
            {
                return Ok(OF_ANOTHER_FILE);
            }
            // Nobody has asked for this, so no writer may queue behind it.
            let repairs = repairs.iter().map(|it| format!("SET LOCAL lock_timeout = 1; {it}"));
            let script = Vec::from_iter([objects.site.claiming(plan)].into_iter().chain(repairs));
            impatiently(db, &script).await?;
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
                Err(error) if Failure::is_absence_or_denial(&error) => {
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
