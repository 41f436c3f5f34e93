//! A change reaches the lists that were joined to it in the snapshot that it was read in.

use freshet_testkit::{Engine, on_every_database};

use crate::support::{
    blog::{ADA, BEN, Blog},
    site::Layers,
};

on_every_database!(a_deleted_post_leaves_the_feed_of_one_who_unfollows_meanwhile);

async fn a_deleted_post_leaves_the_feed_of_one_who_unfollows_meanwhile(engine: Engine) {
    let (blog, [app]) = Blog::start(engine, Layers::RedisOnly).await;
    let feed = async |loader: &_| {
        freshet_cache::Loader::ids(loader, blog.cached.feed, &BEN, 10).await.unwrap()
    };
    blog.execute(&format!("INSERT INTO follows VALUES ({BEN}, {ADA})")).await;
    app.cache.settle().await;
    assert_eq!(app.warm(feed).await, [1, 2, 3]);
    let stalled = app.stall_drain().await;

    blog.execute("DELETE FROM posts WHERE id = 1").await;
    let finds_that_it_needs_followers = stalled.step().await;
    let in_its_snapshot = finds_that_it_needs_followers.step().await;
    blog.execute("DELETE FROM follows").await;
    let _has_not_cleared_the_unfollow = in_its_snapshot.step().await;

    assert!(!feed(&app.cache.loader().await).await.contains(&1));
}
