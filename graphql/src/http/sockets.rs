//! Keeps what the WebSockets of one address share: their number, and the pace of their live queries.

use std::{collections::hash_map::Entry, sync::Arc};

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::limits::{Network, pace::Pace};

#[derive(Default)]
pub(super) struct Sockets(Mutex<HashMap<Network, Address>>);

#[derive(Clone)]
struct Address {
    open: usize,
    pace: Arc<Pace>,
}

/// Counts as one of an address's sockets, until it is dropped.
pub(super) struct OpenSocket {
    sockets: Arc<Sockets>,
    pub network: Network,
    pub pace: Arc<Pace>,
}

impl Sockets {
    pub fn total(&self) -> usize {
        self.0.lock().values().map(|address| address.open).sum()
    }

    /// `None` if the address has its `most` already.
    pub fn open(self: &Arc<Self>, network: Network, most: usize) -> Option<OpenSocket> {
        let Address { open, pace } = {
            let mut addresses = self.0.lock();
            let address = addresses
                .entry(network)
                .or_insert_with(|| Address { open: 0, pace: Arc::new(Pace::new()) });
            address.open += 1;
            address.clone()
        };
        Some(OpenSocket { sockets: self.clone(), network, pace }).filter(|_| open <= most)
    }
}

impl Drop for OpenSocket {
    fn drop(&mut self) {
        if let Entry::Occupied(address) =
            self.sockets.0.lock().entry(self.network).and_modify(|address| address.open -= 1)
            && address.get().open == 0
        {
            address.remove();
        }
    }
}
