//! Whoever follows `articleChanges` or takes webhooks ends with exactly the public articles.

use std::collections::BTreeMap;

use freshet_testkit::{Client, Engine, Site, eventually, on_every_database};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use sea_orm::{ConnectionTrait, Statement, TransactionTrait};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::{
    receiver::Receiver,
    support::{edit, fixture, import, mutate, publish, refusal, site},
};

on_every_database!(followers_end_with_the_public_articles_through_late_commits_and_kills);

/// Titles by id.
type Titles = BTreeMap<String, String>;

#[derive(Default)]
struct Follower {
    cursor: Value,
    titles: Titles,
}

impl Follower {
    /// Returns how many changes there were.
    async fn catch_up(&mut self, reader: &Client) -> usize {
        let query = "query($after: String) { articleChanges(after: $after, first: 3) {
            cursor hasMore changes { articleId article { title } }
        } }";
        let mut count = 0;
        loop {
            let page =
                reader.data(query, json!({ "after": self.cursor })).await["articleChanges"].take();
            for change in page["changes"].as_array().unwrap() {
                note(&mut self.titles, &change["articleId"], &change["article"]);
                count += 1;
            }
            self.cursor = page["cursor"].clone();
            if page["hasMore"] == false {
                return count;
            }
        }
    }
}

fn note(titles: &mut Titles, id: &Value, article: &Value) {
    let id = id.as_str().unwrap().to_owned();
    match article["title"].as_str() {
        Some(title) => titles.insert(id, title.to_owned()),
        None => titles.remove(&id),
    };
}

/// Asks about each article that a webhook names, once.
async fn take_webhooks(receiver: &mut Receiver, reader: &Client, titles: &mut Titles) {
    while let Some(delivery) = receiver.arrived() {
        let id = delivery.accept()["data"]["id"].take();
        let data = reader
            .data("query($id: ID!) { article(id: $id) { title } }", json!({ "id": id }))
            .await;
        note(titles, &id, &data["article"]);
    }
}

async fn public_titles(site: &Site) -> Titles {
    let db = site.database().connect().await;
    let sql = "SELECT id, title FROM articles WHERE published_at IS NOT NULL";
    let rows =
        db.query_all_raw(Statement::from_string(db.get_database_backend(), sql)).await.unwrap();
    let rows = rows.iter().map(|row| row.try_get_many_by_index::<(i64, String)>().unwrap());
    rows.map(|(id, title)| (format!("Article:{id}"), title)).collect()
}

async fn followers_end_with_the_public_articles_through_late_commits_and_kills(engine: Engine) {
    let (site, mut receiver) = (site(engine).await, Receiver::start().await);
    let steady = site.serve(&[]).await;
    let mut sender = site.serve(&receiver.flags()).await;
    let (ada, reader) = (steady.sign_up("ada").await, steady.anonymous());
    let (mut follower, mut received) = (Follower::default(), Titles::new());
    let (outside, mut random) = (site.database().connect().await, ChaCha8Rng::seed_from_u64(1));
    publish(&ada, json!({})).await;

    for round in 0..60 {
        let (number, title) = (random.random_range(2..12), format!("Round {round}"));
        let id = format!(r#"id: "Article:{number}""#);
        let attempt = async |field: String| {
            ada.request(&format!("mutation {{ {field} {{ __typename }} }}"), json!({})).await
        };
        let by_hand =
            |change: &str| site.database().execute(format!("{change} WHERE id = {number}"));
        match if round < 8 { 0 } else { random.random_range(0..9) } {
            0 => {
                _ = publish(&ada, json!({ "title": title, "draft": random.random_bool(0.3) })).await
            }
            1 => {
                _ = attempt(format!(r#"updateArticle(input: {{ {id}, title: "{title}" }})"#)).await
            }
            2 => _ = attempt(format!("unpublishArticle({id})")).await,
            3 => _ = attempt(format!("publishArticle({id})")).await,
            4 => _ = attempt(format!("deleteArticle({id})")).await,
            5 => by_hand(&format!("UPDATE articles SET title = '{title}'")).await,
            6 => by_hand("UPDATE articles SET published_at = NULL, scheduled_at = 1").await,
            7 => {
                let late = outside.begin().await.unwrap();
                late.execute_unprepared(&format!(
                    "UPDATE articles SET title = '{title}' WHERE id = 1"
                ))
                .await
                .unwrap();
                // SQLite has one writer at a time, so no commit there is late.
                if engine != Engine::Sqlite {
                    publish(&ada, json!({ "title": "Overtaking" })).await;
                }
                follower.catch_up(&reader).await;
                late.commit().await.unwrap();
            }
            _ => {
                sender.kill();
                sender = site.launch(&receiver.flags()).await;
            }
        }
        follower.catch_up(&reader).await;
        take_webhooks(&mut receiver, &reader, &mut received).await;
    }

    let state = Mutex::new((follower, receiver, received));
    eventually("both have exactly the public articles", || async {
        let (follower, receiver, received) = &mut *state.lock().await;
        follower.catch_up(&reader).await;
        take_webhooks(receiver, &reader, received).await;
        let public = public_titles(&site).await;
        public.len() > 3 && follower.titles == public && *received == public
    })
    .await;
}

#[tokio::test]
async fn counts_and_drafts_are_no_change_and_an_edit_shows_at_once() {
    let server = site(Engine::Sqlite).await.serve(&[]).await;
    let (ada, reader, mut follower) =
        (server.sign_up("ada").await, server.anonymous(), Follower::default());
    let (kept, gone) = (publish(&ada, json!({})).await, publish(&ada, json!({})).await);
    mutate(&ada, &format!(r#"deleteArticle(id: "{gone}")"#)).await;
    assert_eq!(follower.catch_up(&reader).await, 1);

    mutate(&ada, &format!(r#"likeArticle(id: "{kept}")"#)).await;
    publish(&ada, json!({ "draft": true })).await;
    assert_eq!(follower.catch_up(&reader).await, 0);

    edit(&ada, &kept, json!({ "tags": ["sea"] })).await;
    assert_eq!(follower.catch_up(&reader).await, 1);
    let reply = reader.request(r#"{ articleChanges(after: "x") { cursor } }"#, json!({})).await;
    assert_eq!(refusal(&reply), ["BAD_USER_INPUT", "after"]);
}

#[tokio::test]
async fn an_import_sends_one_webhook() {
    let (site, mut receiver) = (site(Engine::Sqlite).await, Receiver::start().await);
    let server = site.serve(&receiver.flags()).await;

    import(&site, "wordpress", &fixture("wordpress.xml")).await;

    assert_eq!(receiver.next().await.accept()["type"], "articles.imported");
    let id = publish(&server.sign_up("zoe").await, json!({})).await;
    assert_eq!(receiver.next().await.accept()["data"]["id"], id);
}
