//! Turns events into the items of a subscription.

use freshet_host::{Error, Result};
use futures_util::{Stream, StreamExt, stream};

use super::backend::{Personal, Shared, Subscribing};
use crate::app::Event;

/// The socket closes after this error, so that the client knows to fetch again.
const LOST: Error =
    Error::Unavailable("events may have been lost; fetch again, and subscribe anew");

/// Each item comes with the context in which it is read.
pub trait EventStream<T>: Stream<Item = Result<(Personal, T)>> {}

impl<T, S: Stream<Item = Result<(Personal, T)>>> EventStream<T> for S {}

/// Gives what `load` makes, as the subscriber, of each event that `pick` takes something from.
pub async fn event_stream<K: Send, T: Send, F: Future<Output = Result<Option<T>>> + Send>(
    cx: Subscribing,
    pick: impl Fn(Event) -> Option<K> + Send,
    load: impl Fn(Shared, K) -> F + Copy + Send,
) -> Result<impl EventStream<T>> {
    let app = &cx.backend().app;
    let receiver = app.events.subscribe(app.db.pool()).await?;
    let deliveries = stream::unfold(receiver, |mut receiver| async {
        Some((receiver.recv().await.ok().flatten(), receiver))
    });
    Ok(deliveries.filter_map(move |delivery| {
        let picked = delivery
            .ok_or(LOST)
            .map(|(event, loader)| pick(event).map(|key| (cx.clone(), key, loader)));
        let loading = async move {
            let Some((subscriber, key, loader)) = picked? else { return Ok(None) };
            let cx = subscriber.read_through(loader).await?;
            Ok(load(Shared::clone(&cx), key).await?.map(|value| (cx, value)))
        };
        async { loading.await.transpose() }
    }))
}
