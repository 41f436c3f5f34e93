//! Who may write what, and what a refusal does not tell.

use freshet_testkit::{Engine, eventually, on_every_database};
use serde_json::json;

use super::{assert_outcomes, mutate, outcome, person};
use crate::tables::{Application, queries::tracker_with_rules};

on_every_database!(
    anothers_row_is_refused_as_one_that_is_not_there,
    no_write_grants_itself,
    a_founder_can_make_a_team_with_its_first_member,
    a_refusal_does_not_tell_of_anothers_unique_value,
    a_foreign_key_that_a_migration_adds_is_held_to_the_rules,
);

/// Users 1 and 2 are the admin and a member of team 1. User 3 is the admin of team 2.
pub const TEAMS: &str = "
    CREATE TABLE users (id INT PRIMARY KEY, token VARCHAR(20) NOT NULL, is_active BOOLEAN NOT NULL, is_staff BOOLEAN NOT NULL, home INT);
    CREATE TABLE team (id COUNTER, name VARCHAR(20), is_frozen BOOLEAN NOT NULL DEFAULT FALSE);
    CREATE TABLE member (team_id INT NOT NULL, user_id INT NOT NULL, role VARCHAR(9) NOT NULL DEFAULT 'member', PRIMARY KEY (team_id, user_id));
    CREATE TABLE note (id COUNTER, team_id INT NOT NULL DEFAULT 1, body VARCHAR(40));
    CREATE TABLE booking (id COUNTER, note_id INT NOT NULL);
    CREATE TABLE page (id COUNTER, home INT NOT NULL, path VARCHAR(20) NOT NULL, UNIQUE (home, path));
    INSERT INTO users VALUES (1, 'token-1', TRUE, FALSE, 1), (2, 'token-2', TRUE, FALSE, 1), (3, 'token-3', TRUE, TRUE, 2);
    INSERT INTO team (name) VALUES ('One'), ('Two');
    INSERT INTO member VALUES (1, 1, 'admin'), (1, 2, 'member'), (2, 3, 'admin');
    INSERT INTO note (team_id, body) VALUES (1, 'a'), (2, 'b');
    INSERT INTO page (home, path) VALUES (1, 'own'), (2, 'taken')";

pub const FILE: &str = r#"
    [viewer]
    table = "users"
    token = { table = "users", column = "token", user = "id" }
    where.is_active._eq = true

    [tables.users]
    access = "signed-in"
    columns = ["id"]
    update = { columns = ["is_staff"], where.id._eq = "$viewer.id", check._viewer.is_staff._eq = true }

    [tables.team]
    access = "rule"
    read.members._some.user_id._eq = "$viewer.id"
    columns = ["id", "name"]
    insert = { columns = ["name"], check = {} }

    [tables.member]
    access = "rule"
    read.team._readable = true
    columns = ["team_id", "user_id", "role"]
    queryable = ["team_id"]
    relations.team = { by = ["team_id"], to = "team", back = "members" }
    insert = { columns = ["team_id", "user_id", "role"], check = {} }
    update.columns = ["role"]
    update.where = {}
    update.check.team.members._some = { user_id._eq = "$viewer.id", role._eq = "admin" }

    [tables.note]
    access = "rule"
    read.team._readable = true
    columns = ["id", "body"]
    relations.team = { by = ["team_id"], to = "team", back = "notes" }
    insert = { columns = ["team_id", "body"], check.team._readable = true }
    update = { columns = ["team_id", "body"], where = {} }
    delete.where._not.team.is_frozen._eq = true

    [tables.booking]
    access = "signed-in"
    columns = ["id"]
    relations.note = { by = ["note_id"], to = "note", back = "bookings" }
    insert = { columns = ["note_id"], check.note.bookings._none = {} }

    [tables.page]
    access = "rule"
    read.home._eq = "$viewer.home"
    columns = ["id", "home", "path"]
    insert = { columns = ["home", "path"], check = {} }
    update = { columns = ["home", "path"], where = {} }"#;

