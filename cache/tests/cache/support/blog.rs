//! A small application with one declaration of each kind.

use std::{ops::Deref, time::Duration};

use freshet_cache::{Catalog, Function, List, Loader, Rows};
use freshet_testkit::{Engine, eventually};
use tokio::task::JoinHandle;

use super::{
    entity,
    site::{Instance, Layers, Site},
    tap::{Hold, LISTS, ROWS},
};

entity!(post,
    #[derive(serde::Serialize, serde::Deserialize, async_graphql::SimpleObject)]
    #[sea_orm(table_name = "posts")]
    #[graphql(name = "Post")]
{
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    pub author: i64,
    pub score: i64,
    pub title: String,
});

entity!(follow, #[sea_orm(table_name = "follows")] {
    #[sea_orm(primary_key, auto_increment = false)]
    pub follower: i64,
    #[sea_orm(primary_key, auto_increment = false)]
    pub author: i64,
});

pub const ADA: i64 = 1;
pub const BEN: i64 = 2;
pub const WINDOW: usize = 4;

#[derive(Clone, Copy)]
pub struct Handles {
    pub posts: Rows<i64, post::Model>,
    pub by_author: List<i64, i64>,
    pub feed: List<i64, i64>,
    pub of_table: Function<(), u32>,
    pub of_author: Function<i64, u32>,
    pub in_process: Function<i64, u32>,
    pub for_an_hour: Function<(), u32>,
    pub for_a_moment: Function<(), u32>,
}

impl Handles {
    pub fn declare(catalog: &mut Catalog) -> Self {
        use post::Column::{Author, Id, Score, Title};
        catalog.watch([Id, Score], [Author, Title]);
        Self {
            posts: catalog.rows("posts", [Id]),
            by_author: catalog
                .list("by_author")
                .partition_by(Author)
                .asc(Score)
                .asc(Id)
                .window(WINDOW)
                .declare(),
            feed: catalog
                .list("feed")
                .join(Author, follow::Column::Author)
                .partition_by(follow::Column::Follower)
                .asc(Id)
                .declare(),
            of_table: catalog.function("of_table").reads_table(post::Entity).declare(),
            of_author: catalog.function("of_author").reads_partition(Author, i64::clone).declare(),
            in_process: catalog
                .function("in_process")
                .reads_partition(Author, i64::clone)
                .process_only()
                .declare(),
            for_an_hour: catalog.function("hour").lifetime(Duration::from_secs(3600)).declare(),
            for_a_moment: catalog.function("moment").lifetime(Duration::from_millis(50)).declare(),
        }
    }

    /// The title of post 1.
    pub async fn title(self, loader: &Loader) -> String {
        loader.load(self.posts, &1).await.unwrap().unwrap().title.clone()
    }

    /// An author's first posts, as many as a window holds.
    pub async fn top(self, loader: &Loader, author: i64) -> Vec<i64> {
        loader.ids(self.by_author, &author, WINDOW as u32).await.unwrap()
    }
}

pub struct Blog {
    pub catalog: Catalog,
    pub cached: Handles,
    site: Site,
}

impl Deref for Blog {
    type Target = Site;

    fn deref(&self) -> &Site {
        &self.site
    }
}

impl Blog {
    /// Starts with Ada's posts 1, 2 and 3, titled "old", and with no instance.
    pub async fn install(engine: Engine) -> Self {
        let (site, mut catalog) = (Site::start(engine).await, Catalog::new("blog"));
        site.create(post::Entity).await;
        site.create(follow::Entity).await;
        let blog = Self { cached: Handles::declare(&mut catalog), catalog, site };
        blog.publish(1..=3).await;
        Box::pin(blog.catalog.install(&blog.db)).await.unwrap();
        blog
    }

    /// Also starts instances.
    pub async fn start<const N: usize>(engine: Engine, layers: Layers) -> (Self, [Instance; N]) {
        let blog = Box::pin(Self::install(engine)).await;
        let starting = (0..N).map(|_| blog.instance(&blog.catalog, layers));
        let instances = futures_util::future::join_all(starting).await;
        (blog, instances.try_into().ok().unwrap())
    }

    /// Adds posts by Ada, each with ten times its id as its score.
    pub async fn publish(&self, ids: impl IntoIterator<Item = i64>) {
        let rows: Vec<_> =
            ids.into_iter().map(|id| format!("({id}, {ADA}, {id}0, 'old')")).collect();
        self.execute(&format!("INSERT INTO posts VALUES {}", rows.join(", "))).await;
    }

    /// Changes post 1.
    pub async fn edit(&self, assignment: &str) {
        self.execute(&format!("UPDATE posts SET {assignment} WHERE id = 1")).await;
    }

    /// What a new request sees as the title of post 1.
    pub async fn title(&self, on: &Instance) -> String {
        self.cached.title(&on.cache.loader().await).await
    }

    /// The title of post 1 as the cache has it.
    pub async fn warm_title(&self, on: &Instance) -> String {
        on.warm(async |loader| self.cached.title(loader).await).await
    }

    /// An author's first posts as the cache has them.
    pub async fn warm_top(&self, on: &Instance, author: i64) -> Vec<i64> {
        on.warm(async |loader| self.cached.top(loader, author).await).await
    }

    /// Starts a read of post 1, and holds it once it has selected the row.
    pub async fn slow_title(&self, on: &Instance) -> Slow<String> {
        let (cached, loader) = (self.cached, on.cached_loader().await);
        Slow::start(on.sql.hold_after(ROWS), async move { cached.title(&loader).await }).await
    }

    /// Starts a read of Ada's list, and holds it once it has selected members.
    pub async fn slow_top(&self, on: &Instance) -> Slow<Vec<i64>> {
        let (cached, loader) = (self.cached, on.cached_loader().await);
        Slow::start(on.sql.hold_after(LISTS), async move { cached.top(&loader, ADA).await }).await
    }

    pub async fn logged_changes(&self) -> i64 {
        self.number("SELECT COUNT(*) FROM blog_changes").await
    }

    pub async fn swept(&self) {
        eventually("the log is empty", || async { self.logged_changes().await == 0 }).await;
    }
}

/// A reader that has the database's answer, and has done nothing with it yet.
pub struct Slow<T> {
    pub hold: Hold,
    pub reader: JoinHandle<T>,
}

impl<T: Send + 'static> Slow<T> {
    async fn start(hold: Hold, read: impl Future<Output = T> + Send + 'static) -> Self {
        Self { reader: tokio::spawn(read), hold: hold.reached().await }
    }

    pub async fn finish(self) -> T {
        self.hold.release();
        self.reader.await.unwrap()
    }
}
