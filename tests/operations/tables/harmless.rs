//! The application is never the worse for Freshet's being there.

use freshet_testkit::{Database, Dump, Engine, Proxy, eventually, on_every_database};
use sea_orm::{ConnectionTrait, IsolationLevel, TransactionTrait};
use serde_json::json;

use super::{Application, SHOP, cached, queries::tracker, settle, titles, until_logged, warm_shop};

on_every_database!(
    a_tool_that_compares_schemas_finds_nothing_to_drop,
    open_transactions_hold_up_no_other
);

/// Such a tool lists the tables of the default schema. One that refuses triggers, as `gh-ost` does, finds none.
async fn a_tool_that_compares_schemas_finds_nothing_to_drop(engine: Engine) {
    let application = Application::with(engine, SHOP).await;
    let objects = application.spelling([
        "sqlite_master",
        "pg_class WHERE relnamespace = CAST('public' AS regnamespace)",
        "(SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() UNION ALL
          SELECT trigger_name FROM information_schema.triggers WHERE event_object_schema = DATABASE()) AS objects",
    ]);
    let before = application.number("COUNT(*)", objects).await;

    cached(&application.site.serve(&[]).await).await;

    assert_eq!(application.number("COUNT(*)", objects).await, before);
}

async fn open_transactions_hold_up_no_other(engine: Engine) {
    let (application, server) = warm_shop(engine).await;
    application.add_baskets(3000).await;
    let level = (engine != Engine::Sqlite).then_some(IsolationLevel::Serializable);
    let first = application.db.begin_with_config(level, None).await.unwrap();
    first.execute_unprepared("SELECT COUNT(*) FROM item").await.unwrap();

    // SQLite has one writer, who fails if anyone has written since its read.
    settle(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));
    first.execute_unprepared("UPDATE item SET title = 'Cord' WHERE id = 2").await.unwrap();
    if engine != Engine::Sqlite {
        let second = application.db.begin_with_config(level, None).await.unwrap();
        second.execute_unprepared("UPDATE basket SET buyer = 'cy'").await.unwrap();
        settle(&server).await;
        first.execute_unprepared("UPDATE item SET note = 'late'").await.unwrap();
        second.commit().await.unwrap();
    }
    first.commit().await.unwrap();

    settle(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Cord", "Nut"]));
}

#[tokio::test]
async fn a_query_whose_connection_goes_silent_holds_up_no_migration_on_postgres() {
    let application = tracker(Engine::Postgres).await;
    let link = Proxy::to(application.site.database().url()).await;
    let flags = [&*format!("--database-url={}", link.url()), "--statement-timeout=2"];
    let server = application.serve_cached(&flags).await;
    let (client, commit) = (server.anonymous(), link.hold_request(b"COMMIT\0"));
    let filtered = "{ issues(where: { priority: { _gt: 1 } }) { totalCount } }";
    let migrate = async {
        commit.reached().await;
        link.abandon_connections();
        application
            .try_write("SET LOCAL lock_timeout = '30s'; ALTER TABLE issue ADD size INT")
            .await
    };

    let (_, migrated) = tokio::join!(client.request(filtered, json!({})), migrate);

    migrated.unwrap();
}

/// A serializable read keeps its predicate locks while a transaction that it overlaps is open.
#[tokio::test]
async fn postgres_is_followed_without_predicate_locks_where_serializable_is_the_default() {
    let script = format!(
        "{SHOP}; DO $$ BEGIN
            EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = serializable', current_database());
        END $$"
    );
    let application = Application::with(Engine::Postgres, &script).await;
    let server = application.site.serve(&[]).await;
    cached(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));
    let open =
        application.db.begin_with_config(Some(IsolationLevel::Serializable), None).await.unwrap();
    open.execute_unprepared("UPDATE item SET note = 'open' WHERE id = 1").await.unwrap();

    application.write("UPDATE item SET title = 'Cord' WHERE id = 2").await;
    settle(&server).await;

    assert_eq!(titles(&server).await, json!(["Anvil", "Cord", "Nut"]));
    let on_the_log = "pg_locks JOIN pg_class c ON c.oid = relation WHERE mode = 'SIReadLock' AND relname LIKE '%_changes'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
    assert_eq!(application.number("COUNT(*)", on_the_log).await, 0);
}

#[tokio::test]
async fn mysql_reports_the_insert_id_that_a_statement_sets() {
    let script =
        "CREATE TABLE counter (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(9) UNIQUE, n INT);
        INSERT INTO counter VALUES (40, 'a', 70)";
    let application = Application::with(Engine::Mysql, script).await;
    cached(&application.site.serve(&[]).await).await;
    let id_of = async |sql| application.db.execute_unprepared(sql).await.unwrap().last_insert_id();

    let upsert =
        "INSERT INTO counter (name) VALUES ('a') ON DUPLICATE KEY UPDATE id = LAST_INSERT_ID(id)";
    assert_eq!(id_of(upsert).await, 40);
    assert_eq!(id_of("UPDATE counter SET n = LAST_INSERT_ID(n + 1)").await, 71);
}

