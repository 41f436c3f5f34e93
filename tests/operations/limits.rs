//! Whatever is past a limit is refused, over both transports, and the next request is answered.

use freshet_testkit::{Engine, Proxy, Server, eventually};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::{net::TcpStream, time::timeout};

use crate::socket::{PROTOCOL, Socket};
use crate::support::{
    ADA, COMMUNITY, PATIENCE, TITLE, code, community, empty_site, numbered, post, send, site_with,
    tides,
};

const TOO_COMPLEX: Option<&str> = Some("QUERY_TOO_COMPLEX");
const HEAD: &str =
    "POST /graphql HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n";

/// Costs a million with pages of 100, and very little with pages of 1.
fn three_pages(first: &str) -> String {
    format!(
        "comments(first: {first}) {{ nodes {{ replies(first: {first}) {{ nodes {{
            replies(first: {first}) {{ nodes {{ id }} }}
        }} }} }} }}"
    )
}

fn costly_by_default() -> String {
    format!(r#"query($n: Int = 100) {{ article(id: "Article:1") {{ {} }} }}"#, three_pages("$n"))
}

/// Each document that is past a default limit, with words of its refusal.
fn excessive_documents() -> Vec<(String, &'static str)> {
    let chain = |length: usize, spreads: usize| {
        let link = |i| {
            format!("fragment F{i} on Query {{ {} }}", format!("...F{} ", i + 1).repeat(spreads))
        };
        format!(
            "{{ ...F0 }} {} fragment F{length} on Query {{ __typename }}",
            numbered(length, link)
        )
    };
    let pages = three_pages("100");
    let many_operations = numbered(100, |i| format!("query Q{i} {{ ...F }}"));
    let unknown = numbered(400, |i| format!("$v{i}"));
    let many_fragments = numbered(301, |i| format!("fragment F{i} on Query {{ __typename }}"));
    vec![
        (format!("{{ nodes(ids: {}{}) {{ id }} }}", "[".repeat(2000), "]".repeat(2000)), "levels"),
        ("{ a ".repeat(2000) + &"}".repeat(2000), "levels"),
        (format!("query($a: {}ID{}) {{ a }}", "[".repeat(2000), "]".repeat(2000)), "levels"),
        (chain(200, 1), "levels"),
        (chain(40, 2), "5000 fields"),
        (chain(40, 2).replace("{ ...F0 }", "{ __typename }"), "5000 fields"),
        (format!("{{ {} }}", "__typename ".repeat(5001)), "5000 fields"),
        (format!("{{ __typename {} }}", "@a ".repeat(20_000)), "30000 tokens"),
        (format!("{{ {} }}", numbered(501, |i| format!("a{i}: __typename"))), "500 aliases"),
        (format!("{{ ...F0 }} {many_fragments}"), "300 fragments"),
        (
            format!("{many_operations} fragment F on Query {{ nodes(ids: [{unknown}]) {{ id }} }}"),
            "values",
        ),
        (costly_by_default(), "costs"),
        (
            format!(
                r#"{{ a: articles(first: -2000000000) {{ nodes {{ id }} }} article(id: "Article:1") {{ {pages} }} }}"#
            ),
            "costs",
        ),
        (
            format!(
                r#"{{ node(id: "Article:1") {{ ...F }} }} fragment F on Article {{ {pages} }}"#
            ),
            "costs",
        ),
    ]
}

#[tokio::test]
async fn an_excessive_document_is_refused_over_both_transports() {
    let server = community().await.serve(&[]).await;
    let mut socket = Socket::open(&server, None).await;
    let deep = (0..100).fold(json!(1), |inner, _| json!([inner]));
    let cycle = "{ ...A } fragment A on Query { ...B } fragment B on Query { ...A }";
    let documents = excessive_documents().into_iter();
    let requests = documents.map(|(query, words)| (json!({ "query": query }), TOO_COMPLEX, words));
    let lookups = numbered(500, |i| format!("u{i}: user(handle: $text) {{ id }}"));
    let copies = format!("query($text: String) {{ {lookups} }}");
    let others = [
        (
            json!({ "query": copies, "variables": { "text": "a".repeat(100_000) } }),
            TOO_COMPLEX,
            "costs",
        ),
        (
            json!({ "query": format!("{{ {} }}", "a".repeat(700)) }),
            Some("BAD_USER_INPUT"),
            "unknown name",
        ),
        (json!({ "query": TITLE, "variables": { "a": deep } }), TOO_COMPLEX, "levels"),
        (json!({ "query": TITLE, "variables": { "a": vec![0; 40_000] } }), TOO_COMPLEX, "tokens"),
        (json!({ "query": cycle }), Some("BAD_USER_INPUT"), "spreads itself"),
    ];

    for (request, expected, words) in requests.chain(others) {
        let accept = "application/graphql-response+json";
        let (status, reply) = send(post(&server, &request).header("accept", accept)).await;
        assert_eq!((status, code(&reply)), (400, expected), "{words}: {reply}");
        assert!(reply.to_string().contains(words), "{words}: {reply}");
        assert_answers(&server).await;

        let refusal = json!({ "type": "error", "id": "1", "payload": reply["errors"] });
        assert_eq!(socket.ask("1", &request).await, refusal);
        assert_eq!(socket.run(TITLE).await, tides());
    }
}

#[tokio::test]
async fn ordinary_documents_are_far_from_the_limits() {
    let a_third = ["--max-cost=33000", "--max-fields=1600", "--max-depth=21", "--max-tokens=10000"];
    let server = community().await.serve(&a_third).await;
    let client = server.anonymous();

    let introspection = client.data(include_str!("introspection.graphql"), json!({})).await;
    let small_pages = client.data(&costly_by_default(), json!({ "n": 1 })).await;

    assert_eq!(introspection["__schema"]["queryType"]["name"], "Query");
    assert!(small_pages["article"].is_object());
}

#[tokio::test]
async fn a_large_body_is_refused_however_it_is_sent() {
    let server = community().await.serve(&["--max-body-bytes=1000"]).await;
    let padded = |length: usize| format!("{:length$}", json!({ "query": TITLE }).to_string());
    let chunked = |body: String| {
        let chunks = body
            .as_bytes()
            .chunks(100)
            .map(|chunk| format!("{:x}\r\n{}\r\n", chunk.len(), str::from_utf8(chunk).unwrap()));
        let chunks: String = chunks.collect();
        format!("{HEAD}connection: close\r\ntransfer-encoding: chunked\r\n\r\n{chunks}0\r\n\r\n")
    };

    let announced = exchange(&server, &format!("{HEAD}content-length: 50000000\r\n\r\n")).await;
    assert!(announced.starts_with("HTTP/1.1 413") && announced.contains("QUERY_TOO_COMPLEX"));
    assert!(exchange(&server, &chunked(padded(1001))).await.starts_with("HTTP/1.1 413"));
    assert!(exchange(&server, &chunked(padded(1000))).await.starts_with("HTTP/1.1 200"));
    let mut socket = Socket::open(&server, None).await;
    socket.send(padded(1001)).await;
    assert_eq!(socket.close_code().await, 1009);
    assert_answers(&server).await;
}

#[tokio::test]
async fn a_batch_is_bounded_in_length_and_shares_one_cost() {
    let server = community().await.serve(&["--max-cost=2500"]).await;
    let batch = |query: &str, length| Value::from(vec![json!({ "query": query }); length]);

    let (status, reply) = send(post(&server, &batch(TITLE, 51))).await;
    assert_eq!((status, code(&reply)), (413, TOO_COMPLEX));
    assert_eq!(send(post(&server, &batch(TITLE, 50))).await, (200, vec![tides(); 50].into()));

    let view = r#"mutation { recordView(id: "Article:1") { success } }"#;
    let (_, replies) = send(post(&server, &batch(view, 3))).await;
    assert_eq!([0, 1, 2].map(|index| code(&replies[index])), [None, None, TOO_COMPLEX]);
}

#[tokio::test]
async fn an_answer_cannot_be_inflated_with_aliases() {
    let server = community().await.serve(&["--max-answer-bytes=100000"]).await;
    let edit = r#"mutation($body: String!) {
        updateArticle(input: { id: "Article:1", body: $body }) { article { id } }
    }"#;
    server.client(ADA).data(edit, json!({ "body": "wave ".repeat(6000) })).await;
    let bodies = |count| numbered(count, |i| format!("b{i}: body"));
    let articles =
        |count| numbered(count, |i| format!(r#"a{i}: article(id: "Article:1") {{ bodyHtml }}"#));
    let repeats = format!("nodes(ids: {:?}) {{ ... on Article {{ body }} }}", ["Article:1"; 4]);
    let mut socket = Socket::open(&server, None).await;

    for fields in [format!(r#"article(id: "Article:1") {{ {} }}"#, bodies(4)), articles(4), repeats]
    {
        let query = format!("{{ {fields} }}");
        // The second time, its rows come from the process.
        for _ in 0..2 {
            assert_eq!(code(&server.anonymous().request(&query, json!({})).await), TOO_COMPLEX);
        }
        assert_eq!(code(&socket.run(&query).await), TOO_COMPLEX);
    }

    let within = server.anonymous().data(&format!("{{ {} }}", articles(2)), json!({})).await;
    assert!(within["a1"]["bodyHtml"].is_string());
}

#[tokio::test]
async fn the_memo_changes_no_verdict_on_an_answers_size() {
    let site = empty_site(Engine::Sqlite).await;
    site.stdout(&["seed", "--articles", "100"]).await;
    let server = site.serve(&["--max-answer-bytes=5000"]).await;

    for (field, expected) in [("excerpt", None), ("body", TOO_COMPLEX)] {
        let page = format!("{{ articles(first: 40) {{ nodes {{ {field} }} }} }}");
        let first = server.anonymous().request(&page, json!({})).await;
        assert_eq!(code(&first), expected);
        for _ in 0..2 {
            assert_eq!(server.anonymous().request(&page, json!({})).await, first);
        }
    }
    assert!(server.metric(r#"freshet_requests_total{outcome="memo"}"#).await > 0.0);
}

#[tokio::test]
async fn a_body_that_would_be_costly_to_render_is_shown_as_its_source() {
    let server = community().await.serve(&[]).await;
    let render = async |body: &str| {
        let query = "query($body: String!) { preview(body: $body) }";
        let data = server.client(ADA).data(query, json!({ "body": body })).await;
        data["preview"].as_str().unwrap().to_owned()
    };
    let long_link = format!(r#"<a href="https://example.com/{}">"#, "a".repeat(2000));

    for body in [
        "<div><!--</div>-->".repeat(200),
        "<li><dd>".repeat(200),
        format!("<p>{long_link}{}", "<p>copied".repeat(500)),
        format!("<div {}>", numbered(5000, |i| format!("a{i}"))),
        format!("<table>{}", "<br>misplaced".repeat(1000)),
    ] {
        assert!(render(&body).await.starts_with("<pre>&lt;"), "{body:.40}");
    }
    let table = |width, rows| {
        format!("{}\n{}\n{}", "|a".repeat(width), "|-".repeat(width), "|b\n".repeat(rows))
    };
    assert!(!render(&table(300, 300)).await.contains("<table>"));
    assert_eq!(render(&table(3, 300)).await.matches("<td>").count(), 900);
    assert!(render(&"<p>Unclosed, <b>and long</b> ".repeat(5000)).await.starts_with("<p>Unclosed"));
}

#[tokio::test]
async fn sockets_and_subscriptions_are_counted_and_given_back() {
    let server = community().await.serve(&["--max-sockets=2", "--max-subscriptions=2"]).await;
    let subscription = "subscription { articlePublished { id } }";
    let (mut first, second) =
        (Socket::open(&server, None).await, Socket::open(&server, None).await);

    assert_eq!(Socket::connect(&server, PROTOCOL).await.err(), Some(429));
    drop(second);
    let has_room = || async { Socket::connect(&server, PROTOCOL).await.is_ok() };
    eventually("the closed socket's place is free", has_room).await;

    first.subscribe("1", subscription).await;
    first.subscribe("2", subscription).await;
    let refusal = first.ask("3", &json!({ "query": subscription })).await;
    assert_eq!(refusal["payload"][0]["extensions"]["code"].as_str(), TOO_COMPLEX);
    first.send(json!({ "type": "complete", "id": "1" })).await;
    assert_eq!(first.run(TITLE).await, tides());
}

#[tokio::test]
async fn a_caller_who_stops_sending_is_cut_off() {
    let server = community().await.serve(&["--read-timeout=2"]).await;
    let half_a_body = format!("{HEAD}content-length: 100\r\n\r\n{{");
    let silent_socket = Socket::connect(&server, PROTOCOL).await.unwrap();

    let (head, body, close_code) = tokio::join!(
        exchange(&server, HEAD),
        exchange(&server, &half_a_body),
        silent_socket.close_code(),
    );

    assert_eq!(head, "");
    assert!(body.starts_with("HTTP/1.1 408"), "{body}");
    assert_eq!(close_code, 4408);
    assert_answers(&server).await;
}

#[tokio::test]
async fn a_silent_database_cannot_hold_an_answer_past_its_time() {
    let site = site_with(Engine::Postgres, COMMUNITY).await;
    let proxy = Proxy::to(site.database().url()).await;
    let server = site.serve(&["--database-url", &proxy.url(), "--answer-timeout=2"]).await;
    let edit =
        r#"mutation { updateArticle(input: { id: "Article:1", title: "Ebb" }) { __typename } }"#;

    // A status of 503 would invite a proxy to send the mutation again.
    for (needle, document, expected, may_have_committed) in [
        ("nobody_here", r#"{ user(handle: "nobody_here") { id } }"#, 503, Value::Null),
        ("Ebb", edit, 200, Value::Bool(true)),
    ] {
        let _held = proxy.hold_request(needle.as_bytes());
        let (status, reply) =
            send(post(&server, &json!({ "query": document })).bearer_auth(ADA)).await;
        assert_eq!((status, code(&reply)), (expected, Some("UNAVAILABLE")), "{reply}");
        assert_eq!(reply["errors"][0]["extensions"]["mayHaveCommitted"], may_have_committed);
    }

    let has_landed =
        || async { server.anonymous().data(TITLE, json!({})).await["article"]["title"] == "Ebb" };
    eventually("the released edit shows", has_landed).await;
}

async fn assert_answers(server: &Server) {
    assert_eq!(send(post(server, &json!({ "query": TITLE }))).await, (200, tides()));
}

/// Sends raw bytes, and returns all that comes back until the server hangs up.
async fn exchange(server: &Server, request: &str) -> String {
    let mut stream = TcpStream::connect(server.url().replace("http://", "")).await.unwrap();
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut response = String::new();
    timeout(PATIENCE, stream.read_to_string(&mut response)).await.expect("a hang-up").unwrap();
    response
}
