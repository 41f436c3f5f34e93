//! The SeaORM models of the Freshet server, one module for each table.
//!
//! Every time is milliseconds since 1970, which all the databases store and sort alike. Every count
//! changes in the transaction that changes what it counts.

#![expect(missing_docs, reason = "a column is documented only where its name does not say enough")]

pub mod activity;
pub mod api_key;
pub mod article;
pub mod article_change;
pub mod article_tag;
pub mod block;
pub mod bookmark;
pub mod change_mark;
pub mod comment;
pub mod content_sweep;
pub mod deferred_views;
pub mod departure;
pub mod event;
pub mod follow;
pub mod former_image_path;
pub mod former_slug;
pub mod idempotency_key;
pub mod image_content;
pub mod image_file;
pub mod like;
pub mod mail_code;
pub mod moderation_entry;
pub mod notification;
pub mod once_numbered_article;
pub mod outbox;
pub mod pending_change;
pub mod publication_settings;
pub mod published_tally;
pub mod reindexing;
pub mod removal;
pub mod report;
pub mod repost;
pub mod search_document;
pub mod search_settings;
pub mod search_weights;
pub mod session;
pub mod tag;
pub mod unindexed_user;
pub mod user;
pub mod user_word;
pub mod view_batch;
