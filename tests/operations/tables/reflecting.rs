//! Which tables `reflect` describes and opens, and what start-up says of them.

use freshet_testkit::{Engine, on_every_database};

use super::{Application, SHOP};
use crate::{jwt::FLAGS, support::assert_complains};

on_every_database!(no_credential_is_served);

const TOKEN: &str = "9944b09199c62bcf9418ad846dd0e4bbdfc6ee4b";
const HASH: &str = "$2y$10$92IXUNpkjO0rOQ5byMi.Ye4oKoEa3Ro9llC/.og/at2.uheWG/igi";

impl Application {
    /// Each table of the file that `reflect` prints with these flags, and its access.
    async fn reflected(&self, flags: &[&str]) -> Vec<String> {
        let file = self.site.stdout(&[&["reflect"], flags].concat()).await;
        let file: toml::Table = file.parse().unwrap();
        let entries = file["tables"].as_table().unwrap().iter();
        entries.map(|(label, it)| format!("{label} {}", it["access"].as_str().unwrap())).collect()
    }
}

async fn no_credential_is_served(engine: Engine) {
    let key = super::quote(engine, "key");
    let script = format!(
        "CREATE TABLE authtoken_token ({key} VARCHAR(40) PRIMARY KEY, user_id INT);
        CREATE TABLE wp_users (id INT PRIMARY KEY, user_pass VARCHAR(255));
        CREATE TABLE wp_usermeta (id INT PRIMARY KEY, meta_key VARCHAR(99), meta_value TEXT);
        CREATE TABLE sessions (id VARCHAR(99) PRIMARY KEY, payload TEXT);
        CREATE TABLE kunde (id INT PRIMARY KEY, kennwort VARCHAR(99));
        CREATE TABLE device (serial VARCHAR(40) PRIMARY KEY);
        CREATE TABLE visit (id INT PRIMARY KEY, device_id VARCHAR(40), FOREIGN KEY (device_id) REFERENCES device (serial));
        CREATE TABLE extra (id INT PRIMARY KEY, name VARCHAR(99), value TEXT);
        CREATE TABLE prompt (id VARCHAR(40) PRIMARY KEY, max_tokens INT, commit_sha VARCHAR(40), has_password BOOLEAN);
        INSERT INTO authtoken_token VALUES ('{TOKEN}', 1);
        INSERT INTO kunde VALUES (1, NULL), (2, '{HASH}');
        INSERT INTO device VALUES ('{TOKEN}');
        INSERT INTO extra VALUES (1, 'colour', 'red'), (2, 'smtp_password', 'sesame');
        INSERT INTO prompt VALUES ('cl9ebqhxk00003b600tymydho', 100, '{TOKEN}', TRUE)"
    );
    let application = Application::with(engine, &script).await;

    let mut tables = application.reflected(&["--public"]).await;

    tables.retain(|it| !it.ends_with(" none"));
    assert_eq!(tables, ["prompt public"]);
    for (table, reason) in [
        ("authtoken_token", "its name says that it holds credentials or sessions"),
        ("wp_users", "`user_pass` is named like a credential"),
        ("wp_usermeta", "it holds settings of any kind, and so perhaps keys"),
        ("kunde", "`kennwort` holds hashes of passwords"),
        ("device", "`serial` holds random tokens"),
        ("visit", "`device_id` refers to `device.serial`"),
        ("extra", "`name` says that some of its rows are credentials"),
    ] {
        let entry = format!("[tables.{table}]\naccess = \"none\" # Closed, since {reason}.\n");
        assert!(application.file().contains(&entry), "no {entry} in:\n{}", application.file());
    }
    let named = application.site.run(&["reflect", "--public", "kunde,device,extra"]).await;
    let printed = String::from_utf8([named.stdout, named.stderr].concat()).unwrap();
    assert!(printed.contains("warning: `kunde` is not made public"), "{printed}");
    assert!(
        [TOKEN, HASH, "sesame", "\naccess = \"public"].iter().all(|it| !printed.contains(it)),
        "{printed}"
    );
}

#[tokio::test]
async fn a_table_that_is_opened_by_hand_still_lacks_its_secrets() {
    let script = "CREATE TABLE member (id INT PRIMARY KEY, name TEXT, api_key TEXT UNIQUE);
        CREATE TABLE sessions (id TEXT PRIMARY KEY, member_id INT REFERENCES member (id))";
    let application = Application::with(Engine::Sqlite, script).await;

    application.edit("access = \"none\"", "access = \"public\"");

    let schema = application.site.stdout(&["schema"]).await;
    assert!(
        schema.contains("members(") && !schema.contains("apiKey") && !schema.contains("sessions("),
        "{schema}"
    );
}

#[tokio::test]
async fn tables_can_be_chosen_by_name() {
    let script = format!(
        "{SHOP}; CREATE TABLE django_migrations (id INT PRIMARY KEY, app TEXT);
        CREATE TABLE migrations (id INT PRIMARY KEY, batch INT); CREATE TABLE jobs (id INT PRIMARY KEY, salary INT)"
    );
    let application = Application::with(Engine::Sqlite, &script).await;

    assert_eq!(
        application.reflected(&["--public", "item, Maker"]).await,
        ["basket none", "basket_item none", "item public", "jobs none", "maker public"]
    );
    assert_eq!(
        application.reflected(&["--only", "basket,migrations", "--public", "item"]).await,
        ["basket none", "item public", "migrations none"]
    );
    assert_eq!(application.reflected(&["--only=item", "--public"]).await, ["item public"]);
    assert!(application.file().contains("own tables are left out: django_migrations, migrations."));
    let mistyped = application.site.run(&["reflect", "--public", "item,makr"]).await;
    assert_complains(
        &mistyped,
        "--public: the database has no table `makr`; did you mean `maker`?",
    );
}

#[tokio::test]
async fn start_up_says_what_is_open() {
    let script = format!(
        "{SHOP}; ALTER TABLE maker ADD api_key TEXT;
        CREATE TABLE wrapping (id INT PRIMARY KEY, basket_id INT, item_id INT,
            FOREIGN KEY (basket_id, item_id) REFERENCES basket_item (basket_id, item_id))"
    );
    let application = Application::with(Engine::Sqlite, &script).await;
    application.set_access(
        "basket",
        "access = \"owner\"\nowner = { column = \"buyer\", claim = \"sub\" }",
    );
    application.set_access("basket_item", "access = \"none\"");
    application.edit("[tables.maker]\naccess = \"none\"", "[tables.maker]\naccess = \"signed-in\"");
    application.edit(r#""name", "licence""#, r#""name", "api_key""#);

    let server = application.site.serve(&FLAGS).await;

    let summary = "2 open to anyone, 1 to anyone signed in, 1 to their rows' owners";
    assert!(server.banner().contains(summary), "{}", server.banner());
    let logs = server.logs();
    assert!(
        logs.contains("`wrapping` is open to anyone, though its rows belong to `basket`"),
        "{logs}"
    );
    assert!(
        logs.contains("`maker.api_key` is open to anyone signed in, and may hold credentials"),
        "{logs}"
    );
    assert!(!logs.contains("`item` is open"), "{logs}");
}
