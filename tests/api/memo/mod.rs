//! The memo changes what an answer costs, and never one byte of it.

mod documents;
mod patches;

use freshet_testkit::Engine;
use rand::{RngExt, seq::IndexedRandom};
use serde_json::json;

use crate::{
    model::Community,
    support::{Caller, ask, seeded, serve, site},
};

#[tokio::test]
async fn random_documents_get_the_same_bytes_with_and_without_the_memo() {
    let site = site(Engine::Sqlite).await.with_env("FRESHET_MAX_COST", "100000000");
    let with = serve(&site, &["--memo", "on"]).await;
    let (without, mut community) =
        tokio::join!(serve(&site, &["--memo", "off"]), Community::found(&site, &with));
    for _ in 0..60 {
        community.step(&with).await;
    }
    let rng = &mut seeded();

    // A few documents are asked again and again, so that most answers find something kept.
    for _ in 0..12 {
        let documents = [(); 4].map(|()| documents::random(rng));
        for _ in 0..4 {
            let step = community.step([&with, &without].choose(rng).expect("an instance")).await;
            let tokens: Vec<_> = community.tokens().take(3).map(Some).chain([None]).collect();
            let callers =
                tokens.iter().map(|it| (Caller::new(&with, *it), Caller::new(&without, *it)));
            let callers: Vec<_> = callers.collect();
            for query in &documents {
                let variables =
                    json!({ "flag": rng.random::<bool>(), "size": rng.random_range(2..4) });
                let request = json!({ "query": query, "variables": variables });
                for (with, without) in &callers {
                    let (kept, fresh) = tokio::join!(with.bytes(&request), without.bytes(&request));
                    assert!(!fresh.contains(r#""errors""#), "{query}\n{fresh}");
                    assert_eq!(kept, fresh, "after {step}, with {variables}:\n{query}");
                }
            }
        }
    }
}

#[tokio::test]
async fn a_viewer_never_gets_what_was_kept_for_another() {
    let server = serve(&site(Engine::Sqlite).await, &[]).await;
    let (ada, ben) = (server.sign_up("ada").await, server.sign_up("ben").await);
    let write = r#"mutation {
        a: createArticle(input: { title: "Secret", body: "" }) { __typename }
        b: createArticle(input: { title: "Open", body: "", draft: false }) { __typename }
        bookmarkArticle(id: "Article:2") { __typename }
    }"#;
    ask(&ada, write).await;
    let callers = [(&ada, true), (&ben, false), (&server.anonymous(), false)];

    // Whoever asked first, and whoever asked last.
    for (client, is_ada) in callers.iter().chain(callers.iter().rev()) {
        let draft = ask(client, r#"{ article(id: "Article:1") { title } }"#).await;
        assert_eq!(draft["article"], json!(is_ada.then(|| json!({ "title": "Secret" }))));
        let nodes = ask(client, r#"{ nodes(ids: ["Article:1"]) { id } }"#).await;
        assert_eq!(nodes["nodes"][0].is_object(), *is_ada);
        let flags =
            ask(client, "{ articles { nodes { viewerHasBookmarked viewerCanEdit } } }").await;
        let expected = json!([{ "viewerHasBookmarked": is_ada, "viewerCanEdit": is_ada }]);
        assert_eq!(flags["articles"]["nodes"], expected);
        let own = ask(client, "{ viewer { drafts { nodes { title } } } }").await;
        assert_eq!(own.to_string().contains("Secret"), *is_ada);
    }
}
