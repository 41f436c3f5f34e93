//! The work that every instance does in the background.

use std::{
    sync::{Arc, atomic::AtomicI64},
    time::Duration,
};

use freshet_host::{Jobs, LockKey, Result};

use crate::{
    account_deletion::AccountDeletion,
    app::{App, delete_some, events, idempotency},
    articles,
    articles::{ArticleDeletion, PendingChanges, tally},
    calendar,
    calendar::DAY,
    declarations::Caches,
    images,
    images::ImageStore,
    mail::Mailer,
    migrating::probing_write,
    moderation,
    moderation::ContentSweep,
    search_index::Rebuild,
    user_search::UnindexedUsers,
    views::ViewCounter,
    warming::warm_new_epoch,
    webhooks::{UnannouncedChanges, Webhooks},
};

const ROWS_PER_PRUNE: u64 = 1000;

/// All that the jobs work with.
#[derive(Clone)]
pub struct Instance {
    pub app: App,
    pub caches: Caches,
    pub counter: &'static ViewCounter,
    pub images: ImageStore,
}

pub fn start(jobs: &mut Jobs, instance: &Instance) {
    let (ms, Instance { app, caches, .. }) = (Duration::from_millis, instance);
    jobs.every(ms(50), "deliver events", app, |app| {
        Box::pin(app.events.deliver(app.db.pool(), &app.cache))
    });
    jobs.every(ms(200), "publish scheduled articles", instance, |it| {
        Box::pin(articles::release_due(&it.app, it.caches.articles))
    });
    jobs.every(ms(200), "end suspensions", instance, |it| {
        Box::pin(moderation::end_due(&it.app, it.caches.moderation))
    });
    let warming = Arc::new((app.cache.clone(), *caches, AtomicI64::new(0)));
    jobs.every(ms(200), "warm the cache", &warming, |warming| {
        let (cache, caches, warmed) = &**warming;
        Box::pin(warm_new_epoch(cache, caches, warmed))
    });
    jobs.every(ms(2000), "flush views", instance, |it| Box::pin(it.counter.flush(&it.app)));
    jobs.every(ms(60_000), "fold the tally of articles", app, |app| Box::pin(tally::fold(&app.db)));
    jobs.every(ms(60_000), "delete expired rows", app, |app| Box::pin(prune(app)));
    jobs.every(Duration::from_hours(24), "remove unused images", instance, |it| {
        Box::pin(images::sweep(&it.app.db, &it.images))
    });
    jobs.keep_running("check that writes work", app, |app| {
        Box::pin(app.db.watch_writes(probing_write))
    });

    let (db, cache) = (&app.db, &app.cache);
    jobs.resume::<PendingChanges>(ms(250), "place outside changes", db, cache);
    jobs.resume::<UnindexedUsers>(ms(1000), "index users' names", db, cache);
    jobs.resume::<ContentSweep>(ms(2000), "go on with a suspension", db, cache);
    jobs.resume::<ArticleDeletion>(ms(2000), "go on deleting an article", db, cache);
    jobs.resume::<AccountDeletion>(ms(2000), "go on deleting an account", db, cache);
    jobs.resume::<Rebuild>(ms(5000), "make the search index anew", db, cache);
}

pub fn send_webhooks(jobs: &mut Jobs, app: &App, webhooks: Webhooks) {
    jobs.resume::<UnannouncedChanges>(
        Duration::from_millis(250),
        "make webhooks",
        &app.db,
        &app.cache,
    );
    jobs.keep_running("send webhooks", &(app.clone(), Arc::new(webhooks)), |(app, webhooks)| {
        Box::pin(webhooks.deliver(app))
    });
}

pub fn send_mail(jobs: &mut Jobs, app: &App, mailer: Mailer) {
    jobs.keep_running("send mail", &(app.clone(), Arc::new(mailer)), |(app, mailer)| {
        Box::pin(mailer.deliver(app))
    });
}

async fn prune(app: &App) -> Result<()> {
    let now = calendar::now();
    for (table, expired) in &[
        ("sessions", format!("expires_at < {now}")),
        ("events", events::expired(app.db.pool()).await?),
        ("mail_codes", format!("created_at < {}", now - DAY)),
        ("departures", format!("left_at < {}", now - 30 * DAY)),
        ("view_batches", format!("created_at < {}", now - 2 * DAY)),
        ("idempotency_keys", format!("created_at < {}", now - idempotency::LIFETIME)),
    ] {
        let step = |tx| async move { delete_some(&tx, table, expired, ROWS_PER_PRUNE).await };
        while app.db.step(LockKey::None, step).await? == ROWS_PER_PRUNE {}
    }
    Ok(())
}
