//! A drain vouches only for the changes that it has read and cleared.

use std::pin::pin;

use freshet_testkit::Engine;
use futures_util::poll;

use crate::support::{
    blog::{ADA, Blog},
    site::Layers,
};

#[tokio::test(flavor = "multi_thread")]
async fn a_writer_does_not_share_a_drain_that_began_before_its_commit() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    blog.warm_title(&app).await;
    let early = app.stall_drain().await;

    blog.edit("title = 'new'").await;
    let mut settling = pin!(app.cache.settle());
    assert!(poll!(&mut settling).is_pending());
    early.release();
    settling.await;

    assert_eq!(blog.title(&app).await, "new");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stalled_drain_does_not_renew_the_lease() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    blog.warm_title(&app).await;
    let stalled = app.stall_drain().await;

    blog.edit("title = 'new'").await;
    app.cache.settle().await;
    let _next = stalled.step().await;

    assert_eq!(blog.title(&app).await, "new");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_behind_a_long_backlog_shows() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    blog.warm_title(&app).await;
    let stalled = app.stall_drain().await;

    blog.execute(
        "WITH RECURSIVE ids(id) AS (SELECT 10 UNION ALL SELECT id + 1 FROM ids WHERE id < 20020) \
         INSERT INTO follows SELECT 9, id FROM ids",
    )
    .await;
    blog.edit("title = 'new'").await;
    let mut settling = pin!(app.cache.settle());
    assert!(poll!(&mut settling).is_pending());
    let reading_the_backlog = stalled.step().await;
    let _next = reading_the_backlog.step().await;
    settling.await;

    assert_eq!(blog.title(&app).await, "new");
    assert_eq!(blog.logged_changes().await, 0, "a new epoch covers the whole log");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mark_that_a_full_redis_refused_is_made_later() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    blog.warm_top(&app, ADA).await;
    blog.redis.command::<()>(&["CONFIG", "SET", "maxmemory", "1"]).await;

    blog.edit("score = 25").await;
    app.cache.settle().await;
    assert_eq!(blog.cached.top(&app.cache.loader().await, ADA).await, [2, 1, 3]);

    blog.redis.command::<()>(&["CONFIG", "SET", "maxmemory", "0"]).await;
    assert_eq!(blog.warm_top(&app, ADA).await, [2, 1, 3]);
}
