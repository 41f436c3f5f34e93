//! Installing and removing what following a database takes, and the rights that each needs.

use freshet_testkit::{Engine, Server, on_every_database};
use sea_orm::{ConnectionTrait, TransactionTrait};
use serde_json::json;

use super::{Application, FILE, SHOP, cached, is_cached, settle, titles, until_logged};
use crate::support::assert_complains;

on_every_database!(
    uninstalling_leaves_the_schema_as_it_was,
    the_printed_script_installs_all_that_is_needed,
);

impl Application {
    async fn dumped_schema(&self) -> String {
        let database = self.site.database();
        let mut command = match self.engine {
            Engine::Sqlite => database.shell(&[".schema"]),
            Engine::Postgres => database.tool("pg_dump", &["--schema-only"]),
            Engine::Mysql => database.tool("dump", &["--no-data", "--routines", "--skip-comments"]),
        };
        let dump = String::from_utf8(command.output().unwrap().stdout).unwrap();
        // PostgreSQL's dump has a random key in a command for `psql`.
        dump.lines().filter(|it| !it.starts_with('\\')).flat_map(|it| [it, "\n"]).collect()
    }
}

async fn uninstalling_leaves_the_schema_as_it_was(engine: Engine) {
    let application = Application::with(engine, SHOP).await;
    let before = application.dumped_schema().await;
    assert!(before.contains("basket_item") && !before.contains("freshet"), "{before}");
    let server = application.site.serve(&[]).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));
    cached(&server).await;

    application.site.stdout(&["uninstall"]).await;

    assert_eq!(application.dumped_schema().await, before);
    application.write("DELETE FROM item WHERE id = 1").await;
    assert_eq!(is_cached(&server).await, engine == Engine::Sqlite);
    assert_eq!(titles(&server).await, json!(["Rope", "Nut"]));
}

async fn the_printed_script_installs_all_that_is_needed(engine: Engine) {
    let application = Application::with(engine, SHOP).await;
    let (site, before) = (&application.site, application.dumped_schema().await);

    let script = site.stdout(&["migrate", "--print"]).await;

    assert_eq!(application.dumped_schema().await, before);
    let advice =
        format!("run `freshet migrate --tables {FILE} --database-url {}`", site.database().url());
    if engine != Engine::Sqlite {
        assert_complains(&site.run(&["serve", "--no-migrate"]).await, &advice);
        site.database().restore(&freshet_testkit::Dump(script.into())).await;
    }
    let server = site.serve(&["--no-migrate"]).await;
    cached(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));
    application.write("UPDATE item SET title = 'Cord' WHERE id = 2").await;
    settle(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Cord", "Nut"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn installing_gives_up_on_a_busy_table_and_leaves_nothing() {
    let application = Application::with(Engine::Postgres, SHOP).await;
    let before = application.dumped_schema().await;
    let long = application.db.begin().await.unwrap();
    long.execute_unprepared("UPDATE maker SET name = 'Apex' WHERE id = 1").await.unwrap();

    assert_complains(&application.site.run(&["migrate"]).await, "gave up waiting for a lock");

    long.commit().await.unwrap();
    assert_eq!(application.dumped_schema().await, before);
    application.site.stdout(&["migrate"]).await;
}

impl Application {
    /// The flag that connects as this user.
    fn url_for(&self, user: &str) -> String {
        let url = self.site.database().url().replace("postgres@", "root@");
        format!("--database-url={}", url.replace("root@", &format!("{user}@")))
    }

    /// A cascade shows too.
    async fn assert_is_followed_by(&self, server: &Server) {
        cached(server).await;
        assert_eq!(titles(server).await, json!(["Anvil", "Rope", "Nut"]));
        self.write("DELETE FROM maker WHERE id = 1").await;
        settle(server).await;
        assert_eq!(titles(server).await, json!(["Nut"]));
        cached(server).await;
    }
}

#[tokio::test]
async fn the_manuals_rights_are_enough_on_postgres_and_a_missing_one_is_named() {
    let script = format!(
        "CREATE ROLE shop; CREATE ROLE installer LOGIN; CREATE ROLE reader LOGIN; GRANT CREATE ON SCHEMA public TO shop;
         SET LOCAL ROLE shop; {SHOP}; GRANT SELECT ON ALL TABLES IN SCHEMA public TO installer, reader"
    );
    let application = Application::with(Engine::Postgres, &script).await;
    let (site, [installer, reader]) =
        (&application.site, ["installer", "reader"].map(|it| application.url_for(it)));
    let uncached = site.serve(&[&installer]).await;
    until_logged(&uncached, "it must own the served tables").await;
    assert_eq!(titles(&uncached).await, json!(["Anvil", "Rope", "Nut"]));
    uncached.kill();

    let name = site.database().name();
    application
        .write(&format!("GRANT shop TO installer; GRANT CREATE ON DATABASE {name} TO installer"))
        .await;
    site.stdout(&["migrate", &installer]).await;
    let server = site.serve(&["--no-migrate", &reader]).await;
    until_logged(&server, "grant it USAGE on the schema freshet_internal").await;
    let grants = "GRANT USAGE ON SCHEMA freshet_internal TO reader;
        GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE ON ALL TABLES IN SCHEMA freshet_internal TO reader;
        GRANT SELECT, UPDATE ON ALL SEQUENCES IN SCHEMA freshet_internal TO reader";
    application.write(grants).await;

    application.assert_is_followed_by(&server).await;
    site.stdout(&["uninstall", &installer]).await;
}

