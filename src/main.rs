//! The `freshet` command. What each command does is in `freshet-tables` or `freshet-community`.
//!
//! Imports run down this table, never up.
//!
//! | module | job |
//! | --- | --- |
//! | `cli`, `help` | the list of commands, and its help |
//! | `community` | the commands for the community, which the feature of that name adds |
//! | `tables` | the commands for another application's database |
//! | `check` | the flags of `check`, and its report |
//! | `storage` | the flags that name a database |
//! | `advice`, `headings` | flags as they would be typed; the headings of the help |

mod advice;
mod check;
mod cli;
#[cfg(feature = "community")]
mod community;
mod headings;
mod help;
mod storage;
mod tables;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How long freed memory stays with the process. Under varied requests the default, a second, holds 20 MB more.
const PURGE_MILLISECONDS: std::ffi::c_long = 10;

fn main() -> ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, PURGE_MILLISECONDS);
    match cli::run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", cli::in_one_line(&error));
            ExitCode::FAILURE
        }
    }
}
