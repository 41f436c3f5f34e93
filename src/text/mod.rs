//! What the server makes of users' text. Nothing here touches storage.

pub mod markdown;
pub mod slug;
mod trial;
pub mod words;
