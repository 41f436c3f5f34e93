//! Memoised functions run when what they read has changed, and otherwise as seldom as they can.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use freshet_cache::{Error, Function, Loader};
use freshet_testkit::{Engine, eventually};
use futures_util::future::join_all;
use serde::Serialize;
use tokio::sync::Notify;

use crate::support::{
    blog::{ADA, BEN, Blog},
    site::{CLAIM, Instance, Layers, call_of},
};

/// Computes how often it has been run, so an equal result is a cached one.
#[derive(Default)]
struct Runs(AtomicU32);

impl Runs {
    fn next(&self) -> u32 {
        self.0.fetch_add(1, SeqCst) + 1
    }

    async fn call<A>(&self, loader: &Loader, function: Function<A, u32>, argument: A) -> u32
    where
        A: Serialize + Sync + 'static,
    {
        let compute = |_| async { Ok::<_, Error>(self.next()) };
        *loader.call(function, &argument, compute).await.unwrap()
    }

    /// Calls until the result is a cached one.
    async fn cached<A>(&self, on: &Instance, function: Function<A, u32>, argument: A) -> u32
    where
        A: Serialize + Sync + Copy + 'static,
    {
        for _ in 0..100 {
            let before = self.0.load(SeqCst);
            let result = self.call(&on.cached_loader().await, function, argument).await;
            if result <= before {
                return result;
            }
        }
        panic!("the result is never cached");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_write_clears_the_results_that_read_its_table_or_its_partition() {
    let (blog, [writer, reader]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    let (runs, cached) = (Runs::default(), blog.cached);
    let results = async || {
        [
            runs.cached(&reader, cached.of_table, ()).await,
            runs.cached(&reader, cached.of_author, ADA).await,
            runs.cached(&reader, cached.of_author, BEN).await,
            runs.cached(&reader, cached.for_an_hour, ()).await,
        ]
    };
    let before = results().await;

    blog.edit("title = 'new'").await;
    writer.cache.settle().await;

    let after = results().await;
    assert_eq!([0, 1, 2, 3].map(|at| after[at] != before[at]), [true, true, false, false]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_result_computed_across_a_write_is_not_served() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    let (runs, loader) = (Runs::default(), app.cached_loader().await);

    let overtaken = loader.call(blog.cached.of_table, &(), |_| async {
        blog.edit("title = 'new'").await;
        app.cache.settle().await;
        Ok::<_, Error>(runs.next())
    });

    assert_eq!(*overtaken.await.unwrap(), 1);
    assert!(runs.cached(&app, blog.cached.of_table, ()).await > 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_function_that_stays_in_the_process_is_cleared_and_leaves_nothing_in_redis() {
    let (blog, [writer, reader]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    let (runs, function) = (Runs::default(), blog.cached.in_process);
    let results = async || {
        [runs.cached(&reader, function, ADA).await, runs.cached(&reader, function, BEN).await]
    };
    let before = results().await;

    blog.edit("title = 'new'").await;
    writer.cache.settle().await;

    let after = results().await;
    assert_eq!([0, 1].map(|at| after[at] != before[at]), [true, false]);
    assert_eq!(blog.for_keys("*in_process*", "return 1").await.len(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_after_a_write_does_not_join_an_older_one_in_the_process() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    let (runs, function, loader) =
        (Runs::default(), blog.cached.in_process, app.cached_loader().await);

    let overtaken = loader.call(function, &ADA, |_| async {
        let old = runs.next();
        blog.edit("title = 'new'").await;
        app.cache.settle().await;
        assert!(runs.call(&app.cached_loader().await, function, ADA).await > old);
        Ok::<_, Error>(old)
    });

    assert_eq!(*overtaken.await.unwrap(), 1);
    assert!(runs.cached(&app, function, ADA).await > 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_result_ends_with_its_lifetime() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    let runs = Runs::default();
    let call = async || runs.call(&app.cached_loader().await, blog.cached.for_a_moment, ()).await;

    assert_eq!(call().await, 1);
    eventually("the function runs again", || async { call().await == 2 }).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn callers_on_two_instances_share_one_computation() {
    let (blog, [first, second]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    let (runs, token, computing) = (Runs::default(), blog.cached.for_an_hour, Notify::new());
    let loaders = [first.cached_loader().await, second.cached_loader().await];

    let slow = loaders[0].call(token, &(), |_| async {
        computing.notify_one();
        let is_waiting = || async { second.link.count(&call_of(CLAIM)) > 1 };
        eventually("the other instance asks again", is_waiting).await;
        Ok::<_, Error>(runs.next())
    });
    let others = async {
        computing.notified().await;
        join_all(loaders.iter().cycle().take(10).map(|loader| runs.call(loader, token, ()))).await
    };
    let (slow, others) = tokio::join!(slow, others);

    assert_eq!(*slow.unwrap(), 1);
    assert_eq!(others, [1; 10]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_error_is_not_cached() {
    let (blog, [app]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    let (runs, loader) = (Runs::default(), app.cached_loader().await);

    for function in [blog.cached.of_table, blog.cached.for_an_hour] {
        let failed = loader.call(function, &(), |_| async { Err(Error::Setup("no".into())) }).await;

        assert!(matches!(failed, Err(Error::Setup(_))));
        assert_eq!(runs.call(&loader, function, ()).await, runs.0.load(SeqCst));
    }
    assert_eq!(runs.0.load(SeqCst), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn without_redis_a_lifetime_runs_once_per_instance_and_a_table_on_every_call() {
    let (blog, [first, second]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    blog.redis.kill();

    for (function, expected) in
        [(blog.cached.for_an_hour, [1, 2, 1, 2]), (blog.cached.of_table, [1, 2, 3, 4])]
    {
        let runs = Runs::default();
        for (instance, expected) in [&first, &second].into_iter().cycle().zip(expected) {
            assert_eq!(runs.call(&instance.cache.loader().await, function, ()).await, expected);
        }
    }
}
