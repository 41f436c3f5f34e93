//! A change stays in the log, where every drain sees it, until it is cleared and announced.

use freshet_cache::sql::Sql;
use freshet_testkit::{Engine, eventually, on_every_database};
use sea_orm::{ConnectionTrait, TransactionTrait};

use crate::support::{
    blog::Blog,
    site::{ANNOUNCE, CLEAR, Layers, call_of},
    tap::{LOG, SWEEP},
};

on_every_database!(a_change_made_during_a_sweep_is_not_lost);

#[tokio::test(flavor = "multi_thread")]
async fn a_change_outlives_a_drain_that_fails_to_clear_it() {
    another_instance_finishes_a_drain_cut_off_at(&call_of(CLEAR), 0).await;
}

/// More keys than one script takes are cleared first, and announced apart.
#[tokio::test(flavor = "multi_thread")]
async fn a_change_outlives_a_drain_that_fails_to_announce_it() {
    another_instance_finishes_a_drain_cut_off_at(ANNOUNCE, 600).await;
}

async fn another_instance_finishes_a_drain_cut_off_at(call: &[u8], other_posts: i64) {
    let (blog, [writer, reader]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    blog.publish(4..=4 + other_posts).await;
    writer.cache.settle().await;
    blog.warm_title(&reader).await;
    let stalled = reader.stall_drain().await;
    let call = writer.link.hold_request(call);

    blog.execute("UPDATE posts SET title = 'new'").await;
    call.reached().await;
    writer.link.cut();
    writer.cache.settle().await;
    stalled.release();

    assert_eq!(blog.warm_title(&reader).await, "new");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_that_another_instance_has_announced_is_not_cleared_again() {
    let (blog, [writer, reader]) = Blog::start(Engine::Postgres, Layers::CopiesAndRedis).await;
    let clears = || reader.link.count(&call_of(CLEAR));
    reader
        .assert_unless_stalled("a drain passes over an announced change", async || {
            blog.warm_title(&reader).await;
            let (writers_drain, readers_drain) =
                tokio::join!(writer.stall_drain(), reader.stall_drain());
            blog.edit("score = score + 1").await;
            let holding_the_sweep = blog.db.begin().await.unwrap();
            holding_the_sweep
                .execute_unprepared("SELECT id FROM blog_changes FOR UPDATE")
                .await
                .unwrap();
            let before = clears();
            writers_drain.release();
            writer.cache.settle().await;

            reader.cache.loader().await;
            let _after_a_whole_drain = readers_drain.step().await.step().await;
            let passed_over = clears() == before && blog.logged_changes().await > 0;
            holding_the_sweep.rollback().await.unwrap();
            passed_over
        })
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_announced_change_whose_instance_is_cut_off_is_swept_by_another() {
    let (blog, [writer, reader]) = Blog::start(Engine::Sqlite, Layers::CopiesAndRedis).await;
    blog.warm_title(&reader).await;
    let stalled = reader.stall_drain().await;
    let announcement = writer.link.hold_reply(ANNOUNCE);
    blog.edit("title = 'new'").await;
    announcement.reached().await;
    writer.link.cut();

    assert_eq!(blog.title(&reader).await, "new");
    stalled.release();

    blog.swept().await;
}

/// The sweeper still remembers the deleted id, so a change that reused it would pass for drained.
async fn a_change_made_during_a_sweep_is_not_lost(engine: Engine) {
    let (blog, [app]) = Blog::start(engine, Layers::RedisOnly).await;
    let sweep = app.sql.hold_after(SWEEP);
    blog.edit("title = 'newer'").await;
    let _sweep = sweep.reached().await;
    assert_eq!(blog.warm_title(&app).await, "newer");

    blog.edit("title = 'newest'").await;
    app.cache.settle().await;

    assert_eq!(blog.title(&app).await, "newest");
}

/// At MySQL's default isolation, a delete that scans the log locks the gap where triggers append.
#[tokio::test(flavor = "multi_thread")]
async fn a_sweep_on_mysql_blocks_no_writer() {
    let (blog, [app]) = Blog::start(Engine::Mysql, Layers::RedisOnly).await;
    let sweep = app.sql.hold_after(SWEEP);
    blog.publish(4..=40).await;
    let _sweep = sweep.reached().await;

    let impatient = "SET innodb_lock_wait_timeout = 1; UPDATE posts SET title = 'new' WHERE id = 1";
    blog.database.execute(impatient).await;
    app.cache.settle().await;

    assert_eq!(blog.title(&app).await, "new");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_that_commits_after_a_later_id_is_not_swept_with_it() {
    let (blog, [app]) = Blog::start(Engine::Postgres, Layers::RedisOnly).await;
    blog.warm_title(&app).await;
    let stalled = app.stall_drain().await;
    let slow = blog.db.begin().await.unwrap();
    slow.execute_unprepared("UPDATE posts SET title = 'new' WHERE id = 1").await.unwrap();
    blog.execute("UPDATE posts SET title = 'new' WHERE id = 2").await;
    let reading_the_later_id = stalled.step().await;

    slow.commit().await.unwrap();
    let sweep = app.sql.hold_after(SWEEP);
    let overtaking_the_sweep = reading_the_later_id.step().await;
    sweep.reached().await.release();
    // That drain may have read the change in time, so it must fail.
    app.link.cut();
    app.link.restore();
    overtaking_the_sweep.release();
    app.cache.settle().await;

    assert_eq!(blog.title(&app).await, "new");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_change_whose_log_row_is_locked_is_drained() {
    let (blog, [app]) = Blog::start(Engine::Postgres, Layers::RedisOnly).await;
    blog.warm_title(&app).await;
    let stalled = app.stall_drain().await;
    blog.edit("title = 'new'").await;
    let other = blog.db.begin().await.unwrap();
    other.execute_unprepared("SELECT id FROM blog_changes FOR UPDATE").await.unwrap();

    stalled.release();
    app.cache.settle().await;

    assert_eq!(blog.title(&app).await, "new");
    other.rollback().await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backlog_that_cannot_be_read_in_time_ends_its_epoch() {
    let (blog, [app]) = Blog::start(Engine::Postgres, Layers::RedisOnly).await;
    blog.warm_title(&app).await;
    let (epoch, stalled) = (app.epoch(), app.stall_drain().await);
    blog.edit("title = 'new'").await;
    // From here on, reading the last change takes longer than any drain waits.
    let slow_log = "INSERT INTO blog_changes (source, changed) SELECT 0, 0 FROM generate_series(1, 1500);
        ALTER TABLE blog_changes RENAME TO stored;
        CREATE FUNCTION slowly(id BIGINT) RETURNS BIGINT STABLE COST 10000 LANGUAGE plpgsql
            AS 'BEGIN IF id > 1400 THEN PERFORM pg_sleep(0.1); END IF; RETURN 0; END';
        CREATE VIEW blog_changes AS SELECT id, source, changed + slowly(id) AS changed, old_values, new_values FROM stored";
    blog.execute(slow_log).await;

    stalled.release();

    eventually("a new epoch is in use", || async { app.epoch().is_some() && app.epoch() != epoch })
        .await;
    assert_eq!(blog.warm_title(&app).await, "new");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_drain_does_not_scan_the_pages_that_a_bulk_write_has_left_empty() {
    let (blog, [app]) = Blog::start(Engine::Postgres, Layers::RedisOnly).await;
    let _stalled = app.stall_drain().await;
    for statement in [
        "INSERT INTO blog_changes (source, changed, new_values) SELECT 0, 0, '[1,2]' FROM generate_series(1, 60000)",
        "DELETE FROM blog_changes WHERE id % 3000 <> 0",
        "VACUUM (TRUNCATE false) blog_changes",
    ] {
        blog.execute(statement).await;
    }

    let explaining = Sql::text(format!("EXPLAIN {}", app.sql.latest(LOG)));
    let plan = explaining.all::<String>(&blog.db).await.unwrap().join("\n");

    assert!(plan.contains("Index Scan using blog_changes_pkey"), "{plan}");
}
