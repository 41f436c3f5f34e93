//! `POST /settle`, which anyone may call, and which must therefore cost the database next to nothing.

use std::{sync::Arc, time::Duration};

use axum::{
    extract::State,
    http::{StatusCode, request::Parts},
    response::IntoResponse,
};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use super::{peer, state::Http};
use crate::Backend;

/// The least time between two drains that callers ask for. All who come meanwhile share the second.
const PAUSE: Duration = Duration::from_millis(25);

/// When the latest drain that was asked for began, or will begin.
#[derive(Default)]
pub(super) struct Departures(Mutex<Option<Instant>>);

impl Departures {
    /// `None` if it is now.
    fn next(&self) -> Option<Instant> {
        let (mut latest, now) = (self.0.lock(), Instant::now());
        let next = match *latest {
            Some(coming) if coming > now => coming,
            Some(past) => now.max(past + PAUSE),
            None => now,
        };
        *latest = Some(next);
        (next > now).then_some(next)
    }
}

pub(super) async fn settle<B: Backend>(
    State((http, departures)): State<(Arc<Http<B>>, Arc<Departures>)>,
    request: Parts,
) -> impl IntoResponse {
    let (edition, client) = (http.edition(), peer::client(&request, &http.settings.trusted_proxy));
    let services = &edition.api.services;
    if let Err(refusal) = services.limiter.admit_address(client.network, 1).await {
        return (StatusCode::TOO_MANY_REQUESTS, format!("{refusal}\n"));
    }
    if let Some(departure) = departures.next() {
        sleep_until(departure).await;
    }
    services.cache.settle().await;
    (StatusCode::OK, "settled\n".to_owned())
}
