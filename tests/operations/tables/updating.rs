//! `reflect` names things as a person would, and adds to a file that has been edited.

use freshet_testkit::Engine;

use super::{Application, FILE, SHOP};
use crate::support::{assert_complains, save};

#[tokio::test]
async fn a_prefix_is_left_out_of_every_name() {
    let script = "CREATE TABLE tracker_project (id INT PRIMARY KEY); CREATE TABLE Auth_User (id INT PRIMARY KEY);
        CREATE TABLE tracker_issue (id INT PRIMARY KEY, project_id INT REFERENCES tracker_project);
        CREATE TABLE tracker_issue_watchers (issue_id INT NOT NULL REFERENCES tracker_issue,
            user_id INT NOT NULL REFERENCES Auth_User, PRIMARY KEY (issue_id, user_id))";
    let application = Application::with(Engine::Sqlite, script).await;

    let file =
        application.site.stdout(&["reflect", "--public", "--strip-prefix=tracker_,auth_"]).await;
    save(&application.site, FILE, file);

    let schema = application.site.stdout(&["schema"]).await;
    for words in [
        "type Issue implements",
        "type User implements",
        "\tissues(",
        "\tusers(",
        "\tissueWatchers(",
        "input IssueWhere",
    ] {
        assert!(schema.contains(words), "no `{words}` in:\n{schema}");
    }
    let names =
        Vec::from_iter(schema.lines().filter(|it| !it.contains('`'))).concat().to_lowercase();
    assert!(!names.contains("tracker") && !names.contains("auth"), "{schema}");
}

#[tokio::test]
async fn an_update_adds_what_is_new_closed_and_keeps_every_line() {
    let application = Application::with(Engine::Sqlite, SHOP).await;
    application.edit("type = \"Maker\"", "# We call them brands.\ntype = \"Shelf\"");
    application.edit(", \"licence\"]", "]");
    application.edit("\n", "\r\n");
    let (edited, schema) = (application.file(), application.site.stdout(&["schema"]).await);
    let update = async || application.site.stdout(&["reflect", "--update", FILE]).await;
    assert_eq!(
        (update().await.as_str(), application.file()),
        ("Nothing is new.\n", edited.clone())
    );

    let migration = "CREATE TABLE shelf (id INT PRIMARY KEY, maker_id INT REFERENCES maker);
        ALTER TABLE item ADD shelf_id INT REFERENCES shelf; ALTER TABLE maker ADD api_key TEXT";
    application.write(migration).await;
    let news = update().await;

    for words in ["`shelf` is new, and closed", "`item.shelf_id` is new", "`maker.api_key` is new"]
    {
        assert!(news.contains(words), "{news}");
    }
    let file = application.file();
    let mut lines = file.split_inclusive('\n');
    assert!(edited.split_inclusive('\n').all(|old| lines.any(|it| it == old)), "{file}");
    assert!(file.split_inclusive('\n').all(|it| it.ends_with("\r\n")));
    assert!(file.contains("# types.api_key = \"String\" # It may hold credentials."), "{file}");
    assert_eq!(application.site.stdout(&["schema"]).await, schema);
    assert_eq!((update().await.as_str(), application.file()), ("Nothing is new.\n", file));

    application.edit("access = \"none\"", "access = \"public\"");
    application.edit("# relations.shelf", "relations.shelf");
    assert!(application.site.stdout(&["schema"]).await.contains("\tshelf: Shelf2\n"));
}

#[tokio::test]
async fn an_update_leaves_a_file_with_a_mistake_alone() {
    let application = Application::with(Engine::Sqlite, SHOP).await;
    application.edit("list = \"items\"", "lsit = \"items\"");
    application.write("CREATE TABLE shelf (id INT PRIMARY KEY)").await;
    let file = application.file();

    assert_complains(
        &application.site.run(&["reflect", "--update", FILE]).await,
        "did you mean `list`?",
    );

    assert_eq!(application.file(), file);
}
