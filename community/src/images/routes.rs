//! Takes uploads, and serves files.

use std::{num::NonZero, sync::Arc, thread::available_parallelism, time::Duration};

use axum::{
    body::Body,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use freshet_graphql::{Received, Routes, Visit};
use freshet_host::{Error, Result};
use serde_json::json;
use tokio::{sync::Semaphore, task::spawn_blocking, time::timeout};

use super::{
    cached::ImageCache,
    preparing::{LARGEST_SOURCE, Prepared, prepare},
    store::ImageStore,
};
use crate::{
    api::Community,
    text::image_name::{FOLDER, ImageName},
};

/// Enough for the largest upload on a slow line.
const SENDING_TIME: Duration = Duration::from_secs(120);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// A page full of pictures leaves the other connections to the API.
const READS_AT_ONCE: usize = 4;
const NO_IMAGE: Error = Error::not_found("name", "image");

struct Media {
    images: &'static ImageCache,
    store: ImageStore,
    /// For half of the cores, so that reads keep the rest.
    decoders: Arc<Semaphore>,
    readers: Semaphore,
}

pub fn routes(images: &'static ImageCache, store: ImageStore) -> Routes<Community> {
    let cores = available_parallelism().map_or(1, NonZero::get);
    let (decoders, readers) =
        (Semaphore::new(cores.div_ceil(2)).into(), Semaphore::new(READS_AT_ONCE));
    let media: &'static Media = Box::leak(Box::new(Media { images, store, decoders, readers }));
    let answer = |outcome: Result<Response>| outcome.map_err(freshet_graphql::Error::from);
    Routes::new()
        .route("/media", post(async move |visit, body| answer(media.upload(visit, body).await)))
        .route("/media/{name}", get(async move |visit| answer(media.file(visit).await)))
}

impl Media {
    async fn upload(&self, visit: Visit<Community>, body: Body) -> Result<Response> {
        let (caller, Community { app, rates, .. }) =
            (visit.read().await?.signed_in()?.clone(), visit.backend());
        caller.may_write()?;
        visit.admit("upload", caller.user_id, rates.rate_upload).await?;
        let Prepared { name, files } =
            self.prepare(visit.receive(body, LARGEST_SOURCE, SENDING_TIME).await?).await?;
        app.settled(async {
            for file in &files {
                self.store.add(&app.db, file).await?;
            }
            Ok(())
        })
        .await?;
        let answer = json!({ "url": name.address(), "width": name.width, "height": name.height });
        Ok(([(header::CONTENT_TYPE, "application/json")], answer.to_string()).into_response())
    }

    async fn prepare(&self, source: Received) -> Result<Prepared> {
        let turn = timeout(LONGEST_WAIT, self.decoders.clone().acquire_owned()).await;
        let turn = turn.map_err(|_| Error::BUSY)?;
        // The work goes on if the client hangs up, so it holds the turn itself.
        let work = move || (prepare(source.as_ref()), turn).0;
        let prepared =
            spawn_blocking(work).await.map_err(|_| Error::invalid("image", "cannot be read"))?;
        prepared.map_err(|unfit| Error::invalid("image", unfit.to_string()))
    }

    async fn file(&self, visit: Visit<Community>) -> Result<Response> {
        let name = visit.uri().path().trim_start_matches(FOLDER).to_owned();
        let image = ImageName::of_file(&name).ok_or(NO_IMAGE)?;
        visit.loader().await?.load(self.images.files, &name).await?.ok_or(NO_IMAGE)?;
        let tag = format!("\"{name}\"");
        let headers = [
            (header::CONTENT_TYPE, image.encoding.media_type()),
            (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
            (header::ETAG, &tag),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        // A proxy may have made the tag weak, or listed it with others.
        let known = visit.headers().get(header::IF_NONE_MATCH).and_then(|it| it.to_str().ok());
        if known.is_some_and(|it| it.contains(&tag)) {
            return Ok((StatusCode::NOT_MODIFIED, headers).into_response());
        }
        let _turn = timeout(LONGEST_WAIT, self.readers.acquire()).await.map_err(|_| Error::BUSY)?;
        let bytes = self.store.read(visit.backend().app.db.pool(), &name).await?;
        Ok((headers, bytes.ok_or(NO_IMAGE)?).into_response())
    }
}
