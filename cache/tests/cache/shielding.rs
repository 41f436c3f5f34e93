//! The database is spared stampedes, missing keys and avalanches, and nothing wrong is cached.

use std::collections::HashSet;

use freshet_cache::{Error, Loader, Origin, PageArgs};
use freshet_testkit::Engine;
use futures_util::future::join_all;

use crate::support::{
    blog::{ADA, BEN, Blog},
    site::{Instance, Layers},
    tap::{LISTS, ROWS},
};

const TIME_TO_LIVE: &str = "return redis.call('PTTL', key)";

#[tokio::test(flavor = "multi_thread")]
async fn a_thousand_readers_of_a_cold_page_cost_one_query_for_each_thing() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;

    let costs_two = async || stampede(&blog, &app).await == 2;
    app.assert_unless_stalled(
        "a crowd costs one query for its page and one for its rows",
        costs_two,
    )
    .await;
}

/// Returns the number of queries.
async fn stampede(blog: &Blog, app: &Instance) -> usize {
    blog.redis.command::<()>(&["FLUSHALL"]).await;
    let (cached, before) = (blog.cached, app.sql.reads());
    let loaders = join_all((0..1000).map(|_| app.cached_loader())).await;
    let readers = loaders.into_iter().map(|loader| {
        tokio::spawn(async move {
            let page = loader.page(cached.by_author, &ADA, &PageArgs::first(3)).await?;
            Ok(loader.load_many(cached.posts, &page.ids()).await?.iter().flatten().count())
        })
    });
    for posts in join_all(readers).await {
        assert!(matches!(posts.unwrap(), Ok(3) | Err(Error::Overloaded)));
    }
    app.sql.reads() - before
}

#[tokio::test(flavor = "multi_thread")]
async fn reads_that_are_awaited_together_share_a_statement() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::SqlOnly).await;
    let (loader, before, ids) = (app.cache.loader().await, app.sql.reads(), [3, 9, 1, 3]);

    let posts = join_all(ids.iter().map(|id| loader.load(blog.cached.posts, id))).await;
    let lists = join_all([BEN, ADA].map(|author| blog.cached.top(&loader, author))).await;

    let found: Vec<_> = posts.into_iter().map(|post| post.unwrap().map(|it| it.id)).collect();
    assert_eq!(found, [Some(3), None, Some(1), Some(3)]);
    assert_eq!(lists, [vec![], vec![1, 2, 3]]);
    assert_eq!(app.sql.reads() - before, 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_id_is_cached_briefly_and_until_it_exists() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    let load = async |loader: &Loader| loader.load(blog.cached.posts, &9).await.unwrap();

    assert!(app.warm(load).await.is_none());
    assert!(matches!(blog.for_keys("*:posts:*", TIME_TO_LIVE).await[..], [1..=36_000]));

    blog.publish([9]).await;
    app.cache.settle().await;
    assert!(load(&app.cache.loader().await).await.is_some());
}

