//! Finds whose request it is: their address behind any proxies, their token, and an id for the log.

use std::{
    net::{IpAddr, SocketAddr},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use axum::{
    extract::ConnectInfo,
    http::{HeaderMap, HeaderName, HeaderValue, Version, header, request::Parts, uri::Authority},
};
use ipnet::IpNet;

use crate::client::Client;

pub(super) const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

pub(super) struct RequestIds(AtomicU64);

impl RequestIds {
    pub fn new() -> Self {
        Self(AtomicU64::new(rand::random()))
    }

    /// Keeps a proxy's id if it is plain enough for a log.
    pub fn assign(&self, headers: &HeaderMap) -> HeaderValue {
        let is_plain = |id: &&HeaderValue| {
            id.len() <= 64
                && id.as_bytes().iter().all(|c| c.is_ascii_alphanumeric() || b"-_".contains(c))
        };
        headers
            .get(REQUEST_ID)
            .filter(is_plain)
            .cloned()
            .unwrap_or_else(|| self.0.fetch_add(1, Relaxed).into())
    }
}

pub(super) fn client(parts: &Parts, trusted: &[IpNet]) -> Client {
    let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>();
    let peer = peer.expect("the server gives each request its peer");
    let token = parts.headers.get(header::AUTHORIZATION).and_then(|it| bearer_token(it.as_bytes()));
    Client::new(address(peer.ip(), &parts.headers, trusted).into(), token.map(Arc::from))
}

/// For a server on loopback. A proxy adds a header, passes on the public host, or as nginx does speaks HTTP/1.0.
pub(super) fn may_be_proxied(Parts { headers, version, .. }: &Parts) -> bool {
    let host = headers.get(header::HOST).and_then(|it| Authority::try_from(it.as_bytes()).ok());
    let is_local = |host: &str| {
        host == "localhost"
            || host.trim_matches(['[', ']']).parse().is_ok_and(|it: IpAddr| it.is_loopback())
    };
    *version == Version::HTTP_10
        || ["forwarded", "via", "x-forwarded-for", "x-real-ip"]
            .iter()
            .any(|it| headers.contains_key(*it))
        || !host.is_some_and(|it| is_local(it.host()))
}

/// An empty value is no token, as clients send one when signed out. `Token` is the scheme of Django and of Rails.
/// Any other is an unknown token.
pub(super) fn bearer_token(value: &[u8]) -> Option<&[u8]> {
    let after = |scheme: &str| {
        let (start, token) = value.split_at_checked(scheme.len())?;
        start.eq_ignore_ascii_case(scheme.as_bytes()).then(|| token.trim_ascii())
    };
    (!value.is_empty())
        .then(|| ["Bearer ", "Token "].into_iter().find_map(after).unwrap_or_default())
}

/// Reads `X-Forwarded-For` from the right, for as long as its entries were written by trusted proxies.
fn address(peer: IpAddr, headers: &HeaderMap, trusted: &[IpNet]) -> IpAddr {
    let is_trusted =
        |address: IpAddr| trusted.iter().any(|network| network.contains(&address.to_canonical()));
    let lines = headers.get_all("x-forwarded-for").into_iter().rev();
    let mut hops =
        lines.flat_map(|line| line.to_str().unwrap_or_default().rsplit(',')).map(str::trim);
    let mut address = peer;
    while is_trusted(address)
        && let Some(hop) = hops
            .next()
            .and_then(|hop| hop.parse().ok().or_else(|| Some(hop.parse::<SocketAddr>().ok()?.ip())))
    {
        address = hop;
    }
    address
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_cannot_choose_their_own_address() {
        let mut headers = HeaderMap::new();
        headers.insert(
            "x-forwarded-for",
            "198.51.100.1, 203.0.113.7:5000, 192.0.2.2".parse().unwrap(),
        );
        let seen_from = |peer: &str| {
            address(peer.parse().unwrap(), &headers, &["192.0.2.0/24".parse().unwrap()]).to_string()
        };
        assert_eq!(seen_from("192.0.2.1"), "203.0.113.7");
        assert_eq!(seen_from("203.0.113.9"), "203.0.113.9");
    }
}
