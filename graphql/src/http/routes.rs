//! The routes.

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::{
    Router,
    body::Body,
    extract::State,
    http::{HeaderValue, Method, Request, Response, StatusCode, header},
    response::IntoResponse,
    routing::{get, post},
};
use tower::{Service, ServiceBuilder, ServiceExt};
use tower_http::{
    compression::{CompressionLayer, CompressionLevel},
    cors::{AllowHeaders, AllowOrigin, CorsLayer},
    services::ServeDir,
};

use super::{
    graphql,
    peer::REQUEST_ID,
    settling::settle,
    state::Http,
    visit::{RouteState, Routes},
};
use crate::Backend;

/// What a connection's requests go to.
pub(super) trait Dispatcher:
    Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>
    + Clone
    + Send
    + 'static
{
}

impl<S> Dispatcher for S where
    S: Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>
        + Clone
        + Send
        + 'static
{
}

/// What a server has beside GraphQL, GraphiQL and its health.
pub(super) struct Extras<B: Backend> {
    pub own: Routes<B>,
    pub settles: bool,
    pub is_website: bool,
    pub has_metrics: bool,
}

pub(super) fn all<B: Backend>(http: &Arc<Http<B>>, extras: Extras<B>) -> impl Dispatcher + use<B> {
    let mut others = if extras.has_metrics { of_metrics() } else { Router::new() };
    if extras.settles {
        others = others.route("/settle", post(settle).with_state((http.clone(), Arc::default())));
    }
    if !extras.is_website {
        others = others.route("/", get(graphiql));
    }
    let others = others
        .route("/graphiql", get(graphiql))
        .nest_service("/graphiql/assets", ServeDir::new(&http.settings.graphiql_packages))
        .route("/health/live", get("live\n"))
        .route("/health/ready", get(ready))
        .route_layer(CompressionLayer::new().quality(CompressionLevel::Precise(2)))
        .with_state(http.clone());
    let others = extras.own.with_state(RouteState(http.clone())).merge(others);
    let shared = Arc::new((http.clone(), others));
    // GraphQL goes past the router, whose boxing is a fair part of the cost of a remembered response.
    let dispatch = move |request: Request<Body>| {
        let shared = shared.clone();
        async move {
            let (http, others) = &*shared;
            match request.uri().path() {
                "/graphql" => Ok(graphql::handle(http, request).await),
                _ => others.clone().oneshot(request).await,
            }
        }
    };
    let origins = &http.settings.cors_origin;
    ServiceBuilder::new()
        .option_layer((!origins.is_empty()).then(|| cors(origins)))
        .service_fn(move |request| Box::pin(dispatch(request)))
}

pub(super) fn of_metrics<B: Backend>() -> Router<Arc<Http<B>>> {
    Router::new().route("/metrics", get(metrics))
}

/// Tokens travel in a header and never in a cookie, so no credentials are allowed.
fn cors(origins: &[HeaderValue]) -> CorsLayer {
    let is_open = origins.iter().any(|origin| origin == "*");
    CorsLayer::new()
        .allow_origin(if is_open {
            AllowOrigin::any()
        } else {
            AllowOrigin::list(origins.iter().cloned())
        })
        .allow_methods([Method::GET, Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::ETAG, header::RETRY_AFTER, REQUEST_ID])
        .max_age(Duration::from_secs(3600))
}

/// Ready means able to answer correctly, which an instance is without Redis too.
async fn ready<B: Backend>(State(http): State<Arc<Http<B>>>) -> impl IntoResponse {
    let edition = http.edition();
    let services = &edition.api.services;
    let leaving = http.leaving.is_cancelled().then_some("shutting down");
    match leaving.or(services.cache.status().problem).or(services.backend.problem()) {
        Some(problem) => (StatusCode::SERVICE_UNAVAILABLE, format!("{problem}\n")),
        None => (StatusCode::OK, "ready\n".to_owned()),
    }
}

async fn metrics<B: Backend>(State(http): State<Arc<Http<B>>>) -> impl IntoResponse {
    let edition = http.edition();
    let services = &edition.api.services;
    http.metrics.render(
        &services.cache.status(),
        services.backend.statements(),
        http.compression.runs(),
        http.sockets.total(),
    )
}

async fn graphiql<B: Backend>(State(http): State<Arc<Http<B>>>) -> impl IntoResponse {
    http.edition().graphiql.clone()
}