#[tokio::test]
async fn the_manuals_rights_are_enough_on_mysql_and_a_missing_one_is_named() {
    let application = Application::with(Engine::Mysql, SHOP).await;
    let (site, user) = (&application.site, application.url_for("follower"));
    let grant = async |rights: &str| {
        application.write(&format!("GRANT {rights} TO follower@'127.0.0.1'")).await
    };
    application.write("CREATE USER follower@'127.0.0.1'").await;
    grant(&format!("SELECT ON {}.*", site.database().name())).await;
    assert_complains(
        &site.run(&["migrate", &user]).await,
        "grant it CREATE, SELECT, INSERT, UPDATE and DROP on freshet_internal.*",
    );
    grant("CREATE, SELECT, INSERT, UPDATE, DROP ON freshet_internal.*").await;

    for right in ["REPLICATION CLIENT ON *.*", "REPLICATION SLAVE ON *.*"] {
        let server = site.serve(&[&user]).await;
        until_logged(&server, "grant it REPLICATION SLAVE and REPLICATION CLIENT on *.*").await;
        assert!(!is_cached(&server).await);
        grant(right).await;
    }

    application.assert_is_followed_by(&site.serve(&[&user]).await).await;
    site.stdout(&["uninstall", &user]).await;
}

#[tokio::test]
async fn a_writer_needs_no_rights_to_the_log() {
    let application = Application::with(Engine::Postgres, SHOP).await;
    let server = application.site.serve(&[]).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));

    let write = "CREATE ROLE clerk; GRANT ALL ON item TO clerk; SET LOCAL ROLE clerk; SET LOCAL search_path = '';
        UPDATE public.item SET title = 'Cord' WHERE id = 2";
    application.write(write).await;

    settle(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Cord", "Nut"]));
}

#[tokio::test]
async fn who_could_dump_the_database_still_can_and_nobody_else_gains_a_right() {
    let script = format!(
        "{SHOP}; CREATE ROLE backup LOGIN; CREATE ROLE web_anon; CREATE ROLE intern;
         GRANT SELECT ON ALL TABLES IN SCHEMA public TO backup, web_anon; GRANT SELECT ON item TO intern"
    );
    let application = Application::with(Engine::Postgres, &script).await;

    application.site.stdout(&["migrate"]).await;

    let dump =
        application.site.database().tool("pg_dump", &["--username=backup"]).output().unwrap();
    assert!(dump.status.success(), "{}", String::from_utf8_lossy(&dump.stderr));
    let log = application.own("changes").await;
    let readers = format!(
        "pg_roles WHERE rolname IN ('web_anon', 'intern') AND has_table_privilege(oid, '{log}', 'SELECT')"
    );
    assert_eq!(application.number("COUNT(*)", &readers).await, 0);
    let callable =
        "pg_proc WHERE proname ~ '^freshet' AND has_function_privilege('backup', oid, 'EXECUTE')";
    assert_eq!(application.number("COUNT(*)", callable).await, 0);
}

#[tokio::test]
async fn a_write_succeeds_and_shows_though_the_triggers_have_lost_their_rights() {
    let script = format!(
        "CREATE ROLE warden LOGIN; GRANT CREATE ON SCHEMA public TO warden; SET LOCAL ROLE warden; {SHOP}"
    );
    let application = Application::with(Engine::Postgres, &script).await;
    let name = application.site.database().name();
    application.write(&format!("GRANT CREATE ON DATABASE {name} TO warden")).await;
    application.site.stdout(&["migrate", &application.url_for("warden")]).await;
    let server = application.site.serve(&[]).await;
    let rights = "ALL ON ALL TABLES IN SCHEMA freshet_internal";
    let more = "ALL ON ALL SEQUENCES IN SCHEMA freshet_internal";
    cached(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));

    application.write(&format!("REVOKE {rights} FROM warden; REVOKE {more} FROM warden")).await;
    application.write("DELETE FROM item WHERE id = 2").await;

    until_logged(&server, "trigger functions may not use the change log").await;
    application.write(&format!("GRANT {rights} TO warden; GRANT {more} TO warden")).await;
    settle(&server).await;
    cached(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Nut"]));
}
