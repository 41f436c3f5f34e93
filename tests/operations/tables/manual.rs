//! Runs the examples of the manual, each page from top to bottom. `examples/tests` runs its steps with npm.

use freshet_testkit::Engine;
use regex::Regex;
use serde_json::{Value, json};

use super::{Application, FILE, queries::tracker_with_rules};
use crate::{
    socket::Socket,
    support::{post, save, send},
};

const TUTORIAL: &str = include_str!("../../../docs/your-database.md");

/// Each with its language.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    let fenced = Regex::new(r"(?ms)^```(\w+)\n(.*?)^```$").unwrap();
    fenced.captures_iter(page).map(|it| it.extract::<2>().1.into()).collect()
}

impl Application {
    /// `token` is for the examples that name none.
    async fn follow(&self, page: &str, token: &str) {
        let mut data = Value::Null;
        for (language, text) in blocks(page) {
            match language {
                "sh" => self.run_commands(text).await,
                "toml" => self.add_to_file(text).await,
                "graphql" => data = self.run_operations(text, token).await,
                "json" => assert_eq!(data, text.parse::<Value>().unwrap()),
                _ => {}
            }
        }
    }

    /// Those of Freshet's, on this database.
    async fn run_commands(&self, script: &str) {
        for line in script.lines().filter_map(|it| it.split('#').next()?.strip_prefix("freshet ")) {
            let (line, output) = line.split_once('>').unwrap_or((line, "output"));
            let words =
                Vec::from_iter(line.split_whitespace().take_while(|it| *it != "--database-url"));
            match words[..] {
                ["serve", ref flags @ ..] => drop(self.site.serve(flags).await),
                _ => _ = save(&self.site, output.trim(), self.site.stdout(&words).await),
            }
        }
    }

    /// Its keys take the place of the file's own, in each entry.
    async fn add_to_file(&self, lines: &str) {
        fn merge(into: &mut toml::Table, from: toml::Table, depth: usize) {
            for (key, value) in from {
                match (into.get_mut(&key), value) {
                    (Some(toml::Value::Table(old)), toml::Value::Table(new)) if depth > 0 => {
                        merge(old, new, depth - 1)
                    }
                    (_, value) => drop(into.insert(key, value)),
                }
            }
        }
        let mut file = self.file().parse().unwrap();
        merge(&mut file, lines.parse().unwrap(), 2);
        save(&self.site, FILE, file.to_string());
        self.site.stdout(&["check"]).await;
    }

    /// Gives the data of the last.
    async fn run_operations(&self, document: &str, token: &str) -> Value {
        let named = document.lines().find_map(|it| it.strip_prefix("# Authorization: Token "));
        let (server, token, mut data) =
            (self.site.serve(&[]).await, named.unwrap_or(token), Value::Null);
        let operations = Regex::new(r"(?m)^(?:query|mutation)?\s?(\w*) ?(@live )?\{").unwrap();
        for found in operations.captures_iter(document) {
            let request = json!({ "query": document, "operationName": found[1] });
            let mut reply = send(post(&server, &request).bearer_auth(token)).await.1;
            assert!(reply["errors"].is_null(), "{document}: {reply}");
            data = reply["data"].take();
            if found.get(2).is_some() {
                let selection =
                    document[found.get(0).unwrap().end() - 1..].split("\nmutation").next().unwrap();
                assert_eq!(
                    Socket::open(&server, Some(token)).await.follow("1", selection).await,
                    data
                );
            }
        }
        assert!(data.is_object(), "{document}");
        data
    }
}

#[tokio::test]
async fn the_readme_and_the_tutorial() {
    for page in [include_str!("../../../README.md"), TUTORIAL] {
        Application::with(Engine::Sqlite, blocks(TUTORIAL)[0].1).await.follow(page, "").await;
    }
}

#[tokio::test]
async fn the_pages_on_the_tracker() {
    for page in [
        include_str!("../../../docs/queries.md"),
        include_str!("../../../docs/writing.md"),
        include_str!("../../../docs/following.md"),
    ] {
        tracker_with_rules(Engine::Postgres).await.follow(page, "token-1").await;
    }
}

#[tokio::test]
async fn the_page_on_the_file() {
    let script = "CREATE TABLE artist (id INT PRIMARY KEY);
        CREATE TABLE album (id INT PRIMARY KEY, title TEXT NOT NULL, artist_id INT REFERENCES artist, released DATE, deleted_at DATE)";

    Application::with(Engine::Sqlite, script)
        .await
        .follow(include_str!("../../../docs/tables-file.md"), "")
        .await;
}

#[tokio::test]
async fn the_page_on_who_may_read() {
    let script = "CREATE TABLE auth_user (id INT PRIMARY KEY, username TEXT UNIQUE, email TEXT, is_active BOOLEAN);
        CREATE TABLE authtoken_token (key TEXT PRIMARY KEY, user_id INT REFERENCES auth_user);
        CREATE TABLE organisation (id INT PRIMARY KEY);
        CREATE TABLE membership (id INT PRIMARY KEY, organisation_id INT REFERENCES organisation, user_id INT REFERENCES auth_user);
        CREATE TABLE project (id INT PRIMARY KEY, organisation_id INT REFERENCES organisation);
        INSERT INTO auth_user VALUES (1, 'ada', NULL, TRUE)";
    let application = Application::with(Engine::Sqlite, script).await;
    application.add_to_file("tables.auth_user.queryable = []").await;

    application.follow(include_str!("../../../docs/access.md"), "").await;
}
