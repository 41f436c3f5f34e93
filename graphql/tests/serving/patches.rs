//! A patch renews its own place in a kept response, and leaves no other field of its row behind.

use std::sync::Arc;

use freshet_cache::{Cache, Catalog, Options, Redis, Rows};
use freshet_graphql::{Finder, Keyed, QUERY, Schema, Server, Settings, Type};
use freshet_testkit::{Database, Engine, eventually};
use serde_json::{Value, json};
use tokio::net::TcpListener;

mod text {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, Default, DeriveEntityModel, serde::Serialize, serde::Deserialize)]
    #[sea_orm(table_name = "texts")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: i64,
        pub body: String,
    }

    #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
    pub enum Relation {}

    impl ActiveModelBehavior for ActiveModel {}
}

/// It has no row of its own, so only its fields read its text.
struct Note(i64);

impl Keyed for Note {
    type Key = i64;

    fn key(&self) -> i64 {
        self.0
    }
}

const NOTE: Type<Note> = Type::named("Note");

fn schema(texts: Rows<i64, text::Model>) -> Schema<()> {
    let notes = &Finder::new(NOTE, async |_, ids: Arc<[i64]>| {
        Ok(ids.iter().map(|id| Some(Arc::new(Note(*id)))).collect())
    });
    let mut schema = Schema::builder();
    let mut note = schema.define(NOTE, "");
    note.field("body", "").long().leaf_of(texts, |it| &it.body);
    note.field("length", "").computed_from(texts, |it| it.body.len());

    let mut query = schema.extend(QUERY);
    query.field("found", "").reference(notes, |_| 1);
    query.field("made", "").child(NOTE, |_| Arc::new(Note(1)));
    schema.finish().unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_field_stays_fresh_beside_a_patch_of_its_row() {
    let (database, redis) =
        tokio::join!(Database::start(Engine::Sqlite), freshet_testkit::Redis::start());
    database.execute("CREATE TABLE texts (id BIGINT PRIMARY KEY, body TEXT NOT NULL)").await;
    database.execute("INSERT INTO texts VALUES (1, '')").await;
    let (db, mut catalog) = (database.connect().await, Catalog::new("notes"));
    let texts = catalog.rows("texts", [text::Column::Id]);
    catalog.install(&db).await.unwrap();
    let options = Options::default().redis(Redis::open(&redis.url()).unwrap());
    let cache = Cache::connect(&catalog, db, options).await.unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let server = Server::new(schema(texts), (), cache.clone(), Settings::default());
    tokio::spawn(server.serve(listener, std::future::pending()));

    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let memo_hits = async || {
        let page = client.get(format!("{origin}/metrics")).send().await.unwrap().text().await;
        page.unwrap().lines().find(|it| it.contains(r#"outcome="memo""#)).map(str::to_owned)
    };
    let mut body = String::new();
    for selection in [
        "found { length body }",
        "found { body length }",
        "made { length body }",
        "made { body length }",
    ] {
        let ask = async || {
            let query = json!({ "query": format!("{{ note: {selection} }}") });
            let response = client.post(format!("{origin}/graphql")).json(&query).send().await;
            response.unwrap().json::<Value>().await.unwrap()["data"]["note"].take()
        };
        let before = memo_hits().await;
        eventually("the response is remembered", || async {
            ask().await;
            memo_hits().await != before
        })
        .await;

        body.push('x');
        database.execute(format!("UPDATE texts SET body = '{body}'")).await;
        cache.settle().await;

        assert_eq!(ask().await, json!({ "length": body.len(), "body": body }), "{selection}");
    }
}
