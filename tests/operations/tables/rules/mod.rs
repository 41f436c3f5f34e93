//! Rules for who may read, mostly over `examples/tracker`. `random` compares many more with two oracles.

mod mistakes;
mod model;
mod random;
mod sharing;
mod sign_in;

use freshet_testkit::{Client, Engine, Server, on_every_database};
use serde_json::{Value, json};

use super::{each, queries::tracker_with_rules, settle};
use crate::{
    socket::Socket,
    support::{code, post, send},
};

on_every_database!(
    anothers_rows_are_on_no_path,
    a_revocation_holds_on_every_instance_and_in_live_queries
);

/// In organisation 1, person 1 is the admin and 2 is in the private project 4. Person 11 is the next one's admin.
fn person(server: &Server, id: u32) -> Client {
    server.client(format!("token-{id}"))
}

async fn ask_as(server: &Server, id: u32, query: &str) -> Value {
    person(server, id).data(query, json!({})).await
}

async fn anothers_rows_are_on_no_path(engine: Engine) {
    let application = tracker_with_rules(engine).await;
    // Person 11 has reported issue 1, which is not their organisation's.
    application.write("UPDATE issue SET assignee_id = 11, title = 'Secret' WHERE id = 1").await;
    let server = application.serve_cached(&[]).await;
    let paths = r#"{
        issue(rowId: 1) { title } project(rowId: 1) { name } label(rowId: 1) { name } colleague: person(rowId: 2) { name }
        nodes(ids: ["Issue:1", "Project:1", "Comment:1", "Organisation:1", "Membership:1:1", "Workload:1:1"]) { __typename }
        issues(where: { title: { _eq: "Secret" } }) { totalCount aggregate { count } groups(by: [TITLE]) { count } }
        ofProject: issues(projectId: 1) { totalCount }
        person(rowId: 11) { issues(where: { projectId: { _eq: 1 } }) { totalCount pageInfo { endCursor } } }
        projects(where: { issues: { _some: { title: { _eq: "Secret" } } } }) { totalCount }
        organisations(where: { members: { _some: { issues: { _some: { title: { _eq: "Secret" } } } } } }) { totalCount }
    }"#;
    let none = json!({ "totalCount": 0 });

    for _cold_and_warm in 0..2 {
        let own = ask_as(&server, 1, paths).await;
        assert_eq!(own["issue"]["title"], "Secret");
        assert_eq!(
            [
                &own["issues"]["totalCount"],
                &own["projects"]["totalCount"],
                &own["ofProject"]["totalCount"]
            ],
            [1, 1, 250]
        );
        assert!(
            own["nodes"].as_array().unwrap().iter().all(Value::is_object)
                && own["person"].is_null(),
            "{own}"
        );
        assert_eq!(
            ask_as(&server, 11, paths).await,
            json!({
                "issue": null, "project": null, "label": null, "colleague": null, "nodes": [null, null, null, null, null, null],
                "issues": { "totalCount": 0, "aggregate": { "count": 0 }, "groups": [] }, "ofProject": none,
                "person": { "issues": { "totalCount": 0, "pageInfo": { "endCursor": null } } },
                "projects": none, "organisations": none,
            })
        );
        let anonymous = server.anonymous().request(paths, json!({})).await;
        assert_eq!(code(&anonymous), Some("UNAUTHENTICATED"));
        assert!(!anonymous["data"].to_string().contains("Secret"), "{anonymous}");
    }
}

async fn a_revocation_holds_on_every_instance_and_in_live_queries(engine: Engine) {
    let application = tracker_with_rules(engine).await;
    let servers = [application.serve_cached(&[]).await, application.serve_cached(&[]).await];
    let board = "{ project(rowId: 4) { issues { totalCount } } projects { totalCount } }";
    let seen = |issues: Option<u32>, projects: u32| json!({ "project": issues.map(|it| json!({ "issues": { "totalCount": it } })), "projects": { "totalCount": projects } });
    let mut sockets = Vec::new();
    for (server, id) in [(&servers[0], 2), (&servers[1], 2), (&servers[1], 3)] {
        sockets.push(Socket::open(server, Some(person(server, id).token())).await);
        assert_eq!(sockets.last_mut().unwrap().follow("1", board).await, seen(Some(250), 4));
    }
    let (revoked, [colleague]) = sockets.split_at_mut(2) else { unreachable!() };

    for (write, expected) in [
        ("DELETE FROM project_member WHERE person_id = 2", seen(None, 3)),
        ("UPDATE membership SET role = 'admin' WHERE person_id = 2", seen(Some(250), 4)),
        ("DELETE FROM membership WHERE person_id = 2", seen(None, 0)),
    ] {
        application.write(write).await;
        settle(&servers[0]).await;
        for (server, socket) in servers.iter().zip(&mut *revoked) {
            assert_eq!(ask_as(server, 3, board).await, seen(Some(250), 4), "after {write}");
            assert_eq!(ask_as(server, 2, board).await, expected, "after {write}");
            assert_eq!(socket.event().await, expected, "after {write}");
        }
    }

    application.write("UPDATE issue SET deleted_at = created_at WHERE id = 4").await;
    assert_eq!(colleague.event().await, seen(Some(249), 4));
    for socket in revoked {
        assert_eq!(socket.run("{ viewer { name } }").await["data"]["viewer"]["name"], "Person 2");
    }
}

