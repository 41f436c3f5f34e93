//! What an answer costs in SQL statements and Redis round trips.

use freshet_testkit::{Engine, Proxy, Site, eventually};
use serde_json::json;

use crate::support::{Caller, Content, ask, cached, hour, items, serve, site, token};

const NO_MEMO: [&str; 2] = ["--memo", "off"];
const CARD: &str = "title excerpt likeCount author { name viewerIsFollowing }
    tags { name articleCount } viewerHasLiked viewerHasBookmarked viewerHasReposted";
const DISCUSSION: &str = "title comments(first: 3) { nodes { body author { name } } }
    likers(first: 3) { nodes { name } }";
const SHELF: i64 = 101;
/// Has done nothing, like the next user.
const READER: i64 = 4;

/// Users 1 and 2 each have a shelf of old articles that share no tag, commenter or liker. User 3's
/// newer and hotter articles, with the busiest tags, keep the warm-up away from both.
async fn library(engine: Engine) -> Site {
    let mut content = Content::with_users(10 + 6 * SHELF);
    for id in 1..=2 * SHELF {
        content.article(id, 1 + id % 2, Some(&hour(id)))["tags"] = json!([format!("own{id}")]);
        for user in (8..11).map(|first| first + 3 * id) {
            content.comment(user, id, user, None, &hour(id));
            content.reaction("like", user, id, &hour(id));
        }
    }
    for id in 1001..=1030 {
        let tags = (0..10).map(|n| format!("busy{}", id % 2 * 10 + n));
        content.article(id, 3, Some(&hour(id)))["tags"] = tags.collect();
        (11..=20).for_each(|user| content.reaction("like", user, id, &hour(id)));
    }
    let site = site(engine).await;
    content.import(&site).await;
    site
}

/// Waits until the library has been warmed `count` times. Asking the API would fill the cache too,
/// so this watches Redis for the last step, which stores the front page's one author.
async fn warm_ups(site: &Site, count: usize) {
    eventually("the warm-up ends", || async {
        site.redis().command::<Vec<Vec<u8>>>(&["KEYS", "*:user:*"]).await.len() == count
    })
    .await;
}

fn shelf(author: i64, size: usize, fields: &str) -> String {
    format!(
        r#"{{ user(id: "User:{author}") {{
            articles(first: {size}) {{ nodes {{ {fields} }} }}
        }} }}"#
    )
}

/// Reads a short page and a long one, cold and then warm, as callers who share nothing.
async fn assert_cost_is_independent_of_size(fields: &str, sizes: [usize; 2]) {
    let site = library(Engine::Sqlite).await;
    // A token is a write, so one made later could be drained between two reads.
    let tokens = [token(&site, READER).await, token(&site, READER + 1).await];
    let server = serve(&site, &NO_MEMO).await;
    let mut costs = Vec::new();
    for ((author, token), size) in (1..).zip(tokens).zip(sizes) {
        let reader = Caller::new(&server, Some(&token));
        let query = shelf(author, size, fields);
        let ((data, cold), warm) = (reader.traced(&query).await, reader.cost(&query).await);
        assert_eq!(items(&data["user"]["articles"]["nodes"]).len(), size);
        assert!(cold.statements > 0 && warm.round_trips > 0, "{cold:?}, {warm:?}");
        assert_eq!(warm.statements, 0, "{warm:?}");
        println!(
            "{size} articles: {} statements cold, {} trips warm",
            cold.statements, warm.round_trips
        );
        costs.push((cold.statements, warm.round_trips));
    }
    assert_eq!(costs[0], costs[1], "cold statements and warm round trips of {sizes:?} articles");
}

#[tokio::test]
async fn a_page_of_100_costs_what_a_page_of_20_does_and_no_sql_when_warm() {
    assert_cost_is_independent_of_size(CARD, [20, 100]).await;
}

#[tokio::test]
async fn the_comments_and_likers_of_20_articles_cost_what_those_of_2_do() {
    assert_cost_is_independent_of_size(DISCUSSION, [2, 20]).await;
}

