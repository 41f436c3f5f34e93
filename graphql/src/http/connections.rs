//! Accepts connections, and winds them down without failing a request.

use std::{
    net::SocketAddr,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use axum::{
    body::Body,
    extract::ConnectInfo,
    http::{HeaderValue, Request, StatusCode, header::CONNECTION},
    serve::Listener,
};
use futures_util::TryFutureExt;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};
use tower::ServiceExt;

use super::{routes::Dispatcher, state::Http};
use crate::Backend;

/// Bounds a request's head, and with it the query string of a GET.
const HEAD_BYTES: usize = 128 << 10;
#[cfg(target_os = "linux")]
const UNSENT_BYTES: u32 = 64 << 10;
/// The time from a reply to the end of the next head. It is longer than proxies keep a connection, so
/// that closing one does not cross with their next request.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);

pub(super) async fn run<B: Backend>(
    mut listener: TcpListener,
    routes: impl Dispatcher,
    http: &Arc<Http<B>>,
    shutdown: impl Future<Output = ()>,
) {
    // Balancers need a moment to notice. Meanwhile each reply closes its connection, because closing
    // an idle one could cross with a request that is already on its way.
    let mut last_call = pin!(async {
        shutdown.await;
        tracing::info!("shutting down");
        http.leaving.cancel();
        sleep(http.settings.shutdown_delay).await;
    });
    loop {
        tokio::select! {
            (stream, peer) = Listener::accept(&mut listener) => {
                http.connections.spawn(converse(stream, peer, routes.clone(), http.clone()));
            }
            () = &mut last_call => break,
        }
    }
    drop(listener);
    http.closing.cancel();
    http.connections.close();
    let patience = http.limits().answer_timeout + Duration::from_secs(1);
    if timeout(patience, http.connections.wait()).await.is_err() {
        tracing::warn!(connections = http.connections.len(), "gave up waiting for clients");
    }
}

async fn converse<B: Backend>(
    stream: TcpStream,
    peer: SocketAddr,
    routes: impl Dispatcher,
    http: Arc<Http<B>>,
) {
    let _ = stream.set_nodelay(true);
    #[cfg(target_os = "linux")]
    {
        let socket = socket2::SockRef::from(&stream);
        // Otherwise a client that stops reading would keep its answer in memory for ever.
        let _ = socket.set_tcp_user_timeout(Some(http.limits().answer_timeout));
        // Otherwise the kernel would queue megabytes of old results for a slow reader of a live query.
        let _ = socket.set_tcp_notsent_lowat(UNSENT_BYTES);
    }
    // A token of its own, so that checking it contends with no other connection.
    let (leaving, closing) = (Arc::new(http.leaving.child_token()), http.closing.child_token());
    let has_asked = &AtomicBool::new(false);
    let service = service_fn(move |mut request: Request<Incoming>| {
        has_asked.store(true, Relaxed);
        request.extensions_mut().insert(ConnectInfo(peer));
        let leaving = leaving.clone();
        routes.clone().oneshot(request.map(Body::new)).map_ok(move |mut response| {
            if leaving.is_cancelled() && response.status() != StatusCode::SWITCHING_PROTOCOLS {
                response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
            }
            response
        })
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT).max_buf_size(HEAD_BYTES);
    let mut connection =
        pin!(builder.serve_connection(TokioIo::new(stream), service).with_upgrades());
    let first_wait =
        timeout(http.limits().read_timeout, closing.run_until_cancelled(&mut connection)).await;
    let ended = match first_wait {
        Ok(ended) => ended,
        Err(_) if has_asked.load(Relaxed) => closing.run_until_cancelled(&mut connection).await,
        Err(_) => return,
    };
    if ended.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
