//! A rule that is wrong stops the server, and one that cannot be checked refuses.

use freshet_testkit::{Database, Engine, eventually, on_every_database};
use serde_json::json;

use super::{ask_as, person};
use crate::{
    support::{assert_complains, code, save},
    tables::{
        FILE,
        queries::{tracker_in, tracker_with_rules},
        settle,
    },
};

on_every_database!(a_renamed_column_lets_nobody_in);

#[tokio::test]
async fn a_mistake_names_its_line_and_the_nearest_name() {
    let application = tracker_with_rules(Engine::Sqlite).await;
    let file = application.file();
    let rule = r#"read.memberships._some.person_id._eq = "$viewer.id""#;
    let line = 1 + file.lines().position(|it| it == rule).unwrap();

    for (written, complaint) in [
        (
            r#"read.membership._some.person_id._eq = 1"#,
            "`organisation` has no column or relation `membership`; did you mean `memberships`?",
        ),
        (
            r#"read.memberships._some.personId._eq = 1"#,
            "`membership` has no column or relation `personId`; did you mean `person_id`?",
        ),
        (
            r#"read.memberships._any.person_id._eq = 1"#,
            "`memberships` has many rows, and no test `_any`",
        ),
        (r#"read.id.eq = 1"#, "there is no test `eq`; did you mean `_eq`?"),
        (r#"read.id._eq = "$viewer.idd""#, "`person` has no column `idd`; did you mean `id`?"),
        (r#"read.id._eq = "$user.id""#, "`$user.id` is no value"),
        (r#"read.id._eq = "seven""#, "`_eq` of `id` must be an integer"),
        (r#"read.id._in = "$viewer.id""#, "`_in` of `id` must be a list, or a claim that is one"),
        (r#"read.id = 1"#, "`id` needs a test after it"),
        (r#"read.id = {}"#, "`id` has no test"),
        (r#"read = {}"#, "`read` has no test"),
        (r#"read._or.id._eq = 1"#, "`_or` takes a list"),
        (r#"read._viewer.is_admin._eq = true"#, "`person` has no column or relation `is_admin`"),
        (r#"read._claims.role._gt = 1"#, "there is no test `_gt`"),
        (
            r#"read.projects._some.projectMembers._some._readable = true"#,
            "nobody may read `project_member`",
        ),
    ] {
        save(&application.site, FILE, file.replace(rule, written));
        assert_complains(
            &application.site.run(&["serve"]).await,
            &format!("line {line}: {complaint}"),
        );
    }

    for (old, new, complaint) in [
        (rule, "read.projects._some._readable = true", "a circle of `_readable`: `organisation`"),
        (rule, "", "`organisation` needs a rule"),
        (
            "[tables.label]\naccess = \"rule\"",
            "[tables.label]\naccess = \"public\"",
            "`read` protects nothing",
        ),
        (
            "queryable = [\"id\", \"name\"]\nlookups.person",
            "queryable = [\"email\"]\nlookups.person",
            "`email` has a `reveal`, so it cannot be in `queryable`",
        ),
        (
            "lookups.person = [\"id\"]",
            "lookups.person = [\"email\"]",
            "`email` has a `reveal`, so it cannot be in `lookups`",
        ),
        ("reveal.email", "reveal.emial", "did you mean `email`?"),
        (
            "[tables.project_member]",
            "[tables.api_token]\naccess = \"signed-in\"\n[tables.project_member]",
            "`api_token.token` holds tokens",
        ),
        ("user = \"person_id\"", "user = \"person\"", "did you mean `person_id`?"),
    ] {
        assert!(file.contains(old), "{old}");
        save(&application.site, FILE, file.replace(old, new));
        assert_complains(&application.site.run(&["serve"]).await, complaint);
    }
}

async fn a_renamed_column_lets_nobody_in(engine: Engine) {
    let application = tracker_with_rules(engine).await;
    let server = application.serve_cached(&[]).await;
    let private = "{ project(rowId: 4) { name } }";
    assert_eq!(ask_as(&server, 2, private).await["project"]["name"], "Billing");

    application.write("ALTER TABLE project_member RENAME COLUMN person_id TO user_id").await;
    application.write("DELETE FROM project_member WHERE user_id = 2").await;
    settle(&server).await;

    for viewer in [2, 5, 11] {
        let reply = person(&server, viewer).request(private, json!({})).await;
        assert!(code(&reply).is_some() && reply["data"]["project"].is_null(), "{reply}");
        assert!(!reply.to_string().contains("person_id"), "{reply}");
    }
    application.write("ALTER TABLE project_member RENAME COLUMN user_id TO person_id").await;
    eventually("the rule works again", || async {
        person(&server, 3).request(private, json!({})).await["data"]["project"]["name"] == "Billing"
    })
    .await;
    assert!(ask_as(&server, 2, private).await["project"].is_null());
}

#[tokio::test]
async fn without_redis_a_revocation_holds_and_without_the_database_nobody_gets_in() {
    let application =
        tracker_in(Database::dedicated(Engine::Postgres).await, Engine::Postgres).await;
    let server = application.serve_cached(&[]).await;
    let project = "{ project(rowId: 1) { name } }";
    for viewer in [2, 3] {
        assert_eq!(ask_as(&server, viewer, project).await["project"]["name"], "Web");
    }

    application.site.redis().kill();
    application.write("DELETE FROM membership WHERE person_id = 2").await;
    settle(&server).await;
    assert!(ask_as(&server, 2, project).await["project"].is_null());

    application.site.database().kill();
    let reply = person(&server, 3).request(project, json!({})).await;
    assert!(code(&reply) == Some("UNAVAILABLE") && reply["data"].is_null(), "{reply}");
}
