//! All that the features cache, declared once. Keys, SQL and invalidation follow from this.

use freshet_cache::Catalog;

use crate::{
    archive::ArchiveCache, articles::ArticleCache, blocking::BlockCache, calendar::Calendar,
    comments::CommentCache, feed::FeedCache, follows::FollowCache, images::ImageCache,
    keys::KeyCache, listing::ListingCache, mail::MailCache, moderation::ModerationCache,
    moderation_log::LogCache, notifications::NotificationCache, outside::OutsideCache,
    pages::PageCache, pins::PinCache, reactions::ReactionCache, result_cache::ConcurrencyLimit,
    search::SearchCache, sessions::SessionCache, settings::SettingsCache, tags::TagCache,
    trending::TrendingCache, user_search::UserSearchCache, users::UserCache, views::ViewCache,
    website::SitemapCache,
};

#[derive(Clone, Copy)]
pub struct Caches {
    pub users: &'static UserCache,
    pub moderation_log: &'static LogCache,
    pub sessions: &'static SessionCache,
    pub keys: &'static KeyCache,
    pub outside: &'static OutsideCache,
    pub mail: &'static MailCache,
    pub articles: &'static ArticleCache,
    pub tags: &'static TagCache,
    pub blocking: &'static BlockCache,
    pub follows: &'static FollowCache,
    pub reactions: &'static ReactionCache,
    pub comments: &'static CommentCache,
    pub notifications: &'static NotificationCache,
    pub feed: &'static FeedCache,
    pub archive: &'static ArchiveCache,
    pub listing: &'static ListingCache,
    pub trending: &'static TrendingCache,
    pub search: &'static SearchCache,
    pub user_search: &'static UserSearchCache,
    pub views: &'static ViewCache,
    pub moderation: &'static ModerationCache,
    pub pages: &'static PageCache,
    pub pins: &'static PinCache,
    pub settings: &'static SettingsCache,
    pub images: &'static ImageCache,
    pub sitemap: &'static SitemapCache,
}

impl Caches {
    /// Of the `readers` that may run SQL at once, searches take at most a quarter, and so do other lists that no
    /// declaration covers.
    pub fn declare(catalog: &mut Catalog, calendar: &Calendar, readers: usize) -> Self {
        let [searches, lists] = [(); 2].map(|()| ConcurrencyLimit::new(readers.div_ceil(4)));
        let articles = lasting(ArticleCache::declare(catalog));
        let tags = lasting(TagCache::declare(catalog, &lists));
        let archive = lasting(ArchiveCache::declare(catalog, calendar));
        Self {
            users: lasting(UserCache::declare(catalog)),
            moderation_log: lasting(LogCache::declare(catalog)),
            sessions: lasting(SessionCache::declare(catalog)),
            keys: lasting(KeyCache::declare(catalog)),
            outside: lasting(OutsideCache::declare(catalog)),
            mail: lasting(MailCache::declare(catalog)),
            articles,
            tags,
            blocking: lasting(BlockCache::declare(catalog)),
            follows: lasting(FollowCache::declare(catalog)),
            reactions: lasting(ReactionCache::declare(catalog)),
            comments: lasting(CommentCache::declare(catalog, articles)),
            notifications: lasting(NotificationCache::declare(catalog)),
            feed: lasting(FeedCache::declare(catalog)),
            archive,
            listing: lasting(ListingCache::declare(catalog, articles, tags)),
            trending: lasting(TrendingCache::declare(catalog, articles, archive)),
            search: lasting(SearchCache::declare(catalog, articles, &searches)),
            user_search: lasting(UserSearchCache::declare(catalog, &lists)),
            views: lasting(ViewCache::declare(catalog)),
            moderation: lasting(ModerationCache::declare(catalog)),
            pages: lasting(PageCache::declare(catalog, articles)),
            pins: lasting(PinCache::declare(catalog)),
            settings: lasting(SettingsCache::declare(catalog)),
            images: lasting(ImageCache::declare(catalog)),
            sitemap: lasting(SitemapCache::declare(catalog)),
        }
    }
}

pub fn empty_catalog() -> Catalog {
    Catalog::new("freshet")
}

/// The community's declarations, for commands that install, check or reset its cache. The triggers are the same in
/// every calendar.
pub fn catalog(calendar: &Calendar) -> Catalog {
    let mut catalog = empty_catalog();
    Caches::declare(&mut catalog, calendar, 1);
    catalog
}

/// Resolvers are `Copy`, so what they hold lasts as long as the process.
pub fn lasting<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
