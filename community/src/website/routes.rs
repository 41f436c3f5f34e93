//! Sends each request that nothing else has taken to a file of the build, or to a remembered answer.

use std::path::Path;

use axum::{
    body::Body,
    extract::Request,
    http::{HeaderMap, HeaderValue, header},
    response::{IntoResponse, Response},
    routing::get,
};
use freshet_graphql::{Routes, Visit};
use percent_encoding::percent_decode_str;
use tower::ServiceExt;
use tower_http::{compression::Compression, services::ServeFile};

use super::{
    answering::Address,
    build::Build,
    pages::failed_page,
    reading::Reading,
    responses::{HTML, SECURITY},
};
use crate::{
    api::Community,
    articles::EmbedHosts,
    declarations::{Caches, lasting},
};

/// WordPress's feed is here, and so is the page of those whom a member follows.
const SHARED_PATH: &str = "/feed";

impl Build {
    pub fn routes(self, caches: Caches, embed_hosts: EmbedHosts) -> Routes<Community> {
        let (build, caches) = (lasting(self), lasting(caches));
        Routes::new().fallback(get(move |visit| answer(build, caches, embed_hosts, visit)))
    }
}

async fn answer(
    build: &'static Build,
    caches: &'static Caches,
    embed_hosts: EmbedHosts,
    visit: Visit<Community>,
) -> Response {
    let (path, query) = (visit.uri().path(), visit.uri().query().unwrap_or_default());
    if let Some(file) =
        build.files.get(percent_decode_str(path).decode_utf8_lossy().trim_start_matches('/'))
    {
        return Box::pin(send_file(file, path.starts_with("/assets/"), visit.headers())).await;
    }
    let is_shared = path == SHARED_PATH;
    let path = if is_shared && !asks_for_html(visit.headers()) { "/feed/" } else { path };
    let mut parameters = query.split('&').filter_map(|it| it.split_once('='));
    let address = &Address {
        path,
        parameter: parameters.find(|(name, _)| Address::PARAMETERS.contains(name)),
    };
    let key = match address.parameter {
        Some((name, value)) => &format!("{path}?{name}={value}"),
        None => path,
    };

    let render = |cx| {
        Box::pin(async move { Reading { cx, build, caches, embed_hosts }.answer(address).await })
    };
    let mut response =
        visit.remembered(key, render).await.unwrap_or_else(|error| failure(build, error));
    if is_shared {
        response.headers_mut().append(header::VARY, HeaderValue::from_static("accept"));
    }
    response
}

fn asks_for_html(headers: &HeaderMap) -> bool {
    // A feed reader may list it too, but not first.
    headers.get(header::ACCEPT).is_some_and(|it| it.as_bytes().starts_with(b"text/html"))
}

/// The name of an asset changes with its content.
async fn send_file(file: &Path, is_asset: bool, headers: &HeaderMap) -> Response {
    let mut request = Request::new(Body::empty());
    request.headers_mut().clone_from(headers);
    let lifetime = if is_asset { "public, max-age=31536000, immutable" } else { "no-cache" };
    let mut response =
        Compression::new(ServeFile::new(file)).oneshot(request).await.into_response();
    let lifetime = if response.status().as_u16() < 400 { lifetime } else { "no-store" };
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static(lifetime));
    (SECURITY, response).into_response()
}

/// With the status and the advice of the API's own failures.
fn failure(build: &Build, error: freshet_graphql::Error) -> Response {
    let page = failed_page(&build.shell, &format!("The cause: {error}."));
    let (parts, _) = error.into_response().into_parts();
    (parts, SECURITY, [(header::CONTENT_TYPE, HTML)], page).into_response()
}
