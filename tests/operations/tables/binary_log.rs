//! What MySQL's binary log could miss.

use freshet_testkit::{Database, Engine, Proxy, Security, Server, eventually};
use sea_orm::ConnectionTrait;
use serde_json::json;

use super::{
    Application, SHOP, ask, cached, is_cached, settle, statements_for, titles, until_logged,
};

/// A server of its own, whose settings a test may change.
async fn shop_with(settings: &[&str]) -> Application {
    Application::in_database(Database::mysql_with(settings).await, Engine::Mysql, SHOP).await
}

impl Application {
    /// `write` is given the statement, which it must see through.
    async fn assert_shows(&self, server: &Server, write: impl FnOnce(&str) -> String) {
        cached(server).await;
        let title = format!("T{}", rand::random::<u32>());
        let query = "{ item(rowId: 2) { title } }";
        ask(server, query).await;

        let sql = write(&format!("UPDATE item SET title = '{title}' WHERE id = 2"));
        self.site.database().execute(&sql).await;

        settle(server).await;
        assert_eq!(ask(server, query).await["item"]["title"], title, "after {sql}");
    }

    fn is_mariadb(&self) -> bool {
        self.site.database().kind() == "mariadb"
    }
}

/// The other row stays cached, so the key was read from the log, and not given up on.
#[tokio::test]
async fn each_type_of_key_is_read_from_the_log() {
    let database = Database::logged(Engine::Mysql).await;
    let mut keys = vec![
        ("TINYINT", "-128", "-128"),
        ("TINYINT UNSIGNED", "200", "200"),
        ("MEDIUMINT", "-5", "-5"),
        ("MEDIUMINT UNSIGNED", "16777215", "16777215"),
        ("INT UNSIGNED", "4294967295", "4294967295"),
        ("BIGINT", "-9223372036854775807", "\"-9223372036854775807\""),
        ("BIGINT UNSIGNED", "18446744073709551615", "\"18446744073709551615\""),
        ("BIT(12)", "2049", "2049"),
        ("YEAR", "2155", "2155"),
        ("DECIMAL(30, 6)", "-0.0500", "\"-0.05\""),
        ("DECIMAL(30, 0)", "1000000000000000000", "\"1000000000000000000\""),
        ("CHAR(100) CHARACTER SET utf8mb4", "'é 東 '", "\"é 東\""),
        ("VARCHAR(9) CHARACTER SET latin1", "'a b '", "\"a b \""),
        ("ENUM('1', 'it''s')", "'it''s'", "\"it's\""),
        ("BINARY(4)", "x'0a00'", "\"CgAAAA==\""),
        ("VARBINARY(4)", "x'0a00'", "\"CgA=\""),
        ("DATE", "'0999-12-31'", "\"0999-12-31\""),
        ("DATETIME(3)", "'2020-01-02 03:04:10.250'", "\"2020-01-02T03:04:10.25\""),
        ("DATETIME", "'2020-01-02 03:04:00'", "\"2020-01-02T03:04:00\""),
        ("TIMESTAMP(6)", "'2020-01-02 03:04:05.000600'", "\"2020-01-02T03:04:05.0006Z\""),
    ];
    if database.kind() == "mariadb" {
        keys.extend([
            (
                "UUID",
                "'123e4567-e89b-12d3-a456-426614170000'",
                "\"123e4567-e89b-12d3-a456-426614170000\"",
            ),
            (
                "UUID",
                "'018f4567-e89b-72d3-a456-426614174000'",
                "\"018f4567-e89b-72d3-a456-426614174000\"",
            ),
        ]);
    }
    let table = |(at, (ty, value, _)): (usize, &(&str, &str, &str))| {
        format!(
            "CREATE TABLE t{at} (id INT PRIMARY KEY, lead_time TIME(2), k {ty} NULL UNIQUE, n INT);
             INSERT INTO t{at} VALUES (1, '1:2:3', {value}, 0), (2, NULL, NULL, 0)"
        )
    };
    let script = Vec::from_iter(keys.iter().enumerate().map(table)).join("; ");
    let application = Application::in_database(database, Engine::Mysql, &script).await;
    let server = application.site.serve(&[]).await;
    cached(&server).await;
    settle(&server).await;

    for (at, (ty, _, argument)) in keys.iter().enumerate() {
        let (own, other) = (
            format!("{{ it: t{at}ByK(k: {argument}) {{ n }} }}"),
            format!("{{ t{at}(rowId: 2) {{ n }} }}"),
        );
        assert_eq!(ask(&server, &own).await["it"]["n"], 0, "{ty}");
        ask(&server, &other).await;

        application.write(&format!("UPDATE t{at} SET n = 1 WHERE id = 1")).await;

        settle(&server).await;
        assert_eq!(ask(&server, &own).await["it"]["n"], 1, "{ty}");
        cached(&server).await;
        assert_eq!(statements_for(&server, &other).await, 0, "{ty}");
    }
}

