//! Chooses how a query is kept. `window` finds the declared list that it is a partition of. For any other query,
//! `watches` finds the versions that its result depends on, as narrowly as `pins` allows.

mod pins;
mod watches;
mod window;

pub(crate) use watches::{Watched, is_pinned, watches_of};
pub(crate) use window::Windows;
