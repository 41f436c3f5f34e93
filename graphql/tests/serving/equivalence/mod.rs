//! Whatever the planner rewrites, the memo keeps, a patch renews or a hole leaves open, the answer is the
//! one that plain execution gives.
//!
//! A small `forum` is `served` by this crate from a database, and by async-graphql's own `plain` executor from
//! memory. Both are asked the same random `documents`, by several viewers and in each encoding,
//! between random writes.

mod documents;
mod forum;
mod plain;
mod served;

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

use documents::Document;
use forum::{AUTHORS, Forum};
pub use served::serve_forum;

use crate::support::ENCODINGS;

const ROUNDS: usize = 12;
/// Few, so that each is asked again while the memo still has it.
const DOCUMENTS_A_ROUND: usize = 5;
const WRITES_A_ROUND: usize = 8;
const REQUESTS_A_WRITE: usize = 12;

async fn compare(seed: u64) {
    let random = &mut StdRng::seed_from_u64(seed);
    let (served, mut forum) = (serve_forum().await, Forum::default());
    for statement in forum.populate(random) {
        served.write(&statement).await;
    }
    served.until_remembered(&json!({ "query": "{ post(id: 1) { id } }" })).await;

    for _ in 0..ROUNDS {
        let documents = Vec::from_iter((0..DOCUMENTS_A_ROUND).map(|_| Document::random(random)));
        for _ in 0..WRITES_A_ROUND {
            let statement = forum.change(random);
            served.write(&statement).await;
            for _ in 0..REQUESTS_A_WRITE {
                let request = documents.choose(random).unwrap().request(random);
                let viewer = random.random_bool(0.7).then(|| random.random_range(AUTHORS));

                let expected = plain::ask(&forum, &request, viewer).await;
                let answer =
                    served.ask_in(ENCODINGS.choose(random).unwrap(), &request, viewer).await;
                assert_eq!(answer, expected, "viewer {viewer:?}, after `{statement}`: {request}");
            }
        }
    }

    // Or the comparison would say nothing of the memo, or of patches and holes, which only it uses.
    let (hits, requests) = (served.memo_hits().await, ROUNDS * WRITES_A_ROUND * REQUESTS_A_WRITE);
    assert!(hits * 10 > requests, "only {hits} of {requests} answers were remembered");
}

#[tokio::test(flavor = "multi_thread")]
async fn every_answer_is_that_of_plain_execution() {
    for seed in 1..=2 {
        compare(seed).await;
    }
}
