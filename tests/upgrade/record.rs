//! Makes the fixtures of a release, from its binary:
//!
//! ```sh
//! FRESHET_BINARY=old/freshet FRESHET_RELEASE=e8a23d2 cargo test --test upgrade -- --ignored
//! ```
//!
//! Run it once more with `FRESHET_TEST_MYSQL`, as MySQL and MariaDB cannot load each other's dumps.

use std::{env, fs, io::Write, path::Path};

use flate2::{Compression, write::GzEncoder};
use freshet_testkit::{Client, Engine, Server, Site};
use serde_json::json;

use super::{Exchange, RELEASES};

/// HTML and excerpts are left out, since they are computed and a later release may do that better.
const ARTICLE: &str = "id slug title body status coverUrl publishedAt createdAt updatedAt version likeCount \
    commentCount repostCount viewCount viewerHasLiked viewerHasBookmarked viewerCanDelete author { id } tags { name }";
const COMMENT: &str = "id body deleted createdAt updatedAt replyCount author { id } replies { nodes { id replyTo { id } } }";
const USER: &str = "id handle name bio avatarUrl role createdAt articleCount followerCount followingCount viewerIsFollowing";

/// The way to each list, the list up to its paging arguments, and what to ask of its items.
const LISTS: [(&str, &str, &str); 17] = [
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
        // So that the token outlasts the fixture.
        site.database().execute("UPDATE sessions SET expires_at = 32500000000000").await;

        let (kind, answers) = (site.database().kind(), walk_every_list(&zoe).await);
        pack(
            &folder.join(format!("{kind}.answers.json.gz")),
            &serde_json::to_vec(&answers).unwrap(),
        );
        let mut dump = site.database().dump().await.0;
        if engine == Engine::Sqlite {
            pack(&folder.join("export.jsonl.gz"), site.stdout(&["export"]).await.as_bytes());
        } else {
            // Older clients do not know the commands that put newer ones in a sandbox.
            let is_portable =
                |line: &&str| !line.contains("restrict ") && !line.contains("sandbox mode");
            dump = str::from_utf8(&dump)
                .unwrap()
                .split_inclusive('\n')
                .filter(is_portable)
                .collect::<String>()
                .into();
        }
        pack(&folder.join(format!("{kind}.dump.gz")), &dump);
    }
}

async fn use_every_feature(server: &Server) -> Client {
    let zoe = server.sign_up("zoe").await;
    let run = async |field: String| {
        zoe.data(&format!("mutation {{ it: {field} }}"), json!({})).await["it"].take()
    };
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
async fn walk_every_list(zoe: &Client) -> Vec<Exchange> {
    let mut exchanges = Vec::new();
    for (parent, list, fields) in LISTS {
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
            let data = zoe.data(&query, json!({})).await;
            let info = data.get("it").unwrap_or(&data)["list"]["pageInfo"].clone();
            exchanges.push(Exchange { token: zoe.token().to_owned(), query, data });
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