#[tokio::test]
async fn a_cascade_shows_through_tables_that_are_not_served_and_spares_the_others() {
    let application = Application::with(Engine::Mysql, SHOP).await;
    for table in ["maker", "item"] {
        application.set_access(table, "access = \"none\"");
    }
    let server = application.site.serve(&[]).await;
    cached(&server).await;
    settle(&server).await;
    let (lines, basket) = ("{ basketItems { totalCount } }", "{ basket(rowId: 1) { buyer } }");
    assert_eq!(ask(&server, lines).await["basketItems"]["totalCount"], 4);
    ask(&server, basket).await;

    application.write("DELETE FROM maker WHERE id = 1").await;

    settle(&server).await;
    assert_eq!(ask(&server, lines).await["basketItems"]["totalCount"], 1);
    cached(&server).await;
    assert_eq!(statements_for(&server, basket).await, 0);
}

#[tokio::test]
async fn a_write_shows_however_it_is_logged() {
    let application = shop_with(&[]).await;
    let server = application.site.serve(&[]).await;
    let compressing = match application.is_mariadb() {
        true => "SET GLOBAL log_bin_compress = 1, GLOBAL log_bin_compress_min_len = 10",
        false => "SET binlog_transaction_compression = 1",
    };

    for (before, after) in [
        ("SET binlog_row_image = 'MINIMAL'", "DO 0"),
        ("SET binlog_format = 'STATEMENT'", "DO 0"),
        ("FLUSH BINARY LOGS", "FLUSH BINARY LOGS"),
        ("XA START 'one'", "XA END 'one'; XA COMMIT 'one' ONE PHASE"),
        (compressing, "DO 0"),
    ] {
        application.assert_shows(&server, |write| format!("{before}; {write}; {after}")).await;
    }
}

/// Its rows are in the log long before it commits.
#[tokio::test]
async fn a_prepared_transaction_shows_once_it_commits() {
    let application = shop_with(&[]).await;
    let (database, server) = (application.site.database(), application.site.serve(&[]).await);
    database
        .execute("XA START 'two'; DELETE FROM item WHERE id = 2; XA END 'two'; XA PREPARE 'two'")
        .await;
    settle(&server).await;
    cached(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));

    database.execute("XA COMMIT 'two'").await;

    settle(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Nut"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_commit_is_not_cleared_before_it_shows() {
    let application = shop_with(&[]).await;
    let (database, server) = (application.site.database(), application.site.serve(&[]).await);
    cached(&server).await;
    settle(&server).await;
    database.hold_commits().await;

    let reading = async {
        until_logged(&server, "commits are waiting").await;
        assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));
        database.release_commits().await;
    };
    tokio::join!(application.write("DELETE FROM item WHERE id = 2"), reading);

    cached(&server).await;
    settle(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Nut"]));
}

