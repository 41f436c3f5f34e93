//! Views are counted in batches.

use freshet_testkit::{Engine, Server, eventually};
use futures_util::future::join_all;

use crate::support::{Caller, article, ask, assert_refused, mutate, publish, serve, site};

const VIEWS: usize = 30;

/// Records views through both instances, and waits until both show them all.
async fn view(servers: [&Server; 2], id: &str) {
    let (readers, field) = (servers.map(Server::anonymous), format!(r#"recordView(id: "{id}")"#));
    join_all(readers.iter().cycle().take(VIEWS).map(|reader| mutate(reader, &field))).await;
    for reader in &readers {
        let count = async || article(reader, id, "viewCount").await["viewCount"].as_u64();
        eventually("the views are counted", || async { count().await >= Some(VIEWS as u64) }).await;
        assert_eq!(count().await, Some(VIEWS as u64));
    }
}

#[tokio::test]
async fn views_on_two_instances_add_up_and_leave_the_article_cached() {
    let site = site(Engine::Postgres).await;
    let (first, second) = tokio::join!(serve(&site, &[]), serve(&site, &["--memo", "off"]));
    let id = publish(&first.sign_up("ada").await, "Stout", "Dark.").await;
    let query = format!(r#"{{ article(id: "{id}") {{ title bodyHtml likeCount }} }}"#);
    let reader = Caller::new(&second, None);
    reader.until_warm(&query).await;

    view([&first, &second], &id).await;

    assert_eq!(reader.cost(&query).await.sql_loads(), []);
    let missing = r#"mutation { recordView(id: "Article:99") { success } }"#;
    assert_refused(&first.anonymous(), missing, "NOT_FOUND", "id").await;
}

#[tokio::test]
async fn views_count_without_redis() {
    let site = site(Engine::Sqlite).await.with_env("FRESHET_REDIS_URL", "off");
    let (first, second) = (site.serve(&[]).await, site.serve(&[]).await);
    let id = publish(&first.sign_up("ada").await, "Stout", "Dark.").await;

    view([&first, &second], &id).await;
}

#[tokio::test]
async fn one_request_is_one_view_of_each_article() {
    let server = serve(&site(Engine::Sqlite).await, &[]).await;
    let ada = server.sign_up("ada").await;
    let ids = [publish(&ada, "Stout", "").await, publish(&ada, "Porter", "").await];
    let alias = |n: usize| format!(r#"v{n}: recordView(id: "{}") {{ success }} "#, ids[n / 89]);

    ask(&ada, &format!("mutation {{ {} }}", (0..90).map(alias).collect::<String>())).await;

    let count = async |id| article(&ada, id, "viewCount").await["viewCount"].take();
    eventually("the last view is counted", || async { count(&ids[1]).await == 1 }).await;
    assert_eq!(count(&ids[0]).await, 1);
}
