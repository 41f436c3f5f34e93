//! A shop: products by price within a category, and a memoised sales report.
//!
//! ```sh
//! REDIS_URL=redis://127.0.0.1 cargo run -p freshet-cache --example shop
//! ```

use std::error::Error;

use freshet_cache::{Cache, Catalog, Function, List, Options, PageArgs, Redis, Rows};
use sea_orm::{ConnectOptions, Database, IntoActiveModel, QuerySelect, Schema, Set, prelude::*};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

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
}

#[tokio::main]
async fn main() -> Result {
    let redis = std::env::var("REDIS_URL").map_err(|_| "set REDIS_URL, as in redis://127.0.0.1")?;
    let folder = tempfile::tempdir()?;
    let db = create_database(&folder.path().join("shop.db")).await?;

    let mut catalog = Catalog::new("shop");
    let shop = Shop::declare(&mut catalog);
    catalog.install(&db).await?;
    let options = Options::default().redis(Redis::open(&redis)?);
    let cache = Cache::connect(&catalog, db.clone(), options).await?;

    stock(&db, "Assam", 450).await?;
    stock(&db, "Sencha", 700).await?;
    let oolong = stock(&db, "Oolong", 900).await?;
    cache.settle().await;
    show("Cold", &shop, &cache).await?;
    show("Warm", &shop, &cache).await?;

    product::ActiveModel { cents: Set(300), ..oolong.into_active_model() }.update(&db).await?;
    cache.settle().await;
    show("After a price change", &shop, &cache).await?;

    sale::ActiveModel { category: Set("tea".into()), cents: Set(300), ..Default::default() }
        .insert(&db)
        .await?;
    cache.settle().await;
    show("After a sale", &shop, &cache).await
}

async fn create_database(file: &std::path::Path) -> Result<DatabaseConnection> {
    let mut options = ConnectOptions::new(format!("sqlite://{}?mode=rwc", file.display()));
    options.max_connections(10);
    let db = Database::connect(options).await?;
    let schema = Schema::new(db.get_database_backend());
    db.execute(&schema.create_table_from_entity(product::Entity)).await?;
    db.execute(&schema.create_table_from_entity(sale::Entity)).await?;
    Ok(db)
}

async fn stock(db: &DatabaseConnection, name: &str, cents: i64) -> Result<product::Model> {
    let tea =
        product::Model { id: Uuid::new_v4(), category: "tea".into(), name: name.into(), cents };
    Ok(tea.into_active_model().insert(db).await?)
}

/// Serves one request, and says which layers answered it.
async fn show(heading: &str, shop: &Shop, cache: &Cache) -> Result {
    let (category, before) = ("tea".to_owned(), cache.status().loads);
    let loader = cache.loader().await;
    let page = loader.page(shop.by_price, &category, &PageArgs::first(10)).await?;
    let products = loader.load_many(shop.products, &page.ids()).await?;
    let revenue = loader.call(shop.revenue, &category, |db| revenue(db, &category)).await?;

    println!("{heading}");
    for product in products.into_iter().flatten() {
        println!("  {:<8}{:>5}", product.name, product.cents);
    }
    println!("  {:<8}{revenue:>5}", "revenue");
    for ((origin, now), (_, before)) in cache.status().loads.into_iter().zip(before) {
        if now > before {
            println!("  ({} from {origin:?})", now - before);
        }
    }
    Ok(())
}

async fn revenue(db: DatabaseConnection, category: &str) -> freshet_cache::Result<i64> {
    let sales = sale::Entity::find().filter(sale::Column::Category.eq(category));
    let sum = sales.select_only().expr(sale::Column::Cents.sum()).into_tuple::<Option<i64>>();
    Ok(sum.one(&db).await?.flatten().unwrap_or(0))
}
