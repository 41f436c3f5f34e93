//! Two queries that cover every list, count and viewer flag, and what a [`State`] answers to them.

use std::{cmp::Reverse, collections::BTreeMap};

use serde_json::{Value, json};

use super::{
    change::{Reaction, TAGS},
    state::{Article, Role, State},
};

pub const PUBLIC: &str = r#"query($users: [ID!]!) {
    articles(first: 100) { totalCount nodes {
        id title version publishedAt author { name } tags { name articleCount }
        likeCount repostCount commentCount heat
        likers { ...users }
        newest: comments(order: NEWEST) { totalCount nodes { id } }
        comments { totalCount nodes { ...comment replies { totalCount nodes { ...comment } } } }
    } }
    allTime: trending(period: ALL_TIME, first: 100) { ...articles }
    year: trending(period: YEAR, at: "2016-01-31T12:00:00Z") { ...articles }
    month: trending(period: MONTH, at: "2016-01-31T12:00:00Z") { ...articles }
    week: trending(period: WEEK, at: "2016-02-03T12:00:00Z") { ...articles }
    day: trending(period: DAY, at: "2016-01-31T12:00:00Z") { ...articles }
    pastWeek: trending(period: PAST_WEEK, at: "2016-02-07T00:00:00Z") { ...articles }
    pastWeekEarlier: trending(period: PAST_WEEK, at: "2016-02-06T23:59:59Z") { ...articles }
    pastMonth: trending(period: PAST_MONTH, at: "2016-01-31T12:00:00Z") { ...articles }
    twoTags: articles(filter: { tags: ["ale", "c++"] }) { ...articles }
    dated: articles(filter: { publishedFrom: "2016-02-01T00:00:00Z", publishedBefore: "2017-01-01T00:00:00Z" }) { ...articles }
    authored: articles(filter: { tags: ["malt"], authorId: "User:1" }) { ...articles }
    narrowed: search(query: "sto", prefix: true, order: NEWEST, filter: { tags: ["ale"] }) { ...articles }
    archive(from: "2016-02", to: "2016-12") { ...articles }
    archiveMonths { month articleCount }
    search(query: "stout", order: NEWEST) { ...articles }
    tags { totalCount nodes { name articleCount articles { ...articles }
        allTime: trending(period: ALL_TIME) { ...articles }
        pastWeek: trending(period: PAST_WEEK, at: "2016-02-07T00:00:00Z") { ...articles }
    } }
    nodes(ids: $users) { ... on User {
        name role suspended articleCount followerCount followingCount
        comments { totalCount nodes { id } }
        articles { ...articles } likedArticles { ...articles }
        followers { ...users } following { ...users }
    } }
}
fragment articles on ArticleConnection { totalCount nodes { id } }
fragment users on UserConnection { totalCount nodes { id } }
fragment comment on Comment {
    id body deleted replyCount author { id } parent { id } replyTo { id }
}"#;

pub const PRIVATE: &str = "query($users: [ID!]!) {
    viewer {
        drafts { totalCount nodes { id status } }
        bookmarks { totalCount nodes { id } }
        feed(first: 100) { totalCount nodes { article { id } repostedBy { id } } }
    }
    articles(first: 100) { nodes {
        viewerHasLiked viewerHasBookmarked viewerHasReposted viewerCanEdit viewerCanDelete
        comments { nodes { viewerCanEdit viewerCanDelete } }
    } }
    nodes(ids: $users) { ... on User { viewerIsFollowing } }
}";

const DEFAULT_PAGE: usize = 20;

impl State {
    pub fn public_answer(&self) -> Value {
        let all = self.newest(|_| true);
        let between = |from: &str, to: &str| {
            self.newest(|it| (Some(from)..Some(to)).contains(&it.published_at.as_deref()))
        };
        let hottest = |mut ids: Vec<i64>| {
            ids.sort_by_key(|id| Reverse(self.heat(*id)));
            ids
        };
        let trending = |from, to| page("Article", hottest(between(from, to)));
        let ranked: Vec<_> = hottest(all.clone()).iter().map(|id| node("Article", *id)).collect();
        let articles: Vec<_> = all.iter().map(|id| self.article(*id)).collect();
        json!({
            "articles": { "totalCount": all.len(), "nodes": articles },
            "allTime": { "totalCount": all.len(), "nodes": ranked },
            "year": trending("2016", "2017"),
            "month": trending("2016-01", "2016-02"),
            "week": trending("2016-02-01", "2016-02-08"),
            "day": trending("2016-01-31", "2016-02-01"),
            "pastWeek": trending("2016-02-01", "2016-02-08"),
            "pastWeekEarlier": trending("2016-01-31", "2016-02-07"),
            "pastMonth": trending("2016-01-02", "2016-02-01"),
            "twoTags": page("Article", self.newest(|it| it.tags.contains(&"ale") && it.tags.contains(&"c++"))),
            "dated": page("Article", between("2016-02", "2017")),
            "authored": page("Article", self.newest(|it| it.tags.contains(&"malt") && it.author == 1)),
            "narrowed": page("Article", self.newest(|it| it.title == "Stout" && it.tags.contains(&"ale"))),
            "archive": page("Article", between("2016-02", "2017")),
            "archiveMonths": self.months(),
            "search": page("Article", self.newest(|it| it.title == "Stout")),
            "tags": self.tags(),
            "nodes": self.users.keys().map(|id| self.user(*id)).collect::<Value>(),
        })
    }