#[tokio::test]
async fn a_page_takes_no_more_round_trips_than_it_has_levels() {
    let site = library(Engine::Sqlite).await;
    let token = token(&site, READER).await;
    let server = serve(&site, &NO_MEMO).await;
    let query = format!("{{ articles(first: 20) {{ nodes {{ {CARD} }} }} }}");

    // The list; its articles with their counts; their authors and tags. A token and its user are two
    // more, and the viewer's lists travel beside the rows of the two levels with flags.
    for (token, trips) in [(None, 3), (Some(&token[..]), 7)] {
        let reader = Caller::new(&server, token);
        reader.until_warm(&query).await;
        assert_eq!(reader.cost(&query).await.round_trips, trips);
    }
}

#[tokio::test]
async fn lists_that_do_not_exist_stay_in_redis_no_longer_than_absent_rows() {
    let site = library(Engine::Sqlite).await;
    let server = serve(&site, &[]).await;
    warm_ups(&site, 1).await;

    let years = 1900..1910;
    for year in years.clone() {
        let page =
            format!(r#"trending(period: DAY, at: "{year}-01-01T00:00:00Z") {{ totalCount }}"#);
        ask(&server.anonymous(), &format!("{{ {page} }}")).await;
    }

    let script = "local lives = {} for at, key in ipairs(redis.call('KEYS', ARGV[1])) do \
                  lives[at] = redis.call('TTL', key) end return lives";
    let lives: Vec<i64> = site.redis().command(&["EVAL", script, "0", "*:trending_day:*"]).await;
    // An absent row is kept for 30 seconds, give or take a fifth.
    let short = 0..=30 + 30 / 5;
    assert!(lives.len() >= years.len() && lives.iter().all(|it| short.contains(it)), "{lives:?}");
}

#[tokio::test]
async fn ever_new_filters_replace_each_other_in_redis() {
    let site = library(Engine::Sqlite).await;
    let server = serve(&site, &["--memo=off"]).await;
    let all = ask(&server.anonymous(), "{ articles { totalCount } }").await["articles"].take();

    // So many share keys, and each must still get its own answer.
    for batch in 0..10 {
        let list = |n: i64| {
            let bound = if n % 2 == 0 { "publishedFrom" } else { "publishedBefore" };
            format!(
                r#"a{n}: articles(first: 0, filter: {{ {bound}: "{:04}-01-01T00:00:00Z" }}) {{ totalCount }}"#,
                1 + batch * 100 + n
            )
        };
        let data =
            ask(&server.anonymous(), &format!("{{ {} }}", String::from_iter((0..100).map(list))))
                .await;
        for n in 0..100 {
            assert_eq!(
                data[format!("a{n}")]["totalCount"],
                if n % 2 == 0 { all["totalCount"].clone() } else { 0.into() }
            );
        }
    }

    let keys: Vec<Vec<u8>> = site.redis().command(&["KEYS", "*:.selected*"]).await;
    // Each list has a page, and those that are not empty a total. A few of the 1,500 fall on one key.
    assert!((1400..1500).contains(&keys.len()), "{} keys", keys.len());
}

#[tokio::test]
async fn a_like_reloads_one_count_and_moves_a_ranking_without_refilling_it() {
    let site = library(Engine::Sqlite).await;
    let (redis, token) = (Proxy::to(site.redis().url()).await, token(&site, READER).await);
    let server = serve(&site, &["--memo", "off", "--redis-url", &redis.url()]).await;
    warm_ups(&site, 1).await;
    let reader = Caller::new(&server, Some(&token));
    let query = format!(
        "{{ articles(first: 30) {{ totalCount nodes {{ {CARD} }} }}
            trending(period: ALL_TIME, first: 30) {{ totalCount nodes {{ id }} }} }}"
    );
    reader.until_warm(&query).await;
    let fills = || redis.count(b"\r\nfill\r\n");
    let fills_before = fills();
    assert!(fills_before > 0, "the script's step that fills a list has another name");

    ask(&server.client(&token), r#"mutation { likeArticle(id: "Article:1005") { __typename } }"#)
        .await;

    let (data, cost) = reader.traced(&query).await;
    assert_eq!(data["trending"]["nodes"][0]["id"], "Article:1005");
    let liked = &data["articles"]["nodes"][25];
    assert_eq!((&liked["likeCount"], &liked["viewerHasLiked"]), (&json!(11), &json!(true)));
    assert_eq!(cost.sql_loads(), [("article_counts", 1), ("like_targets", 1), ("trending", 1)]);
    assert_eq!(fills(), fills_before, "the ranking needed only the liked article's new position");
}

