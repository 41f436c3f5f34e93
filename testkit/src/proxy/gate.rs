//! Holding one message until the test lets it go.

use memchr::memmem;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::wait::PATIENCE;

/// The test's end of a hold. Dropping it releases what it holds, or disarms it.
#[derive(Debug)]
#[must_use = "a dropped gate holds nothing"]
pub struct Gate {
    needle: String,
    reached: watch::Receiver<bool>,
}

impl Gate {
    /// Waits until the gate holds something.
    ///
    /// # Panics
    ///
    /// After a minute.
    pub async fn reached(&self) {
        let mut reached = self.reached.clone();
        let arrival = tokio::time::timeout(PATIENCE, reached.wait_for(|&reached| reached)).await;
        assert!(matches!(arrival, Ok(Ok(_))), "nothing reached the gate for `{}`", self.needle);
    }

    /// Lets the held bytes go on.
    pub fn release(self) {}
}

/// Which half of an exchange a gate holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Request,
    Reply,
}

/// The proxy's end of a hold.
#[derive(Debug)]
pub(super) struct Hold {
    side: Side,
    needle: Vec<u8>,
    reached: watch::Sender<bool>,
}

impl Hold {
    /// Tells the gate that it was reached, and waits for its release.
    pub(super) async fn wait(self) {
        self.reached.send_replace(true);
        self.reached.closed().await;
    }
}

/// The holds that nothing has set off yet, oldest first.
#[derive(Debug, Default)]
pub(super) struct Gates(Mutex<Vec<Hold>>);

impl Gates {
    pub(super) fn arm(&self, side: Side, needle: &[u8]) -> Gate {
        let (sender, receiver) = watch::channel(false);
        self.0.lock().push(Hold { side, needle: needle.to_vec(), reached: sender });
        Gate { needle: needle.escape_ascii().to_string(), reached: receiver }
    }

    /// Takes the oldest hold on `side` that `request` sets off.
    pub(super) fn take(&self, side: Side, request: &[u8]) -> Option<Hold> {
        let mut holds = self.0.lock();
        holds.retain(|hold| !hold.reached.is_closed());
        let index = holds
            .iter()
            .position(|hold| hold.side == side && memmem::find(request, &hold.needle).is_some())?;
        Some(holds.remove(index))
    }
}
