//! Nothing is writable by accident, and what is writable is said.

use freshet_testkit::{Engine, eventually, on_every_database};

use super::{outcome, person};
use crate::{
    support::{assert_complains, save},
    tables::{Application, FILE, SHOP, queries::tracker_with_rules},
};

on_every_database!(a_dropped_column_fails_only_the_writes_that_give_it);

#[tokio::test]
async fn a_reflected_file_has_no_mutation_and_one_section_opens_one_kind() {
    let application = Application::with(Engine::Sqlite, SHOP).await;
    assert!(!application.site.stdout(&["schema"]).await.contains("Mutation"));
    assert!(application.site.serve(&[]).await.banner().contains("writes:   none"));

    save(
        &application.site,
        FILE,
        application.file() + "[tables.basket.insert]\ncolumns = [\"id\"]\ncheck = {}\n",
    );

    let schema = application.site.stdout(&["schema"]).await;
    let fields = schema.split("type Mutation {").nth(1).unwrap().split("\n}").next().unwrap();
    let names = fields.lines().filter_map(|it| it.strip_prefix('\t')?.strip_suffix('('));
    assert_eq!(Vec::from_iter(names), ["createBasket", "createBaskets"], "{fields}");
    let checked = String::from_utf8(application.site.run(&["check"]).await.stderr).unwrap();
    let server = application.site.serve(&[]).await;
    assert!(server.banner().contains("writes:   basket (insert)"), "{}", server.banner());
    for words in [
        "anyone who can reach this server may insert rows of `basket`",
        "`basket.buyer` has no default",
    ] {
        assert!(server.logs().contains(words), "{}", server.logs());
        assert!(checked.contains(words), "{checked}");
    }
}

#[tokio::test]
async fn start_up_and_explain_say_who_may_write_what() {
    let application = tracker_with_rules(Engine::Sqlite).await;
    let own = application
        .number("COUNT(*)", "issue WHERE reporter_id = 5 AND project_id < 4 AND deleted_at IS NULL")
        .await;

    let (text, logs) = (
        application.site.stdout(&["explain", "--as", "5"]).await,
        application.site.serve(&[]).await.logs(),
    );

    let delete = "takes each delete of a row that the caller may read, if `reporter_id` is the viewer's `id`; `deleted_at` becomes the time";
    assert!(logs.contains(&format!("`issue` {delete}")) && !logs.contains("WARN"), "{logs}");
    let counts = text.split(delete).nth(1).unwrap().lines().nth(2).unwrap();
    assert!(counts.contains(&format!("rows: {own} for 5, 0 for anonymous")), "{text}");
    assert!(
        text.contains("the caller gives `issue_id`, `body`; `author_id` becomes the viewer's `id`"),
        "{text}"
    );
}

#[tokio::test]
async fn a_mistake_in_a_section_names_its_cause() {
    let application = tracker_with_rules(Engine::Sqlite).await;
    application.write("ALTER TABLE project ADD shout TEXT GENERATED ALWAYS AS (upper(name)); ALTER TABLE project ADD token TEXT REFERENCES api_token").await;
    let file = application.file();

    for (section, complaint) in [
        (
            "[tables.project.insert]\ncolumns = [\"name\"]",
            "`insert` needs a rule; for anyone who may read, write check = {}",
        ),
        ("[tables.project.update]\ncheck = {}", "`update` needs a rule"),
        (
            "[tables.project.insert]\ncheck = {}\nwhere.id._eq = 1",
            "`insert` has no `where`; its rule is `check`",
        ),
        ("[tables.project.delete]\nwhere = {}\ncolumns = []", "`delete` has no `columns`"),
        ("[tables.project.delete]\nwere = {}", "did you mean `where`?"),
        ("[tables.project.insret]\ncheck = {}", "did you mean `insert`?"),
        ("[tables.project.update]\nwhere = {}\ncolumns = [\"nme\"]", "did you mean `name`?"),
        ("[tables.project.update]\nwhere.nme._eq = 1", "did you mean `name`?"),
        (
            "[tables.project.update]\nwhere = {}\ncolumns = [\"name\"]\nset.name = \"a\"",
            "`name` is written twice",
        ),
        (
            "[tables.project.update]\nwhere = {}\ncolumns = [\"shout\"]",
            "`shout` is always made by the database",
        ),
        (
            "[tables.project.update]\nwhere = {}\ncolumns = [\"token\"]",
            "`token` refers to `api_token`, which nobody may read",
        ),
        ("[tables.project.update]\nwhere = {}\nset.id = \"seven\"", "`id` must be an integer"),
        ("[tables.project.update]\nwhere = {}\nset.is_private = \"$now\"", "to take `$now`"),
        ("[tables.project.update]\nwhere = {}\nset.name = \"$viewer.nme\"", "did you mean `name`?"),
        (
            "[tables.project.update]\nwhere = {}\nset.name = \"viewer.name\"",
            "write \"$viewer.name\"",
        ),
        ("[tables.workload.delete]\nwhere = {}", "`workload` is a view"),
        (
            "[tables.project_member.delete]\nwhere = {}",
            "`project_member` takes no writes while nobody may read it",
        ),
    ] {
        save(&application.site, FILE, format!("{file}{section}\n"));
        assert_complains(&application.site.run(&["schema"]).await, complaint);
    }
}

async fn a_dropped_column_fails_only_the_writes_that_give_it(engine: Engine) {
    let application = tracker_with_rules(engine).await;
    let server = application.serve_cached(&[]).await;
    let create = async |rest: &str| {
        outcome(
            &person(&server, 1),
            &format!(r#"createIssue(input: {{ projectId: 1, title: "a" {rest} }})"#),
        )
        .await
    };

    application.write("ALTER TABLE issue DROP COLUMN description").await;

    eventually("the loss is known", || async {
        create(r#"description: "b""#).await == "UNAVAILABLE"
    })
    .await;
    assert_eq!(create("").await, "ok");
}