#[tokio::test]
async fn a_write_shows_that_was_purged_from_the_log_while_the_stream_was_cut() {
    let application = shop_with(&[]).await;
    let link = Proxy::to(application.site.database().url()).await;
    let server = application.site.serve(&["--database-url", &link.url()]).await;
    cached(&server).await;
    titles(&server).await;

    link.cut();
    application.write("DELETE FROM item WHERE id = 1; FLUSH BINARY LOGS").await;
    eventually("the old files are purged", || async {
        application
            .write("FLUSH BINARY LOGS; PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY")
            .await;
        application.try_write("SHOW BINLOG EVENTS IN 'log.000001' LIMIT 1").await.is_err()
    })
    .await;
    link.restore();

    until_logged(&server, "the cache starts empty").await;
    cached(&server).await;
    settle(&server).await;
    assert_eq!(titles(&server).await, json!(["Rope", "Nut"]));
    application.assert_shows(&server, str::to_owned).await;
}

#[tokio::test]
async fn a_restore_that_is_not_logged_shows() {
    let application = shop_with(&[]).await;
    let (database, server) = (application.site.database(), application.site.serve(&[]).await);
    let dump = database.dump().await;
    application.assert_shows(&server, str::to_owned).await;
    cached(&server).await;
    titles(&server).await;

    database
        .restore(&freshet_testkit::Dump([b"SET sql_log_bin = 0;\n", &dump.0[..]].concat()))
        .await;

    eventually("the restore shows", || async {
        titles(&server).await == json!(["Anvil", "Rope", "Nut"])
    })
    .await;
}

#[tokio::test]
async fn a_log_that_cannot_be_followed_is_named_with_its_remedy() {
    for (setting, sentence) in [
        ("--skip-log-bin", "the binary log is off; start the database with log-bin"),
        ("--binlog-format=MIXED", "set binlog_format to ROW"),
        ("--binlog-ignore-db=mysql", "without binlog-do-db and binlog-ignore-db"),
    ] {
        let application = shop_with(&[setting]).await;
        let server = application.site.serve(&[]).await;
        until_logged(&server, sentence).await;
        titles(&server).await;

        application.write("DELETE FROM item WHERE id = 2").await;

        assert_eq!(titles(&server).await, json!(["Anvil", "Nut"]));
        assert!(server.is_ready().await && !is_cached(&server).await);
        assert_eq!(
            server.logs().matches("serving from the database").count(),
            1,
            "{}",
            server.logs()
        );
    }
}

#[tokio::test]
async fn a_proxy_that_passes_no_replication_is_named() {
    let application = Application::with(Engine::Mysql, SHOP).await;
    let link = Proxy::to(application.site.database().url()).await;
    let _never = [(); 40].map(|()| link.hold_request(b"master_heartbeat_period"));

    let server = application.site.serve(&["--database-url", &link.url()]).await;

    until_logged(&server, "a proxy may be in the way").await;
    application.db.execute_unprepared("DELETE FROM item WHERE id = 2").await.unwrap();
    assert_eq!(titles(&server).await, json!(["Anvil", "Nut"]));
}

/// The certificate names 127.0.0.1 alone.
#[tokio::test]
async fn the_log_is_read_over_tls_as_the_address_asks() {
    let authority = Security::default().with_tls();
    let file = |name| authority.authority().with_file_name(name).display().to_string();
    let (chain, key) =
        (format!("--ssl-cert={}", file("server.pem")), format!("--ssl-key={}", file("server.key")));
    let application =
        shop_with(&["--loose-ssl", "--tls-version=TLSv1.2,TLSv1.3", &chain, &key]).await;
    application.write("SET GLOBAL require_secure_transport = ON").await;

    for (host, mode) in
        [("127.0.0.1", "preferred"), ("127.0.0.1", "verify_identity"), ("localhost", "verify_ca")]
    {
        let url = application.site.database().url().replace("127.0.0.1", host);
        let url = format!("{url}?ssl-mode={mode}&ssl-ca={}", authority.authority().display());
        let server = application.site.serve(&["--database-url", &url]).await;
        application.assert_shows(&server, str::to_owned).await;
    }
}
