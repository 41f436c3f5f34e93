//! Freshet: a GraphQL backend for articles, comments and feeds that is cached and never stale.
//!
//! Imports run down this table, never up.
//!
//! | module | job |
//! | --- | --- |
//! | `cli` | the commands |
//! | `http`, `transfer` | routes and sockets; import, export and generated content |
//! | `graphql` | resolvers, the checks before them, and the memo of responses |
//! | `limits`, `rate_limit` | the bounds on one caller |
//! | `domain`, `app` | operations and their rules, and the handle that they are given |
//! | `database` | connections, transactions and migrating |
//! | `cached` | the declarations of every cached row and list |
//! | `text`, `calendar`, `error` | plain values |

mod app;
mod cached;
mod calendar;
mod cli;
mod database;
mod domain;
mod error;
mod graphql;
mod http;
mod limits;
mod rate_limit;
mod text;
mod transfer;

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
