//! The site's operations and rules. They write with plain SeaORM, and read through the cache's loaders.

pub mod accounts;
pub mod articles;
pub mod browsing;
pub mod changes;
pub mod comments;
pub mod counts;
pub mod housekeeping;
pub mod idempotency;
pub mod outbox;
pub mod permissions;
pub mod publication;
pub mod published_tally;
pub mod publishing;
pub mod relations;
pub mod removal;
pub mod rules;
pub mod sessions;
pub mod slugs;
pub mod updates;
pub mod webhooks;
