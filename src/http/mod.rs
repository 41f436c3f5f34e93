//! The routes.

mod graphql;
mod metrics;
mod negotiation;
mod peer;
mod server;
mod sockets;
mod websocket;

use std::{convert::Infallible, path::PathBuf, sync::Arc, time::Duration};

use axum::{
    Router,
    body::Body,
    extract::State,
    http::{HeaderValue, Method, Request, Response, StatusCode, header},
    response::{Html, IntoResponse},
    routing::get,
};
use ipnet::IpNet;
use tokio::net::TcpListener;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower::{Service, ServiceBuilder, ServiceExt};
use tower_http::{
    compression::{CompressionBody, CompressionLayer, CompressionLevel},
    cors::{AllowHeaders, AllowOrigin, CorsLayer},
    services::ServeDir,
};

use crate::graphql::Api;
use metrics::Metrics;

pub struct Settings {
    pub cors_origins: Vec<HeaderValue>,
    pub trusted_proxies: Vec<IpNet>,
    pub cache_trace: bool,
    pub graphiql_packages: PathBuf,
    pub shutdown_delay: Duration,
}

struct Http {
    api: Arc<Api>,
    settings: Settings,
    metrics: Metrics,
    request_ids: graphql::RequestIds,
    sockets: sockets::Sockets,
    /// The instance is no longer ready, but still answers.
    leaving: CancellationToken,
    /// It takes no more requests.
    closing: CancellationToken,
    connections: TaskTracker,
}

/// Serves until `shutdown` completes and the running requests have finished.
pub async fn serve(
    listener: TcpListener,
    api: Arc<Api>,
    settings: Settings,
    shutdown: impl Future<Output = ()>,
) {
    let http = Arc::new(Http {
        metrics: Metrics::new(),
        api,
        settings,
        request_ids: graphql::RequestIds::new(),
        sockets: sockets::Sockets::default(),
        leaving: CancellationToken::new(),
        closing: CancellationToken::new(),
        connections: TaskTracker::new(),
    });
    tokio::select! {
        () = server::run(listener, routes(&http), &http, shutdown) => {}
        () = http.metrics.watch(&http.api.app) => {}
    }
}

/// What a connection's requests go to.
trait Routes:
    Service<
        Request<Body>,
        Response = Response<CompressionBody<Body>>,
        Error = Infallible,
        Future: Send,
    > + Clone
    + Send
    + 'static
{
}

impl<S> Routes for S where
    S: Service<
            Request<Body>,
            Response = Response<CompressionBody<Body>>,
            Error = Infallible,
            Future: Send,
        > + Clone
        + Send
        + 'static
{
}

fn routes(http: &Arc<Http>) -> impl Routes {
    let others = Router::new()
        .route("/", get(Html(include_str!("graphiql.html"))))
        .nest_service("/assets", ServeDir::new(&http.settings.graphiql_packages))
        .route("/health/live", get("live\n"))
        .route("/health/ready", get(ready))
        .route("/metrics", get(metrics::render))
        .with_state(http.clone());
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
    let origins = &http.settings.cors_origins;
    ServiceBuilder::new()
        .layer(CompressionLayer::new().quality(CompressionLevel::Precise(2)))
        .option_layer((!origins.is_empty()).then(|| cors(origins)))
        .service_fn(move |request| Box::pin(dispatch(request)))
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
        .expose_headers([header::ETAG, header::RETRY_AFTER, graphql::REQUEST_ID])
        .max_age(Duration::from_secs(3600))
}

/// Ready means able to answer correctly, which an instance is without Redis too.
async fn ready(State(http): State<Arc<Http>>) -> impl IntoResponse {
    let app = &http.api.app;
    let leaving = http.leaving.is_cancelled().then_some("shutting down");
    match leaving.or(app.cache.status().problem).or(app.db.write_problem()) {
        Some(problem) => (StatusCode::SERVICE_UNAVAILABLE, format!("{problem}\n")),
        None => (StatusCode::OK, "ready\n".to_owned()),
    }
}
