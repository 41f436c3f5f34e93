//! The work that every instance does in the background. Each job is safe to run on many at once.

use std::{
    sync::atomic::{AtomicI64, Ordering::Relaxed},
    time::Duration,
};

use futures_util::future::OptionFuture;
use tokio::time::sleep;

use super::{
    browsing, changes, idempotency, published_tally, publishing, removal, webhooks::Webhooks,
};
use crate::{
    app::{App, events},
    calendar::{self, DAY},
    database::Row,
    error::Result,
    finding::{names, search},
    people::{
        mail::Mailer,
        moderation::{suspension, sweep},
    },
};

const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);
const ROWS_PER_PRUNE: u64 = 1000;

/// Runs until it is dropped.
pub async fn run(app: App, webhooks: Option<Webhooks>, mailer: Option<Mailer>) {
    let (app, warmed_epoch) = (&app, &AtomicI64::new(0));
    tokio::join!(
        every(50, "deliver events", || app.events.deliver(app.db.pool(), &app.cache)),
        every(200, "publish scheduled articles", || publishing::release_due(app)),
        every(250, "place outside changes", || place_outside_changes(app)),
        OptionFuture::from(webhooks.as_ref().map(|webhooks| send_webhooks(app, webhooks))),
        OptionFuture::from(mailer.as_ref().map(|mailer| mailer.deliver(app))),
        every(200, "end suspensions", || suspension::end_due(app)),
        every(2000, "go on with a suspension", || sweep::resume_abandoned(app)),
        every(200, "warm the cache", || warm_new_epoch(app, warmed_epoch)),
        every(2000, "flush views", || app.views.flush(&app.db)),
        every(2000, "go on with a deletion", || removal::resume_abandoned(app)),
        app.db.watch_writes(),
        every(5000, "make the search index anew", || search::rebuild::go_on(&app.db)),
        every(1000, "index users' names", || names::index_users(&app.db)),
        every(60_000, "fold the tally of articles", || published_tally::fold(&app.db)),
        every(60_000, "delete expired rows", || prune(app)),
    );
}

async fn every<F: Future<Output = Result<()>>>(milliseconds: u64, name: &str, job: impl Fn() -> F) {
    loop {
        if let Err(error) = job().await {
            tracing::warn!(%error, cause = error.database_cause().map(tracing::field::display), "could not {name}");
            sleep(PAUSE_AFTER_FAILURE).await;
        }
        sleep(Duration::from_millis(milliseconds)).await;
    }
}

async fn place_outside_changes(app: &App) -> Result<()> {
    if changes::place_pending(&app.db).await? {
        app.cache.settle().await;
    }
    Ok(())
}

async fn send_webhooks(app: &App, webhooks: &Webhooks) {
    tokio::join!(
        every(250, "make webhooks", || Webhooks::follow_changes(app)),
        webhooks.deliver(app),
    );
}

async fn warm_new_epoch(app: &App, warmed: &AtomicI64) -> Result<()> {
    if let Some(epoch) = app.cache.status().epoch.filter(|epoch| *epoch != warmed.load(Relaxed)) {
        browsing::warm_up(app).await?;
        warmed.store(epoch, Relaxed);
    }
    Ok(())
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
        let step =
            |tx| async move { removal::delete_some(&tx, table, expired, ROWS_PER_PRUNE).await };
        while app.db.step(Row::None, step).await? == ROWS_PER_PRUNE {}
    }
    Ok(())
}
