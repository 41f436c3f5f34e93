//! Rate limits. Each test ends well within one minute, which is the limits' window.

use freshet_testkit::{Client, Proxy, Server, eventually};
use serde_json::json;

use crate::socket::Socket;
use crate::support::{ADA, BEN, TITLE, code, community, post, send, tides};

const LIMITED: Option<&str> = Some("RATE_LIMITED");

/// How many of `attempts` are not refused for their rate, when the callers take turns.
async fn admitted(callers: &[Client], attempts: usize, document: &str) -> usize {
    let mut admitted = 0;
    for caller in callers.iter().cycle().take(attempts) {
        admitted += usize::from(code(&caller.request(document, json!({})).await) != LIMITED);
    }
    admitted
}

#[tokio::test]
async fn instances_share_each_limit() {
    let site = community().await;
    let flags = [
        "--rate-limit=on",
        "--rate-token=7",
        "--rate-write=3",
        "--rate-sign-in=2",
        "--rate-sign-up=1",
    ];
    let servers = <[Server; 2]>::from(tokio::join!(site.serve(&flags), site.serve(&flags)));
    let signed_in = |token| servers.each_ref().map(|server| server.client(token));
    let anonymous = servers.each_ref().map(Server::anonymous);
    let like = r#"mutation { likeArticle(id: "Article:1") { article { id } } }"#;
    let sign_in =
        r#"mutation { signIn(input: { handle: "ada", password: "a guess!" }) { token } }"#;
    let sign_up = r#"mutation {
        signUp(input: { handle: "cleo", name: "Cleo", password: "a password" }) { token }
    }"#;

    assert_eq!(admitted(&signed_in(ADA), 14, TITLE).await, 7);
    assert_eq!(admitted(&signed_in(BEN), 6, like).await, 3);
    assert_eq!(admitted(&anonymous, 4, sign_in).await, 2);
    assert_eq!(admitted(&anonymous, 4, sign_up).await, 1);
    assert_eq!(admitted(&anonymous, 4, TITLE).await, 4, "other calls go on");
}

#[tokio::test]
async fn aliases_batches_and_sockets_buy_no_more_guesses() {
    let server = community().await.serve(&["--rate-limit=on", "--rate-sign-in=1"]).await;
    let guess = r#"signIn(input: { handle: "ada", password: "a guess!" }) { token }"#;
    let once = format!("mutation {{ {guess} }}");

    let twice = format!("mutation {{ a: {guess} b: {guess} }}");
    let aliased = server.anonymous().request(&twice, json!({})).await;
    let (_, batched) = send(post(&server, &json!([{ "query": once }]))).await;
    let over_socket = Socket::open(&server, None).await.run(&once).await;

    assert_eq!(code(&aliased), Some("UNAUTHENTICATED"));
    assert_eq!(aliased["errors"][1]["extensions"]["code"].as_str(), LIMITED);
    assert_eq!([code(&batched[0]), code(&over_socket)], [LIMITED; 2]);
}

#[tokio::test]
async fn a_batch_past_the_limit_is_refused_whole() {
    let server = community().await.serve(&["--rate-limit=on", "--rate-address=5"]).await;
    let batch = || post(&server, &vec![json!({ "query": TITLE }); 3].into());
    assert_eq!(send(batch()).await, (200, vec![tides(); 3].into()));

    let response = batch().send().await.unwrap();

    assert_eq!(response.status(), 429);
    assert!(response.headers().contains_key("retry-after"));
    let replies: Vec<serde_json::Value> = response.json().await.unwrap();
    assert_eq!(replies.iter().map(code).collect::<Vec<_>>(), [LIMITED; 3]);
}

#[tokio::test]
async fn limits_hold_without_redis() {
    let site = community().await;
    let link = Proxy::to(site.redis().url()).await;
    link.cut();

    for redis in ["off", &link.url()] {
        let server =
            site.serve(&["--rate-limit=on", "--rate-address=3", "--redis-url", redis]).await;
        assert_eq!(admitted(&[server.anonymous()], 6, TITLE).await, 3, "{redis}");
    }
}

#[tokio::test]
async fn a_refusal_says_how_long_to_wait_and_does_not_lengthen_it() {
    let server = community().await.serve(&["--rate-limit=on", "--rate-address=1"]).await;
    let call = || post(&server, &json!({ "query": TITLE }));
    let wait = async || {
        let response = call().send().await.unwrap();
        assert_eq!(response.status(), 429);
        let seconds: u64 = response.headers()["retry-after"].to_str().unwrap().parse().unwrap();
        let reply: serde_json::Value = response.json().await.unwrap();
        let extensions = json!({ "code": "RATE_LIMITED", "retryAfter": seconds });
        assert_eq!(reply["errors"][0]["extensions"], extensions);
        seconds
    };
    assert_eq!(send(call()).await, (200, tides()));

    let first = wait().await;

    assert!((1..=60).contains(&first));
    eventually("the wait shrinks under constant calls", || async { wait().await < first - 1 })
        .await;
}

#[tokio::test]
async fn only_a_trusted_proxy_can_name_the_caller() {
    let site = community().await.with_env("FRESHET_RATE_ADDRESS", "1");
    let (exposed, proxied) = tokio::join!(
        site.serve(&["--rate-limit=on"]),
        site.serve(&["--rate-limit=on", "--trusted-proxy=127.0.0.1"]),
    );

    for (server, forwarded_for, status) in [
        (&exposed, "192.0.2.1", 200),
        (&exposed, "192.0.2.2", 429),
        (&proxied, "192.0.2.1", 200),
        (&proxied, "192.0.2.2", 200),
        (&proxied, "192.0.2.3, 192.0.2.1", 429),
        (&proxied, "2001:db8::1", 200),
        (&proxied, "2001:db8::2", 429),
    ] {
        let call =
            post(server, &json!({ "query": TITLE })).header("x-forwarded-for", forwarded_for);
        assert_eq!(send(call).await.0, status, "{forwarded_for}");
    }
}
