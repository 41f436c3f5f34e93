//! Freshet: a GraphQL backend for articles, comments and feeds that is cached and never stale.
//!
//! Imports run down this table, never up.
//!
//! | module | job |
//! | --- | --- |
//! | `cli` | the commands |
//! | `api`, `transfer` | the GraphQL schema; import, export and generated content |
//! | `domain` | operations and their rules |
//! | `app` | the handle that they are given: events, views and password hashing |
//! | `database` | connections, transactions and migrating |
//! | `cached` | the declarations of every cached row and list |
//! | `jwt`, `web` | checks the tokens of an outside provider; sends requests |
//! | `text`, `calendar`, `id`, `error` | plain values |
//!
//! `people` and `finding` stand beside it. Each of their features has its own declarations, rules and fields, which
//! the layer of each calls in a line or two. `tables` serves another application's database in place of
//! the community, and uses only `database`, `jwt`, `text` and `error`.

mod api;
mod app;
mod cached;
mod calendar;
mod cli;
mod database;
mod domain;
mod error;
mod finding;
mod id;
mod jwt;
mod people;
mod tables;
mod text;
mod transfer;
mod web;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match cli::run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", cli::in_one_line(&error));
            ExitCode::FAILURE
        }
    }
}

/// Makes a property test try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    }
}
