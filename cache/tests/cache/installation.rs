//! Installing, changing and removing the triggers, beside other schemas and applications.

use freshet_cache::{Cache, Catalog, Error, Loader, Options, Rows};
use freshet_testkit::{Engine, POOL_SIZE, eventually, on_every_database};
use futures_util::future::try_join_all;
use sea_orm::{ConnectionTrait, TransactionTrait};

use crate::support::{
    blog::{ADA, Blog, Handles, post},
    entity,
    site::{Layers, Site},
};

on_every_database!(
    installing_again_changes_nothing,
    an_upgrade_installs_through_a_pool_whose_connections_know_the_old_triggers,
    uninstalling_leaves_writes_working_and_instances_on_sql,
    an_instance_with_other_declarations_serves_from_sql,
    two_applications_share_a_database_and_a_redis,
);

entity!(note,
    #[derive(serde::Serialize, serde::Deserialize)]
    #[sea_orm(schema_name = "Back Office", table_name = "notes")]
{
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    pub text: String,
});

/// The blog's declarations and one more.
fn upgraded() -> Catalog {
    let mut catalog = Catalog::new("blog");
    Handles::declare(&mut catalog);
    catalog.list("everything").asc(post::Column::Id).declare::<(), i64>();
    catalog
}

async fn installing_again_changes_nothing(engine: Engine) {
    let blog = Blog::install(engine).await;
    let epoch = blog.number("SELECT epoch FROM blog_epoch").await;

    let migration = blog.db.begin().await.unwrap();
    blog.catalog.install(&migration).await.unwrap();
    migration.commit().await.unwrap();

    assert_eq!(blog.number("SELECT epoch FROM blog_epoch").await, epoch);
}

async fn an_upgrade_installs_through_a_pool_whose_connections_know_the_old_triggers(
    engine: Engine,
) {
    let (blog, upgraded) = (Blog::install(engine).await, upgraded());
    // Held all at once, each transaction is on a connection of its own.
    let held = try_join_all((0..POOL_SIZE).map(|_| blog.db.begin())).await.unwrap();
    for transaction in held {
        transaction.execute_unprepared("SELECT * FROM posts").await.unwrap();
        transaction.commit().await.unwrap();
    }

    upgraded.install(&blog.db).await.unwrap();

    let app = blog.instance(&upgraded, Layers::CopiesAndRedis).await;
    assert_eq!(blog.warm_title(&app).await, "old");
    blog.edit("title = 'new'").await;
    app.cache.settle().await;
    assert_eq!(blog.title(&app).await, "new");
}

async fn uninstalling_leaves_writes_working_and_instances_on_sql(engine: Engine) {
    let (blog, [app]) = Blog::start(engine, Layers::CopiesAndRedis).await;
    blog.warm_title(&app).await;

    blog.catalog.uninstall(&blog.db).await.unwrap();
    blog.edit("title = 'new'").await;
    app.cache.settle().await;

    assert_eq!(blog.title(&app).await, "new");
    for table in ["blog_changes", "blog_epoch"] {
        assert!(blog.db.execute_unprepared(&format!("SELECT * FROM {table}")).await.is_err());
    }
    let refusal = Cache::connect(&blog.catalog, blog.db.clone(), Options::default()).await;
    assert!(matches!(refusal, Err(Error::Setup(remedy)) if remedy.contains("run the migration")));
}

async fn an_instance_with_other_declarations_serves_from_sql(engine: Engine) {
    let (blog, [old]) = Blog::start(engine, Layers::CopiesAndRedis).await;
    blog.warm_title(&old).await;
    let upgraded = upgraded();

    upgraded.install(&blog.db).await.unwrap();
    let new = blog.instance(&upgraded, Layers::CopiesAndRedis).await;
    blog.warm_title(&new).await;
    blog.edit("title = 'new'").await;
    old.cache.settle().await;

    assert_eq!(old.epoch(), None);
    assert_eq!(blog.title(&old).await, "new");
    assert_eq!(blog.warm_title(&new).await, "new");
}

async fn two_applications_share_a_database_and_a_redis(engine: Engine) {
    let (blog, mut catalog) = (Blog::install(engine).await, Catalog::new("blog_2"));
    let shouted = catalog
        .computed_rows("posts", [post::Column::Id], |post: post::Model| post.title.to_uppercase());
    let shout = async |loader: &Loader| loader.load(shouted, &1_i64).await.unwrap().unwrap();
    catalog.install(&blog.db).await.unwrap();
    let (app, other) = tokio::join!(
        blog.instance(&blog.catalog, Layers::RedisOnly),
        blog.instance(&catalog, Layers::RedisOnly)
    );
    assert_eq!(blog.warm_title(&app).await, "old");
    assert_eq!(*other.warm(shout).await, "OLD");

    blog.edit("title = 'new'").await;
    tokio::join!(app.cache.settle(), other.cache.settle());
    assert_eq!(blog.warm_title(&app).await, "new");
    assert_eq!(*other.warm(shout).await, "NEW");

    blog.catalog.uninstall(&blog.db).await.unwrap();
    blog.edit("title = 'newer'").await;
    other.cache.settle().await;
    assert_eq!(*other.warm(shout).await, "NEWER");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_table_in_another_postgres_schema_is_kept_fresh() {
    let (site, mut catalog) = (Site::start(Engine::Postgres).await, Catalog::new("office"));
    site.execute(r#"CREATE SCHEMA "Back Office""#).await;
    site.create(note::Entity).await;
    let notes: Rows<i64, note::Model> = catalog.rows("notes", [note::Column::Id]);
    let all = catalog.list("all").asc(note::Column::Text).asc(note::Column::Id).declare::<_, i64>();
    catalog.install(&site.db).await.unwrap();
    let app = site.instance(&catalog, Layers::CopiesAndRedis).await;
    let read = async |loader: &Loader| {
        let note = loader.load(notes, &1).await.unwrap();
        (note.is_some(), loader.ids(all, &(), 10).await.unwrap())
    };
    assert_eq!(app.warm(read).await, (false, vec![]));

    let with_another_search_path =
        r#"SET search_path = "Back Office"; INSERT INTO notes VALUES (1, 'hello')"#;
    site.database.execute(with_another_search_path).await;
    app.cache.settle().await;

    assert_eq!(app.warm(read).await, (true, vec![1]));
}

#[tokio::test(flavor = "multi_thread")]
async fn truncate_on_postgres_empties_rows_and_lists() {
    let (blog, [app]) = Blog::start(Engine::Postgres, Layers::CopiesAndRedis).await;
    blog.warm_title(&app).await;
    blog.warm_top(&app, ADA).await;

    blog.execute("TRUNCATE posts").await;
    app.cache.settle().await;

    assert!(app.cache.loader().await.load(blog.cached.posts, &1).await.unwrap().is_none());
    assert!(blog.warm_top(&app, ADA).await.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_lost_trigger_is_refused_and_installed_again() {
    let blog = Blog::install(Engine::Sqlite).await;
    blog.execute("DROP TRIGGER blog__log_0_update").await;
    let refusal = Cache::connect(&blog.catalog, blog.db.clone(), Options::default()).await;
    assert!(matches!(refusal, Err(Error::Setup(_))));

    blog.catalog.install(&blog.db).await.unwrap();
    let app = blog.instance(&blog.catalog, Layers::CopiesAndRedis).await;
    blog.warm_title(&app).await;
    blog.edit("title = 'new'").await;

    eventually("an unsettled write shows", || async { blog.title(&app).await == "new" }).await;
}
