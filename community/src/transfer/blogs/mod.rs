//! Makes records of a blog that another system has kept.
//!
//! `importing` has the steps, and the `settings` are what the user has said.
//!
//! 1. A reader (`wordpress`, `ghost` or `markdown`) gives each `post` as the old blog has it. It needs
//!    no database, and the posts wait in the `blog`.
//! 2. `existing` says what the site has already, and `ids` reserves ids for the rest.
//! 3. `adoption` makes records that keep the site's rules, with `people`, `addresses` and `threads`.
//!    `uploads` finds the file of each image, and `pictures` brings it in.
//!
//! Whatever any of them changes or leaves out goes into the `report`.

mod addresses;
mod adoption;
mod blog;
mod code;
mod dates;
mod embeds;
mod existing;
#[cfg(test)]
mod fuzz;
mod ghost;
mod ghost_cards;
mod ids;
mod importing;
mod links;
mod markdown;
mod people;
mod pictures;
mod post;
mod report;
mod settings;
mod threads;
mod uploads;
mod wordpress;

pub use blog::Blog;
pub use importing::{Destination, Source};
pub use settings::{Drafts, Settings};