#[tokio::test(flavor = "multi_thread")]
async fn rows_filled_together_do_not_expire_together() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    blog.publish(4..=100).await;
    app.cache.settle().await;
    let ids: Vec<_> = (1..=100).collect();

    app.warm(async |loader| loader.load_many(blog.cached.posts, &ids).await.unwrap()).await;

    let lifetimes = blog.for_keys("*:posts:*", TIME_TO_LIVE).await;
    let minutes: HashSet<_> = lifetimes.iter().map(|it| it / 60_000).collect();
    // An hour, give or take a fifth, spans 24 different minutes. A hundred rows miss few of them.
    assert!(minutes.len() > 24 / 2, "{minutes:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn without_redis_the_reads_past_the_bound_are_refused() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::SqlOnly).await;
    let (cached, before, mut running) = (blog.cached, app.sql.reads(), Vec::new());
    for _ in 0..Instance::SQL_CONCURRENCY {
        let (hold, loader) = (app.sql.hold_after(ROWS), app.cache.loader().await);
        let reader = tokio::spawn(async move { cached.title(&loader).await });
        running.push((hold.reached().await, reader));
    }

    let excess = app.cache.loader().await.load(cached.posts, &1).await;

    assert!(matches!(excess, Err(Error::Overloaded)), "{excess:?}");
    assert_eq!(app.sql.reads() - before, Instance::SQL_CONCURRENCY);
    for (hold, reader) in running {
        hold.release();
        assert_eq!(reader.await.unwrap(), "old");
    }
    assert_eq!(blog.title(&app).await, "old");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_database_error_is_not_cached_as_absence() {
    let (blog, [app]) = Blog::start(Engine::Postgres, Layers::CopiesAndRedis).await;
    blog.execute("ALTER TABLE posts RENAME TO hidden").await;
    let loader = app.cached_loader().await;
    assert!(matches!(loader.load(blog.cached.posts, &1).await, Err(Error::Database(_))));
    assert!(matches!(loader.ids(blog.cached.by_author, &ADA, 3).await, Err(Error::Database(_))));

    blog.execute("ALTER TABLE hidden RENAME TO posts").await;

    assert_eq!(blog.cached.title(&loader).await, "old", "the same loader tries again");
    assert_eq!(blog.cached.top(&loader, ADA).await, [1, 2, 3]);
    assert_eq!(blog.warm_title(&app).await, "old");
    assert_eq!(blog.warm_top(&app, ADA).await, [1, 2, 3]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_corrupt_value_is_a_miss_and_is_replaced() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    blog.warm_title(&app).await;
    for damage in [
        "redis.call('SET', key, 'noise')",
        "redis.call('SET', key, '')",
        "redis.call('SET', key, (redis.call('GET', key):gsub('old', 'odd')))",
        "redis.call('DEL', key) redis.call('LPUSH', key, 'noise')",
    ] {
        assert_eq!(blog.for_keys("*:posts:*", &format!("{damage} return 1")).await, [1]);

        assert_eq!(blog.title(&app).await, "old", "after {damage}");
        assert_eq!(blog.warm_title(&app).await, "old", "after {damage}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_corrupt_list_is_a_miss_and_is_replaced() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    blog.warm_top(&app, ADA).await;
    for damage in [
        "redis.call('SET', key, 'noise')",
        "redis.call('ZPOPMIN', key)",
        "redis.call('ZPOPMAX', key)",
        "redis.call('ZADD', key, 0, 'noise')",
        "redis.call('ZPOPMAX', key) redis.call('ZADD', key, 0, 'pnoise\\0\\1')",
        "redis.call('ZPOPMAX', key) redis.call('ZADD', key, 0, 'pnoise')",
    ] {
        assert_eq!(blog.for_keys("*:by_author:*", &format!("{damage} return 1")).await, [1]);

        let loader = app.cache.loader().await;
        assert_eq!(blog.cached.top(&loader, ADA).await, [1, 2, 3], "after {damage}");
        assert_eq!(blog.warm_top(&app, ADA).await, [1, 2, 3], "after {damage}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cancelled_reader_fails_nobody_who_shares_its_query_or_its_loader() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    let (cached, shared) = (blog.cached, app.cached_loader().await);
    let read = |loader: Loader| tokio::spawn(async move { cached.top(&loader, ADA).await });
    let query = app.sql.hold_after(LISTS);
    let first = read(shared.clone());
    let query = query.reached().await;
    let others = [read(shared), read(app.cached_loader().await)];

    first.abort();
    assert!(first.await.unwrap_err().is_cancelled());
    query.release();

    for other in others {
        assert_eq!(other.await.unwrap(), [1, 2, 3]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_warm_row_comes_from_the_process() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;

    let copies =
        || app.cache.status().loads.into_iter().find(|(origin, _)| *origin == Origin::Process);

    app.assert_unless_stalled("a warm row is read from a copy", async || {
        blog.warm_title(&app).await;
        let before = copies();
        assert_eq!(blog.title(&app).await, "old");
        copies() != before
    })
    .await;
}
