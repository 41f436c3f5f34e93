//! The file changes while it is served.

use freshet_testkit::{Engine, eventually, on_every_database};
use serde_json::json;

use super::{ask, cached, settle, titles, until_logged, warm_shop};
use crate::{socket::Socket, support::code};

on_every_database!(a_hangup_serves_the_edited_file, a_server_with_the_older_file_is_not_stale);

async fn a_hangup_serves_the_edited_file(engine: Engine) {
    let (application, server) = warm_shop(engine).await;
    let mut socket = Socket::open(&server, None).await;
    assert_eq!(
        socket.follow("1", "{ basket(rowId: 1) { buyer } }").await["basket"]["buyer"],
        "ada"
    );
    application.set_access("basket", "access = \"none\"");
    application.edit("list = \"items\"", "list = \"items\"\nwhere-null = [\"retired\"]");

    server.hang_up();

    assert_eq!(socket.close_code().await, 1012);
    assert!(server.is_ready().await);
    let reply = server.anonymous().request("{ basket(rowId: 1) { buyer } }", json!({})).await;
    assert!(code(&reply).is_some() && reply["data"].is_null(), "{reply}");
    cached(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));
    application.write("UPDATE item SET retired = 1 WHERE id = 2").await;
    settle(&server).await;
    let data = ask(&server, "{ items { totalCount } }").await;
    assert_eq!(data["items"]["totalCount"], 2);
}

async fn a_server_with_the_older_file_is_not_stale(engine: Engine) {
    let (application, older) = warm_shop(engine).await;
    application.set_access("basket", "access = \"none\"");
    let newer = application.site.serve(&[]).await;
    cached(&newer).await;
    let buyer =
        async || ask(&older, "{ basket(rowId: 1) { buyer } }").await["basket"]["buyer"].take();
    assert_eq!(buyer().await, "ada");

    application.write("UPDATE basket SET buyer = 'cy'").await;

    settle(&newer).await;
    assert_eq!(buyer().await, "cy");
    older.hang_up();
    until_logged(&older, "anew").await;
    cached(&older).await;
    cached(&newer).await;
}

#[tokio::test]
async fn a_bad_file_leaves_the_old_one_in_use() {
    let (application, server) = warm_shop(Engine::Sqlite).await;
    let good = application.file();

    for (nth, (right, wrong, words)) in [
        ("list = \"items\"", "list = \"items", "line"),
        ("\"note\",", "\"colour\",", "`item` has no column `colour`"),
        ("access = \"public\"", "access = \"signed-in\"", "need a token"),
    ]
    .into_iter()
    .enumerate()
    {
        crate::support::save(&application.site, super::FILE, good.replace(right, wrong));
        server.hang_up();

        let refusals = || {
            Vec::from_iter(
                server
                    .logs()
                    .lines()
                    .filter(|it| it.contains("the file in use stays"))
                    .map(str::to_owned),
            )
        };
        eventually("the file is refused", || async { refusals().len() > nth }).await;
        assert!(refusals()[nth].contains(words), "{}", server.logs());
        assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));
    }
}

#[tokio::test]
async fn a_hangup_with_nothing_changed_keeps_the_sockets() {
    let (_application, server) = warm_shop(Engine::Sqlite).await;
    let mut socket = Socket::open(&server, None).await;

    server.hang_up();

    until_logged(&server, "has not changed").await;
    let data = socket.follow("1", "{ basket(rowId: 1) { buyer } }").await;
    assert_eq!(data["basket"]["buyer"], "ada");
}
