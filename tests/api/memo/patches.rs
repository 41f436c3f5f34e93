//! A changed count is written into a kept response, which is not executed again.

use freshet_testkit::{Engine, Proxy, Server, Site};
use serde_json::{Value, json};

use crate::support::{Content, ask, cached, hour, mutate, serve, site, token};

const PAGE: &str =
    "{ articles { nodes { before: viewerHasLiked likeCount after: viewerHasLiked } } }";
const LIKE: &str = r#"likeArticle(id: "Article:2")"#;

/// Two articles, each liked by users 1 to 9, so that one more like takes one more digit.
async fn nine_likes_each() -> Site {
    let mut content = Content::with_users(11);
    for id in 1..=2 {
        content.article(id, 1, Some(&hour(id)));
        (1..=9).for_each(|user| content.reaction("like", user, id, &hour(id)));
    }
    let site = site(Engine::Sqlite).await;
    content.import(&site).await;
    site
}

fn page(cards: [(i32, bool); 2]) -> Value {
    let card = |(likes, liked)| json!({ "before": liked, "likeCount": likes, "after": liked });
    json!({ "articles": { "nodes": cards.map(card) } })
}

async fn executed(server: &Server) -> f64 {
    server.metric(r#"freshet_requests_total{outcome="query"}"#).await
}

#[tokio::test]
async fn a_count_that_grows_and_shrinks_moves_the_holes_after_it() {
    let site = nine_likes_each().await;
    let tokens = [token(&site, 1).await, token(&site, 10).await];
    let server = serve(&site, &[]).await;
    let [regular, newcomer] = tokens.map(|token| server.client(token));
    assert_eq!(ask(&newcomer, PAGE).await, page([(9, false), (9, false)]));
    let before = executed(&server).await;

    mutate(&newcomer, LIKE).await;
    assert_eq!(ask(&regular, PAGE).await, page([(10, true), (9, true)]));
    assert_eq!(ask(&newcomer, PAGE).await, page([(10, true), (9, false)]));
    mutate(&newcomer, &format!("un{LIKE}")).await;
    assert_eq!(ask(&regular, PAGE).await, page([(9, true), (9, true)]));

    assert_eq!(executed(&server).await, before);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_patch_does_not_put_the_old_count_back() {
    let site = nine_likes_each().await;
    let tokens = [token(&site, 10).await, token(&site, 11).await];
    let redis = Proxy::to(site.redis().url()).await;
    let (writer, slow) =
        (serve(&site, &[]).await, serve(&site, &["--redis-url", &redis.url()]).await);
    let [first, second] = tokens.map(|token| writer.client(token));
    ask(&slow.anonymous(), PAGE).await;
    mutate(&first, LIKE).await;
    ask(&first, PAGE).await;

    let (count, reader) = (redis.hold_reply(b"MGET"), slow.anonymous());
    let overtaken = async {
        count.reached().await;
        mutate(&second, LIKE).await;
        count.release();
    };
    tokio::join!(ask(&reader, PAGE), overtaken);

    cached(&slow).await;
    assert_eq!(ask(&reader, PAGE).await, page([(11, false), (9, false)]));
}
