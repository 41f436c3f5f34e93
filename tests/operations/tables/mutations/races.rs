//! The schedules beside the guards of `tables/src/write`, forced. SQLite has one writer at a time, and so none of them.

use freshet_testkit::{Database, Engine, Proxy, Server, eventually};
use sea_orm::{ConnectionTrait, TransactionTrait};
use serde_json::json;

use super::{
    outcome, outcome_of, person,
    rights::{FILE, TEAMS},
};
use crate::tables::Application;

macro_rules! on_database_servers {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            freshet_testkit::on_every_database!(@one $test, postgres, Postgres);
            freshet_testkit::on_every_database!(@one $test, mysql, Mysql);
        }
    )+};
}

on_database_servers!(
    a_write_waits_for_a_revocation_and_is_refused,
    a_revocation_waits_for_a_write_that_has_passed,
    two_writes_cannot_both_rest_on_an_absence,
    a_killed_instance_leaves_nothing_behind,
    a_lost_answer_to_the_commit_says_so,
);

const EDIT: &str = r#"updateNote(id: "Note:1", set: { body: "racing" })"#;

/// What takes a right away, a write by user 2 that needs it, and its refusal.
const REVOCATIONS: [(&str, &str, &str); 7] = [
    ("DELETE FROM member WHERE user_id = 2", EDIT, "NOT_FOUND id"),
    (
        "DELETE FROM member WHERE user_id = 2",
        r#"createNote(input: { teamId: 1, body: "racing" })"#,
        "NOT_FOUND teamId",
    ),
    ("UPDATE note SET team_id = 2 WHERE id = 1", EDIT, "NOT_FOUND id"),
    ("UPDATE users SET is_active = FALSE WHERE id = 2", EDIT, "UNAUTHENTICATED"),
    (
        "UPDATE users SET home = 2 WHERE id = 2",
        r#"updatePage(id: "Page:1", set: { path: "racing" })"#,
        "NOT_FOUND id",
    ),
    ("UPDATE team SET is_frozen = TRUE WHERE id = 1", r#"deleteNote(id: "Note:1")"#, "FORBIDDEN"),
    (
        "UPDATE page SET home = 2 WHERE id = 1",
        r#"updatePage(id: "Page:1", set: { path: "racing" })"#,
        "NOT_FOUND id",
    ),
];

const RESTORE: &str = "
    DELETE FROM member WHERE user_id = 2; INSERT INTO member VALUES (1, 2, 'member'); UPDATE team SET is_frozen = FALSE;
    DELETE FROM note WHERE id <> 2; INSERT INTO note VALUES (1, 1, 'a'); UPDATE page SET home = 1, path = 'own' WHERE id = 1;
    UPDATE users SET is_active = TRUE, home = 1 WHERE id = 2";

struct Scene {
    application: Application,
    link: Proxy,
    server: Server,
}

impl Scene {
    /// On a server of its own, so that whoever waits for a lock there is this test's.
    async fn start(engine: Engine) -> Self {
        let counter = if engine == Engine::Mysql {
            "INT AUTO_INCREMENT PRIMARY KEY"
        } else {
            "SERIAL PRIMARY KEY"
        };
        let application = Application::in_database(
            Database::dedicated(engine).await,
            engine,
            &TEAMS.replace("COUNTER", counter),
        )
        .await;
        crate::support::save(&application.site, crate::tables::FILE, FILE);
        let link = Proxy::to(application.site.database().url()).await;
        let server = application.serve_cached(&[&format!("--database-url={}", link.url())]).await;
        Self { application, link, server }
    }

    async fn restore(&self) {
        self.application.write(RESTORE).await;
        crate::tables::settle(&self.server).await;
    }

    async fn until_somebody_waits(&self) {
        let waiting = self.application.spelling([
            "",
            "pg_locks WHERE NOT granted",
            "information_schema.innodb_trx WHERE trx_state = 'LOCK WAIT'",
        ]);
        eventually("a statement waits for a lock", || async {
            // InnoDB renews that table only when it has not been read for a tenth of a second.
            tokio::time::sleep(std::time::Duration::from_millis(120)).await;
            self.application.number("COUNT(*)", waiting).await > 0
        })
        .await;
    }

    async fn racing_rows(&self) -> u64 {
        self.application.number("COUNT(*)", "note WHERE body = 'racing'").await
    }
}

/// An operation whose last statement has `held` in it, and so can be stopped after its other field has been written.
fn then_held(field: &str) -> String {
    format!(
        r#"mutation {{ {field} {{ __typename }} last: createPage(input: {{ home: 1, path: "held" }}) {{ __typename }} }}"#
    )
}

async fn a_write_waits_for_a_revocation_and_is_refused(engine: Engine) {
    let scene = Scene::start(engine).await;
    let writer = person(&scene.server, 2);

    for (revocation, write, refusal) in REVOCATIONS {
        scene.restore().await;
        let revoking = scene.application.db.begin().await.unwrap();
        revoking.execute_unprepared(revocation).await.unwrap();
        let commit = async {
            scene.until_somebody_waits().await;
            revoking.commit().await.unwrap();
        };

        let (outcome, ()) = tokio::join!(outcome(&writer, write), commit);

        assert_eq!((outcome.as_str(), scene.racing_rows().await), (refusal, 0), "{revocation}");
    }
}

async fn a_revocation_waits_for_a_write_that_has_passed(engine: Engine) {
    let scene = Scene::start(engine).await;
    let writer = person(&scene.server, 2);

    for (revocation, write, _) in REVOCATIONS {
        scene.restore().await;
        scene.application.write("DELETE FROM page WHERE path = 'held'").await;
        let (gate, operation) = (scene.link.hold_request(b"held"), then_held(write));
        let revoke = async {
            gate.reached().await;
            let release = async {
                scene.until_somebody_waits().await;
                gate.release();
            };
            tokio::join!(scene.application.write(revocation), release);
            scene.application.number("COUNT(*)", "page WHERE path = 'held'").await
        };

        let (reply, committed_first) = tokio::join!(writer.request(&operation, json!({})), revoke);

        assert_eq!((outcome_of(&reply).as_str(), committed_first), ("ok", 1), "{revocation}");
    }
}

/// 1. One write finds no booking, and inserts its own.
/// 2. A second finds none either, since that has not committed.
/// 3. Both commit.
async fn two_writes_cannot_both_rest_on_an_absence(engine: Engine) {
    let scene = Scene::start(engine).await;
    let (book, gate) = ("createBooking(input: { noteId: 1 })", scene.link.hold_request(b"held"));
    let first =
        async { outcome_of(&person(&scene.server, 1).request(&then_held(book), json!({})).await) };
    let second = async {
        gate.reached().await;
        let booker = person(&scene.server, 2);
        let mut booking = std::pin::pin!(outcome(&booker, book));
        // PostgreSQL lets it commit and fails the first, where MySQL makes it wait.
        let ended = tokio::select! {
            outcome = &mut booking => Some(outcome),
            () = scene.until_somebody_waits() => None,
        };
        gate.release();
        match ended {
            Some(outcome) => outcome,
            None => booking.await,
        }
    };

    let mut outcomes = <[_; 2]>::from(tokio::join!(first, second));

    outcomes.sort();
    assert_eq!(outcomes, ["FORBIDDEN", "ok"]);
    assert_eq!(scene.application.number("COUNT(*)", "booking").await, 1);
}

async fn a_killed_instance_leaves_nothing_behind(engine: Engine) {
    let scene = Scene::start(engine).await;
    let (gate, writer, operation) =
        (scene.link.hold_request(b"held"), person(&scene.server, 2), then_held(EDIT));
    let kill = async {
        gate.reached().await;
        scene.server.kill();
        gate.release();
    };

    let (reply, ()) = tokio::join!(writer.try_request(&operation, json!({})), kill);

    // This waits for the row's lock, and so for the end of that transaction.
    scene.application.write("UPDATE note SET team_id = 1 WHERE id = 1").await;
    assert!(reply.is_err(), "{reply:?}");
    assert_eq!(
        [scene.racing_rows().await, scene.application.number("COUNT(*)", "page").await],
        [0, 2]
    );
}

async fn a_lost_answer_to_the_commit_says_so(engine: Engine) {
    let scene = Scene::start(engine).await;
    let (writer, operation) = (person(&scene.server, 2), then_held(EDIT));
    let last_field = scene.link.hold_request(b"held");
    let lose_the_answer = async {
        last_field.reached().await;
        // The drain's own statements may end with a commit too, so each is held until the write has been made.
        let commits = Vec::from_iter((0..8).map(|_| scene.link.hold_reply(b"COMMIT")));
        last_field.release();
        eventually("the write commits", || async { scene.racing_rows().await == 1 }).await;
        scene.link.cut();
        drop(commits);
        scene.link.restore();
    };

    let (reply, ()) = tokio::join!(writer.request(&operation, json!({})), lose_the_answer);

    assert_eq!(
        reply["errors"][0]["extensions"],
        json!({ "code": "UNAVAILABLE", "mayHaveCommitted": true })
    );
    assert_eq!(
        writer.data(r#"{ node(id: "Note:1") { ... on Note { body } } }"#, json!({})).await["node"]
            ["body"],
        "racing"
    );
}
