//! Full-text search, over what `search_index` has written.
//!
//! | module | job |
//! | --- | --- |
//! | `fields` | its part of the schema |
//! | `cached` | a page of results, and its cursors |
//! | `rarity` | how much each word of a query counts |
//! | `history` | keeps a cached result for as long as no change of an article can alter it |
//! | `finder`, `snippet` | the SQL of a search; the passage that matched |
//! | `clause` | what a query asks for |

mod cached;
mod clause;
mod fields;
mod finder;
mod history;
mod rarity;
mod snippet;

pub use cached::SearchCache;
pub use fields::define;
