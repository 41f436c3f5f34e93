//! Writes what `search` reads.
//!
//! The database's own index finds the matches, by *terms* that its stemming, stop words and syntax cannot
//! touch. Each match is scored from its article's *weights*, so all databases give the same results.
//!
//! - `document` is what an article has, and `terms` and `weights` are how that is spelt for the database.
//! - `writing` stores documents, and `rebuild` writes them all anew.
//! - `replacements` keeps a search on MySQL from missing a document that is being written anew.

mod document;
mod rebuild;
mod replacements;
pub mod terms;
pub mod weights;
mod writing;

pub use document::Document;
pub use rebuild::{Rebuild, remaining_after, set_language};
pub use replacements::ReplacementWatch;
pub use weights::{KeyKind, LONGEST_PREFIX, SHORT_PREFIX, WeightKey};
pub use writing::{
    ONLY_ROW, insert, language, outdated_after, outdated_among, refresh, reindex, reindex_each,
};
