//! The community in a database that is not all its own.

use freshet_testkit::{Database, Engine, Site, on_every_database};
use serde_json::json;

use crate::support::{assert_complains, empty_site, save};

on_every_database!(the_community_is_not_installed_by_accident);

/// All that a database holds, as text. A SQLite file's header says whether it is in WAL mode.
async fn contents(database: &Database) -> String {
    let dump = match database.url().strip_prefix("sqlite://") {
        Some(path) => std::fs::read(path).unwrap(),
        None => database.dump().await.0,
    };
    let is_stable = |line: &&str| !line.starts_with('\\') && !line.starts_with("-- Dump completed");
    String::from_utf8_lossy(&dump).lines().filter(is_stable).collect()
}

async fn the_community_is_not_installed_by_accident(engine: Engine) {
    let site = empty_site(engine).await;
    let (database, script) =
        (site.database(), "CREATE TABLE invoice (id INT PRIMARY KEY); CREATE TABLE users (id INT)");
    match engine {
        Engine::Sqlite => assert!(database.shell(&[script]).status().unwrap().success()),
        _ => database.execute(script).await,
    }
    let before = contents(database).await;

    for command in [&["serve"][..], &["migrate"], &["seed"], &["check"], &["user", "add", "ada"]] {
        let output = site.run(command).await;
        assert_complains(&output, "has other tables (invoice, users) and no community");
        assert_complains(&output, "give --tables FILE");
        assert_complains(&output, "give --beside-other-tables");
    }
    assert_complains(&site.run(&["migrate", "--beside-other-tables"]).await, "has its own `users`");

    assert_eq!(contents(database).await, before);
    database.execute("DROP TABLE users").await;
    site.stdout(&["migrate", "--beside-other-tables"]).await;
    site.serve(&[]).await.sign_up("ada").await;
}

#[tokio::test]
async fn another_application_of_sea_orm_is_no_community() {
    let site = empty_site(Engine::Sqlite).await;
    let script = "CREATE TABLE seaql_migrations (version TEXT); INSERT INTO seaql_migrations VALUES ('m2024_cakes')";
    site.database().execute(script).await;

    assert_complains(&site.run(&["migrate"]).await, "give --tables FILE");
}

/// The tables and sequences to which `anon` has some right.
async fn open_to_anon(site: &Site) -> String {
    let sql = "SELECT COALESCE(string_agg(relname, ' '), '') FROM pg_class WHERE relnamespace = CAST('public' AS regnamespace)
        AND CASE relkind WHEN 'r' THEN has_table_privilege('anon', oid, 'SELECT, INSERT, UPDATE, DELETE')
                         WHEN 'S' THEN has_sequence_privilege('anon', oid, 'USAGE, UPDATE') END";
    site.database().ask(sql).await
}

#[tokio::test]
async fn a_hosted_api_reaches_none_of_freshets_tables() {
    let site = empty_site(Engine::Postgres).await.with_env("FRESHET_BESIDE_OTHER_TABLES", "true");
    let script = "CREATE ROLE anon; CREATE ROLE readers ROLE anon; CREATE ROLE serving LOGIN;
        ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO anon, readers, serving, PUBLIC;
        ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO anon, serving;
        CREATE TABLE invoice (id INT PRIMARY KEY)";
    site.database().execute(script).await;
    save(&site, "shop.toml", site.stdout(&["reflect", "--public"]).await);
    let migrate = async || {
        site.stdout(&["migrate"]).await;
        site.stdout(&["migrate", "--tables=shop.toml"]).await;
    };

    migrate().await;
    assert_eq!(open_to_anon(&site).await, "invoice");

    // As after a restore, or with tables that an earlier release made.
    site.database().execute("GRANT SELECT ON ALL TABLES IN SCHEMA public TO anon").await;
    migrate().await;
    assert_eq!(open_to_anon(&site).await, "invoice");

    let url = site.database().url().replace("postgres@", "serving@");
    let ada = site.serve(&["--no-migrate", "--database-url", &url]).await;
    assert!(
        ada.sign_up("ada").await.data("{ viewer { user { id } } }", json!({})).await["viewer"]
            .is_object()
    );
}

#[tokio::test]
async fn the_manuals_rights_are_enough_for_a_community_on_mysql() {
    let site = empty_site(Engine::Mysql).await;
    let rights = "SELECT, INSERT, UPDATE, DELETE, TRIGGER, CREATE, ALTER, DROP, INDEX, REFERENCES";
    let (user, name) = ("founder@'127.0.0.1'", site.database().name());
    site.database()
        .execute(format!("CREATE USER {user}; GRANT {rights} ON {name}.* TO {user}"))
        .await;

    let url = site.database().url().replace("root@", "founder@");
    site.serve(&["--database-url", &url]).await.sign_up("ada").await;

    assert_eq!(site.database().ask("SELECT CAST(handle AS CHAR) FROM users").await, "ada");
}
