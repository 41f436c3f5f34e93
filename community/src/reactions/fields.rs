use std::sync::Arc;

use async_graphql::ID;
use freshet_cache::Returned;
use freshet_graphql::{Arg, MUTATION};
use freshet_host::Result;

use super::{
    cached::ReactionCache,
    rules,
    rules::{
        LikeChanged, Reaction,
        Reaction::{Bookmark, Like, Repost},
    },
};
use crate::{
    api::{Flag, SchemaBuilder, Writing},
    articles::{ARTICLE, ARTICLE_PAYLOAD, ArticleCache, article_writer},
    users::{USER, UserCache, VIEWER},
};

const REACTIONS: [(&str, &str, Reaction, bool); 6] = [
    ("likeArticle", "Likes a published article.", Like, true),
    ("unlikeArticle", "Takes back the caller's like.", Like, false),
    ("bookmarkArticle", "Adds a published article to the caller's bookmarks.", Bookmark, true),
    ("unbookmarkArticle", "Removes an article from the caller's bookmarks.", Bookmark, false),
    (
        "repostArticle",
        "Puts a published article in the feeds of the caller's followers.",
        Repost,
        true,
    ),
    ("unrepostArticle", "Takes back the caller's repost.", Repost, false),
];

pub fn define(
    schema: &mut SchemaBuilder,
    reactions: &'static ReactionCache,
    articles: &'static ArticleCache,
    users: &'static UserCache,
) {
    let has = |relation| move |id: &i64| Flag::Has(relation, *id);
    let mut article = schema.extend(ARTICLE);
    article
        .field("likeCount", "How many users like it.")
        .leaf_of(articles.counts, |row| &row.like_count);
    article
        .field("repostCount", "How many users have reposted it.")
        .leaf_of(articles.counts, |row| &row.repost_count);
    article
        .field(
            "viewerHasLiked",
            "Whether the viewer likes it. Like every viewer field, false without a token.",
        )
        .flag_by_key(has(reactions.likes));
    article
        .field("viewerHasBookmarked", "Whether the viewer has bookmarked it.")
        .flag_by_key(has(reactions.bookmarks));
    article
        .field("viewerHasReposted", "Whether the viewer has reposted it.")
        .flag_by_key(has(reactions.reposts));
    article
        .field("likers", "Latest first, then by user id descending.")
        .connection(&users.finder(), move |it, ()| (reactions.likers, it.id));

    schema
        .extend(USER)
        .field("likedArticles", "Last liked first, then by article id descending.")
        .connection(&articles.finder(), move |it, ()| (reactions.liked, it.id));
    schema
        .extend(VIEWER)
        .field("bookmarks", "Last bookmarked first, then by article id descending.")
        .connection(&articles.finder(), move |it, ()| (reactions.bookmarked, it.user_id));

    let mut mutation = schema.extend(MUTATION);
    for (name, description, reaction, wanted) in REACTIONS {
        mutation
            .field(name, description)
            .takes(Arg::new("id", "The article."))
            .mutate(ARTICLE_PAYLOAD, move |cx, id| {
                react(cx, reactions, articles, id, reaction, wanted)
            });
    }
}

async fn react(
    cx: Writing,
    reactions: &ReactionCache,
    articles: &ArticleCache,
    id: ID,
    reaction: Reaction,
    wanted: bool,
) -> Result<Arc<i64>> {
    let (app, caller, id) = article_writer(&cx, &id).await?;
    if let Some(LikeChanged(counts)) = rules::react(app, &caller, reaction, id, wanted).await? {
        let returned = Returned::default().row(articles.counts, &id, Some(counts));
        let like = wanted.then_some(());
        cx.answer_from(returned.row(reactions.likes.pairs, &(caller.user_id, id), like));
    }
    Ok(Arc::new(id))
}
