//! The GraphQL API, tested from outside the real binary.
//!
//! | module | compares the API with |
//! | --- | --- |
//! | `model` | a plain in-memory community, under random mutations |
//! | `paging` | plain SQL, under random paging arguments |
//! | `memo` | an instance that keeps nothing in its process, under random documents |
//! | `traffic` | the SQL statements and Redis round trips that an answer may cost |
//!
//! The other modules tell stories, one topic each. `FRESHET_TEST_SEED` changes the random choices.

mod accounts;
mod bad_input;
mod examples;
mod language;
mod memo;
mod model;
mod paging;
mod search;
mod support;
mod time;
mod traffic;
mod views;
mod writing;
