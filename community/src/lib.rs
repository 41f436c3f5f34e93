//! A backend for articles, comments and feeds that is cached and never stale, as `freshet serve` runs it.
//!
//! Each *feature* is a folder. Its `cached.rs` declares what it caches, its `rules.rs` has its operations, and its
//! `fields` are its part of the schema; nothing else in it knows GraphQL. Its `mod.rs` says what other features may
//! use. One that must hear of a lower one's event is given to that as a `Listener`, in `schema`.
//!
//! Imports run down this table, never up. In one row they run to the right.
//!
//! | module | job |
//! | --- | --- |
//! | `serving`, `operator`, `transfer`, `audit` | what the commands do |
//! | `jobs`, `warming`, `migrating`, `occupants` | background work; preparing a database, and telling whose it is |
//! | `schema`, `field_order`, `authentication`, `declarations` | put the features together |
//! | `website`, `webhooks`, `account_deletion`, `moderation`, `node` | features that reach across the others |
//! | `images`, `settings`, `pins`, `pages` | what makes it a publication |
//! | `views`, `user_search`, `search`, `trending`, `listing`, `archive`, `feed` | ways to find and rank things |
//! | `notifications`, `comments`, `reactions`, `follows`, `blocking` | what users do with articles and each other |
//! | `tags`, `articles`, `search_index`, `newcomers` | what is written |
//! | `mail`, `outside`, `accounts`, `keys`, `sessions` | signing in |
//! | `roles`, `moderation_log`, `users` | who is there |
//! | `api`, `outbox`, `result_cache`, `app`, `access` | what features share |
//! | `dialect` | the SQL that differs by database |
//! | `validation`, `text`, `id`, `calendar` | plain values |

mod access;
mod account_deletion;
mod accounts;
mod api;
mod app;
mod archive;
mod articles;
pub mod audit;
mod authentication;
mod blocking;
mod calendar;
mod comments;
mod declarations;
mod dialect;
mod feed;
mod field_order;
mod follows;
mod id;
mod images;
mod jobs;
mod keys;
mod listing;
mod mail;
mod migrating;
mod moderation;
mod moderation_log;
mod newcomers;
mod node;
mod notifications;
mod occupants;
pub mod operator;
mod outbox;
mod outside;
mod pages;
mod pins;
mod reactions;
mod result_cache;
mod roles;
mod schema;
mod search;
mod search_index;
mod serving;
mod sessions;
mod settings;
mod tags;
mod text;
pub mod transfer;
mod trending;
mod user_search;
mod users;
mod validation;
mod views;
mod warming;
mod webhooks;
mod website;

pub use access::Role;
pub use calendar::{Calendar, DAY};
pub use declarations::catalog;
pub use images::ImageStore;
pub use migrating::{has_pending_migrations, migrate};
pub use occupants::{Occupants, is_community_name};
pub use schema::sdl;
pub use search_index::set_language as set_search_language;
pub use serving::{CommunityFlags, Service};
pub use text::stemming::Language;

/// Makes a property test try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    }
}
