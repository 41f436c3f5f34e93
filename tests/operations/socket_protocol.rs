//! The rules of `graphql-transport-ws`.

use serde_json::json;

use crate::socket::{PROTOCOL, Socket};
use crate::support::{ADA, BEN, TITLE, community, tides};

#[tokio::test]
async fn each_breach_of_the_protocol_has_its_close_code() {
    let server = community().await.serve(&[]).await;
    let init = |payload| json!({ "type": "connection_init", "payload": payload }).to_string();
    let query = "subscription { articlePublished { id } }";
    let subscribe = json!({ "type": "subscribe", "id": "1", "payload": { "query": query } });
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));

    for (first_message, code) in [
        ("not JSON".to_owned(), 4400),
        (json!({ "type": "start" }).to_string(), 4400),
        (format!(r#"{{"type":"connection_init","payload":{{"a":{deep}}}}}"#), 4400),
        (subscribe.to_string(), 4401),
        (init(json!({ "Authorization": "Bearer fr_unknown" })), 4403),
    ] {
        let mut socket = Socket::connect(&server, PROTOCOL).await.unwrap();
        socket.send(&first_message).await;
        assert_eq!(socket.close_code().await, code, "{first_message:.80}");
    }
    for (later_message, code) in [
        (json!({ "type": "subscribe", "payload": { "query": query } }).to_string(), 4400),
        (subscribe.to_string(), 4409),
        (init(json!({})), 4429),
    ] {
        let mut socket = Socket::open(&server, None).await;
        socket.subscribe("1", query).await;
        socket.send(&later_message).await;
        assert_eq!(socket.close_code().await, code, "{later_message}");
    }
    assert_eq!(Socket::connect(&server, "chat").await.err(), Some(400));
    assert_eq!(Socket::open(&server, None).await.run(TITLE).await, tides());
}

#[tokio::test]
async fn the_token_is_found_wherever_clients_put_it() {
    let server = community().await.serve(&[]).await;
    let bearer = format!("Bearer {ADA}");

    for payload in [
        json!({ "authorization": bearer }),
        json!({ "headers": { "Authorization": bearer } }),
        json!({ "token": ADA }),
    ] {
        let mut socket = Socket::connect(&server, PROTOCOL).await.unwrap();
        socket.send(json!({ "type": "connection_init", "payload": payload })).await;
        assert_eq!(socket.receive().await["type"], "connection_ack");

        let reply = socket.run("{ viewer { user { handle } } }").await;

        assert_eq!(reply["data"]["viewer"]["user"]["handle"], "ada", "{payload}");
    }
}

#[tokio::test]
async fn the_upgrades_header_signs_in_unless_the_first_message_does() {
    let server = community().await.serve(&[]).await;
    let open = async |header: &str, payload| {
        let headers =
            [("sec-websocket-protocol", PROTOCOL), ("authorization", &format!("Bearer {header}"))];
        let mut socket = Socket::connect_with(&server, &headers).await.unwrap();
        socket.send(json!({ "type": "connection_init", "payload": payload })).await;
        socket
    };

    for (payload, handle) in [(json!({}), "ada"), (json!({ "token": BEN }), "ben")] {
        let mut socket = open(ADA, payload).await;
        assert_eq!(socket.receive().await["type"], "connection_ack");
        let reply = socket.run("{ viewer { user { handle } } }").await;
        assert_eq!(reply["data"]["viewer"]["user"]["handle"], handle);
    }
    assert_eq!(open("fr_unknown", json!({})).await.close_code().await, 4403);
}