    pub fn private_answer(&self, viewer: i64) -> Value {
        let role = self.users[&viewer].role;
        let comment_flags = |id| {
            let comment = &self.comments[&id];
            let is_seen = comment.shows() || role >= Role::Moderator;
            json!({
                "viewerCanEdit": is_seen && comment.author == Some(viewer),
                "viewerCanDelete": is_seen && self.may_delete_comment(viewer, comment),
            })
        };
        let article_flags = |id| {
            let has = |kind| self.reactors(kind, id).contains(&viewer);
            let comments = self.thread(id, None).into_iter().take(DEFAULT_PAGE);
            json!({
                "viewerHasLiked": has(Reaction::Like),
                "viewerHasBookmarked": has(Reaction::Bookmark),
                "viewerHasReposted": has(Reaction::Repost),
                "viewerCanEdit": self.articles[&id].author == viewer || role >= Role::Editor,
                "viewerCanDelete": self.may_delete_article(viewer, id),
                "comments": { "nodes": comments.map(comment_flags).collect::<Value>() },
            })
        };
        let user_flags =
            |id: &i64| json!({ "viewerIsFollowing": self.follows.contains(&(viewer, *id)) });
        let articles: Value = self.newest(|_| true).into_iter().map(article_flags).collect();
        json!({
            "viewer": {
                "drafts": self.drafts(viewer),
                "bookmarks": page("Article", self.targets(Reaction::Bookmark, viewer)),
                "feed": self.feed(viewer),
            },
            "articles": { "nodes": articles },
            "nodes": self.users.keys().map(user_flags).collect::<Value>(),
        })
    }

    fn article(&self, id: i64) -> Value {
        let article = &self.articles[&id];
        let tag = |name| json!({ "name": name, "articleCount": self.tagged(name).len() });
        let with_replies = |top| {
            let mut comment = self.comment(top);
            let replies = self.thread(id, Some(top)).into_iter();
            comment["replies"] = connection(replies.map(|reply| self.comment(reply)));
            comment
        };
        json!({
            "id": format!("Article:{id}"),
            "title": article.title,
            "version": article.version,
            "publishedAt": article.published_at,
            "author": { "name": self.users[&article.author].name },
            "tags": article.tags.iter().copied().map(tag).collect::<Value>(),
            "likeCount": self.reactors(Reaction::Like, id).len(),
            "repostCount": self.reactors(Reaction::Repost, id).len(),
            "commentCount": self.comment_count(id),
            "heat": self.heat(id),
            "likers": page("User", self.reactors(Reaction::Like, id)),
            "newest": page("Comment", self.thread(id, None).into_iter().rev()),
            "comments": connection(self.thread(id, None).into_iter().map(with_replies)),
        })
    }

    fn comment(&self, id: i64) -> Value {
        let comment = &self.comments[&id];
        let reply_to = comment.reply_to.filter(|id| self.is_listed(*id));
        json!({
            "id": format!("Comment:{id}"),
            "body": if comment.shows() { comment.body } else { "" },
            "deleted": !comment.shows(),
            "replyCount": self.thread(comment.article, Some(id)).len(),
            "author": comment.author.filter(|_| comment.shows()).map(|id| node("User", id)),
            "parent": comment.parent.map(|id| node("Comment", id)),
            "replyTo": reply_to.map(|id| node("Comment", id)),
        })
    }

    fn user(&self, id: i64) -> Value {
        let articles = self.newest(|it| it.author == id);
        let latest = || self.follows.iter().rev();
        let followers: Vec<_> = latest().filter(|it| it.1 == id).map(|it| it.0).collect();
        let following: Vec<_> = latest().filter(|it| it.0 == id).map(|it| it.1).collect();
        let comments =
            self.comments.iter().rev().filter(|(_, it)| {
                it.author == Some(id) && it.shows() && self.is_published(it.article)
            });
        let user = &self.users[&id];
        json!({
            "name": if user.is_content_hidden { &user.handle } else { &user.name },
            "role": user.role.name(),
            "suspended": user.is_suspended,
            "comments": page("Comment", comments.map(|(id, _)| *id)),
            "articleCount": articles.len(),
            "followerCount": followers.len(),
            "followingCount": following.len(),
            "articles": page("Article", articles),
            "likedArticles": page("Article", self.targets(Reaction::Like, id)),
            "followers": page("User", followers),
            "following": page("User", following),
        })
    }

