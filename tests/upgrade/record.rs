//! Makes the fixtures of a release, from its binary:
//!
//! ```sh
//! FRESHET_BINARY=old/freshet FRESHET_RELEASE=bea8dc5 cargo test --test upgrade -- --ignored
//! ```
//!
//! Run it once more with `FRESHET_TEST_MYSQL`, as MySQL and MariaDB cannot load each other's dumps.

use std::{env, fs, io::Write, path::Path};

use flate2::{Compression, write::GzEncoder};
use freshet_testkit::{Client, Engine, Server, Site};
use serde_json::{Value, json};

use super::{Exchange, RELEASES, caller, tables};

/// HTML and excerpts are left out, since they are computed and a later release may do that better.
const ARTICLE: &str = "id slug title body status coverUrl publishedAt createdAt updatedAt version likeCount \
    commentCount repostCount viewCount viewerHasLiked viewerHasBookmarked viewerCanDelete bodyFormat canonicalUrl \
    firstPublishedAt meta hidden commentsClosed author { id } tags { name }";
const COMMENT: &str = "id body deleted hidden createdAt updatedAt replyCount author { id } replies { nodes { id replyTo { id } } }";
const USER: &str = "id handle name bio avatarUrl role createdAt articleCount followerCount followingCount viewerIsFollowing suspended viewerIsBlocking";

