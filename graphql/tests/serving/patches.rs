//! A patch renews its own place in a kept response, and leaves no other field of its row behind.

use std::sync::Arc;

use freshet_cache::Rows;
use freshet_graphql::{Finder, Keyed, QUERY, Schema, Type};
use serde_json::json;

use crate::support::Served;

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
    let tables = [
        "CREATE TABLE texts (id BIGINT PRIMARY KEY, body TEXT NOT NULL)",
        "INSERT INTO texts VALUES (1, '')",
    ];
    let served =
        Served::start(&tables, |catalog| (schema(catalog.rows("texts", [text::Column::Id])), ()))
            .await;
    let mut body = String::new();
    for selection in [
        "found { length body }",
        "found { body length }",
        "made { length body }",
        "made { body length }",
    ] {
        let request = json!({ "query": format!("{{ note: {selection} }}") });
        served.until_remembered(&request).await;

        body.push('x');
        served.write(&format!("UPDATE texts SET body = '{body}'")).await;

        let note = &served.ask(&request, None).await["data"]["note"];
        assert_eq!(note, &json!({ "length": body.len(), "body": body }), "{selection}");
    }
}