    fn tags(&self) -> Value {
        let mut tags = TAGS.map(|name| (name, self.tagged(name)));
        tags.sort_by_key(|(name, ids)| (Reverse(ids.len()), *name));
        connection(tags.into_iter().filter(|(_, ids)| !ids.is_empty()).map(|(name, ids)| {
            let mut hottest = ids.clone();
            hottest.sort_by_key(|id| Reverse(self.heat(*id)));
            let is_in_week = |id: &i64| {
                (Some("2016-02-01")..Some("2016-02-08"))
                    .contains(&self.articles[id].published_at.as_deref())
            };
            json!({
                "name": name, "articleCount": ids.len(), "articles": page("Article", ids),
                "pastWeek": page("Article", hottest.iter().copied().filter(is_in_week)),
                "allTime": page("Article", hottest),
            })
        }))
    }

    fn months(&self) -> Value {
        let mut counts = BTreeMap::<_, usize>::new();
        let published = self.articles.values().filter(|it| it.is_published());
        for at in published.flat_map(|it| &it.published_at) {
            *counts.entry(&at[.."2016-01".len()]).or_default() += 1;
        }
        counts.iter().rev().map(|(month, n)| json!({ "month": month, "articleCount": n })).collect()
    }

    fn drafts(&self, author: i64) -> Value {
        let own = self.articles.iter().filter(|(_, it)| it.author == author && !it.is_dated());
        let mut drafts: Vec<_> = own.collect();
        drafts.sort_by_key(|(id, it)| Reverse((&it.updated_at, *id)));
        connection(drafts.into_iter().map(|(id, it)| {
            let status = if it.published_at.is_some() { "SCHEDULED" } else { "DRAFT" };
            json!({ "id": format!("Article:{id}"), "status": status })
        }))
    }

    fn feed(&self, viewer: i64) -> Value {
        let is_followed = |user| self.follows.contains(&(viewer, user));
        let published = self.newest(|it| is_followed(it.author)).into_iter();
        let reposts = self.reactions.iter().filter(|it| {
            it.kind == Reaction::Repost && is_followed(it.user) && self.is_published(it.article)
        });
        let mut items: Vec<_> = published
            .map(|id| (self.articles[&id].published_at.as_ref(), id, None))
            .chain(reposts.map(|it| (Some(&it.at), it.article, Some(it.user))))
            .collect();
        items.sort();
        let nodes = items.iter().rev().map(|(_, article, reposter)| {
            let reposter = reposter.map(|id| node("User", id));
            json!({ "article": node("Article", *article), "repostedBy": reposter })
        });
        json!({ "totalCount": items.len(), "nodes": nodes.collect::<Value>() })
    }

    /// The published articles that are wanted, newest first.
    fn newest(&self, is_wanted: impl Fn(&Article) -> bool) -> Vec<i64> {
        let wanted = self.articles.iter().filter(|(_, it)| it.is_published() && is_wanted(it));
        let mut ids: Vec<_> = wanted.map(|(id, _)| *id).collect();
        ids.sort_by_key(|id| Reverse((&self.articles[id].published_at, *id)));
        ids
    }

    fn tagged(&self, name: &str) -> Vec<i64> {
        self.newest(|it| it.tags.contains(&name))
    }

    fn thread(&self, article: i64, parent: Option<i64>) -> Vec<i64> {
        let members =
            self.comments.iter().filter(|(_, it)| (it.article, it.parent) == (article, parent));
        members.map(|(id, _)| *id).filter(|id| self.is_listed(*id)).collect()
    }

    /// One that is deleted or hidden stays, blank, for as long as a reply shows.
    fn is_listed(&self, id: i64) -> bool {
        let mut showing = self.comments.iter().filter(|(_, it)| it.shows());
        showing.any(|(other, it)| *other == id || it.parent == Some(id))
    }

    fn reactors(&self, kind: Reaction, article: i64) -> Vec<i64> {
        let latest = self.reactions.iter().rev();
        latest.filter(|it| (it.kind, it.article) == (kind, article)).map(|it| it.user).collect()
    }

    fn targets(&self, kind: Reaction, user: i64) -> Vec<i64> {
        let own = self.reactions.iter().rev().filter(|it| (it.kind, it.user) == (kind, user));
        own.map(|it| it.article).filter(|id| self.is_published(*id)).collect()
    }

    fn comment_count(&self, article: i64) -> usize {
        self.comments.values().filter(|it| it.article == article && it.shows()).count()
    }

    fn heat(&self, article: i64) -> usize {
        let count = |kind| self.reactors(kind, article).len();
        count(Reaction::Like) + count(Reaction::Repost) + self.comment_count(article)
    }
}

fn node(kind: &str, id: i64) -> Value {
    json!({ "id": format!("{kind}:{id}") })
}

fn page(kind: &str, ids: impl IntoIterator<Item = i64>) -> Value {
    connection(ids.into_iter().map(|id| node(kind, id)))
}

fn connection(nodes: impl Iterator<Item = Value>) -> Value {
    let nodes: Vec<_> = nodes.collect();
    json!({ "totalCount": nodes.len(), "nodes": nodes[..nodes.len().min(DEFAULT_PAGE)] })
}
