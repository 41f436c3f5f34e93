//! Finds whose request it is, behind any proxies.

use std::net::{IpAddr, SocketAddr};

use axum::http::HeaderMap;
use ipnet::IpNet;

/// Reads `X-Forwarded-For` from the right, for as long as its entries were written by trusted proxies.
pub fn address(peer: IpAddr, headers: &HeaderMap, trusted: &[IpNet]) -> IpAddr {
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
