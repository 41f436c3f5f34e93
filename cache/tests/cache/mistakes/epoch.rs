//! Keys are trusted only in the epoch, and on the Redis, in which every change has been cleared.

use freshet_testkit::{Engine, Redis, eventually, on_every_database};

use crate::support::{blog::Blog, site::Layers, tap::Tap};

on_every_database!(a_new_epoch_and_its_purge_commit_together);

#[tokio::test(flavor = "multi_thread")]
async fn a_drain_does_not_clear_a_change_in_an_epoch_that_ended_before_it() {
    let (blog, [slow, reader]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    let knows_the_old_epoch = slow.stall_drain().await;
    blog.catalog.reset(&blog.db).await.unwrap();
    reader.cache.settle().await;
    blog.warm_title(&reader).await;
    let stalled = reader.stall_drain().await;

    blog.edit("title = 'new'").await;
    knows_the_old_epoch.release();
    blog.swept().await;
    slow.cache.settle().await;
    stalled.release();

    assert_eq!(blog.warm_title(&reader).await, "new");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_writer_waits_out_the_leases_on_the_previous_epoch() {
    let (blog, [writer, reader]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    blog.warm_title(&reader).await;
    let _stalled = reader.stall_drain().await;

    blog.catalog.reset(&blog.db).await.unwrap();
    blog.edit("title = 'new'").await;
    writer.cache.settle().await;

    assert_eq!(blog.title(&reader).await, "new");
}

async fn a_new_epoch_and_its_purge_commit_together(engine: Engine) {
    let blog = Blog::install(engine).await;
    let state =
        async || (blog.number("SELECT epoch FROM blog_epoch").await, blog.logged_changes().await);
    blog.edit("title = 'new'").await;
    let (epoch, _) = state().await;

    let (catalog, mut db) = (blog.catalog.clone(), blog.database.connect().await);
    let halfway = Tap::on(&mut db).hold_after("SET epoch");
    let resetting = tokio::spawn(async move { catalog.reset(&db).await });
    let halfway = halfway.reached().await;
    assert_eq!(state().await, (epoch, 1));

    halfway.release();
    resetting.await.unwrap().unwrap();
    assert!(matches!(state().await, (next, 0) if next != epoch));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_open_socket_to_a_demoted_and_resynced_redis_is_not_trusted() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    blog.warm_title(&app).await;
    let lagging = Redis::start().await;
    lagging.replicate(blog.redis.url()).await;
    lagging.promote().await;
    blog.edit("title = 'new'").await;
    app.cache.settle().await;
    blog.swept().await;
    let loader = app.cached_loader().await;

    blog.redis.replicate(lagging.url()).await;
    blog.redis.promote().await;

    assert_eq!(blog.cached.title(&loader).await, "new");
    assert_eq!(blog.warm_title(&app).await, "new");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_redis_restarted_from_an_old_snapshot_gets_a_new_epoch() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    blog.warm_title(&app).await;
    let snapshot = blog.redis.snapshot().await;
    let epoch = blog.number("SELECT epoch FROM blog_epoch").await;
    blog.edit("title = 'new'").await;
    app.cache.settle().await;
    blog.swept().await;

    blog.redis.restart_from(&snapshot).await;

    assert_eq!(blog.title(&app).await, "new");
    assert_eq!(blog.warm_title(&app).await, "new");
    eventually("the epoch changes", || async { app.epoch().is_some_and(|it| it != epoch) }).await;
}
