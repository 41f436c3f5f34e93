//! Databases as they are rented, pooled and hardened, and the private Redis.

use std::{fs, os::unix::fs::PermissionsExt};

use freshet_testkit::{Database, Engine, Pooler, Redis, Security, Server, Site, eventually};
use futures_util::future::join_all;
use serde_json::json;

use crate::support::{article_field, binary, cached, publish, retitle};

/// Many at once, so that each statement meets several connections.
async fn assert_works(server: &Server) {
    let ada = server.sign_up("ada").await;
    cached(server).await;
    join_all((0..12).map(async |_| {
        let id = publish(&ada, "Ebb").await;
        retitle(&ada, &id, "Flood").await;
        assert_eq!(article_field(&ada, &id, "title").await, "Flood");
    }))
    .await;
}

/// The block of the deployment guide that starts with `start`.
fn documented(start: &str) -> &'static str {
    let docs = include_str!("../../docs/deployment.md");
    let block = &docs[docs.find(start).unwrap_or_else(|| panic!("`{start}` is not documented"))..];
    block.split("```").next().unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn one_role_migrates_in_its_own_schema_and_another_writes() {
    let site = Site::start(&binary(), Engine::Postgres).await;
    let (database, name) = (site.database(), site.database().name());
    let (owner, writer) = (format!("{name}_owner"), format!("{name}_writer"));
    let url_of = |role: &str| database.url().replace("postgres@", &format!("{role}@"));
    database
        .execute(format!(
            "CREATE USER {owner}; CREATE USER {writer}; CREATE SCHEMA AUTHORIZATION {owner}"
        ))
        .await;
    site.stdout(&["migrate", "--database-url", &url_of(&owner)]).await;
    database
        .execute(format!(
            "GRANT USAGE ON SCHEMA {owner} TO {writer}; ALTER ROLE {writer} SET search_path = {owner};
             GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA {owner} TO {writer}"
        ))
        .await;

    assert_works(&site.serve(&["--no-migrate", "--database-url", &url_of(&writer)]).await).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn pgbouncer_works_or_is_refused_by_name() {
    let site = Site::start(&binary(), Engine::Postgres).await;
    let mut pooler = Pooler::before(site.database(), "transaction").await;
    if pooler.version() < (1, 24) {
        let refusal = site.run(&["migrate", "--database-url", &pooler.url()]).await;
        let complaint = String::from_utf8_lossy(&refusal.stderr);
        assert!(complaint.contains("use PgBouncer 1.24 or later"), "{complaint}");
        pooler = Pooler::before(site.database(), "session").await;
    }

    assert_works(&site.serve(&["--database-url", &pooler.url(), "--sql-concurrency=6"]).await)
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_site_moves_by_logical_replication_as_documented() {
    let site =
        Site::new(&binary(), Database::dedicated(Engine::Postgres).await, Redis::start().await);
    let (old, new) = (site.database(), Database::start(Engine::Postgres).await);
    let server = site.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    let id = publish(&ada, "Ebb").await;
    let run = |start| {
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .args(["-ec", documented(start)])
            .env("OLD", old.url())
            .env("NEW", new.url())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };

    run("pg_dump --schema-only");
    let is_copied = "SELECT CAST(bool_and(srsubstate = 'r') AS TEXT) FROM pg_subscription_rel";
    eventually("the tables are copied", || async { new.ask(is_copied).await == "true" }).await;
    retitle(&ada, &id, "Flood").await;
    eventually("the edit arrives", || async {
        new.ask("SELECT title FROM articles").await == "Flood"
    })
    .await;
    server.kill();
    run("psql \"$NEW\" -c 'DROP SUBSCRIPTION");

    let moved = site.serve(&["--database-url", &new.url()]).await;
    cached(&moved).await;
    assert_eq!(article_field(&moved.anonymous(), &id, "title").await, "Flood");
    assert_ne!(publish(&moved.client(ada.token()), "Next").await, id);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_systems_authorities_are_trusted_and_no_parameter_is_logged() {
    let (security, stranger) = (Security::default().with_tls(), Security::default().with_tls());
    let site = Site::new(&binary(), Database::secured(&security).await, Redis::start().await);
    let urls = ["sslmode=verify-full", "sslrootcert=system&sslpassword=hunter22"]
        .map(|query| format!("{}?{query}", site.database().url()));
    let migrate =
        async |site: &Site, url| site.run(&["migrate", "--log=trace", "--database-url", url]).await;

    let site = site.with_env("SSL_CERT_FILE", stranger.authority());
    for url in &urls {
        assert!(String::from_utf8_lossy(&migrate(&site, url).await.stderr).contains("certificate"));
    }
    let site = site.with_env("SSL_CERT_FILE", security.authority());
    for url in &urls {
        let output = migrate(&site, url).await;
        let logs = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !logs.contains("hunter22"), "{logs}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn mysql_takes_a_password_without_tls_and_misses_the_user_who_migrated() {
    let site = Site::start(&binary(), Engine::Mysql).await;
    let (database, user) = (site.database(), format!("{}_owner", site.database().name()));
    let accounts = format!("{user}@localhost");
    database
        .execute(format!(
            "CREATE USER {accounts} IDENTIFIED BY 'hunter22'; GRANT ALL ON {}.* TO {accounts}",
            database.name()
        ))
        .await;
    site.stdout(&[
        "migrate",
        "--database-url",
        &database.url().replace("root@", &format!("{user}:hunter22@")),
    ])
    .await;
    let server = site.serve(&["--no-migrate"]).await;

    database.execute(format!("DROP USER {accounts}")).await;

    server.unready("run `freshet migrate --database-url URL` as a user who will stay").await;
    site.stdout(&["migrate"]).await;
    server.ready().await;
    assert_works(&server).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn distinct_searches_share_their_prepared_statements() {
    let site = Site::new(&binary(), Database::dedicated(Engine::Mysql).await, Redis::start().await);
    let server = site.serve(&["--sql-concurrency=1"]).await;

    for word in 0..300 {
        server
            .anonymous()
            .data(&format!(r#"{{ search(query: "w{word}") {{ totalCount }} }}"#), json!({}))
            .await;
    }

    let database = site.database().connect().await;
    let status = sea_orm::Statement::from_string(
        sea_orm::DbBackend::MySql,
        "SHOW GLOBAL STATUS LIKE 'Prepared_stmt_count'",
    );
    let row = sea_orm::ConnectionTrait::query_one_raw(&database, status).await.unwrap().unwrap();
    let held: u32 = row.try_get_by_index::<String>(1).unwrap().parse().unwrap();
    // The server's chores have some of their own on each connection.
    assert!(held < 250, "{held} statements are prepared");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_sqlite_shell_deletes_an_article_as_documented() {
    let site = Site::start(&binary(), Engine::Sqlite).await;
    let server = site.serve(&[]).await;
    let id = publish(&server.sign_up("ada").await, "Ebb").await;

    let commands = ["PRAGMA trusted_schema = OFF", documented("PRAGMA trusted_schema")];
    let output = site.database().shell(&commands).output().unwrap();

    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    eventually("it is gone", || async {
        article_field(&server.anonymous(), &id, "id").await.is_null()
    })
    .await;
}

/// Puts a script in place of Redis, which runs the real one unless it is given a locale.
async fn site_with_a_picky_redis(first_line: &str) -> Site {
    let site = Site::start(&binary(), Engine::Sqlite).await;
    let (real, script) =
        (which::which("redis-server").unwrap(), site.folder().join("redis-server"));
    let folder = site.folder().display();
    let text = format!(
        "#!/bin/sh\n{first_line}\necho $$ > {folder}/pid\nexec {} \"$@\"\n",
        real.display()
    );
    fs::write(&script, text).unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{folder}:/usr/bin:/bin");
    site.with_env("PATH", path).with_env("LC_ALL", "xx_XX.UTF-8").without_env("FRESHET_REDIS_URL")
}

#[tokio::test(flavor = "multi_thread")]
async fn the_private_redis_runs_in_any_locale_and_its_end_is_reported() {
    let site = site_with_a_picky_redis("[ \"$LC_ALL\" = C ] || exit 1").await;
    let server = site.serve(&[]).await;
    cached(&server).await;

    let pid = fs::read_to_string(site.folder().join("pid")).unwrap();
    assert!(
        std::process::Command::new("kill").args(["-9", pid.trim()]).status().unwrap().success()
    );

    eventually("the log says so", || async {
        server.logs().contains("the private Redis has ended")
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_private_redis_that_cannot_start_stops_the_server_with_its_words() {
    let output = site_with_a_picky_redis("echo Out of memory; exit 1").await.run(&["serve"]).await;

    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(complaint.contains("Out of memory") && output.stdout.is_empty(), "{complaint}");
}
