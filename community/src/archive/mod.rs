//! Articles by the calendar: the months that have some, and each article's neighbours.

mod cached;
mod fields;

pub use cached::{ArchiveCache, PeriodLists};
pub use fields::define;
