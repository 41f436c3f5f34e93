//! What the process keeps is served only if nothing that it read was announced since it began.

use freshet_cache::{Memo, Returned};
use freshet_testkit::Engine;

use crate::support::{
    blog::{Blog, post},
    site::{CLEAR, Layers, call_of},
};

#[tokio::test(flavor = "multi_thread")]
async fn a_copy_taken_just_before_the_clear_is_dropped() {
    let (blog, [writer, reader]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    blog.warm_title(&reader).await;
    let _stalled = reader.stall_drain().await;
    let clear = writer.link.hold_request(&call_of(CLEAR));
    blog.edit("title = 'new'").await;
    clear.reached().await;

    blog.title(&reader).await;
    clear.release();
    writer.cache.settle().await;

    assert_eq!(blog.title(&reader).await, "new");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_copy_of_a_key_that_redis_evicted_is_dropped() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    blog.warm_title(&app).await;
    assert_eq!(blog.for_keys("*:posts:*", "return redis.call('DEL', key)").await, [1]);

    blog.edit("title = 'new'").await;
    app.cache.settle().await;

    assert_eq!(blog.title(&app).await, "new");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_recreated_stream_that_reuses_an_id_voids_the_copies() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    blog.warm_title(&app).await;
    blog.edit("title = 'new'").await;
    app.cache.settle().await;
    blog.swept().await;

    let recreate = "local entries = redis.call('XRANGE', key, '-', '+') \
                    redis.call('DEL', key) \
                    for _, entry in ipairs(entries) do redis.call('XADD', key, entry[1], 'k', 'a nonce!') end \
                    return 1";
    assert_eq!(blog.for_keys("*:announced", recreate).await, [1]);

    assert_eq!(blog.title(&app).await, "new");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_value_computed_across_a_write_is_not_served() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    let (memo, recording) = (Memo::new(1 << 20), app.cached_loader().await.recording());
    let old = blog.cached.title(&recording).await;

    blog.edit("title = 'new'").await;
    app.cache.settle().await;
    assert_eq!(blog.title(&app).await, "new");
    memo.keep(&recording, "page", old, 0);

    assert_eq!(memo.get(&app.cached_loader().await, &"page"), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_value_is_served_until_something_that_it_read_changes() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    let memo = Memo::new(1 << 20);
    app.assert_unless_stalled("a value outlasts a write to another row", async || {
        let recording = app.cached_loader().await.recording();
        memo.keep(&recording, "page", blog.cached.title(&recording).await, 0);
        blog.execute("UPDATE posts SET score = score + 1 WHERE id = 2").await;
        app.cache.settle().await;
        memo.get(&app.cached_loader().await, &"page").is_some()
    })
    .await;

    blog.edit("title = 'new'").await;
    app.cache.settle().await;

    assert_eq!(memo.get(&app.cached_loader().await, &"page"), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_returned_row_is_shown_to_its_writer_and_kept_for_nobody() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    let (memo, posts) = (Memo::new(1 << 20), blog.cached.posts);
    let first_edit = post::Model { id: 1, author: 1, score: 10, title: "first".into() };
    blog.edit("title = 'second'").await;
    app.cache.settle().await;

    let returned = Returned::default().row(posts, &1, Some(first_edit)).row(posts, &2, None);
    let writer = app.cached_loader().await.starting_from(returned).recording();
    let found = writer.load_many(posts, &[1, 2, 3]).await.unwrap();
    memo.keep(&writer, "page", (), 0);

    let titles = Vec::from_iter(found.iter().map(|post| post.as_ref().map(|it| it.title.as_str())));
    assert_eq!(titles, [Some("first"), None, Some("old")]);
    assert_eq!(memo.get(&app.cached_loader().await, &"page"), None);
    assert_eq!(blog.title(&app).await, "second");
}
