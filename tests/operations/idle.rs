//! A site that nobody writes to does no work for its readers, and strangers cannot fill its Redis.

use std::time::Duration;

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};
use freshet_testkit::{Site, eventually};
use serde_json::{Value, json};

use crate::{
    socket::Socket,
    support::{ADA, community, numbered},
};

/// Longer than the pause between an instance's own trial writes.
const IDLE_TIME: Duration = Duration::from_secs(11);

/// Each is read in another way.
const PAGES: [&str; 6] = [
    r#"{ tags(prefix: "s") { nodes { name } } users(prefix: "a") { nodes { handle } } }"#,
    r#"{ search(query: "tides") { nodes { title snippet(query: "tides") } } }"#,
    "{ trending { totalCount } archiveMonths { month } }",
    "{ viewer { feed { totalCount } } articles { nodes { likeCount viewerHasLiked } } }",
    "{ viewer { email } }",
    "{ articleChanges { changes { article { title likeCount } } } }",
];

/// Each run of a live query counts against its reader's rate limit.
async fn calls_counted(site: &Site) -> i64 {
    let script = "local key = redis.call('KEYS', ARGV[1])[1] \
                  return key and tonumber(redis.call('GET', key)) or 0";
    site.redis().command(&["EVAL", script, "0", "*:rate:address:*"]).await
}

#[tokio::test]
async fn nothing_is_cleared_and_no_live_query_runs_while_nobody_writes() {
    let site = community().await;
    // With a limit this low, an instance tells Redis of each call.
    let server = site.serve(&["--rate-limit=on", "--rate-address=199"]).await;
    let (ada, mut socket) = (server.client(ADA), Socket::open(&server, Some(ADA)).await);
    for (id, page) in PAGES.iter().enumerate() {
        socket.follow(&id.to_string(), page).await;
    }
    assert!(calls_counted(&site).await > 0);
    let sql_loads_after_reading = async || {
        for page in PAGES {
            ada.data(page, json!({})).await;
        }
        server.metric(r#"freshet_cache_loads_total{layer="sql"}"#).await
    };

    // On a busy machine a lease may lapse, which spoils that spell. Regular work would spoil them all.
    eventually("a spell passes without work", || async {
        let (loads, calls) = (sql_loads_after_reading().await, calls_counted(&site).await);
        tokio::time::sleep(IDLE_TIME).await;
        calls_counted(&site).await == calls && sql_loads_after_reading().await == loads
    })
    .await;
}

#[tokio::test]
async fn made_up_cursors_of_changes_add_no_key_to_redis() {
    let site = community().await;
    let server = site.serve(&[]).await;
    let field = |number| {
        let cursor = BASE64_URL_SAFE_NO_PAD.encode(format!("changes {number} {number}"));
        format!(r#"a{number}: articleChanges(after: "{cursor}", first: 1) {{ hasMore }}"#)
    };

    let data = server.anonymous().data(&format!("{{ {} }}", numbered(50, field)), json!({})).await;

    assert_eq!(data["a0"], json!({ "hasMore": true }));
    let keys: Vec<Vec<u8>> = site.redis().command(&["KEYS", "*:changes*"]).await;
    assert_eq!(keys.len(), 0);
}

#[tokio::test]
async fn what_stays_out_of_redis_or_is_read_anew_is_still_followed() {
    for flags in [&[][..], &["--memo=off"]] {
        let site = community().await;
        let server = site.serve(flags).await;
        let mut socket = Socket::open(&server, Some(ADA)).await;
        let page =
            "{ viewer { email } articleChanges { changes { article { author { name } } } } }";
        let name =
            |data: Value| data["articleChanges"]["changes"][0]["article"]["author"]["name"].clone();
        assert_ne!(name(socket.follow("1", page).await), "Renamed");

        // This is no change of an article, so only what was read below the changes tells of it.
        site.database().execute("UPDATE users SET name = 'Renamed'").await;
        assert_eq!(name(socket.event().await), "Renamed", "{flags:?}");
        site.database().execute("UPDATE users SET email = 'new@example.com' WHERE id = 1").await;
        assert_eq!(socket.event().await["viewer"]["email"], "new@example.com", "{flags:?}");

        let keys: Vec<Vec<u8>> = site.redis().command(&["KEYS", "*:email*"]).await;
        assert_eq!(keys.len(), 0);
    }
}