/// The way to each list, the list up to its paging arguments, and what to ask of its items.
const LISTS: [(&str, &str, &str); 24] = [
    ("", "articles(", ARTICLE),
    ("", "trending(period: ALL_TIME", "id heat"),
    ("", r#"trending(period: YEAR, at: "2020-06-01T00:00:00Z""#, "id"),
    ("", r#"archive(from: "2000-01", to: "2020-12""#, "id"),
    ("", r#"search(query: "zyzzyva", order: NEWEST"#, "id"),
    ("", "tags(", "id articleCount articles { nodes { id } }"),
    (r#"tag(name: "缓存")"#, "articles(", "id"),
    (r#"article(slug: "any-title-1")"#, "comments(", COMMENT),
    (r#"article(id: "Article:1")"#, "comments(order: NEWEST", "id"),
    (r#"article(id: "Article:1")"#, "likers(", USER),
    (r#"user(handle: "zoe")"#, "articles(", "id"),
    (r#"user(handle: "zoe")"#, "likedArticles(", "id"),
    (r#"user(handle: "zoe")"#, "following(", USER),
    (r#"user(handle: "ada")"#, "followers(", "id"),
    ("viewer", "feed(", "id at"),
    ("viewer", "drafts(", ARTICLE),
    ("viewer", "bookmarks(", "id"),
    ("viewer", "blockedUsers(", USER),
    ("viewer", "notifications(", "id kind read actor { id } comment { id } createdAt"),
    ("", "reports(", "id reason reporter { id } subject { id } createdAt"),
    ("", "moderationLog(", "id action moderator { id } subjectId reason createdAt"),
    ("", r#"users(prefix: "zo""#, "id"),
    ("", r#"articles(filter: { tags: ["c++"] }"#, "id"),
    (r#"article(slug: "2020/old-name")"#, "comments(", "id"),
];

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it makes the fixtures, and tests nothing"]
async fn record_a_release() {
    let [binary, release] =
        ["FRESHET_BINARY", "FRESHET_RELEASE"].map(|name| env::var(name).expect(name));
    let folder = Path::new(RELEASES).join(release);
    fs::create_dir_all(&folder).unwrap();
    for engine in [Engine::Sqlite, Engine::Postgres, Engine::Mysql] {
        let site = Site::start(&binary, engine).await;
        site.stdout(&["seed", "--articles=12", "--until=2020-06-01T00:00:00Z"]).await;
        let server = site.serve(&[]).await;
        let zoe = use_every_feature(&server).await;
        site.stdout(&["user", "role", "zoe", "moderator"]).await;
        let key = use_every_feature_of_people(&server, &zoe).await;
        // So that the token outlasts the fixture.
        site.database().execute("UPDATE sessions SET expires_at = 32500000000000").await;

        let mut answers = walk(&server, Some(zoe.token()), &LISTS).await;
        answers.extend(walk(&server, Some(&key), &[("viewer", "bookmarks(", "id")]).await);
        save(&site, &folder, &answers).await;
        if engine == Engine::Sqlite {
            pack(&folder.join("export.jsonl.gz"), site.stdout(&["export"]).await.as_bytes());
        }
        tables::record(&binary, engine, &folder.join("tables")).await;
    }
}

pub async fn save(site: &Site, folder: &Path, answers: &[Exchange]) {
    let kind = site.database().kind();
    pack(&folder.join(format!("{kind}.answers.json.gz")), &serde_json::to_vec(answers).unwrap());
    let mut dump = site.database().dump().await.0;
    if kind != "sqlite" {
        // Older clients do not know the commands that put newer ones in a sandbox.
        let is_portable = |line: &&[u8]| {
            let text = String::from_utf8_lossy(line);
            !text.contains("restrict ") && !text.contains("sandbox mode")
        };
        dump = Vec::from_iter(dump.split_inclusive(|it| *it == b'\n').filter(is_portable)).concat();
    }
    pack(&folder.join(format!("{kind}.dump.gz")), &dump);
}

async fn mutate(client: &Client, field: &str) -> Value {
    client.data(&format!("mutation {{ it: {field} }}"), json!({})).await["it"].take()
}

/// Zoe is a moderator by now. Returns a key of hers.
async fn use_every_feature_of_people(server: &Server, zoe: &Client) -> String {
    let act =
        async |client, field: &str| mutate(client, &format!("{field} {{ __typename }}")).await;
    let input = r#"title: "Moved", body: "<p>Hi</p>", bodyFormat: HTML, slug: "2020/old-name", draft: false,
        canonicalUrl: "https://example.com/moved", meta: { series: ["tea"] }"#;
    let moved =
        mutate(zoe, &format!("createArticle(input: {{ {input} }}) {{ article {{ id }} }}")).await;
    let moved = &moved["article"]["id"];
    act(zoe, &format!(r#"updateArticle(input: {{ id: {moved}, slug: "nowa-nazwa-ł" }})"#)).await;

    let yan = server.sign_up("yan").await;
    for number in 1..=4 {
        let comment = format!(
            r#"addComment(input: {{ articleId: {moved}, body: "@zoe {number}" }}) {{ comment {{ id }} }}"#
        );
        let comment = mutate(&yan, &comment).await["comment"]["id"].take();
        act(&yan, &format!(r#"report(id: "Article:{number}", reason: "Reason {number}")"#)).await;
        match number {
            1 => act(zoe, "markNotificationsRead").await,
            2 => act(zoe, &format!(r#"hide(id: {comment}, reason: "Rude")"#)).await,
            _ => act(zoe, &format!(r#"blockUser(id: "User:{}")"#, number + 2)).await,
        };
    }
    act(zoe, &format!("setCommentsClosed(articleId: {moved}, closed: true)")).await;
    act(zoe, r#"hide(id: "Article:12")"#).await;
    act(zoe, r#"suspendUser(input: { id: "User:7", until: "2999-01-01T00:00:00Z" })"#).await;
    let key =
        mutate(zoe, r#"createApiKey(input: { name: "Builder", readOnly: true }) { token }"#).await;
    key["token"].as_str().unwrap().to_owned()
}

async fn use_every_feature(server: &Server) -> Client {
    let zoe = server.sign_up("zoe").await;
    let run = async |field: String| mutate(&zoe, &field).await;
    let act = async |field: String| run(format!("{field} {{ __typename }}")).await;
    act(r#"updateProfile(input: { bio: "Zoë", avatarUrl: "https://example.com/zoe.png" })"#.into())
        .await;
    for number in 1..=4 {
        for action in ["likeArticle", "bookmarkArticle", "repostArticle"] {
            act(format!(r#"{action}(id: "Article:{number}")"#)).await;
        }
        act(format!(r#"followUser(id: "User:{number}")"#)).await;
        for draft in [true, false] {
            let input = format!(
                r#"title: "Łódź {number}", body: "Zyzzyva 🍵", tags: ["缓存", "c++"], draft: {draft}"#
            );
            let made =
                run(format!("createArticle(input: {{ {input} }}) {{ article {{ id }} }}")).await;
            if draft && number == 1 {
                act(format!(
                    r#"publishArticle(id: {}, at: "2999-01-01T00:00:00Z")"#,
                    made["article"]["id"]
                ))
                .await;
            }
        }
        let comment = r#"addComment(input: { articleId: "Article:1", body: "Why?""#;
        let top =
            run(format!("{comment} }}) {{ comment {{ id }} }}")).await["comment"]["id"].take();
        act(format!("{comment}, parentId: {top} }})")).await;
        if number == 1 {
            act(format!("deleteComment(id: {top})")).await;
        }
    }
    zoe
}

/// Each later page's request holds a cursor that the release made.
pub async fn walk(
    server: &Server,
    token: Option<&str>,
    lists: &[(&str, &str, &str)],
) -> Vec<Exchange> {
    let (client, mut exchanges) = (caller(server, token), Vec::new());
    for (parent, list, fields) in lists {
        let mut after = json!(null);
        loop {
            let page = format!(
                "list: {list} first: 3, after: {after}) {{ totalCount pageInfo {{ hasNextPage hasPreviousPage end: endCursor }} nodes {{ {fields} }} }}"
            );
            let query = if parent.is_empty() {
                format!("{{ {page} }}")
            } else {
                format!("{{ it: {parent} {{ {page} }} }}")
            };
            let data = client.data(&query, json!({})).await;
            let info = data.get("it").unwrap_or(&data)["list"]["pageInfo"].clone();
            exchanges.push(Exchange { token: token.map(str::to_owned), query, data });
            if info["hasNextPage"] != true {
                break;
            }
            after = info["end"].clone();
        }
    }
    exchanges
}

fn pack(path: &Path, bytes: &[u8]) {
    let mut packed = GzEncoder::new(fs::File::create(path).unwrap(), Compression::best());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap();
}
