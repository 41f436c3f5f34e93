//! What the server makes of users' text. Nothing here touches storage.

pub mod body;
pub mod invisible;
pub mod slug;
pub mod words;
