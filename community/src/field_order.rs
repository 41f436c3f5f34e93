//! The order in which the schema lists the fields of the types that several features add to, which is how readers of
//! GraphiQL's docs meet them. A field that is not named here comes after those that are.

use freshet_graphql::{MUTATION, QUERY, SUBSCRIPTION};

use crate::{
    api::SchemaBuilder,
    articles::ARTICLE,
    users::{USER, VIEWER},
};

pub fn apply(schema: &mut SchemaBuilder) {
    let names = str::split_whitespace;
    schema.extend(QUERY).list_first(names(
        "node nodes viewer article user tag trending archive archiveMonths articleChanges preview articles \
         search tags users reports moderationLog",
    ));
    schema.extend(MUTATION).list_first(names(
        "signUp signIn signOut changePassword updateProfile deleteAccount createArticle updateArticle \
         publishArticle unpublishArticle deleteArticle recordView addComment updateComment deleteComment \
         likeArticle unlikeArticle bookmarkArticle unbookmarkArticle repostArticle unrepostArticle followUser \
         unfollowUser setRole suspendUser reinstateUser hide unhide setCommentsClosed report resolveReport \
         blockUser unblockUser markNotificationsRead setEmail confirmEmail requestPasswordReset resetPassword \
         createApiKey revokeApiKey",
    ));
    schema.extend(SUBSCRIPTION).list_first(names(
        "articlePublished articleChanged commentAdded feedItemAdded notificationAdded",
    ));
    schema.extend(ARTICLE).list_first(names(
        "id slug title excerpt body bodyHtml coverUrl coverSrcset readingMinutes kind status author tags publishedAt createdAt \
         updatedAt version likeCount commentCount repostCount heat viewCount viewerHasLiked \
         viewerHasBookmarked viewerHasReposted viewerCanEdit viewerCanDelete comments likers bodyFormat \
         headings canonicalUrl firstPublishedAt meta older newer snippet hidden hiddenBy commentsClosed",
    ));
    schema.extend(USER).list_first(names(
        "id handle name bio avatarUrl avatarSrcset role createdAt articleCount followerCount followingCount \
         viewerIsFollowing articles comments likedArticles followers following suspended viewerIsBlocking",
    ));
    schema.extend(VIEWER).list_first(names(
        "id user feed drafts bookmarks blockedUsers notifications unreadNotificationCount email apiKeys",
    ));
}
