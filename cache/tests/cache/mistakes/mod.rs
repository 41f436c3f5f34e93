//! Forces, for each mistake that would make the cache stale, the schedule that shows it.
//!
//! A machine so busy that a lease lapses sends the last read to SQL. The test then proves less, but
//! it does not fail.

mod companion;
mod drain;
mod epoch;
mod feed;
mod fill;
mod list;
mod log;
mod memo;
