//! The bounds on what a query may ask, and on what it may cost the database and Redis.

use freshet_testkit::{Engine, eventually, on_every_database};
use futures_util::future::join_all;
use serde_json::json;

use super::{refusal, traced, tracker, warm};
use crate::{
    support::{code, numbered},
    tables::{Application, ask},
};

on_every_database!(the_database_gives_up_on_a_slow_query_and_others_go_on);

#[tokio::test]
async fn what_is_past_a_limit_is_refused_by_name() {
    let application = tracker(Engine::Sqlite).await;
    let server = application.site.serve(&[]).await;
    let nested =
        |levels: usize| format!("{}{{}}{}", "{ _not: ".repeat(levels - 1), " }".repeat(levels - 1));
    let among =
        |count| format!("{{ rowId: {{ _in: [{}] }} }}", numbered(count, |it| it.to_string()));
    let any_of =
        |count, test: &str| format!("{{ _or: [{}] }}", numbered(count, |_| test.to_owned()));
    let count_of = |filter: &str| format!("{{ issues(where: {filter}) {{ totalCount }} }}");

    for (within, past, words) in [
        (nested(16), nested(17), "16 levels"),
        (among(1000), among(1001), "1000 values in one list"),
        (any_of(2, &among(1000)), any_of(3, &among(1000)), "2000 values in all its lists"),
        (
            any_of(100, "{ priority: { _eq: 1 } }"),
            any_of(101, "{ priority: { _eq: 1 } }"),
            "200 tests",
        ),
        (
            any_of(20, "{ labels: { _some: {} } }"),
            any_of(21, "{ labels: { _some: {} } }"),
            "20 relations",
        ),
    ] {
        ask(&server, &count_of(&within)).await;
        assert_eq!(
            refusal(&server, &count_of(&past)).await,
            format!("QUERY_TOO_COMPLEX: a `where` may have at most {words}")
        );
    }

    let page =
        ask(&server, "{ issues(orderBy: PRIORITY_ASC, first: 1) { pageInfo { endCursor } } }")
            .await;
    let cursor = &page["issues"]["pageInfo"]["endCursor"];
    ask(&server, &format!("{{ issues(orderBy: PRIORITY_ASC, after: {cursor}, where: {{ rowId: {{ _gt: 9 }} }}) {{ totalCount }} }}")).await;
    let under_each = format!(
        "{{ issues(first: 100) {{ nodes {{ labels(where: {}) {{ totalCount }} }} }} }}",
        among(1000)
    );
    for (query, words) in [
        (
            format!("{{ issues(orderBy: PRIORITY_DESC, after: {cursor}) {{ totalCount }} }}"),
            "`after` is not a cursor of this list",
        ),
        (
            format!(
                "{{ issues(thenBy: [PRIORITY_ASC, TITLE_ASC], before: {cursor}) {{ nodes {{ id }} }} }}"
            ),
            "`before` is not a cursor",
        ),
        (
            format!("{{ issues(thenBy: [{}]) {{ totalCount }} }}", "TITLE_ASC ".repeat(9)),
            "at most 8 orders",
        ),
        (
            "{ issues { groups(by: [ROW_ID]) { count } } }".to_owned(),
            "BAD_USER_INPUT: `by` makes more than 1,000 groups",
        ),
        ("{ issues { groups(by: []) { count } } }".to_owned(), "`by` needs a column"),
        (under_each, "QUERY_TOO_COMPLEX"),
    ] {
        let refusal = refusal(&server, &query).await;
        assert!(refusal.contains(words), "expected `{words}`, got: {refusal}");
    }
}

/// The view has 729,000,000 rows, so no machine gets through it in time.
async fn the_database_gives_up_on_a_slow_query_and_others_go_on(engine: Engine) {
    let rows = numbered(900, |id| format!("({id}),"));
    let script = format!(
        "CREATE TABLE dot (id INT PRIMARY KEY); INSERT INTO dot VALUES {};
         CREATE VIEW solid AS SELECT CAST(a.id + b.id + c.id AS DECIMAL(10, 0)) AS id FROM dot a, dot b, dot c",
        rows.trim_end_matches(',')
    );
    let application = Application::with(engine, &script).await;
    application.edit("# key =", "key =");
    let server = application.serve_cached(&["--statement-timeout=4", "--sql-concurrency=4"]).await;
    let slow =
        |least| format!("{{ solids(where: {{ rowId: {{ _gt: {least} }} }}) {{ totalCount }} }}");
    let client = server.anonymous();

    let flood = join_all((0..8).map(|least| {
        let (client, query) = (&client, slow(least));
        async move { client.request(&query, json!({})).await }
    }));
    let others = async {
        let mut answers = Vec::new();
        for id in 0..20 {
            let query = format!(
                "{{ dot(rowId: {id}) {{ rowId }} dots(where: {{ rowId: {{ _eq: {id} }} }}) {{ totalCount }} }}"
            );
            answers.push(ask(&server, &query).await["dots"]["totalCount"].take());
        }
        answers
    };
    let (replies, answers) = tokio::join!(flood, others);

    assert_eq!(answers, vec![json!(1); 20]);
    let codes = Vec::from_iter(replies.iter().map(|it| code(it).unwrap()));
    // They run one at a time, for two seconds each, and wait five at most.
    let gave_up = codes.iter().filter(|it| **it == "QUERY_TOO_COMPLEX").count();
    assert!((1..=3).contains(&gave_up) && codes.contains(&"UNAVAILABLE"), "{codes:?}");
    assert!(
        replies.iter().any(|it| it["errors"][0]["message"]
            .to_string()
            .contains("took the database too long"))
    );
    let running = application.spelling([
        "dot WHERE id < 0",
        "pg_stat_activity WHERE state = 'active' AND datname = current_database() AND query ~ 'soli[d]'",
        "information_schema.processlist WHERE db = DATABASE() AND info REGEXP 'soli[d]'",
    ]);
    eventually("the database is at rest", || async {
        application.number("COUNT(*)", running).await == 0
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn what_redis_holds_of_a_query_is_checked_and_expires() {
    let application = tracker(Engine::Postgres).await;
    let server = application.serve_cached(&["--memo=off"]).await;
    let query = "{ issues(where: { projectId: { _eq: 1 }, priority: { _gt: 1 } }, first: 3) { pageInfo { endCursor } } }";
    let for_keys = async |pattern: &str, script: &str| {
        let script = format!(
            "local all = {{}} for at, key in ipairs(redis.call('KEYS', ARGV[1])) do all[at] = {script} end return all"
        );
        application.site.redis().command::<Vec<i64>>(&["EVAL", &script, "0", pattern]).await
    };
    let (expected, _) = traced(&server, query).await;

    for (pattern, damage) in [
        ("*.selected:*", "#redis.call('ZPOPMAX', key)"),
        ("*.selected:*", "redis.call('ZADD', key, 0, 'zzz')"),
        ("*.selected:*", "#redis.call('SET', key, 'text')"),
        ("*.versions.*", "redis.call('DEL', key)"),
        ("*.versions.*", "#redis.call('SET', key, 'text')"),
    ] {
        warm(&server, query).await;
        assert!(
            matches!(for_keys(pattern, "redis.call('TTL', key)").await[..], [seconds] if seconds > 0),
            "{pattern}"
        );
        for_keys(pattern, damage).await;
        // For a moment, readers still share the query that has just run.
        eventually("it is selected again", || async {
            let (data, trace) = traced(&server, query).await;
            assert_eq!(data, expected, "after {damage}");
            trace["statements"] == 1
        })
        .await;
    }
}
