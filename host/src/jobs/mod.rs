//! Background work. Each instance runs every job, so a job must be safe to run on many at once.
//!
//! `runner` keeps the jobs going, and `resumable` is long work that any instance can finish.

mod resumable;
mod runner;

pub use resumable::{Progress, Resumable, in_steps};
pub use runner::Jobs;
