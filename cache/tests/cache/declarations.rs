//! What cannot be kept fresh is refused at start-up, with its name and the remedy.

use freshet_cache::{Cache, Catalog, Error, Options};
use freshet_testkit::{Engine, on_every_database};

use crate::support::{
    blog::{follow, post},
    entity,
    site::Site,
};

on_every_database!(a_table_that_triggers_cannot_follow_is_refused);

entity!(reading, #[sea_orm(table_name = "readings")] {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    #[sea_orm(unique)]
    pub serial: Option<i64>,
    pub level: f32,
    pub place: String,
});

entity!(elsewhere, #[sea_orm(schema_name = "main", table_name = "posts")] {
    #[sea_orm(primary_key)]
    pub id: i64,
});

async fn assert_refused(site: &Site, catalog: &Catalog, culprit: &str, remedy: &str) {
    let installing = catalog.install(&site.db).await;
    let connecting = Cache::connect(catalog, site.db.clone(), Options::default()).await.map(drop);
    for outcome in [installing, connecting] {
        assert!(
            matches!(&outcome, Err(Error::Declaration { name, problem }) if name == culprit && problem.contains(remedy)),
            "expected `{culprit}` and \"{remedy}\", got {outcome:?}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wrong_declaration_is_refused() {
    use follow::Column::{Author as Followed, Follower};
    use post::Column::{Author, Id, Score, Title};
    use reading::Column::{Level, Place, Serial};

    let site = Site::start(Engine::Sqlite).await;
    macro_rules! refused {
        ($remedy:literal, $($declaration:tt)*) => {
            let mut catalog = Catalog::new("blog");
            catalog.list("taken").asc(Id).declare::<(), i64>();
            catalog.$($declaration)*;
            let name = stringify!($($declaration)*).split('"').nth(1).unwrap();
            assert_refused(&site, &catalog, name, $remedy).await;
        };
    }

    assert_refused(&site, &Catalog::new("My Blog"), "My Blog", "use a name of").await;
    refused!("use a name of", rows::<i64, post::Model>("a__b", [Id]));
    refused!("rename one", rows::<i64, post::Model>("taken", [Id]));
    refused!("use the primary key", rows::<i64, post::Model>("it", [Author]));
    refused!("give it one integer", rows::<String, post::Model>("it", [Id]));
    refused!("must end in its id", list("it").declare::<(), i64>());
    refused!("choose a window", list("it").asc(Id).window(1).declare::<(), i64>());
    refused!("its partition type", list("it").partition_by(Title).asc(Id).declare::<i64, i64>());
    refused!("its id type", list("it").asc(Id).declare::<(), String>());
    refused!("rest of its primary key", list("it").asc(Score).declare::<(), i64>());
    refused!("add `where_not_null`", list("it").asc(Serial).declare::<(), i64>());
    refused!("use an integer, text", list("it").asc(Level).asc(Serial).declare::<(), i64>());
    refused!("one table only", list("it").asc(Follower).asc(Id).declare::<(), i64>());
    refused!("add a `join`", list("it").partition_by(Follower).asc(Id).declare::<i64, i64>());
    refused!("one other table", list("it").join(Id, Author).asc(Id).declare::<(), i64>());
    refused!("integers or UUIDs", list("it").join(Title, Place).asc(Id).declare::<(), i64>());
    refused!("two rows of follows", list("it").join(Author, Followed).asc(Id).declare::<(), i64>());
    refused!(
        "use an integer column",
        list("it").partition_by_range(Title, "", |at| at..at + 1).asc(Id).declare::<String, i64>()
    );
    refused!("give it a `lifetime`", function::<(), u32>("it").declare());
    refused!(
        "its partition type",
        function::<i64, u32>("it").reads_partition(Title, i64::clone).declare()
    );
}

fn posts() -> Catalog {
    let mut catalog = Catalog::new("blog");
    catalog.rows::<i64, post::Model>("by_id", [post::Column::Id]);
    catalog
}

async fn a_table_that_triggers_cannot_follow_is_refused(engine: Engine) {
    let site = Site::start(engine).await;
    assert_refused(&site, &posts(), "posts", "run the migration that creates it").await;

    site.execute("CREATE VIEW posts AS SELECT 1 AS id").await;
    assert_refused(&site, &posts(), "posts", "use a plain, transactional table").await;

    site.execute("DROP VIEW posts").await;
    site.execute("CREATE TABLE posts (id BIGINT PRIMARY KEY)").await;
    assert_refused(&site, &posts(), "by_id", "make the entity match the table").await;
}

/// Its triggers would otherwise fail every later write to the table.
#[tokio::test(flavor = "multi_thread")]
async fn a_function_that_reads_a_missing_column_is_refused() {
    let (site, mut catalog) = (Site::start(Engine::Postgres).await, Catalog::new("blog"));
    site.execute("CREATE TABLE posts (id BIGINT PRIMARY KEY)").await;
    catalog.function::<(), u32>("report").reads_table(post::Entity).declare();

    assert_refused(&site, &catalog, "report", "make the entity match the table").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn mysql_tables_without_transactions_or_with_cascades_are_refused() {
    let site = Site::start(Engine::Mysql).await;
    site.execute("CREATE TABLE posts (id BIGINT PRIMARY KEY, author BIGINT) ENGINE = MyISAM").await;
    assert_refused(&site, &posts(), "posts", "use a plain, transactional table").await;

    site.execute("ALTER TABLE posts ENGINE = InnoDB").await;
    site.execute("CREATE TABLE users (id BIGINT PRIMARY KEY)").await;
    site.execute(
        "ALTER TABLE posts ADD FOREIGN KEY (author) REFERENCES users (id) ON DELETE CASCADE",
    )
    .await;
    assert_refused(&site, &posts(), "posts", "make that foreign key RESTRICT").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_schema_outside_postgres_is_refused() {
    let (site, mut catalog) = (Site::start(Engine::Sqlite).await, Catalog::new("blog"));
    site.create(post::Entity).await;
    catalog.list("all").asc(elsewhere::Column::Id).declare::<(), i64>();

    assert_refused(&site, &catalog, "posts", "remove `schema_name`").await;
}
