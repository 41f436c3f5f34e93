//! Makes HTML and plain text of the bodies of articles and comments.
//!
//! 1. Markdown becomes HTML, which `trial` shows to be cheap to clean.
//! 2. `sanitiser` removes whatever could run, and `pieces` splits the rest into tags and text.
//! 3. `anchors` gives the ids, and `html` writes it out. Or `plain` takes the words, and
//!    `references` the links and mentions.
//!
//! The results are cached, so a change to them needs new names for the rows in `cached::rows`. A
//! change to the words also needs a migration that starts `finding::search::rebuild`.

mod anchors;
mod format;
mod handles;
mod html;
mod pieces;
mod plain;
mod references;
mod sanitiser;
mod stray_tags;
#[cfg(test)]
mod tests;
mod trial;

pub use anchors::Heading;
pub use format::Format;
pub use html::{Html, made_accessible, with_whole_addresses};
pub use plain::PlainText;
pub use references::{mentions, outward_links};