#[tokio::test]
async fn the_comments_of_a_deleted_issue_go_with_it() {
    let application = tracker_with_rules(Engine::Sqlite).await;
    let server = application.serve_cached(&[]).await;
    let comment = r#"{ node(id: "Comment:1") { id } }"#;
    assert_eq!(ask_as(&server, 5, comment).await["node"]["id"], "Comment:1");

    application.write("UPDATE issue SET deleted_at = created_at WHERE id = 1").await;

    assert_eq!(ask_as(&server, 5, comment).await["node"], Value::Null);
}

#[tokio::test]
async fn a_column_is_revealed_to_its_person_and_their_admin() {
    let application = tracker_with_rules(Engine::Sqlite).await;
    let server = application.serve_cached(&[]).await;
    let emails = "{ organisation(rowId: 1) { members(first: 3) { nodes { email } } } }";

    for (viewer, shown) in
        [(5, &[][..]), (1, &[1, 2, 3]), (2, &[2]), (6, &[]), (3, &[3]), (2, &[2])]
    {
        let expected =
            [1, 2, 3].map(|id| shown.contains(&id).then(|| format!("person{id}@example.com")));
        assert_eq!(
            each(&ask_as(&server, viewer, emails).await["organisation"]["members"], "email"),
            json!(expected),
            "for {viewer}"
        );
    }
}

#[tokio::test]
async fn a_trace_does_not_tell_anothers_row_from_one_that_is_not_there() {
    let application = tracker_with_rules(Engine::Postgres).await;
    let server = application.serve_cached(&["--memo=off"]).await;
    let reply_for = async |id: &str| {
        let request =
            post(&server, &json!({ "query": format!(r#"{{ node(id: "{id}") {{ id }} }}"#) }));
        let (_, reply) = send(request.bearer_auth("token-11").header("x-freshet-trace", "1")).await;
        let loads = reply["extensions"]["cache"]["loads"].as_array().unwrap().iter();
        let mut loads = Vec::from_iter(loads.map(|it| format!("{} {}", it["name"], it["keys"])));
        loads.sort();
        json!([reply["data"], reply["errors"], loads])
    };

    ask_as(&server, 11, "{ viewer { id } }").await;

    for table in ["Comment", "Issue", "Project", "Person"] {
        assert_eq!(
            reply_for(&format!("{table}:1")).await,
            reply_for(&format!("{table}:999999")).await,
            "{table}"
        );
    }
}

#[tokio::test]
async fn explain_says_each_rule_in_words_and_in_sql_and_counts_its_rows() {
    let application = tracker_with_rules(Engine::Sqlite).await;

    let text = application.site.stdout(&["explain", "--as", "person5@example.com"]).await;

    let of =
        |table: &str| text.split("\n\n").find(|it| it.starts_with(&format!("{table}\n"))).unwrap();
    assert!(
        of("organisation")
            .contains("if for one of its `memberships`, (`person_id` is the viewer's `id`)"),
        "{text}"
    );
    assert!(of("issue").contains("may be read if the caller may read its `project`"), "{text}");
    assert!(
        of("project").contains("rows: 3 for person5@example.com, 0 for anonymous, of 12"),
        "{text}"
    );
    assert!(
        of("person").contains("shows `email` if")
            && of("person").ends_with("1 for person5@example.com, 0 for anonymous, of 30"),
        "{text}"
    );
    let sql = of("project").lines().find_map(|it| it.trim().strip_prefix("SQL:")).unwrap();
    assert_eq!(
        application
            .number("n", &format!("({})", sql.replacen("COUNT(*)", "COUNT(*) AS n", 1)))
            .await,
        3
    );
    crate::support::assert_complains(
        &application.site.run(&["explain", "--as", "99"]).await,
        "`99` is the key of nobody in `person`",
    );
}
