//! The application is never the worse for Freshet's being there.

use freshet_testkit::{Engine, eventually, on_every_database};
use sea_orm::{ConnectionTrait, TransactionTrait};
use serde_json::json;

use super::{Application, FILE, SHOP, ask, settle, titles};
use crate::support::assert_complains;

on_every_database!(
    uninstalling_leaves_the_schema_as_it_was,
    the_printed_script_installs_all_that_is_needed,
    the_log_is_bounded_while_nothing_drains_it,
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

    async fn number(&self, expression: &str, table: &str) -> u64 {
        let text = self.spelling(["TEXT", "TEXT", "CHAR"]);
        let sql = format!("SELECT CAST({expression} AS {text}) FROM {table}");
        self.site.database().ask(&sql).await.parse().unwrap()
    }
}

async fn uninstalling_leaves_the_schema_as_it_was(engine: Engine) {
    let application = Application::with(engine, SHOP).await;
    let before = application.dumped_schema().await;
    assert!(before.contains("basket_item") && !before.contains("freshet"), "{before}");
    let server = application.site.serve(&[]).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));
    assert_ne!(application.dumped_schema().await, before);

    application.site.stdout(&["uninstall"]).await;

    assert_eq!(application.dumped_schema().await, before);
    application.write("DELETE FROM item WHERE id = 1").await;
    assert_eq!(titles(&server).await, json!(["Rope", "Nut"]));
}

async fn the_printed_script_installs_all_that_is_needed(engine: Engine) {
    let application = Application::with(engine, SHOP).await;
    let (site, before) = (&application.site, application.dumped_schema().await);

    let script = site.stdout(&["migrate", "--print"]).await;

    assert_eq!(application.dumped_schema().await, before);
    let advice =
        format!("run `freshet migrate --tables {FILE} --database-url {}`", site.database().url());
    assert_complains(&site.run(&["serve", "--no-migrate"]).await, &advice);
    match engine {
        Engine::Sqlite => site.database().execute(script).await,
        _ => site.database().restore(&freshet_testkit::Dump(script.into())).await,
    }
    let server = site.serve(&["--no-migrate"]).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));
    application.write("UPDATE item SET title = 'Cord' WHERE id = 2").await;
    settle(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Cord", "Nut"]));
}

async fn the_log_is_bounded_while_nothing_drains_it(engine: Engine) {
    const QUERY: &str = "{ item(rowId: 1) { title } baskets { totalCount } }";
    let application = Application::with(engine, SHOP).await;
    let server = application.site.serve(&[]).await;
    assert_eq!(ask(&server, QUERY).await["item"]["title"], "Anvil");
    server.kill();

    application.write("UPDATE item SET title = 'Hammer' WHERE id = 1").await;
    for _doubling in 0..16 {
        let highest = application.number("MAX(id)", "basket").await;
        application
            .write(&format!("INSERT INTO basket SELECT id + {highest}, buyer FROM basket"))
            .await;
    }

    let logged = application.number("COUNT(*)", "freshet_tables_changes").await;
    assert!(logged < 65_000, "{logged} changes are logged");
    let server = application.site.serve(&[]).await;
    let expected = json!({ "item": { "title": "Hammer" }, "baskets": { "totalCount": 1 << 17 } });
    assert_eq!(ask(&server, QUERY).await, expected);
    eventually("the log is drained", || async {
        application.number("COUNT(*)", "freshet_tables_changes").await == 0
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn installing_gives_up_on_a_busy_table_and_leaves_nothing() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let application = Application::with(engine, SHOP).await;
        let before = application.dumped_schema().await;
        let long = application.db.begin().await.unwrap();
        long.execute_unprepared("UPDATE maker SET name = 'Apex' WHERE id = 1").await.unwrap();

        assert_complains(&application.site.run(&["migrate"]).await, "gave up waiting for a lock");

        long.commit().await.unwrap();
        assert_eq!(application.dumped_schema().await, before);
        application.site.stdout(&["migrate"]).await;
    }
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
