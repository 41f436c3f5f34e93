//! A remembered response is compressed once, and its copy goes only to those whose bytes are the same.

use serde_json::{Value, json};

use crate::{equivalence::serve_forum, support::Served};

const VIEWERS: [Option<i64>; 4] = [None, Some(1), Some(2), Some(3)];

/// Author 1 likes the post.
async fn forum() -> Served {
    let served = serve_forum().await;
    for statement in [
        "INSERT INTO authors VALUES (1, 'Author number one'), (2, 'Author number two')",
        "INSERT INTO posts VALUES (1, 'Tides', 1, NULL, false)",
        "INSERT INTO details VALUES (1, 5, '')",
        "INSERT INTO likes VALUES (1, 1)",
    ] {
        served.write(statement).await;
    }
    served
}

/// What each of the viewers is told when they ask twice, and how many replies were compressed for all of that.
async fn round(served: &Served, encoding: &str, request: &Value) -> (Vec<Value>, usize) {
    let compressions = || served.counter("freshet_compressions_total");
    let (before, mut answers) = (compressions().await, Vec::new());
    for viewer in VIEWERS {
        let mut answer = served.ask_in(encoding, request, viewer).await;
        assert_eq!(served.ask_in(encoding, request, viewer).await, answer);
        answers.push(answer["data"]["it"].take());
    }
    (answers, compressions().await - before)
}

#[tokio::test(flavor = "multi_thread")]
async fn viewers_with_the_same_flags_share_a_copy_until_a_patch_changes_the_page() {
    let (served, request) =
        (forum().await, json!({ "query": "{ it: post(id: 1) { views isLiked } }" }));
    served.until_remembered(&request).await;
    let pages = |views, likes: [bool; 4]| {
        Vec::from(likes.map(|it| json!({ "views": views, "isLiked": it })))
    };

    for encoding in ["zstd", "gzip"] {
        assert_eq!(
            round(&served, encoding, &request).await,
            (pages(5, [false, true, false, false]), 2)
        );
    }

    served.write("INSERT INTO likes VALUES (2, 1)").await;
    served.write("UPDATE details SET body = 'in the row of the patch, and not shown'").await;
    assert_eq!(round(&served, "zstd", &request).await, (pages(5, [false, true, true, false]), 0));

    served.write("UPDATE details SET views = 6").await;
    assert_eq!(round(&served, "zstd", &request).await, (pages(6, [false, true, true, false]), 2));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_copy_of_a_private_response_goes_to_nobody_else() {
    let (served, request) = (forum().await, json!({ "query": "{ it: me { name } }" }));
    served.until_remembered(&request).await;

    let (answers, _) = round(&served, "zstd", &request).await;

    let name = |name| json!({ "name": name });
    assert_eq!(
        answers,
        [Value::Null, name("Author number one"), name("Author number two"), Value::Null]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reply_of_megabytes_arrives_whole() {
    let (served, request) = (forum().await, json!({ "query": "{ it: post(id: 1) { body } }" }));
    served.write("UPDATE details SET body = hex(randomblob(1000000))").await;
    let plain = served.ask(&request, None).await;

    assert_eq!(plain["data"]["it"]["body"].as_str().unwrap().len(), 2_000_000);
    for encoding in ["zstd", "gzip"] {
        assert!(served.ask_in(encoding, &request, None).await == plain, "{encoding}");
    }
}
