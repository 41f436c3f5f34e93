//! Articles: writing, publishing and deleting them, and following their changes.
//!
//! | module | job |
//! | --- | --- |
//! | `fields` | its part of the schema |
//! | `rules`, `publishing`, `deletion` | writes and edits; publishes, schedules and withdraws; deletes in steps |
//! | `slugs` | keeps each slug leading to one article |
//! | `hiding` | takes articles out of sight, and shows them again |
//! | `counts`, `tally` | how many a user, a tag and the whole site have published |
//! | `changes` | puts the changes of public articles in one order |
//! | `state` | an article's lock, and the columns that decide where it shows |
//! | `cached` | its rows and lists |

mod cached;
pub mod changes;
mod counts;
mod deletion;
mod fields;
mod hiding;
mod publishing;
mod rules;
pub mod slugs;
mod state;
pub mod tally;

pub use cached::{ArticleCache, ArticleCounts, ArticleMarkup, ArticleSummary, newest_first};
pub use changes::PendingChanges;
pub use deletion::{ArticleDeletion, shrink};
pub use fields::{
    article::EmbedHosts,
    define,
    finding::ARTICLE,
    mutations::{ARTICLE_PAYLOAD, article_writer},
};
pub use hiding::set_hidden;
pub use publishing::release_due;
pub use rules::tags_column;
pub use state::{NO_ARTICLE, PublicationState, is_public, lock, lock_visible, update_unversioned};
