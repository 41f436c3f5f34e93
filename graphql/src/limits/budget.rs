//! Makes one address's heavy requests take turns, so that many connections cannot multiply their memory.

use std::{hash::BuildHasher, sync::Arc};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Network;
use crate::error::{Error, Result};

/// Addresses are spread over this many budgets, so that nobody is likely to wait for a stranger.
const BUDGETS: usize = 64;

pub(crate) struct Budget {
    budgets: [Arc<Semaphore>; BUDGETS],
    hasher: foldhash::fast::RandomState,
    free_up_to: usize,
    size: u32,
}

impl Budget {
    /// Amounts up to `free_up_to` never wait, and the others of one address add up to `size` at most.
    pub fn new(free_up_to: usize, size: usize) -> Self {
        let size = size.min(i32::MAX as usize >> 3);
        let budgets = std::array::from_fn(|_| Arc::new(Semaphore::new(size)));
        Self { budgets, hasher: Default::default(), free_up_to, size: size as u32 }
    }

    pub async fn take(&self, network: Network, amount: usize) -> Option<OwnedSemaphorePermit> {
        let (budget, amount) = self.due(network, amount)?;
        budget.acquire_many_owned(amount).await.ok()
    }

    pub fn try_take(
        &self,
        network: Network,
        amount: usize,
    ) -> Result<Option<OwnedSemaphorePermit>> {
        let taken =
            self.due(network, amount).map(|(budget, amount)| budget.try_acquire_many_owned(amount));
        taken
            .transpose()
            .map_err(|_| Error::unavailable("this address has too many large requests running"))
    }

    fn due(&self, network: Network, amount: usize) -> Option<(Arc<Semaphore>, u32)> {
        let budget = || self.budgets[self.hasher.hash_one(network) as usize % BUDGETS].clone();
        (amount > self.free_up_to).then(|| (budget(), amount.min(self.size as usize) as u32))
    }
}
