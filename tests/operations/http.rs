//! GraphQL over HTTP, and what browsers and proxies need around it.

use std::io::read_to_string;

use flate2::read::GzDecoder;
use reqwest::{Method, Response};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{ADA, BEN, TITLE, code, community, get, post, request, send, tides};

const GRAPHQL_RESPONSE: &str = "application/graphql-response+json";
const RETITLE: &str =
    r#"mutation { updateArticle(input: { id: "Article:1", title: "Ebb" }) { article { id } } }"#;

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name).map(|value| value.to_str().unwrap())
}

#[tokio::test]
async fn get_runs_queries_and_never_a_mutation() {
    let server = community().await.serve(&[]).await;
    let document = "query Read($id: ID) { article(id: $id) { title } } \
                    mutation Write { signOut { success } }";
    let call = |name| {
        let variables = r#"{"id":"Article:1"}"#;
        get(&server, &[("query", document), ("operationName", name), ("variables", variables)])
            .bearer_auth(ADA)
    };

    let refusal = call("Write").send().await.unwrap();

    assert_eq!((refusal.status().as_u16(), header(&refusal, "allow")), (405, Some("POST")));
    assert_eq!(send(call("Read")).await, (200, tides()));
}

#[tokio::test]
async fn a_bad_request_gets_the_status_that_its_media_type_names() {
    const JSON: &str = "application/json";
    let server = community().await.serve(&[]).await;
    let good = &json!({ "query": TITLE }).to_string()[..];
    let invalid = r#"{"query":"{ nothing }"}"#;

    for (content_type, accept, body, status, answered_as) in [
        (JSON, "*/*", good, 200, JSON),
        ("application/json; charset=UTF-8", GRAPHQL_RESPONSE, good, 200, GRAPHQL_RESPONSE),
        (
            JSON,
            "application/json;q=0.9, application/graphql-response+json",
            good,
            200,
            GRAPHQL_RESPONSE,
        ),
        (JSON, JSON, invalid, 200, JSON),
        (JSON, GRAPHQL_RESPONSE, invalid, 400, GRAPHQL_RESPONSE),
        (JSON, "text/html", good, 406, JSON),
        ("text/plain", JSON, good, 415, JSON),
        ("application/x-www-form-urlencoded", JSON, good, 415, JSON),
        ("application/json; charset=latin1", JSON, good, 415, JSON),
        (JSON, JSON, r#"{"query":"#, 400, JSON),
        (JSON, JSON, r#"{"query":7}"#, 400, JSON),
        (JSON, JSON, "", 400, JSON),
        (JSON, JSON, "{}", 400, JSON),
        (JSON, JSON, "[]", 400, JSON),
    ] {
        let call = request(&server, Method::POST, "/graphql").body(body.to_owned());
        let call = call.header("content-type", content_type).header("accept", accept);
        let response = call.send().await.unwrap();

        let case = format!("`{body}` as {content_type}, accepting {accept}");
        assert_eq!(response.status(), status, "{case}");
        assert_eq!(response.headers()["content-type"], format!("{answered_as}; charset=utf-8"));
        let is_answered = status == 200 && body == good;
        let expected = (!is_answered).then_some("BAD_USER_INPUT");
        assert_eq!(code(&response.json().await.unwrap()), expected, "{case}");
    }
}

#[tokio::test]
async fn typename_is_validated_like_any_other_field() {
    let server = community().await.serve(&[]).await;
    let client = server.anonymous();

    let conditional = "query($yes: Boolean = true) { __typename @include(if: $yes) }";
    assert_eq!(client.data(conditional, json!({})).await, json!({ "__typename": "Query" }));
    for rest in ["@include(if: $undefined)", "@unknown", "(first: 1)", "{ id }"] {
        let reply = client.request(&format!("{{ __typename {rest} }}"), json!({})).await;
        assert_eq!(code(&reply), Some("BAD_USER_INPUT"), "{rest}");
    }
}

#[tokio::test]
async fn a_persisted_query_is_learnt_only_under_its_own_hash() {
    let server = community().await.serve(&[]).await;
    let hash: String = Sha256::digest(TITLE).iter().map(|byte| format!("{byte:02x}")).collect();
    let extensions = json!({ "persistedQuery": { "version": 1, "sha256Hash": hash } });
    let by_hash = || send(get(&server, &[("extensions", &extensions.to_string())]));
    let teach = |query| send(post(&server, &json!({ "query": query, "extensions": extensions })));

    assert_eq!(teach("{ __typename }").await.0, 400);
    let (status, unknown) = by_hash().await;
    assert_eq!((status, code(&unknown)), (200, Some("PERSISTED_QUERY_NOT_FOUND")));
    assert_eq!(unknown["errors"][0]["message"], "PersistedQueryNotFound");

    assert_eq!(teach(TITLE).await, (200, tides()));
    assert_eq!(by_hash().await, (200, tides()));
}

#[tokio::test]
async fn a_batch_runs_in_order_and_goes_on_after_a_failure() {
    let server = community().await.serve(&[]).await;
    let batch = json!([{ "query": TITLE }, 7, { "query": RETITLE }, { "query": TITLE }]);

    let (status, replies) = send(post(&server, &batch).bearer_auth(ADA)).await;

    assert_eq!((status, &replies[0]), (200, &tides()));
    assert_eq!(code(&replies[1]), Some("BAD_USER_INPUT"));
    assert_eq!(replies[3]["data"]["article"]["title"], "Ebb");
}

#[tokio::test]
async fn an_answer_is_compressed_on_request() {
    let server = community().await.serve(&[]).await;
    let call = post(&server, &json!({ "query": TITLE })).header("accept-encoding", "gzip");

    let response = call.send().await.unwrap();

    assert_eq!(header(&response, "content-encoding"), Some("gzip"));
    let text = read_to_string(GzDecoder::new(&response.bytes().await.unwrap()[..])).unwrap();
    assert_eq!(text.parse::<Value>().unwrap(), tides());
}

#[tokio::test]
async fn only_the_listed_origins_may_call_from_a_browser() {
    const ALLOWED: &str = "access-control-allow-origin";
    const SITE: &str = "https://site.example";
    let site = community().await;
    let (closed, open) = tokio::join!(
        site.serve(&[]),
        site.serve(&["--cors-origin=https://other.example,https://site.example/"]),
    );

    for (server, origin, allowed) in
        [(&open, SITE, Some(SITE)), (&open, "https://evil.example", None), (&closed, SITE, None)]
    {
        let preflight = request(server, Method::OPTIONS, "/graphql")
            .header("origin", origin)
            .header("access-control-request-method", "POST")
            .header("access-control-request-headers", "authorization");
        let preflight = preflight.send().await.unwrap();
        let call = get(server, &[("query", TITLE)]).header("origin", origin).send().await.unwrap();

        assert_eq!([header(&preflight, ALLOWED), header(&call, ALLOWED)], [allowed; 2]);
        assert_eq!(header(&call, "access-control-allow-credentials"), None);
        if allowed.is_some() {
            assert_eq!(header(&preflight, "access-control-allow-headers"), Some("authorization"));
        }
    }
}

#[tokio::test]
async fn a_browser_may_reuse_only_its_own_current_answer() {
    let server = community().await.serve(&[]).await;
    let query = r#"{ article(id: "Article:1") { title viewerHasLiked } }"#;
    let fetch = async |token, known: &str| {
        let call = get(&server, &[("query", query)]).bearer_auth(token);
        call.header("if-none-match", known).send().await.unwrap()
    };
    let first = fetch(BEN, "\"other\"").await;
    let tag = header(&first, "etag").unwrap();
    assert_eq!(header(&first, "cache-control"), Some("private, no-cache"));
    assert!(header(&first, "vary").unwrap().contains("authorization"));

    let unchanged = fetch(BEN, tag).await;
    assert_eq!((unchanged.status().as_u16(), header(&unchanged, "etag")), (304, Some(tag)));
    assert_eq!(fetch(ADA, tag).await.status(), 200, "Ada has not liked it");

    let edit = post(&server, &json!({ "query": RETITLE })).bearer_auth(ADA).send().await.unwrap();
    assert_eq!(header(&edit, "cache-control"), Some("no-store"));
    assert_eq!(fetch(BEN, tag).await.status(), 200);
    assert_eq!(header(&fetch("fr_revoked", tag).await, "cache-control"), Some("no-store"));
}

#[tokio::test]
async fn the_trace_is_given_on_request_and_by_default_only_locally() {
    let site = community().await;

    for (flags, is_traced) in [
        (&[][..], true),
        (&["--cache-trace=off"], false),
        (&["--trusted-proxy=192.0.2.0/24"], false),
        (&["--trusted-proxy=192.0.2.0/24", "--cache-trace"], true),
    ] {
        let server = site.serve(flags).await;
        let call = || post(&server, &json!({ "query": TITLE }));

        let (_, reply) = send(call().header("x-freshet-trace", "1")).await;

        assert_eq!(reply["extensions"]["cache"]["loads"].is_array(), is_traced, "{flags:?}");
        assert_eq!(send(call()).await, (200, tides()));
    }
}

#[tokio::test]
async fn a_proxy_that_nobody_has_declared_passes_on_no_trace() {
    let server = community().await.serve(&[]).await;
    let call = || post(&server, &json!({ "query": TITLE })).header("x-freshet-trace", "1");

    for proxied in [
        call().header("x-forwarded-for", "192.0.2.1"),
        call().header("host", "example.com"),
        call().version(reqwest::Version::HTTP_10),
    ] {
        assert_eq!(send(proxied).await, (200, tides()));
    }
}

#[tokio::test]
async fn an_offer_of_another_protocol_is_ignored() {
    let server = community().await.serve(&[]).await;

    for request in [get(&server, &[("query", TITLE)]), post(&server, &json!({ "query": TITLE }))] {
        let offer = request
            .header("connection", "Upgrade, HTTP2-Settings")
            .header("upgrade", "h2c")
            .header("http2-settings", "AAMAAABkAAQCAAAAAAIAAAAA");
        assert_eq!(send(offer).await, (200, tides()));
    }
}

#[tokio::test]
async fn an_unknown_persisted_query_has_the_status_of_its_media_type() {
    let server = community().await.serve(&[]).await;
    let persisted = json!({ "version": 1, "sha256Hash": "0".repeat(64) });
    let request = json!({ "extensions": { "persistedQuery": persisted } });

    for (accept, expected) in
        [("application/json", 200), ("application/graphql-response+json", 404)]
    {
        let (status, reply) = send(post(&server, &request).header("accept", accept)).await;
        assert_eq!((status, code(&reply)), (expected, Some("PERSISTED_QUERY_NOT_FOUND")));
    }
}
