//! What PostgreSQL's triggers could miss.

use freshet_testkit::{Engine, eventually};
use sea_orm::{ConnectionTrait, TransactionTrait};
use serde_json::json;

use super::{Application, ask, cached, is_cached, settle, titles, until_logged, warm_shop};

#[tokio::test]
async fn the_log_stops_growing_while_no_server_runs() {
    let (application, server) = warm_shop(Engine::Postgres).await;
    let log = &application.own("changes").await;
    server.kill();
    application.let_the_heartbeat_run_out().await;

    application.write("UPDATE item SET title = 'Cord' WHERE id = 2").await;

    assert_eq!(application.number("COUNT(*)", log).await, 0);
    let server = application.site.serve(&[]).await;
    cached(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Cord", "Nut"]));
    application.write("DELETE FROM item WHERE id = 2").await;
    settle(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Nut"]));
    eventually("the log is emptied", || async { application.number("COUNT(*)", log).await == 0 })
        .await;
}

/// The second server renews the heartbeat and dies, which must not erase the trace.
#[tokio::test]
async fn a_transaction_that_spans_a_stop_is_waited_for() {
    let (application, first) = warm_shop(Engine::Postgres).await;
    first.kill();
    application.let_the_heartbeat_run_out().await;
    let writer = application.db.begin().await.unwrap();
    writer.execute_unprepared("UPDATE item SET title = 'Cord' WHERE id = 2").await.unwrap();

    let second = application.site.serve(&[]).await;
    until_logged(&second, "is still open").await;
    second.kill();
    let third = application.site.serve(&[]).await;
    assert_eq!(titles(&third).await, json!(["Anvil", "Rope", "Nut"]));
    assert!(!is_cached(&third).await);
    writer.commit().await.unwrap();

    cached(&third).await;
    assert_eq!(titles(&third).await, json!(["Anvil", "Cord", "Nut"]));
}

#[tokio::test]
async fn a_replicas_write_shows_after_the_triggers_were_enabled_anew() {
    for flags in [&[][..], &["--no-migrate"]] {
        let (application, _) = warm_shop(Engine::Postgres).await;
        let server = application.site.serve(flags).await;
        application.write("ALTER TABLE item ENABLE TRIGGER ALL").await;
        settle(&server).await;
        match flags {
            [] => cached(&server).await,
            _ => until_logged(&server, "triggers are missing or out of date").await,
        }
        titles(&server).await;

        application.write("SET LOCAL session_replication_role = replica; UPDATE item SET title = 'Cord' WHERE id = 2").await;

        settle(&server).await;
        assert_eq!(titles(&server).await, json!(["Anvil", "Cord", "Nut"]));
    }
}

#[tokio::test]
async fn a_rolled_back_savepoint_takes_its_count_of_rows_along() {
    let (application, server) = warm_shop(Engine::Postgres).await;

    let write = "BEGIN; SAVEPOINT bulk; INSERT INTO item (id, title) SELECT g, 'Pin' FROM generate_series(4, 3000) AS g;
        ROLLBACK TO bulk; UPDATE item SET title = 'Cord' WHERE id = 2; COMMIT";
    application.write(write).await;

    settle(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Cord", "Nut"]));
}

/// A generated column is virtual from PostgreSQL 18 on, and no trigger sees its value.
#[tokio::test]
async fn a_filter_on_a_generated_column_is_fresh() {
    let script = "CREATE TABLE box (id INT PRIMARY KEY, side INT NOT NULL); INSERT INTO box VALUES (1, 2);
        DO $$ BEGIN EXECUTE 'ALTER TABLE box ADD area INT GENERATED ALWAYS AS (side * side) '
            || CASE WHEN CAST(current_setting('server_version_num') AS INT) >= 180000 THEN 'VIRTUAL' ELSE 'STORED' END; END $$";
    let application = Application::with(Engine::Postgres, script).await;
    application.edit("list = \"boxes\"", "list = \"boxes\"\nlists = [{ filter = [\"area\"] }]");
    let server = application.site.serve(&[]).await;
    cached(&server).await;
    let count = async || {
        ask(&server, "{ boxes(area: 9) { totalCount } }").await["boxes"]["totalCount"].take()
    };
    assert_eq!(count().await, 0);

    application.write("UPDATE box SET side = 3").await;

    settle(&server).await;
    assert_eq!(count().await, 1);
}

#[tokio::test]
async fn two_sites_in_one_database_keep_apart() {
    let (application, first) = warm_shop(Engine::Postgres).await;
    application
        .write("CREATE SCHEMA staging; CREATE TABLE staging.item (id INT PRIMARY KEY, title TEXT)")
        .await;
    let url = format!(
        "--database-url={}?options=-csearch_path%3Dstaging",
        application.site.database().url()
    );
    let file = application.site.stdout(&["reflect", "--public=item", "--only=item", &url]).await;
    let tables =
        format!("--tables={}", crate::support::save(&application.site, "staging.toml", file));
    let second = application.site.serve(&[&url, &tables]).await;

    cached(&second).await;
    assert_eq!(titles(&second).await, json!([]));
    application.site.stdout(&["uninstall", &url, &tables]).await;

    application.write("DELETE FROM item WHERE id = 2").await;
    settle(&first).await;
    assert!(is_cached(&first).await);
    assert_eq!(titles(&first).await, json!(["Anvil", "Nut"]));
}

#[tokio::test]
async fn an_owner_makes_a_served_table_a_partition() {
    let script = "CREATE ROLE planner; GRANT CREATE ON SCHEMA public TO planner; SET LOCAL ROLE planner;
        CREATE TABLE visit (id INT PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE arrival (id INT PRIMARY KEY)";
    let application = Application::with(Engine::Postgres, script).await;
    let server = application.site.serve(&[]).await;
    let count =
        async || ask(&server, "{ visits { totalCount } }").await["visits"]["totalCount"].take();

    let adding = "SET LOCAL ROLE planner; ALTER TABLE visit ATTACH PARTITION arrival FOR VALUES FROM (0) TO (10);
        CREATE TABLE later PARTITION OF visit FOR VALUES FROM (10) TO (20)";
    application.write(adding).await;

    application.reflect().await;
    server.hang_up();
    until_logged(&server, "anew").await;
    cached(&server).await;
    assert_eq!(count().await, 0);
    application.write("INSERT INTO visit VALUES (1), (11)").await;
    settle(&server).await;
    assert_eq!(count().await, 2);
}

#[tokio::test]
async fn a_bloated_log_is_emptied_and_loses_no_change() {
    let (application, server) = warm_shop(Engine::Postgres).await;
    let log = &application.own("changes").await;

    let bloating = format!(
        "UPDATE item SET title = 'Cord' WHERE id = 2;
         INSERT INTO {log} SELECT 1, ARRAY[repeat('x', 1900)] FROM generate_series(1, 20000)"
    );
    application.write(&bloating).await;

    settle(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Cord", "Nut"]));
    let size = &format!("pg_relation_size('{log}')");
    eventually("the log is small", || async {
        application.number(size, "(SELECT) AS it").await == 0
    })
    .await;
    cached(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Cord", "Nut"]));
}
