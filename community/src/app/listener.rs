//! How a feature hears of what a lower one does, without being imported by it.

use freshet_host::{Result, Tx};
use futures_util::future::BoxFuture;

/// Runs in the transaction of the event `E`, which fails with it.
pub type Listener<E> = for<'a> fn(&'a Tx, &'a E) -> BoxFuture<'a, Result<()>>;