#[tokio::test]
async fn sqlite_is_not_written_and_lets_any_column_be_dropped() {
    let (application, server) = warm_shop(Engine::Sqlite).await;
    let mut watcher = application.db.get_sqlite_connection_pool().acquire().await.unwrap();
    let mut version = async || -> i64 {
        sqlx::query_scalar("PRAGMA data_version").fetch_one(&mut *watcher).await.unwrap()
    };
    application.write("DROP INDEX item_title; ALTER TABLE item DROP COLUMN title").await;
    let before = version().await;

    until_logged(&server, "`item` has no column `title`").await;
    settle(&server).await;
    cached(&application.site.serve(&[]).await).await;

    assert_eq!(version().await, before);
    assert_eq!(application.site.redis().command::<u64>(&["DBSIZE"]).await, 0);
}

#[tokio::test]
async fn whatever_is_dropped_of_freshets_only_freshet_notices() {
    for (object, name) in [
        ("TABLE", "changes"),
        ("TABLE", "site"),
        ("SEQUENCE", "heartbeat"),
        ("SEQUENCE", "skipped"),
        ("SCHEMA", ""),
    ] {
        let (application, server) = warm_shop(Engine::Postgres).await;
        // Its session has planned the trigger's statements.
        let writer = application.db.begin().await.unwrap();
        writer.execute_unprepared("UPDATE item SET note = 'first'; COMMIT; BEGIN").await.unwrap();
        let name = if name.is_empty() {
            "freshet_internal".to_owned()
        } else {
            application.own(name).await
        };

        application.write(&format!("DROP {object} {name} CASCADE")).await;
        writer.execute_unprepared("UPDATE item SET title = 'Cord' WHERE id = 2").await.unwrap();
        writer.commit().await.unwrap();

        settle(&server).await;
        assert_eq!(titles(&server).await, json!(["Anvil", "Cord", "Nut"]), "without {name}");
        until_logged(&server, "run `freshet migrate --tables").await;
        assert!(server.is_ready().await);
        application.site.stdout(&["migrate"]).await;
        cached(&server).await;
    }
}

#[tokio::test]
async fn a_bulk_write_logs_its_table_once_and_leaves_its_session_as_it_was() {
    let (application, server) = warm_shop(Engine::Postgres).await;
    application.write("CREATE SEQUENCE ticket START 7").await;
    let writer = application.db.begin().await.unwrap();
    let ask = async |sql: &str| -> i64 {
        let statement = sea_orm::Statement::from_string(writer.get_database_backend(), sql);
        writer.query_one_raw(statement).await.unwrap().unwrap().try_get_by_index(0).unwrap()
    };
    assert_eq!(ask("SELECT nextval('ticket')").await, 7);

    let fill = "INSERT INTO basket SELECT g, 'cy' FROM generate_series(3, 70000) AS g; UPDATE basket SET buyer = 'di'";
    writer.execute_unprepared(fill).await.unwrap();

    assert!(
        ask(&format!("SELECT COUNT(*) FROM {}", application.own("changes").await)).await <= 2001
    );
    assert_eq!(ask("SELECT lastval()").await, 7);
    writer.commit().await.unwrap();
    settle(&server).await;
    let data = super::ask(&server, "{ basket(rowId: 2) { buyer } baskets { totalCount } }").await;
    assert_eq!(data, json!({ "basket": { "buyer": "di" }, "baskets": { "totalCount": 70_000 } }));
}

#[tokio::test]
async fn no_publication_carries_a_table_of_freshets() {
    let script = format!("{SHOP}; CREATE PUBLICATION everything FOR ALL TABLES");
    let application = Application::with(Engine::Postgres, &script).await;

    cached(&application.site.serve(&[]).await).await;

    assert_eq!(application.number("COUNT(*)", "pg_publication_tables").await, 4);
}

#[tokio::test]
async fn a_dump_of_the_data_or_of_some_tables_loads_and_takes_writes() {
    let (application, server) = warm_shop(Engine::Postgres).await;
    let database = application.site.database();
    let dump = |flags: &[&str]| database.tool("pg_dump", flags).output().unwrap().stdout;
    let (data, one_table) = (dump(&["--data-only"]), dump(&["--table=maker"]));

    application.write("TRUNCATE maker, basket CASCADE").await;
    database.restore(&Dump(data)).await;
    application.write("UPDATE item SET title = 'Cord' WHERE id = 2").await;
    eventually("the rows show", || async {
        titles(&server).await == json!(["Anvil", "Cord", "Nut"])
    })
    .await;
    cached(&server).await;

    // The statements for the trigger fail, since its function is not in the dump.
    let elsewhere = Database::start(Engine::Postgres).await;
    elsewhere.restore(&Dump([b"\\unset ON_ERROR_STOP\n", &one_table[..]].concat())).await;
    elsewhere.execute("INSERT INTO maker VALUES (3, 'Cog', NULL)").await;
    assert_eq!(elsewhere.ask("SELECT CAST(COUNT(*) AS TEXT) FROM maker").await, "3");
}
