//! Finds users by the start of their handles and names.
//!
//! Only the server can fold a name. So a trigger notes each user who is new or renamed as *unindexed*, and
//! until a job has written their `user_words`, a search folds their names itself.

mod cached;
mod fields;
mod indexing;

pub use cached::UserSearchCache;
pub use fields::define;
pub use indexing::UnindexedUsers;
