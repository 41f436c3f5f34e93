//! What becomes of objects that vanish, and of resolvers that break their contract.

use std::sync::Arc;

use freshet_graphql::{Code, Error, Finder, QUERY, Scalar, Schema, Shape, Shared, Type};
use serde_json::{Value, json};

use crate::support::Served;

const NUMBER: Type<i32> = Type::named("Number");

/// The odd numbers have been deleted.
fn schema() -> Schema<()> {
    let even = &Finder::new(NUMBER, async |_, keys: Arc<[i32]>| {
        Ok(keys.iter().map(|key| (key % 2 == 0).then(|| Arc::new(*key))).collect())
    });
    let mut schema = Schema::builder();
    let mut number = schema.define(NUMBER, "");
    number.field("value", "").leaf(|it| it);
    number.field("half", "").reference(even, |it| it / 2);
    number.field("maybeHalf", "").optional(even, |it| Some(it / 2));
    number
        .field("neededHalf", "")
        .if_gone(Error::new(Code::NotFound, "no half"))
        .reference(even, |it| it / 2);
    number
        .field("siblings", "")
        .resolve_all(Scalar::new(), async |_: Shared<()>, all, ()| Ok(vec![all.len(); all.len()]));
    number
        .field("tooFew", "")
        .nullable()
        .resolve_all(Scalar::new(), async |_: Shared<()>, _, ()| Ok(vec![0]));

    let mut query = schema.extend(QUERY);
    query.field("all", "").child(NUMBER.list(), |_| [4, 6, 8].map(Arc::new).into());
    query.field("six", "").child(NUMBER.nullable(), |_| Some(6.into()));
    schema.finish().unwrap()
}

/// The data, and each error's path and message.
async fn ask(query: &str) -> (Value, Vec<String>) {
    let served = Served::start(&[], |_| (schema(), ())).await;
    let mut reply = served.ask(&json!({ "query": query }), None).await;
    let errors = reply["errors"].as_array().into_iter().flatten();
    let errors = errors.map(|it| format!("{} {}", it["path"], it["message"])).collect();
    (reply["data"].take(), errors)
}

#[tokio::test]
async fn an_object_whose_reference_is_gone_is_gone_too() {
    let (data, errors) = ask("{ all { value half { __typename } } six { half { value } } }").await;

    let kept = |value| json!({ "value": value, "half": { "__typename": "Number" } });
    assert_eq!((data, errors), (json!({ "all": [kept(4), kept(8)], "six": null }), vec![]));
}

#[tokio::test]
async fn a_field_can_choose_null_or_an_error_instead() {
    let (data, errors) =
        ask("{ a: six { maybeHalf { value } } b: six { neededHalf { value } } }").await;

    assert_eq!(data, json!({ "a": { "maybeHalf": null }, "b": null }));
    assert_eq!(errors, [r#"["b","neededHalf"] "no half""#]);
}

#[tokio::test]
async fn a_resolver_is_given_all_its_parents_and_owes_an_answer_for_each() {
    let (data, errors) = ask("{ all { siblings tooFew } }").await;

    assert_eq!(data, json!({ "all": vec![json!({ "siblings": 3, "tooFew": null }); 3] }));
    assert_eq!(errors.len(), 3);
    assert_eq!(errors[2], r#"["all",2,"tooFew"] "a resolver gave 1 answers, where 3 were due""#);
}
