//! The reads that are checked, and their right answers in any one state.

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use serde_json::{Value, json};

use super::cast::{AUTHORS, FANS, Member, silent_followers};
use super::fleet::Request;
use super::history::History;
use super::model::{Article, Author, TAGS, article_id, text};

/// Shorter than some lists and longer than others.
pub const PAGE: usize = 8;

/// One read. Its reply holds the answer under the key `it`.
#[derive(Clone, Copy, Debug)]
pub struct Question {
    /// Who asks, if not an anonymous reader.
    pub fan: Option<usize>,
    pub subject: Subject,
}

#[derive(Clone, Copy, Debug)]
pub enum Subject {
    Article(u64),
    Author(usize),
    List(List),
    /// Whether an author, with their token or with one of their keys, may read the reports.
    Access {
        author: usize,
        key: Option<usize>,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum List {
    Latest,
    Trending,
    Tagged(usize),
    WrittenBy(usize),
    LikedBy(usize),
    FeedOf(usize),
}

/// An item of a list.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Item {
    pub article: u64,
    pub is_repost: bool,
}

/// Lists are in descending order of this.
pub type Rank = (i64, i64);

/// The rank of a like or a repost. The server's clock dates those, so the checker knows only that
/// they follow every publication.
const RECENT: Rank = (i64::MAX, 0);

impl Question {
    /// Picks any question.
    pub fn pick(history: &History, rng: &mut StdRng) -> Self {
        let author = rng.random_range(0..AUTHORS);
        let known = history.answered(author).articles.keys().copied().choose(rng);
        let article = match known {
            Some(id) if rng.random_ratio(3, 4) => id,
            // Around the newest id are drafts, deleted articles and rows that are yet to be made.
            _ => (newest_article(history) + rng.random_range(0..8)).saturating_sub(4).max(1),
        };
        Self::about(history, author, Some(article), rng)
    }

    /// Picks a question that a change to `author`, and perhaps to `article`, is likely to affect.
    pub fn about(history: &History, author: usize, article: Option<u64>, rng: &mut StdRng) -> Self {
        let fan = rng.random_range(0..FANS);
        let lists = [
            List::Latest,
            List::Trending,
            List::Tagged(rng.random_range(0..TAGS.len())),
            List::WrittenBy(author),
            List::LikedBy(fan),
            List::FeedOf(fan),
        ];
        let subject = match (rng.random_range(0..10), article) {
            (8, _) => Subject::Access { author, key: None },
            (9, _) => {
                // The last that was revoked, or the next to be.
                let key =
                    history.answered(author).revoked_keys.saturating_sub(rng.random_range(0..2));
                Subject::Access { author, key: Some(key) }
            }
            (0..4, Some(id)) => Subject::Article(id),
            (0..5, _) => Subject::Author(author),
            _ => Subject::List(*lists.choose(rng).expect("there are lists")),
        };
        let signed_in = matches!(subject, Subject::List(List::FeedOf(_))) || rng.random();
        Self { fan: signed_in.then_some(fan), subject }
    }

    /// Questions that between them cover every author, article and list.
    pub fn about_everything(history: &History) -> Vec<Self> {
        let mut subjects = vec![Subject::List(List::Latest), Subject::List(List::Trending)];
        subjects.extend((0..TAGS.len()).map(List::Tagged).map(Subject::List));
        subjects.extend((0..AUTHORS).map(List::WrittenBy).map(Subject::List));
        subjects.extend((0..AUTHORS).map(Subject::Author));
        for author in 0..AUTHORS {
            let key = history.answered(author).revoked_keys.checked_sub(1);
            subjects.push(Subject::Access { author, key });
            subjects
                .extend(history.answered(author).articles.keys().copied().map(Subject::Article));
        }
        let of_fan = |fan| {
            let own = [List::LikedBy(fan), List::FeedOf(fan)].map(Subject::List);
            subjects.iter().copied().chain(own).map(move |subject| Self { fan: Some(fan), subject })
        };
        (0..FANS).flat_map(of_fan).collect()
    }

