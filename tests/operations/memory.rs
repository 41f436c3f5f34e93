//! What requests make the process keep is bounded. `scripts/bench memory` measures it under load.

use std::process::Command;

use freshet_testkit::Server;
use serde_json::json;

use crate::support::community;

fn resident_megabytes(server: &Server) -> u64 {
    let id = server.process_id().to_string();
    let output = Command::new("ps").args(["-o", "rss=", "-p", &id]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().parse::<u64>().unwrap() >> 10
}

#[tokio::test]
async fn documents_with_long_defaults_do_not_pile_up() {
    let site = community().await;
    let server = site.serve(&["--memo", "off"]).await;
    let send = async |numbers: std::ops::Range<u32>| {
        for n in numbers {
            let default = format!("{n}{}", "x".repeat(1 << 20));
            let query =
                format!(r#"query($h: String = "{default}") {{ user(handle: $h) {{ id }} }}"#);
            assert_eq!(server.anonymous().data(&query, json!({})).await, json!({ "user": null }));
        }
    };
    send(0..20).await;
    let before = resident_megabytes(&server);

    send(20..120).await;

    let growth = resident_megabytes(&server).saturating_sub(before);
    assert!(growth < 50, "100 MB of defaults took {growth} MB");
}
