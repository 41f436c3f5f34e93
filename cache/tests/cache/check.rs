//! `Catalog::check` finds what the triggers missed, and nothing else.

use freshet_testkit::{Engine, on_every_database};

use crate::support::{
    blog::{ADA, Blog},
    site::Layers,
};

on_every_database!(a_write_that_is_on_its_way_raises_no_alarm);

async fn a_write_that_is_on_its_way_raises_no_alarm(engine: Engine) {
    let (blog, [app]) = Blog::start(engine, Layers::RedisOnly).await;
    blog.warm_title(&app).await;
    blog.warm_top(&app, ADA).await;
    let _stalled = app.stall_drain().await;
    blog.edit("title = 'new', score = 25").await;

    let audit = blog.catalog.check(blog.db.clone(), None).await.unwrap();

    assert_eq!((audit.compared, audit.stale), (2, vec![]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_write_that_the_log_lacks_is_found_and_a_reset_mends_it() {
    let (blog, [app]) = Blog::start(Engine::Postgres, Layers::CopiesAndRedis).await;
    blog.warm_title(&app).await;
    blog.warm_top(&app, ADA).await;
    blog.database.execute("BEGIN; DELETE FROM posts; DELETE FROM blog_changes; COMMIT").await;

    let audit = blog.catalog.check(blog.db.clone(), None).await.unwrap();
    let names: Vec<_> = audit.stale.iter().filter_map(|it| it.split(' ').next()).collect();
    assert_eq!(names, ["posts", "by_author"]);

    blog.catalog.reset(&blog.db).await.unwrap();
    app.cache.settle().await;
    assert!(blog.warm_top(&app, ADA).await.is_empty());
    assert!(blog.catalog.check(blog.db.clone(), None).await.unwrap().stale.is_empty());
}
