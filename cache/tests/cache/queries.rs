//! Any query over entities: what it gives, what ends it, and the races that its versions close.

use freshet_cache::{
    Error, Loader, PageArgs,
    query::{Column, Group, Measure, Predicate, Query, Scalar, Summary, Test, TextMatch},
};
use freshet_testkit::{Engine, on_every_database};
use tokio::task::JoinHandle;

use crate::support::{
    blog::{
        ADA, BEN, Blog, follow,
        post::Column::{Author, Id, Score, Title},
    },
    site::{Instance, Layers},
    tap::{Hold, LISTS},
};

on_every_database!(
    a_query_is_read_again_only_after_a_write_that_concerns_it,
    text_is_compared_and_grouped_as_bytes,
);

/// Ada's posts with a score of 15 or more, the highest first.
fn best() -> Query {
    let [author, score, id] = [Author, Score, Id].map(Column::of);
    Query::new([id.asc()])
        .filter(author.equals(ADA))
        .filter(score.is_at_least(15))
        .order_by([score.desc()])
}

async fn ids(loader: &Loader, query: &Query) -> Vec<i64> {
    loader.select(query, &PageArgs::default()).await.unwrap().ids()
}

async fn a_query_is_read_again_only_after_a_write_that_concerns_it(engine: Engine) {
    let (blog, [writer, reader]) = Blog::start(engine, Layers::RedisOnly).await;
    let warm = async || reader.warm(async |loader| ids(loader, &best()).await).await;
    assert_eq!(warm().await, [3, 2]);

    let spares = async || {
        warm().await;
        let before = reader.sql.reads();
        blog.edit("title = 'new'").await;
        blog.execute(&format!("INSERT INTO posts VALUES (9, {BEN}, 90, 'old')")).await;
        blog.execute("DELETE FROM posts WHERE id = 9").await;
        writer.cache.settle().await;
        ids(&reader.cache.loader().await, &best()).await == [3, 2] && reader.sql.reads() == before
    };
    reader
        .assert_unless_stalled("another column and another author cost no statement", spares)
        .await;

    for (assignment, expected) in
        [("score = 99", &[1, 3, 2][..]), ("author = 2", &[3, 2]), ("author = 1", &[1, 3, 2])]
    {
        blog.edit(assignment).await;
        writer.cache.settle().await;
        assert_eq!(
            ids(&reader.cache.loader().await, &best()).await,
            expected,
            "after {assignment}"
        );
        warm().await;
    }
}

async fn text_is_compared_and_grouped_as_bytes(engine: Engine) {
    let (blog, [instance]) = Blog::start(engine, Layers::CopiesAndRedis).await;
    blog.edit("title = 'Old'").await;
    instance.cache.settle().await;
    let ([title, score, id], loader) =
        ([Title, Score, Id].map(Column::of), instance.cache.loader().await);
    let all = || Query::new([id.desc()]);

    assert_eq!(ids(&loader, &all().filter(title.equals("old"))).await, [3, 2]);
    assert_eq!(ids(&loader, &all().order_by([title.asc()])).await, [1, 3, 2]);
    assert_eq!(
        ids(
            &loader,
            &all().filter(title.passes(Test::Text(TextMatch::ContainsInAnyCase, "OL".into())))
        )
        .await,
        [3, 2, 1]
    );
    let summary = Summary {
        by: vec![title],
        measures: vec![Measure::Count, Measure::Sum(score.clone()), Measure::Max(score)],
    };
    let group = |title: &str, count, sum: &str, most| Group {
        key: vec![Scalar::Text(title.into())],
        figures: vec![Scalar::Int(count), Scalar::Text(sum.into()), Scalar::Int(most)],
    };
    assert_eq!(
        loader.summarise(&all(), &summary).await.unwrap(),
        [group("Old", 1, "10", 10), group("old", 2, "50", 30)]
    );
}

/// Starts a read, and holds it once it has selected the old members.
async fn slow_read(on: &Instance) -> (Hold, JoinHandle<Vec<i64>>) {
    let (hold, loader) = (on.sql.hold_after(LISTS), on.cached_loader().await);
    let reader = tokio::spawn(async move { ids(&loader, &best()).await });
    (hold.reached().await, reader)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_result_that_is_stored_after_a_write_is_neither_joined_nor_found() {
    let (blog, [slow, other]) = Blog::start(Engine::Postgres, Layers::CopiesAndRedis).await;
    let (hold, reader) = slow_read(&slow).await;

    blog.edit("score = 99").await;
    other.cache.settle().await;
    assert_eq!(ids(&slow.cached_loader().await, &best()).await, [1, 3, 2]);
    hold.release();

    assert_eq!(reader.await.unwrap(), [3, 2]);
    for instance in [&other, &slow] {
        assert_eq!(ids(&instance.cached_loader().await, &best()).await, [1, 3, 2]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_query_with_the_shape_of_a_list_reads_its_window() {
    let (blog, [instance]) = Blog::start(Engine::Sqlite, Layers::RedisOnly).await;
    let [author, score, id] = [Author, Score, Id].map(Column::of);
    let query = Query::new([id.asc()]).order_by([score.asc()]).filter(author.equals(ADA));

    let uses_the_window = async || {
        blog.warm_top(&instance, ADA).await;
        let before = instance.sql.reads();
        ids(&instance.cache.loader().await, &query).await == [1, 2, 3]
            && instance.sql.reads() == before
    };

    instance
        .assert_unless_stalled("the query needs no statement of its own", uses_the_window)
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_query_that_nothing_would_end_is_refused() {
    let (_blog, [instance]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    let loader = instance.cache.loader().await;
    let is_followed =
        Predicate::exists([(Author.into(), follow::Column::Author.into())], Predicate::all([]));

    let unwatched = loader.select::<i64>(&best().filter(is_followed), &PageArgs::default()).await;
    let mistyped = loader.select::<String>(&best(), &PageArgs::default()).await;

    assert!(
        matches!(unwatched, Err(Error::Declaration { problem, .. }) if problem.contains("`Catalog::watch`"))
    );
    assert!(
        matches!(mistyped, Err(Error::Declaration { problem, .. }) if problem.contains("does not match"))
    );
}
