//! Everything that the server caches, declared once. Keys, SQL and invalidation follow from this.

mod lists;
mod rows;

use freshet_cache::{Catalog, Function};
use freshet_entity::{article, article_change, user};

use crate::{
    calendar::{Calendar, Millis},
    finding, people,
};
pub use lists::{FeedKey, Lists, Periods};
pub use rows::{ArticleCounts, ArticleMarkup, ArticleSummary, Rows, UserId, UserProfile};

/// A reader's place among the changes of articles, and the latest place when they began.
pub type ChangeCursor = (i64, i64);
/// The ids of changed articles, the cursor after them, and whether there are more.
pub type ChangePage = (Vec<i64>, ChangeCursor, bool);

pub struct Cached {
    /// It decides which period a list holds.
    pub calendar: Calendar,
    pub rows: Rows,
    pub lists: Lists,
    pub people: people::Cached,
    pub finding: finding::Cached,
    /// An instant in each month that has a published article, newest first, by time zone.
    pub months: Function<String, Vec<Millis>>,
    /// By cursor and size. Anyone can make up cursors, so none reaches Redis.
    pub changes: Function<(Option<ChangeCursor>, u64), ChangePage>,
    /// A user's confirmed address, which does not reach Redis either.
    pub email: Function<i64, Option<String>>,
}

impl Cached {
    /// `readers` is how many reads may run SQL at once.
    pub fn declare(calendar: &Calendar, readers: usize) -> (Catalog, Self) {
        let mut catalog = Catalog::new("freshet");
        let cached = Self {
            calendar: calendar.clone(),
            rows: Rows::declare(&mut catalog),
            lists: Lists::declare(&mut catalog, calendar),
            people: people::Cached::declare(&mut catalog),
            finding: finding::Cached::declare(&mut catalog, readers),
            months: catalog.function("months").reads_column(article::Column::PublishedAt).declare(),
            changes: catalog
                .function("changes")
                .reads_table(article_change::Entity)
                .process_only()
                .declare(),
            email: catalog
                .function("email")
                .reads_column(user::Column::Email)
                .process_only()
                .declare(),
        };
        (catalog, cached)
    }

    /// The declarations as the triggers see them, which is the same in every time zone.
    pub fn catalog() -> Catalog {
        Self::declare(&Calendar::default(), 1).0
    }
}
