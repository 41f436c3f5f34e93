//! Bounds the WebSockets of each address.

use std::{collections::hash_map::Entry, sync::Arc};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::Http;
use crate::rate_limit::Network;

/// How many sockets each address has open.
#[derive(Default)]
pub(super) struct Sockets(Mutex<HashMap<Network, usize>>);

impl Sockets {
    pub fn total(&self) -> usize {
        self.0.lock().values().sum()
    }
}

/// One of an address's sockets, until it is dropped.
pub(super) struct Seat {
    pub http: Arc<Http>,
    pub network: Network,
}

impl Seat {
    pub fn take(http: Arc<Http>, network: Network) -> Option<Self> {
        let open = *http.sockets.0.lock().entry(network).and_modify(|open| *open += 1).or_insert(1);
        Some(Self { http, network }).filter(|seat| open <= seat.http.api.limits.max_sockets)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        if let Entry::Occupied(open) =
            self.http.sockets.0.lock().entry(self.network).and_modify(|open| *open -= 1)
            && *open.get() == 0
        {
            open.remove();
        }
    }
}
