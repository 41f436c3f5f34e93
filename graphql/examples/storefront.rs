//! A shop's tables as a GraphQL API, with the memo, limits, live queries and GraphiQL. Prices follow
//! any writer of `shop.db`, such as the `sqlite3` shell.
//!
//! ```sh
//! cargo run -p freshet-graphql --example storefront -- --redis-url redis://127.0.0.1
//! ```

use std::error::Error;

use async_graphql::ID;
use clap::Parser;
use freshet_cache::{Cache, Catalog, Function, List, Options, Redis, Rows};
use freshet_graphql::{Arg, Finder, QUERY, Scalar, Schema, Server, Settings, Shared, Type};
use sea_orm::{ConnectOptions, Database, IntoActiveModel, QuerySelect, prelude::*};
use tokio::net::TcpListener;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const PRODUCT: Type<product::Model> = Type::named("Product");
const TOUR: &str = r#"# Tea, cheapest first
#
# Leave this running, and change a price:
# sqlite3 shop.db "UPDATE products SET cents = 300 WHERE name = 'Oolong'"
query Tea @live {
  products(category: "tea") { nodes { name cents } }
  revenue(category: "tea")
}"#;

mod product {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel, serde::Serialize, serde::Deserialize)]
    #[sea_orm(table_name = "products")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: Uuid,
        pub category: String,
        pub name: String,
        pub cents: i64,
    }

    #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
    pub enum Relation {}

    impl ActiveModelBehavior for ActiveModel {}
}

mod sale {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "sales")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub category: String,
        pub cents: i64,
    }

    #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
    pub enum Relation {}

    impl ActiveModelBehavior for ActiveModel {}
}

/// All that the shop caches.
#[derive(Clone, Copy)]
struct Shop {
    products: Rows<Uuid, product::Model>,
    by_price: List<String, Uuid>,
    revenue: Function<String, i64>,
}

impl Shop {
    fn declare(catalog: &mut Catalog) -> Self {
        Self {
            products: catalog.rows("products", [product::Column::Id]),
            by_price: catalog
                .list("by_price")
                .partition_by(product::Column::Category)
                .asc(product::Column::Cents)
                .asc(product::Column::Id)
                .declare(),
            revenue: catalog
                .function("revenue")
                .reads_partition(sale::Column::Category, String::clone)
                .declare(),
        }
    }

    fn schema(self) -> freshet_graphql::Result<Schema<()>> {
        let (mut schema, products) = (Schema::builder(), &Finder::of_rows(PRODUCT, self.products));
        let category = || Arg::<String>::new("category", "Such as `tea`.");

        let mut product = schema.define(PRODUCT, "Something for sale.");
        product.field("id", "A UUID.").computed(|it| ID::from(it.id));
        product.field("name", "What the label says.").leaf(|it| &it.name);
        product.field("cents", "Its price.").leaf(|it| &it.cents);
        product
            .field("alternatives", "Its whole category, cheapest first.")
            .connection(products, move |it, ()| (self.by_price, it.category.clone()));

        let mut query = schema.extend(QUERY);
        query
            .field("product", "A product, or null.")
            .takes(Arg::new("id", "The product's `id`."))
            .lookup(products, async |_: Shared<()>, id: ID| Ok(id.parse().ok()));
        query
            .field("products", "One category, cheapest first.")
            .takes(category())
            .connection(products, move |_, category| (self.by_price, category.clone()));
        query.field("revenue", "The cents that a category has taken.").takes(category()).resolve(
            Scalar::new(),
            move |cx: Shared<()>, category| async move {
                Ok(*cx.loader().call(self.revenue, &category, |db| revenue(db, &category)).await?)
            },
        );
        schema.finish()
    }
}

async fn revenue(db: DatabaseConnection, category: &str) -> freshet_cache::Result<i64> {
    let sales = sale::Entity::find().filter(sale::Column::Category.eq(category));
    let sum = sales.select_only().expr(sale::Column::Cents.sum()).into_tuple::<Option<i64>>();
    Ok(sum.one(&db).await?.flatten().unwrap_or(0))
}

#[derive(Parser)]
struct Flags {
    /// The Redis to cache in
    #[arg(long, env = "REDIS_URL")]
    redis_url: String,

    /// The address and port to listen on
    #[arg(long, default_value = "127.0.0.1:4001")]
    listen: String,

    #[command(flatten)]
    settings: Settings,
}

#[tokio::main]
async fn main() -> Result {
    let Flags { redis_url, listen, settings } = Flags::parse();
    let (redis, db) = (Redis::open(&redis_url)?, open_database().await?);
    let mut catalog = Catalog::new("shop");
    let shop = Shop::declare(&mut catalog);
    catalog.install(&db).await?;
    let cache = Cache::connect(&catalog, db, Options::default().redis(redis.clone())).await?;

    let listener = TcpListener::bind(listen).await?;
    println!("GraphiQL is at http://{}", listener.local_addr()?);
    let server = Server::new(shop.schema()?, (), cache, settings).redis(redis).tab(TOUR);
    server.serve(listener, async { _ = tokio::signal::ctrl_c().await }).await;
    Ok(())
}

async fn open_database() -> Result<DatabaseConnection> {
    let mut options = ConnectOptions::new("sqlite://shop.db?mode=rwc");
    options.max_connections(10).map_sqlx_sqlite_opts(|it| it.pragma("journal_mode", "WAL"));
    let db = Database::connect(options).await?;
    let tables = sea_orm::Schema::new(db.get_database_backend());
    db.execute(tables.create_table_from_entity(product::Entity).if_not_exists()).await?;
    db.execute(tables.create_table_from_entity(sale::Entity).if_not_exists()).await?;
    if product::Entity::find().one(&db).await?.is_none() {
        for (name, cents) in [("Assam", 450), ("Sencha", 700), ("Oolong", 900)] {
            let (id, category, name) = (Uuid::new_v4(), "tea".into(), name.into());
            product::Model { id, category, name, cents }.into_active_model().insert(&db).await?;
        }
    }
    Ok(db)
}
