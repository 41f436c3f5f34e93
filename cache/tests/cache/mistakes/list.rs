//! Apart from marked ids, a window holds exactly the members up to its last position.

use freshet_cache::Loader;
use freshet_testkit::Engine;

use crate::support::{
    blog::{ADA, BEN, Blog},
    site::{Layers, WINDOW, call_of},
};

/// The list must be marked although it has no members yet, and the store must leave that mark.
#[tokio::test(flavor = "multi_thread")]
async fn a_change_during_a_fill_is_repaired_after_it() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    let fill = blog.slow_top(&app).await;

    blog.edit("score = 25").await;
    app.cache.settle().await;
    fill.finish().await;

    assert_eq!(blog.warm_top(&app, ADA).await, [2, 1, 3]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reader_who_shares_a_fill_sees_a_change_that_was_marked_meanwhile() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    let fill = blog.slow_top(&app).await;
    blog.edit("score = 25").await;
    app.cache.settle().await;

    let (cached, loader) = (blog.cached, app.cached_loader().await);
    let token = app.link.hold_reply(&call_of(WINDOW));
    let later = tokio::spawn(async move { cached.top(&loader, ADA).await });
    token.reached().await;
    token.release();
    fill.finish().await;

    assert_eq!(later.await.unwrap(), [2, 1, 3]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_fill_does_not_undo_another_readers_repair() {
    let (blog, [slow, quick]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    let fill = blog.slow_top(&slow).await;
    blog.edit("score = 25").await;
    blog.swept().await;
    // Each may still be clearing the change a second time, which would renew the mark.
    tokio::join!(quick.cache.settle(), slow.cache.settle());

    assert_eq!(blog.cached.top(&quick.cached_loader().await, ADA).await, [2, 1, 3]);
    fill.finish().await;

    assert_eq!(blog.warm_top(&quick, ADA).await, [2, 1, 3]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_repair_leaves_a_mark_that_was_renewed() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    blog.warm_top(&app, ADA).await;
    blog.edit("score = 25").await;
    app.cache.settle().await;
    let repair = blog.slow_top(&app).await;

    blog.edit("score = 35").await;
    app.cache.settle().await;
    repair.finish().await;

    assert_eq!(blog.warm_top(&app, ADA).await, [2, 3, 1]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_member_that_moves_past_the_window_hides_none_of_those_between() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    blog.publish(4..=8).await;
    app.cache.settle().await;
    assert_eq!(blog.warm_top(&app, ADA).await, [1, 2, 3, 4]);

    blog.edit("score = 65").await;
    app.cache.settle().await;

    assert_eq!(blog.cached.top(&app.cache.loader().await, ADA).await, [2, 3, 4, 5]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_list_that_outgrows_its_window_keeps_its_tail() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    blog.warm_top(&app, ADA).await;

    blog.publish(4..=7).await;
    app.cache.settle().await;

    let loader = app.cache.loader().await;
    assert_eq!(loader.ids(blog.cached.by_author, &ADA, 10).await.unwrap(), [1, 2, 3, 4, 5, 6, 7]);
    assert_eq!(loader.total(blog.cached.by_author, &ADA).get(&loader).await.unwrap(), 7);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_row_that_changes_partition_leaves_the_old_one() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    blog.warm_top(&app, ADA).await;
    blog.warm_top(&app, BEN).await;

    blog.edit(&format!("author = {BEN}")).await;
    app.cache.settle().await;

    assert_eq!(blog.warm_top(&app, ADA).await, [2, 3]);
    assert_eq!(blog.warm_top(&app, BEN).await, [1]);
}

#[tokio::test(flavor = "multi_thread")]
async fn marks_cannot_be_evicted_apart_from_their_list() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    blog.warm_top(&app, ADA).await;
    blog.edit("score = 25").await;
    app.cache.settle().await;
    blog.swept().await;

    let evict_all_but_positions = "if redis.pcall('ZLEXCOUNT', key, '[p', '(q') == 3 then return 1 end \
                                   redis.call('DEL', key) return 0";
    let kept: i64 = blog.for_keys("*", evict_all_but_positions).await.iter().sum();

    assert_eq!(kept, 1);
    assert_eq!(blog.warm_top(&app, ADA).await, [2, 1, 3]);
}

/// The script finds such a list's members by their ids, where it reads any other list whole.
#[tokio::test(flavor = "multi_thread")]
async fn in_a_list_ordered_by_id_members_leave_stay_and_enter_in_one_repair() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    let feed = async |loader: &Loader| {
        let total = loader.total(blog.cached.feed, &BEN).get(loader).await.unwrap();
        (loader.ids(blog.cached.feed, &BEN, 10).await.unwrap(), total)
    };
    blog.execute(&format!("INSERT INTO follows VALUES ({BEN}, {ADA})")).await;
    app.cache.settle().await;
    blog.swept().await;
    assert_eq!(app.warm(feed).await, (vec![1, 2, 3], 3));

    blog.execute("DELETE FROM posts WHERE id IN (1, 3)").await;
    blog.publish([3, 4, 5]).await;
    app.cache.settle().await;

    assert_eq!(app.warm(feed).await, (vec![2, 3, 4, 5], 4));
}
