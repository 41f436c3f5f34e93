//! The total of `articles` comes from a tally, which follows every writer and makes none wait.

use freshet_testkit::{Engine, Server, Site, eventually, on_every_database};
use sea_orm::{ConnectionTrait, TransactionTrait};
use serde_json::json;
use tokio::time::sleep;

use crate::support::{LEASE, binary, count_rows, publish};

on_every_database!(the_total_follows_outside_writers_and_outlasts_a_fold);

/// More than a window holds, so that Redis alone cannot tell.
const PUBLISHED: usize = 1500;

async fn seeded(engine: Engine) -> Site {
    let site = Site::start(&binary(), engine).await;
    site.stdout(&["migrate"]).await;
    site.database()
        .execute("INSERT INTO users (id, handle, name) VALUES (900, 'eve', 'Eve')")
        .await;
    let rows: Vec<_> =
        (1..=PUBLISHED).map(|n| format!("({}, 900, 'Tide', {n})", 5000 + n)).collect();
    let insert = |rows: &[String]| {
        format!(
            "INSERT INTO articles (id, author_id, title, published_at) VALUES {};",
            rows.join(", ")
        )
    };
    site.database().execute(rows.chunks(5).map(insert).collect::<String>()).await;
    site
}

async fn total(server: &Server) -> usize {
    let mut data = server.anonymous().data("{ articles { totalCount } }", json!({})).await;
    serde_json::from_value(data["articles"]["totalCount"].take()).unwrap()
}

async fn the_total_follows_outside_writers_and_outlasts_a_fold(engine: Engine) {
    let site = seeded(engine).await;
    let server = site.serve(&[]).await;
    let connection = site.database().connect().await;
    let is_folded =
        || async { count_rows(&connection, "SELECT id FROM published_tally").await < 200 };
    eventually("the tally is folded", is_folded).await;
    assert_eq!(total(&server).await, PUBLISHED);

    for (write, expected) in [
        ("UPDATE articles SET published_at = NULL WHERE published_at <= 10", PUBLISHED - 10),
        ("UPDATE articles SET published_at = published_at + 1 WHERE id = 5020", PUBLISHED - 10),
        ("DELETE FROM articles WHERE id BETWEEN 5008 AND 5013", PUBLISHED - 13),
        ("UPDATE articles SET published_at = 9000 WHERE id IN (5001, 5002)", PUBLISHED - 11),
        ("INSERT INTO articles (id, author_id, title) VALUES (9000, 900, 'Draft')", PUBLISHED - 11),
    ] {
        site.database().execute(write).await;
        sleep(LEASE).await;
        assert_eq!(total(&server).await, expected, "after {write}");
    }
    drop(server);
    assert_eq!(total(&site.serve(&["--redis-url", "off"]).await).await, PUBLISHED - 11);

    site.database().execute("DELETE FROM published_tally").await;
    site.stdout(&["reset-cache"]).await;
    assert_eq!(total(&site.serve(&[]).await).await, PUBLISHED - 11);
}

#[tokio::test]
async fn an_open_publication_holds_up_no_other_and_counts_when_it_commits() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let site = seeded(engine).await;
        let server = site.serve(&[]).await;
        let connection = site.database().connect().await;
        let open = connection.begin().await.unwrap();
        let insert = "INSERT INTO articles (id, author_id, title, published_at) VALUES (4000, 900, 'Slow', 1)";
        open.execute_unprepared(insert).await.unwrap();

        publish(&server.sign_up("ada").await, "Quick").await;
        assert_eq!(total(&server).await, PUBLISHED + 1);

        open.commit().await.unwrap();
        sleep(LEASE).await;
        assert_eq!(total(&server).await, PUBLISHED + 2);
    }
}