    pub fn request(self) -> Request {
        let query = match self.subject {
            Subject::Article(id) => format!(
                r#"{{ it: article(id: "{}") {{
                    title body tags {{ name }} likeCount repostCount viewerHasLiked
                }} }}"#,
                article_id(id),
            ),
            Subject::Author(index) => format!(
                r#"{{ it: user(id: "{}") {{
                    name role suspended articleCount followerCount viewerIsFollowing
                }} }}"#,
                Member::Author(index).id(),
            ),
            Subject::List(list) => list.query(),
            Subject::Access { author, key } => {
                let caller =
                    key.map_or(Member::Author(author), |key| Member::Program { author, key });
                let query = "{ it: reports { totalCount } }".to_owned();
                return Request { caller: Some(caller), query, variables: json!({}) };
            }
        };
        Request { caller: self.fan.map(Member::Fan), query, variables: json!({}) }
    }

    /// The answer about an article, were it published.
    pub fn article_fields(self, article: &Article) -> Value {
        json!({
            "title": text(article.edited),
            "body": text(article.edited),
            "tags": [{ "name": TAGS[article.tag] }],
            "likeCount": count(article.liked_by),
            "repostCount": usize::from(article.reposted),
            "viewerHasLiked": self.fan.is_some_and(|fan| article.liked_by[fan]),
        })
    }

    /// The answer about author number `index`.
    pub fn author_fields(self, index: usize, author: &Author) -> Value {
        let hidden_name = author.is_suspended.then(|| Member::Author(index).handle());
        json!({
            "name": hidden_name.unwrap_or_else(|| text(author.named)),
            "role": author.role(),
            "suspended": author.is_suspended,
            "articleCount": author.published().count(),
            "followerCount": silent_followers(index) + count(author.followed_by),
            "viewerIsFollowing": self.fan.is_some_and(|fan| author.followed_by[fan]),
        })
    }
}

/// The answer to [`Subject::Access`], in which a refusal is its code.
pub fn access(author: &Author, key: Option<usize>) -> Value {
    if author.is_suspended || key.is_some_and(|key| key < author.revoked_keys) {
        json!("UNAUTHENTICATED")
    } else if author.is_moderator {
        json!({ "totalCount": 0 })
    } else {
        json!("FORBIDDEN")
    }
}

impl List {
    /// What author number `index` contributes to the list in one state.
    pub fn items(self, index: usize, author: &Author) -> Vec<(Item, Rank)> {
        let mut items = Vec::new();
        for (id, at, article) in author.published() {
            let rank = match self {
                Self::Latest => Some((0, at)),
                Self::Trending => Some((article.heat(), at)),
                Self::Tagged(tag) => (article.tag == tag).then_some((0, at)),
                Self::WrittenBy(writer) => (writer == index).then_some((0, at)),
                Self::LikedBy(fan) => article.liked_by[fan].then_some(RECENT),
                Self::FeedOf(fan) => author.followed_by[fan].then_some((0, at)),
            };
            items.extend(rank.map(|rank| (Item { article: id, is_repost: false }, rank)));
            if article.reposted && matches!(self, Self::FeedOf(_)) {
                items.push((Item { article: id, is_repost: true }, RECENT));
            }
        }
        items
    }

    /// A list that belongs to a tag or a user comes under the key `page` of its owner.
    fn query(self) -> String {
        let page =
            |nodes| format!("{{ totalCount pageInfo {{ hasNextPage }} nodes {{ {nodes} }} }}");
        let articles = page("id title");
        let of_user = |member: Member, field| {
            format!(r#"user(id: "{}") {{ page: {field}(first: {PAGE}) {articles} }}"#, member.id())
        };
        let field = match self {
            Self::Latest => format!("articles(first: {PAGE}) {articles}"),
            Self::Trending => format!("trending(period: ALL_TIME, first: {PAGE}) {articles}"),
            Self::Tagged(tag) => {
                format!(
                    r#"tag(name: "{}") {{ page: articles(first: {PAGE}) {articles} }}"#,
                    TAGS[tag]
                )
            }
            Self::WrittenBy(author) => of_user(Member::Author(author), "articles"),
            Self::LikedBy(fan) => of_user(Member::Fan(fan), "likedArticles"),
            Self::FeedOf(_) => {
                let items = page("article { id title } repostedBy { id }");
                format!("viewer {{ page: feed(first: {PAGE}) {items} }}")
            }
        };
        format!("{{ it: {field} }}")
    }
}

fn newest_article(history: &History) -> u64 {
    let newest_of = |author| history.answered(author).articles.keys().next_back().copied();
    (0..AUTHORS).filter_map(newest_of).max().unwrap_or(0)
}

fn count(fans: [bool; FANS]) -> usize {
    fans.into_iter().map(usize::from).sum()
}
