//! A row that is filled with another is stored under a token of its own.

use freshet_cache::{Catalog, Error, Rows};
use freshet_testkit::{Engine, on_every_database};
use sea_orm::DerivePartialModel;
use serde::{Deserialize, Serialize};

use crate::support::{
    blog::{Blog, post},
    site::{Instance, Layers},
    tap::ROWS,
};

on_every_database!(one_statement_fills_both, a_wider_row_carries_one_that_is_asked_for_with_it);

#[derive(DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "post::Entity")]
struct Title {
    id: i64,
    title: String,
}

#[derive(DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "post::Entity")]
struct Score {
    id: i64,
    score: i64,
}

#[derive(DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "post::Entity")]
struct TitleAndScore {
    id: i64,
    title: String,
    score: i64,
}

#[derive(DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "post::Entity")]
struct Misnamed {
    #[sea_orm(from_col = "score")]
    title: i64,
}

async fn start(engine: Engine) -> (Blog, Instance, Rows<i64, Title>, Rows<i64, Score>) {
    let (blog, mut catalog) = (Blog::install(engine).await, Catalog::new("blog"));
    let titles = catalog.rows("titles", [post::Column::Id]);
    let scores = catalog.rows("scores", [post::Column::Id]);
    catalog.fill_together(titles, scores);
    Box::pin(catalog.install(&blog.db)).await.unwrap();
    let app = blog.instance(&catalog, Layers::RedisOnly).await;
    (blog, app, titles, scores)
}

async fn one_statement_fills_both(engine: Engine) {
    let (_blog, app, titles, scores) = start(engine).await;
    let (loader, before) = (app.cached_loader().await, app.sql.reads());

    let titles = loader.load_many(titles, &[2, 9, 1]).await.unwrap();
    let scores = loader.load_many(scores, &[1, 2, 9]).await.unwrap();

    let ids: Vec<_> = titles.iter().map(|it| Some(it.as_ref()?.id)).collect();
    let scores: Vec<_> = scores.iter().map(|it| Some(it.as_ref()?.score)).collect();
    assert_eq!((ids, scores), (vec![Some(2), None, Some(1)], vec![Some(10), Some(20), None]));
    assert_eq!(app.sql.reads() - before, 1);
}

async fn a_wider_row_carries_one_that_is_asked_for_with_it(engine: Engine) {
    let (blog, mut catalog) = (Blog::install(engine).await, Catalog::new("blog"));
    let posts = catalog.rows::<i64, TitleAndScore>("posts", [post::Column::Id]);
    let scores = catalog.rows::<i64, Score>("scores", [post::Column::Id]);
    Box::pin(catalog.install(&blog.db)).await.unwrap();
    let app = blog.instance(&catalog, Layers::RedisOnly).await;
    let (loader, before) = (app.cached_loader().await, app.sql.reads());

    let (post, score) = tokio::join!(loader.load(posts, &2), loader.load(scores, &2));

    assert_eq!((&*post.unwrap().unwrap().title, score.unwrap().unwrap().score), ("old", 20));
    assert_eq!(app.sql.reads() - before, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_reader_does_not_put_the_old_companion_back() {
    let (blog, app, titles, scores) = start(Engine::Sqlite).await;
    let (loader, hold) = (app.cached_loader().await, app.sql.hold_after(ROWS));
    let slow = tokio::spawn(async move { loader.load(titles, &1).await.unwrap() });
    let hold = hold.reached().await;

    blog.edit("score = 25").await;
    app.cache.settle().await;
    blog.swept().await;
    hold.release();

    assert_eq!(slow.await.unwrap().unwrap().title, "old");
    let score = app.warm(async |loader| loader.load(scores, &1).await.unwrap().unwrap().score);
    assert_eq!(score.await, 25);
}

#[tokio::test(flavor = "multi_thread")]
async fn two_values_under_one_name_are_refused() {
    let (blog, mut catalog) = (Blog::install(Engine::Sqlite).await, Catalog::new("blog"));
    let titles = catalog.rows::<i64, Title>("titles", [post::Column::Id]);
    let misnamed = catalog.rows::<i64, Misnamed>("misnamed", [post::Column::Id]);
    catalog.fill_together(titles, misnamed);

    let refusal = Box::pin(catalog.install(&blog.db)).await;

    assert!(matches!(refusal, Err(Error::Declaration { name, .. }) if name == "titles"));
}