#[tokio::test]
async fn with_the_memo_a_repeated_query_loads_nothing_and_an_edit_reloads_one_article() {
    let site = library(Engine::Sqlite).await;
    let server = serve(&site, &[]).await;
    let (reader, query) = (Caller::new(&server, None), shelf(1, 20, "title author { name }"));
    reader.cost(&query).await;
    let repeated = reader.cost(&query).await;
    // The one round trip asks whether anything has changed.
    assert_eq!((repeated.statements, repeated.round_trips), (0, 1), "{repeated:?}");

    let edit =
        r#"mutation { updateArticle(input: { id: "Article:202", title: "New" }) { __typename } }"#;
    ask(&server.client(token(&site, 1).await), edit).await;

    let (data, cost) = reader.traced(&query).await;
    assert_eq!(data["user"]["articles"]["nodes"][0]["title"], "New");
    assert_eq!(cost.sql_loads(), [("article", 1)]);
}

#[tokio::test]
async fn the_first_visitor_after_a_start_or_a_reset_pays_for_no_sql() {
    let site = library(Engine::Sqlite).await;
    let server = serve(&site, &NO_MEMO).await;
    let visitor = Caller::new(&server, None);
    let front = r#"{
        articles { totalCount nodes { title likeCount } }
        trending(period: ALL_TIME) { totalCount nodes { title heat } }
        week: trending { totalCount }
        tag(name: "busy3") { articles { nodes { title } } }
    }"#;

    warm_ups(&site, 1).await;
    assert_eq!(visitor.cost(front).await.sql_loads(), []);

    site.stdout(&["reset-cache"]).await;
    cached(&server).await;
    warm_ups(&site, 2).await;
    assert_eq!(visitor.cost(front).await.sql_loads(), []);
}

/// Trusts no trace: it counts how often an id crosses the wire to PostgreSQL.
#[tokio::test]
async fn the_database_is_asked_once_for_an_article_be_it_present_or_missing() {
    const PRESENT: i64 = 0x0123_4567_89ab;
    const MISSING: i64 = 0x0ba9_8765_4321;
    let site = site(Engine::Postgres).await;
    let mut content = Content::with_users(1);
    content.article(PRESENT, 1, Some(&hour(0)));
    content.import(&site).await;
    let proxy = Proxy::to(site.database().url()).await;
    let server = serve(&site, &["--memo", "off", "--database-url", &proxy.url()]).await;
    let reader = Caller::new(&server, None);

    for (id, title) in [(PRESENT, json!(format!("Article {PRESENT}"))), (MISSING, json!(null))] {
        let query = format!(r#"{{ article(id: "Article:{id}") {{ title }} }}"#);
        for _ in 0..10 {
            assert_eq!(reader.traced(&query).await.0["article"]["title"], title);
        }
        assert_eq!(reader.cost(&query).await.statements, 0);
    }

    assert_eq!(proxy.count(&MISSING.to_be_bytes()), 1);
    // The warm-up also asks for its counts.
    assert!((1..=2).contains(&proxy.count(&PRESENT.to_be_bytes())));
}

#[tokio::test]
async fn a_like_is_cleared_and_announced_at_once_and_its_payload_loads_nothing() {
    let site = library(Engine::Postgres).await;
    let (redis, token) = (Proxy::to(site.redis().url()).await, token(&site, READER).await);
    let server = serve(&site, &["--redis-url", &redis.url()]).await;
    let reader = Caller::new(&server, Some(&token));
    reader.until_warm(r#"{ article(id: "Article:1005") { title } }"#).await;

    for (field, count, has_liked) in [("likeArticle", 11, true), ("unlikeArticle", 10, false)] {
        let mutation = format!(
            r#"mutation {{ it: {field}(id: "Article:1005") {{ article {{ likeCount viewerHasLiked }} }} }}"#
        );
        let expected = json!({ "likeCount": count, "viewerHasLiked": has_liked });

        let (data, cost) = reader.traced(&mutation).await;
        assert_eq!(data["it"]["article"], expected);
        // It asks what has changed before the write, and again after it.
        assert_eq!((cost.statements, cost.round_trips), (0, 2), "{cost:?}");

        // This changes nothing, so its payload is read.
        assert_eq!(reader.traced(&mutation).await.0["it"]["article"], expected);
    }

    assert!(redis.count(b"\r\nannounce\r\n") >= 2, "the script's step has another name");
    assert_eq!(redis.count(b"\r\nclear\r\n"), 0);
}
