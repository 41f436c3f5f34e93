//! Every list, under random paging arguments, is what plain SQL says it is.

mod lists;
mod pager;

use freshet_testkit::{Client, Engine, on_every_database};
use rand::{Rng, RngExt, seq::IndexedRandom};
use serde_json::json;

use self::{
    lists::{AUTHOR, EARLY_FAN, LATE_FAN, LONG, PUBLISHED, scattered},
    pager::Pager,
};
use crate::support::{cached, code, seeded, serve, site, token};

const ROUNDS: usize = 4;
const PAGES_PER_ROUND: usize = 8;

on_every_database!(every_page_of_every_list_agrees_with_sql);

/// The first page of an even round finds the cache cold, and that of an odd round finds it changed.
async fn every_page_of_every_list_agrees_with_sql(engine: Engine) {
    let site = site(engine).await;
    lists::content().import(&site).await;
    let (server, db) = (serve(&site, &["--memo", "off"]).await, site.database().connect().await);
    let author = server.client(token(&site, AUTHOR).await);
    let early_fan = server.client(token(&site, EARLY_FAN).await);
    let late_fan = server.client(token(&site, LATE_FAN).await);
    let mut pagers: Vec<_> = lists::all().into_iter().map(Pager::new).collect();
    let rng = &mut seeded();

    for round in 0..ROUNDS {
        if round % 2 == 1 {
            disturb(rng, &author, [&early_fan, &late_fan]).await;
        } else if round > 0 {
            site.stdout(&["reset-cache"]).await;
            cached(&server).await;
        }
        for pager in &mut pagers {
            let client = if pager.list.viewer == EARLY_FAN { &early_fan } else { &late_fan };
            let positions = pager.list.positions(&db).await;
            for _ in 0..PAGES_PER_ROUND {
                pager.check_a_page(rng, client, &positions).await;
            }
        }
    }
}

/// Adds, moves and removes members of every list. Article 1 and comment 1 own lists, so they stay.
async fn disturb(rng: &mut impl Rng, author: &Client, fans @ [_, late_fan]: [&Client; 2]) {
    for _ in 0..3 {
        let fan = *fans.choose(rng).expect("a fan");
        let mut n = || rng.random_range(2..=LONG);
        let mut article = || format!(r#"id: "Article:{}""#, n());
        let mut changes = vec![
            (author, format!("unpublishArticle({})", article())),
            (author, format!("deleteArticle({})", article())),
            (author, format!("repostArticle({})", article())),
            (author, format!(r#"updateArticle(input: {{ {}, tags: ["t-7"] }})"#, article())),
            (fan, format!("likeArticle({})", article())),
            (late_fan, format!("unlikeArticle({})", article())),
            (late_fan, format!("unbookmarkArticle({})", article())),
        ];
        let comment = r#"articleId: "Article:1", body: "More.""#;
        let publish =
            |id, at| format!(r#"publishArticle(id: "Article:{id}", at: "{}")"#, scattered(at));
        changes.extend([
            (author, publish(n(), n())),
            (late_fan, publish(PUBLISHED + n(), n())),
            (author, format!(r#"deleteComment(id: "Comment:{}")"#, n())),
            (author, format!(r#"deleteComment(id: "Comment:{}")"#, LONG + n())),
            (fan, format!("addComment(input: {{ {comment} }})")),
            (fan, format!(r#"addComment(input: {{ {comment}, parentId: "Comment:1" }})"#)),
            (fan, r#"unlikeArticle(id: "Article:1")"#.to_owned()),
            (late_fan, format!(r#"unfollowUser(id: "User:{}")"#, 3 + n() % 5)),
            (fan, format!(r#"followUser(id: "User:{}")"#, 3 + n() % 5)),
        ]);
        for (client, change) in changes {
            let mutation = format!("mutation {{ {change} {{ __typename }} }}");
            let reply = client.request(&mutation, json!({})).await;
            // An earlier change may have taken its target away.
            assert!(matches!(code(&reply), None | Some("NOT_FOUND")), "{change}: {reply}");
        }
    }
}
