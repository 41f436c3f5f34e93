//! Who may do what. A rule has one letter for each of [`Caller::ALL`], in that order.
//!
//! | letter | outcome |
//! | --- | --- |
//! | `.` | an answer that shows nothing secret |
//! | `S` | an answer that shows a draft, or something hidden |
//! | `-` | null |
//! | `U`, `F`, `N`, `B` | `UNAUTHENTICATED`, `FORBIDDEN`, `NOT_FOUND`, `BAD_USER_INPUT` |

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Caller {
    Anonymous,
    Member,
    /// Wrote all that a scene has.
    Owner,
    /// By the owner.
    Blocked,
    Suspended,
    Author,
    Moderator,
    Editor,
    Admin,
    /// Both keys are the owner's.
    Key,
    ReadOnlyKey,
}

impl Caller {
    pub const ALL: [Self; 11] = {
        use Caller::*;
        [
            Anonymous,
            Member,
            Owner,
            Blocked,
            Suspended,
            Author,
            Moderator,
            Editor,
            Admin,
            Key,
            ReadOnlyKey,
        ]
    };
}

/// The outcomes, and a root field in which the capitals stand for the things of a scene.
pub type Rule = (&'static str, &'static str);

pub const QUERIES: &[Rule] = &[
    ("....U......", "node(id: ARTICLE) { ... on Article { title } }"),
    ("--S-U--SSSS", "node(id: DRAFT) { ... on Article { title } }"),
    ("--S-U--SSSS", "node(id: DRAFT_COMMENT) { ... on Comment { body } }"),
    ("--S-U-SSSSS", "node(id: HIDDEN) { ... on Article { title } }"),
    ("----U-SSS--", "node(id: HIDDEN_COMMENT) { ... on Comment { body } }"),
    ("----U------", "node(id: REPORT) { id }"),
    ("----U------", "node(id: KEY) { id }"),
    ("..S.U..SSSS", "nodes(ids: [ARTICLE, DRAFT]) { ... on Article { title } }"),
    ("-.S.U....SS", "viewer { drafts { nodes { title } } }"),
    ("-...U......", "viewer { bookmarks { nodes { title } } }"),
    ("-...U......", "viewer { feed { nodes { article { title } } } }"),
    ("-...U......", "viewer { notifications { nodes { article { title } comment { body } } } }"),
    ("....U......", "articleChanges { changes { article { title } } }"),
    ("....U......", "article(id: ARTICLE) { title comments { nodes { body } } }"),
    ("--S-U--SSSS", "article(id: DRAFT) { title }"),
    ("--S-U-SSSSS", "article(id: HIDDEN) { title }"),
    ("....U......", "user(id: OWNER) { articles { nodes { title } } comments { nodes { body } } }"),
    ("....U......", "user(id: MEMBER) { likedArticles { nodes { title } } }"),
    ("....U......", r#"tag(name: "shared") { articles { nodes { title } } }"#),
    ("----U------", r#"tag(name: "secret") { name }"#),
    ("....U......", "articles { nodes { title } }"),
    ("....U......", "trending(period: ALL_TIME) { nodes { title } }"),
    ("....U......", r#"archive(from: "2020-01") { nodes { title } }"#),
    ("....U......", "archiveMonths { month }"),
    ("....U......", r#"users(prefix: "secret") { nodes { name } }"#),
    ("....U......", r#"search(query: "secret") { nodes { title } }"#),
    ("....U......", "tags { nodes { name } }"),
    ("U...U......", r#"preview(body: "*Hi*")"#),
    ("UFFFUFSSSFF", "reports { nodes { reason } }"),
    ("UFFFUF...FF", "resolvedReports { nodes { reason } }"),
    ("UFFFUFSSSFF", "moderationLog { nodes { reason } }"),
    ("....U......", "pages { nodes { title } }"),
    ("....U......", "pinnedArticles { nodes { title } }"),
    ("....U......", "site { name }"),
];

pub const SUBSCRIPTIONS: &[Rule] = &[
    ("....U......", "articlePublished { title }"),
    ("....U......", "articleChanged(id: ARTICLE) { title }"),
    ("NN.NUNN....", "articleChanged(id: DRAFT) { title }"),
    ("NN.NUN.....", "articleChanged(id: HIDDEN) { title }"),
    ("....U......", "commentAdded(articleId: ARTICLE) { body }"),
    ("NN.NUNN....", "commentAdded(articleId: DRAFT) { body }"),
    ("U...U......", "feedItemAdded { id }"),
    ("U...U......", "notificationAdded { id }"),
];

/// Each selects `__typename`.
pub const MUTATIONS: &[Rule] = &[
    ("....U......", r#"signUp(input: { handle: NEW_HANDLE, name: "N", password: PASSWORD })"#),
    ("....U......", "signIn(input: { handle: HANDLE, password: PASSWORD })"),
    ("FFFFUFFFFFF", "signIn(input: { handle: SUSPENDED_HANDLE, password: PASSWORD })"),
    ("UUUUUUUUUUU", r#"signIn(input: { handle: HANDLE, password: "a guess!" })"#),
    ("U...U....FF", "signOut"),
    ("U...U....FF", "changePassword(input: { currentPassword: PASSWORD, newPassword: PASSWORD })"),
    ("U...U....FF", r#"updateProfile(input: { name: "New" })"#),
    ("U...U....FF", "deleteAccount(password: PASSWORD)"),
    ("U...U....FF", r#"setEmail(email: "ada@example.com", password: PASSWORD)"#),
    ("BBBBUBBBBBB", r#"confirmEmail(code: "a guess")"#),
    ("....U......", r#"requestPasswordReset(email: "ada@example.com")"#),
    ("BBBBUBBBBBB", r#"resetPassword(code: "a guess", newPassword: PASSWORD)"#),
    ("U...U....FF", r#"createApiKey(input: { name: "New" })"#),
    ("UN.NUNNNNFF", "revokeApiKey(id: KEY)"),
    ("U...U.....F", r#"createArticle(input: { title: "New", body: "" })"#),
    ("UF.FUFF...F", r#"updateArticle(input: { id: ARTICLE, title: "New" })"#),
    ("UN.NUNN...F", r#"updateArticle(input: { id: DRAFT, title: "New" })"#),
    ("UN.NUNF...F", r#"updateArticle(input: { id: HIDDEN, title: "New" })"#),
    ("UF.FUFF...F", r#"publishArticle(id: ARTICLE, at: "2200-01-01T00:00:00Z")"#),
    ("UN.NUNN...F", "publishArticle(id: DRAFT)"),
    ("UNFNUNFFFFF", "publishArticle(id: HIDDEN)"),
    ("UF.FUFF...F", "unpublishArticle(id: ARTICLE)"),
    ("UNFNUNFFFFF", "unpublishArticle(id: HIDDEN)"),
    ("UF.FUF....F", "deleteArticle(id: ARTICLE)"),
    ("UN.NUNN...F", "deleteArticle(id: DRAFT)"),
    ("UN.NUN....F", "deleteArticle(id: HIDDEN)"),
    ("....U......", "recordView(id: ARTICLE)"),
    ("NNNNUNNNNNN", "recordView(id: DRAFT)"),
    ("NNNNUNNNNNN", "recordView(id: HIDDEN)"),
    ("U..FU.....F", r#"addComment(input: { articleId: ARTICLE, body: "Hi" })"#),
    ("UNNNUNNNNNF", r#"addComment(input: { articleId: DRAFT, body: "Hi" })"#),
    ("UNNNUNNNNNF", r#"addComment(input: { articleId: HIDDEN, body: "Hi" })"#),
    ("UFFFUFFFFFF", r#"addComment(input: { articleId: CLOSED, body: "Hi" })"#),
    (
        "UNNNUNNNNNF",
        r#"addComment(input: { articleId: ARTICLE, parentId: HIDDEN_COMMENT, body: "Hi" })"#,
    ),
    ("UF.FUFFFF.F", r#"updateComment(input: { id: COMMENT, body: "New" })"#),
    ("UNNNUNFFFNF", r#"updateComment(input: { id: HIDDEN_COMMENT, body: "New" })"#),
    ("UF.FUF....F", "deleteComment(id: COMMENT)"),
    ("UNNNUN...NF", "deleteComment(id: HIDDEN_COMMENT)"),
    ("U..FU.....F", "likeArticle(id: ARTICLE)"),
    ("UNNNUNNNNNF", "likeArticle(id: DRAFT)"),
    ("UNNNUNNNNNF", "likeArticle(id: HIDDEN)"),
    ("U...U.....F", "unlikeArticle(id: ARTICLE)"),
    ("UNNNUNNNNNF", "unlikeArticle(id: DRAFT)"),
    ("U..FU.....F", "bookmarkArticle(id: ARTICLE)"),
    ("UNNNUNNNNNF", "bookmarkArticle(id: DRAFT)"),
    ("U...U.....F", "unbookmarkArticle(id: ARTICLE)"),
    ("U..FU.....F", "repostArticle(id: ARTICLE)"),
    ("UNNNUNNNNNF", "repostArticle(id: DRAFT)"),
    ("U...U.....F", "unrepostArticle(id: ARTICLE)"),
    ("U...U.....F", "followUser(id: STRANGER)"),
    ("U.BFU....BF", "followUser(id: OWNER)"),
    ("U...U.....F", "unfollowUser(id: STRANGER)"),
    ("U...U.....F", "blockUser(id: STRANGER)"),
    ("U...U.....F", "unblockUser(id: STRANGER)"),
    ("U...U.....F", "markNotificationsRead"),
    ("U...U.....F", r#"report(id: ARTICLE, reason: "Spam")"#),
    ("UN.NUNN...F", r#"report(id: DRAFT, reason: "Spam")"#),
    ("UNNNUN...NF", r#"report(id: HIDDEN_COMMENT, reason: "Spam")"#),
    ("UFFFUF...FF", "resolveReport(id: REPORT)"),
    ("UFFFUF...FF", "hide(id: ARTICLE)"),
    ("UFFFUFNNNFF", "hide(id: DRAFT)"),
    ("UFFFUF...FF", "hide(id: COMMENT)"),
    ("UFFFUF...FF", "unhide(id: HIDDEN)"),
    ("UFFFUF...FF", "unhide(id: HIDDEN_COMMENT)"),
    ("UF.FUF....F", "setCommentsClosed(articleId: ARTICLE, closed: true)"),
    ("UN.NUNN...F", "setCommentsClosed(articleId: DRAFT, closed: true)"),
    ("UFFFUF...FF", "suspendUser(input: { id: OWNER, hideContent: true })"),
    ("UFFFUFF..FF", "suspendUser(input: { id: MODERATOR })"),
    ("UFFFUFFFFFF", "suspendUser(input: { id: ADMIN })"),
    ("UFFFUF...FF", "reinstateUser(id: SUSPENDED)"),
    ("UFFFUFFF.FF", "setRole(userId: OWNER, role: EDITOR)"),
    ("UFFFUFF..FF", r#"createArticle(input: { kind: PAGE, title: "New", body: "" })"#),
    ("UFFFUFF..FF", "pinArticle(id: ARTICLE)"),
    ("UFFFUFF..FF", "unpinArticle(id: ARTICLE)"),
    ("UFFFUFFF.FF", r#"updateSite(input: { name: "New" })"#),
];
