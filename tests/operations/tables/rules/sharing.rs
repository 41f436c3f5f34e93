//! What members of one organisation share, and what a change of one costs the others.

use freshet_testkit::{Engine, Server, eventually, on_every_database};

use super::ask_as;
use crate::tables::{queries::tracker_with_rules, settle, sql_loads};

on_every_database!(a_page_is_made_once_for_all_who_may_read_it);

const PAGE: &str = r#"{ project(rowId: 1) { issues(where: { status: { _eq: "open" } }, first: 5) {
    totalCount nodes { title assignee { name } labels { nodes { name } } comments { nodes { body } } } } } }"#;
/// It has a viewer's clearances worked out, and reads nothing of the page.
const OTHER_PAGE: &str =
    "{ project(rowId: 2) { name } person(rowId: 1) { name } label(rowId: 6) { name } }";

async fn remembered(server: &Server) -> f64 {
    server.metric("freshet_requests_total{outcome=\"memo\"}").await
}

/// How many things a request loads from the database, and whether its response was remembered.
async fn cost(server: &Server, viewer: u32, query: &str) -> (f64, bool) {
    let before = (sql_loads(server).await, remembered(server).await);
    ask_as(server, viewer, query).await;
    (sql_loads(server).await - before.0, remembered(server).await > before.1)
}

/// The cache is emptied for a moment after a server has started or stalled, so each attempt has a request of its own.
async fn a_page_is_made_once_for_all_who_may_read_it(engine: Engine) {
    let application = tracker_with_rules(engine).await;
    let server = application.serve_cached(&[]).await;

    // An outsider asks first. The others are an admin, a member of the private project, and a member of neither.
    let attempt = std::cell::Cell::new(0);
    eventually("one member's response serves the others", || async {
        let page = &format!("{PAGE} # {}", attempt.replace(attempt.get() + 1));
        assert!(ask_as(&server, 11, page).await["project"].is_null());
        let first = ask_as(&server, 1, page).await;
        let mut costs = Vec::new();
        for viewer in [2, 5] {
            ask_as(&server, viewer, OTHER_PAGE).await;
            costs.push(cost(&server, viewer, page).await);
            assert_eq!(ask_as(&server, viewer, page).await, first);
        }
        assert!(ask_as(&server, 12, page).await["project"].is_null());
        costs == [(0.0, true); 2]
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_of_one_membership_or_token_costs_other_organisations_nothing() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let application = tracker_with_rules(engine).await;
        let server = application.serve_cached(&[]).await;
        let (all, mut spared) = (
            "{ issues(first: 3) { totalCount nodes { title assignee { name } } } viewer { name } }",
            0,
        );
        let writes = [
            "DELETE FROM membership WHERE person_id = 15",
            "INSERT INTO membership VALUES (3, 15, 'admin')",
            "DELETE FROM project_member WHERE person_id = 12",
            "INSERT INTO api_token VALUES ('new', 16)",
            "DELETE FROM api_token WHERE person_id = 17",
            "UPDATE person SET is_active = FALSE WHERE id = 18",
        ];

        for write in writes {
            for query in [PAGE, all] {
                ask_as(&server, 2, query).await;
            }
            application.write(write).await;
            settle(&server).await;
            let costs = [cost(&server, 2, PAGE).await, cost(&server, 2, all).await];
            eprintln!("{engine:?}, after {write}: {costs:?}");
            spared += usize::from(costs.map(|(loads, _)| loads) == [0.0; 2]);
        }

        // The whole cache may be emptied once, in the moment after the server has started.
        assert!(spared >= writes.len() - 1, "{engine:?}: only {spared} writes cost nothing");
    }
}
