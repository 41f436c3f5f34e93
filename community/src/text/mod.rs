//! What the server makes of users' text. Nothing here touches storage.

pub mod body;
pub mod image_name;
pub mod segmentation;
pub mod slug;
pub mod stemming;
pub mod words;
