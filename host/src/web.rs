//! Sends requests to the addresses that an operator has named. It follows no redirect.

use hyper::{Request, Response, body::Incoming, header::USER_AGENT};
use hyper_rustls::{ConfigBuilderExt, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::TokioExecutor,
};
use rustls::{ClientConfig, RootCertStore};

/// A client of HTTP and HTTPS, which keeps its connections.
pub struct Web(Client<HttpsConnector<HttpConnector>, String>);

impl Web {
    /// It trusts the system's authorities. Without any, plain HTTP still works.
    pub fn new() -> Self {
        #[expect(deprecated, reason = "the database's and Redis's connections use ring too")]
        let provider = rustls::crypto::ring::default_provider();
        let builder = ClientConfig::builder_with_provider(provider.into());
        let builder = builder.with_safe_default_protocol_versions().expect("ring has them");
        let none = |_| builder.clone().with_root_certificates(RootCertStore::empty());
        let tls = builder.clone().with_native_roots().unwrap_or_else(none);
        let connector = HttpsConnectorBuilder::new().with_tls_config(tls.with_no_client_auth());
        Self(
            Client::builder(TokioExecutor::new())
                .build(connector.https_or_http().enable_http1().build()),
        )
    }

    /// It waits for as long as the other side takes, so give it a deadline.
    pub async fn send(&self, mut request: Request<String>) -> anyhow::Result<Response<Incoming>> {
        request
            .headers_mut()
            .insert(USER_AGENT, concat!("Freshet/", env!("CARGO_PKG_VERSION")).parse()?);
        Ok(self.0.request(request).await?)
    }
}

impl Default for Web {
    fn default() -> Self {
        Self::new()
    }
}
