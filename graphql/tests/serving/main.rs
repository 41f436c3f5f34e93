//! The crate as an application uses it. Freshet's own tests cover its transports and limits.

mod compression;
mod equivalence;
mod nulls;
mod patches;
mod soundness;
mod storefront;
mod support;