async fn anothers_row_is_refused_as_one_that_is_not_there(engine: Engine) {
    let application = tracker_with_rules(engine).await;
    application.write("UPDATE issue SET reporter_id = 6 WHERE id = 1").await;
    let server = application.serve_cached(&[]).await;
    let (member, before) =
        (person(&server, 5), application.number("SUM(project_id + priority)", "issue").await);

    // Issue 4 and project 4 are private, and the rest are another organisation's.
    for (field, hidden, expected) in [
        (r#"updateIssue(id: "Issue:#", set: { priority: 9 })"#, "4", "NOT_FOUND id"),
        (r#"updateIssue(id: "Issue:#", if: { priority: { _eq: 99 } })"#, "5", "NOT_FOUND id"),
        (r#"deleteIssue(id: "Issue:#")"#, "5", "NOT_FOUND id"),
        (r#"createIssue(input: { projectId: #, title: "a" })"#, "4", "NOT_FOUND projectId"),
        (r#"updateIssue(id: "Issue:1", set: { projectId: # })"#, "5", "NOT_FOUND projectId"),
        (r#"updateIssue(id: "Issue:1", set: { assigneeId: # })"#, "11", "NOT_FOUND assigneeId"),
        (
            r#"updateIssue(id: "Issue:1", set: { labels: { add: ["Label:#"] } })"#,
            "7",
            "NOT_FOUND labels.add.0",
        ),
        (r#"createIssueLabel(input: { issueId: 1, labelId: # })"#, "7", "NOT_FOUND labelId"),
        (r#"createComment(input: { issueId: #, body: "a" })"#, "4", "NOT_FOUND issueId"),
        (
            r#"upsertLabel(input: { organisationId: #, name: "bug" }, on: ORGANISATION_ID_NAME)"#,
            "2",
            "NOT_FOUND organisationId",
        ),
        (
            r#"updateIssues(where: { projectId: { _eq: # } }, set: { priority: 9 }, atMost: 0)"#,
            "4",
            "ok",
        ),
        (
            r#"updateIssues(where: { project: { organisation: { projects: { _some: { rowId: { _eq: # } } } } } }, atMost: 0)"#,
            "4",
            "ok",
        ),
    ] {
        let reply = async |id| {
            member
                .request(
                    &format!("mutation {{ {} {{ __typename }} }}", field.replace('#', id)),
                    json!({}),
                )
                .await
        };
        assert_eq!(reply(hidden).await, reply("999999").await);
        assert_eq!(outcome(&member, &field.replace('#', hidden)).await, expected, "{field}");
    }
    assert_outcomes(&member, &[
        (r#"deleteIssue(id: "Issue:1")"#, "FORBIDDEN"),
        (r#"createLabel(input: { organisationId: 1, name: "new" })"#, "FORBIDDEN"),
        (r#"upsertLabel(input: { organisationId: 1, name: "bug" }, on: ORGANISATION_ID_NAME)"#, "FORBIDDEN"),
    ]).await;
    assert_outcomes(
        &server.anonymous(),
        &[
            (r#"deleteIssue(id: "Issue:1")"#, "UNAUTHENTICATED"),
            (r#"createIssue(input: { projectId: 1, title: "a" })"#, "UNAUTHENTICATED"),
            (r#"updateIssues(where: {}, atMost: 1)"#, "UNAUTHENTICATED"),
        ],
    )
    .await;
    assert_eq!(application.number("SUM(project_id + priority)", "issue").await, before);
}

async fn no_write_grants_itself(engine: Engine) {
    let application = Application::with_file(engine, TEAMS, FILE).await;
    let server = application.serve_cached(&[]).await;

    assert_outcomes(
        &person(&server, 2),
        &[
            ("createMember(input: { teamId: 2, userId: 2 })", "NOT_FOUND teamId"),
            (r#"updateMember(id: "Member:1:2", set: { role: "admin" })"#, "FORBIDDEN"),
            (r#"updateMembers(where: {}, set: { role: "admin" }, atMost: 2)"#, "FORBIDDEN"),
            (r#"updateUser(id: "User:2", set: { isStaff: true })"#, "FORBIDDEN"),
            (r#"createNote(input: { body: "By default in team 1" })"#, "ok"),
            ("createBooking(input: { noteId: 1 })", "ok"),
            ("createBooking(input: { noteId: 1 })", "FORBIDDEN"),
        ],
    )
    .await;
    assert_outcomes(
        &person(&server, 3),
        &[
            (r#"createNote(input: { body: "By default in team 1" })"#, "FORBIDDEN"),
            // Both were theirs to do as things were.
            (r#"updateUser(id: "User:3", set: { isStaff: false })"#, "ok"),
            (r#"updateMember(id: "Member:2:3", set: { role: "member" })"#, "ok"),
            (r#"updateMember(id: "Member:2:3", set: { role: "admin" })"#, "FORBIDDEN"),
        ],
    )
    .await;
    assert_eq!(
        application
            .number("COUNT(*)", "member WHERE role = 'admin' OR team_id = 2 AND user_id = 2")
            .await,
        1
    );
}

async fn a_founder_can_make_a_team_with_its_first_member(engine: Engine) {
    let application = Application::with_file(engine, TEAMS, FILE).await;
    let server = application.serve_cached(&[]).await;
    let founder = person(&server, 2);

    assert_outcomes(
        &founder,
        &[
            (r#"createTeam(input: { name: "Nobody's" })"#, "FORBIDDEN"),
            (r#"createTeam(input: { name: "Another's", members: [{ userId: 3 }] })"#, "FORBIDDEN"),
        ],
    )
    .await;
    let input = r#"{ name: "Own", notes: [{ body: "First" }], members: [{ userId: 3 }, { userId: 2, role: "admin" }] }"#;
    let data = mutate(&founder, &format!("createTeam(input: {input}) {{ node {{ members {{ totalCount }} notes {{ totalCount }} }} }}")).await;

    assert_eq!(
        data["createTeam"]["node"],
        json!({ "members": { "totalCount": 2 }, "notes": { "totalCount": 1 } })
    );
    assert_eq!(application.number("COUNT(*)", "team").await, 3);
}

async fn a_refusal_does_not_tell_of_anothers_unique_value(engine: Engine) {
    let application = Application::with_file(engine, TEAMS, FILE).await;
    let server = application.serve_cached(&[]).await;

    for path in ["taken", "free"] {
        assert_outcomes(
            &person(&server, 1),
            &[
                (&format!(r#"createPage(input: {{ home: 2, path: "{path}" }})"#), "FORBIDDEN"),
                (
                    &format!(r#"upsertPage(input: {{ home: 2, path: "{path}" }}, on: HOME_PATH)"#),
                    "FORBIDDEN",
                ),
                (
                    &format!(r#"updatePage(id: "Page:1", set: {{ home: 2, path: "{path}" }})"#),
                    "FORBIDDEN",
                ),
            ],
        )
        .await;
    }
    assert_eq!(
        outcome(&person(&server, 1), r#"createPage(input: { home: 1, path: "own" })"#).await,
        "CONFLICT path"
    );
}

async fn a_foreign_key_that_a_migration_adds_is_held_to_the_rules(engine: Engine) {
    let table = "CREATE TABLE link (id INT PRIMARY KEY, page_id INT";
    let file = format!(
        r#"{FILE}
        [tables.link]
        access = "signed-in"
        insert = {{ columns = ["id", "page_id"], check = {{}} }}"#
    );
    let application = Application::with_file(engine, &format!("{TEAMS}; {table})"), &file).await;
    let server = application.serve_cached(&[]).await;
    let key = "FOREIGN KEY (page_id) REFERENCES page (id)";

    application
        .write(&match engine {
            Engine::Sqlite => format!("BEGIN; DROP TABLE link; {table}, {key}); COMMIT"),
            _ => format!("ALTER TABLE link ADD {key}"),
        })
        .await;

    eventually("another's page cannot be named", || async {
        outcome(&person(&server, 1), "createLink(input: { rowId: 1, pageId: 2 })").await
            == "NOT_FOUND pageId"
    })
    .await;
}

#[tokio::test]
async fn nested_rows_come_after_those_that_their_rules_consult() {
    for name in ["invite", "welcome"] {
        let script =
            format!("{TEAMS}; CREATE TABLE {name} (id COUNTER, team_id INT NOT NULL, email TEXT)");
        // Each table consults the other, and only a member can do without.
        let joining = r#""role"], check._or = [{ user_id._eq = "$viewer.id" }, { team.guests._some = {} }] }"#;
        let file = FILE.replace(r#""role"], check = {} }"#, joining);
        let file = format!(
            r#"{file}
            [tables.{name}]
            access = "signed-in"
            relations.team = {{ by = ["team_id"], to = "team", back = "guests" }}
            insert.columns = ["team_id", "email"]
            insert.check.team.members._some = {{ user_id._eq = "$viewer.id", role._eq = "admin" }}"#
        );
        let application = Application::with_file(Engine::Sqlite, &script, &file).await;
        let server = application.serve_cached(&[]).await;
        let found = |role| {
            format!(
                r#"createTeam(input: {{ guests: [{{ email: "a" }}], members: [{{ userId: 1, role: "{role}" }}] }})"#
            )
        };

        assert_outcomes(
            &person(&server, 1),
            &[(&found("member"), "FORBIDDEN"), (&found("admin"), "ok")],
        )
        .await;
    }
}

#[tokio::test]
async fn an_upsert_cannot_go_by_a_value_that_is_not_served() {
    let script = "CREATE TABLE contact (id COUNTER, name TEXT UNIQUE, email TEXT UNIQUE)";
    let file = r#"[tables.contact]
        access = "public"
        columns = ["name"]
        insert = { columns = ["name", "email"], check = {} }
        update = { columns = ["name"], where = {} }"#;
    let application = Application::with_file(Engine::Sqlite, script, file).await;
    let server = application.serve_cached(&[]).await;

    let keys = crate::tables::ask(
        &server,
        r#"{ __type(name: "ContactUniqueKey") { enumValues { name } } }"#,
    )
    .await;

    assert_eq!(keys["__type"]["enumValues"], json!([{ "name": "NAME" }]));
}

#[tokio::test]
async fn a_hidden_key_to_an_unreadable_row_cannot_be_guessed() {
    let script = format!(
        "{TEAMS}; CREATE TABLE review (id COUNTER, title TEXT UNIQUE, page_id INT UNIQUE); INSERT INTO review VALUES (1, 'a', 2)"
    );
    let file = format!(
        r#"{FILE}
        [tables.review]
        access = "signed-in"
        columns = ["title"]
        relations.page = {{ by = ["page_id"], to = "page" }}
        insert = {{ columns = ["title", "page_id"], check = {{}} }}
        update = {{ columns = ["page_id"], where = {{}} }}"#
    );
    let application = Application::with_file(Engine::Sqlite, &script, &file).await;
    let server = application.serve_cached(&[]).await;

    for guess in [2, 3] {
        for field in [
            format!(r#"updateReview(id: "Review:1", set: {{ pageId: {guess} }})"#),
            format!("upsertReview(input: {{ pageId: {guess} }}, on: PAGE_ID)"),
            format!(r#"upsertReview(input: {{ title: "a", pageId: {guess} }}, on: TITLE)"#),
        ] {
            assert_eq!(outcome(&person(&server, 1), &field).await, "NOT_FOUND pageId", "{field}");
        }
    }
}

#[tokio::test]
async fn an_upsert_tells_no_hidden_part_of_a_key_and_keeps_a_served_one() {
    let script = format!(
        "{TEAMS}; CREATE TABLE link (id COUNTER, title TEXT UNIQUE, home INT NOT NULL DEFAULT 1, path TEXT, note_id INT);
         INSERT INTO link VALUES (1, 'hidden', 2, 'taken', NULL), (2, 'shown', 1, 'own', 2)"
    );
    for preset in ["", "set.home = 1,"] {
        let file = format!(
            r#"{FILE}
            [tables.link]
            access = "signed-in"
            columns = ["title", "note_id"]
            relations.page = {{ by = ["home", "path"], to = "page", key = ["home", "path"] }}
            relations.note = {{ by = ["note_id"], to = "note" }}
            insert = {{ columns = ["title", "path", "note_id"], {preset} check = {{}} }}
            update = {{ columns = ["note_id"], where = {{}} }}"#
        );
        let application = Application::with_file(Engine::Sqlite, &script, &file).await;
        let server = application.serve_cached(&[]).await;

        for (input, expected) in [
            (r#"title: "hidden", path: "taken""#, "NOT_FOUND path"),
            (r#"title: "hidden", path: "other""#, "NOT_FOUND path"),
            (r#"title: "shown", path: "own", noteId: 2"#, "ok"),
        ] {
            let upsert = format!("upsertLink(input: {{ {input} }}, on: TITLE)");
            assert_eq!(outcome(&person(&server, 1), &upsert).await, expected, "{preset} {input}");
        }
    }
}
