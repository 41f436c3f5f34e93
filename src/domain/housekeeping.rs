//! The work that every instance does in the background. Each job is safe to run on many at once.

use std::{
    sync::atomic::{AtomicI64, Ordering::Relaxed},
    time::Duration,
};

use freshet_entity::{idempotency_key, session, view_batch};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use tokio::time::sleep;

use super::{browsing, events, idempotency, publishing};
use crate::{
    app::App,
    calendar::{self, DAY},
    error::Result,
};

const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

/// Runs until it is dropped.
pub async fn run(app: App) {
    let (app, warmed_epoch) = (&app, &AtomicI64::new(0));
    tokio::join!(
        every(50, "deliver events", || events::deliver(app)),
        every(200, "wake watchers", || events::beat(app)),
        every(200, "publish scheduled articles", || publishing::release_due(app)),
        every(200, "warm the cache", || warm_new_epoch(app, warmed_epoch)),
        every(2000, "flush views", || app.views.flush(&app.db)),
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

async fn warm_new_epoch(app: &App, warmed: &AtomicI64) -> Result<()> {
    if let Some(epoch) = app.cache.status().epoch.filter(|epoch| *epoch != warmed.load(Relaxed)) {
        browsing::warm_up(app).await?;
        warmed.store(epoch, Relaxed);
    }
    Ok(())
}

async fn prune(app: &App) -> Result<()> {
    let now = calendar::now();
    app.db
        .transaction(|tx| async move {
            session::Entity::delete_many()
                .filter(session::Column::ExpiresAt.lt(now))
                .exec(&*tx)
                .await?;
            events::prune(&*tx).await?;
            view_batch::Entity::delete_many()
                .filter(view_batch::Column::CreatedAt.lt(now - 2 * DAY))
                .exec(&*tx)
                .await?;
            let expired = idempotency_key::Column::CreatedAt.lt(now - idempotency::LIFETIME);
            idempotency_key::Entity::delete_many().filter(expired).exec(&*tx).await?;
            Ok(())
        })
        .await
}
