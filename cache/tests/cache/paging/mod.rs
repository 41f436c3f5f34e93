//! Every page equals what the rows themselves imply, whichever layer answers it.
//!
//! - `world` has the tables, and makes random writes to them and to a copy in memory.
//! - `oracle` works out a page from that copy, and compares.

mod oracle;
mod world;

use freshet_cache::{Catalog, List, Rows};
use freshet_testkit::{Engine, on_every_database};
use rand::{SeedableRng, rngs::StdRng};
use uuid::Uuid;

use self::{
    oracle::{Oracle, asc, desc},
    world::{LABELS, TAGS, World, item, tagging},
};
use crate::support::site::{Layers, Site};

const ROUNDS: usize = 6;
const WINDOW: usize = 6;

on_every_database!(cached_pages_match_the_rows, uncached_pages_match_the_rows);

async fn cached_pages_match_the_rows(engine: Engine) {
    Box::pin(compare(engine, &[Layers::CopiesAndRedis, Layers::RedisOnly])).await;
}

async fn uncached_pages_match_the_rows(engine: Engine) {
    Box::pin(compare(engine, &[Layers::SqlOnly])).await;
}

async fn compare(engine: Engine, layers: &[Layers]) {
    let (site, mut catalog) = (Site::start(engine).await, Catalog::new("store"));
    let mut world = World::create(&site, StdRng::seed_from_u64(1)).await;
    let declared = Declared::new(&mut catalog);
    catalog.install(&site.db).await.unwrap();
    let starting = layers.iter().map(|layers| site.instance(&catalog, *layers));
    let instances = futures_util::future::join_all(starting).await;

    let mut oracle = Oracle::new(StdRng::seed_from_u64(2));
    for round in 0..ROUNDS {
        for instance in instances.iter().cycle().skip(round).take(instances.len()) {
            declared.compare_rows(&world, &instance.cache).await;
            Box::pin(declared.compare_orders(&world, &instance.cache, &mut oracle)).await;
            Box::pin(declared.compare_joins(&world, &instance.cache, &mut oracle)).await;
            Box::pin(declared.compare_unions(&world, &instance.cache, &mut oracle)).await;
        }
        world.change(&site.db, 1 + 3 * round).await;
        instances[0].cache.settle().await;
    }
}

#[derive(sea_orm::DerivePartialModel, serde::Serialize, serde::Deserialize)]
#[sea_orm(entity = "item::Entity")]
struct Label {
    label: String,
}

struct Declared {
    by_code: Rows<String, Label>,
    by_uuid: Rows<Uuid, Label>,
    weights: Rows<(String, i64), tagging::Model>,
    by_label: List<(), String>,
    by_price: List<i64, Uuid>,
    by_time: List<String, i64>,
    by_rank: List<(), i64>,
    by_rank_falling: List<i64, i64>,
    by_day: List<i64, i64>,
    taggings: List<(), (String, i64)>,
    tagged: List<String, i64>,
    heaviest: List<i64, (String, i64)>,
}

impl Declared {
    fn new(catalog: &mut Catalog) -> Self {
        use item::Column::{Code, Day, Deleted, Id, Label, Made, Price, Rank, Shelf, Uuid};
        use tagging::Column::{Item, Tag, Weight};

        macro_rules! list {
            ($name:literal $($steps:tt)*) => { catalog.list($name).window(WINDOW)$($steps)*.declare() };
        }
        let week = |day: i64| day.div_euclid(7) * 7..day.div_euclid(7) * 7 + 7;
        Self {
            by_code: catalog.rows("by_code", [Code]),
            by_uuid: catalog.rows("by_uuid", [Uuid]),
            weights: catalog.rows("weights", [Tag, Item]),
            by_label: list!("by_label".asc(Label).asc(Code)),
            by_price: list!("by_price".partition_by(Shelf).desc(Price).asc(Uuid)),
            by_time: list!("by_time".partition_by(Label).where_null(Deleted).desc(Made).desc(Id)),
            by_rank: list!("by_rank".asc(Rank).desc(Label).asc(Id)),
            by_rank_falling: list!("falling".partition_by(Shelf).desc(Rank).asc(Made).desc(Id)),
            by_day: list!("by_day".partition_by_range(Day, "weeks", week).desc(Day).desc(Id)),
            taggings: list!("taggings".where_gt(Weight, 0).desc(Weight).asc(Tag).desc(Item)),
            tagged: list!(
                "tagged".join(Id, Item).partition_by(Tag).where_null(Deleted).asc(Price).asc(Id)
            ),
            heaviest: list!(
                "heaviest".join(Id, Item).partition_by(Shelf).desc(Weight).asc(Tag).asc(Item)
            ),
        }
    }

    async fn compare_rows(&self, world: &World, cache: &freshet_cache::Cache) {
        let loader = cache.loader().await;
        let outside_latin1 = loader.load(self.by_code, &"缓".into()).await.unwrap();
        assert!(outside_latin1.is_none());
        for id in World::IDS.step_by(3) {
            let expected = world.items.get(&id).map(|item| &item.label);
            let (code, uuid) = world::keys(id);
            let by_code = loader.load(self.by_code, &code).await.unwrap();
            let by_uuid = loader.load(self.by_uuid, &uuid).await.unwrap();
            assert_eq!(by_code.as_ref().map(|it| &it.label), expected);
            assert_eq!(by_uuid.as_ref().map(|it| &it.label), expected);
            let shouted = loader.load(self.by_code, &code.to_uppercase()).await.unwrap();
            assert!(shouted.is_none(), "keys compare as bytes");

            let key = (TAGS[0].to_owned(), id);
            let tagging = loader.load(self.weights, &key).await.unwrap();
            assert_eq!(tagging.map(|it| it.weight), world.weights.get(&key).copied());
        }
    }

    async fn compare_orders(
        &self,
        world: &World,
        cache: &freshet_cache::Cache,
        oracle: &mut Oracle,
    ) {
        let items = || world.items.values();

        let members = items().map(|it| (vec![asc(&it.label), asc(&it.code)], it.code.clone()));
        oracle.list(cache, self.by_label, (), members).await;

        let members = items().map(|it| (vec![asc(it.rank), desc(&it.label), asc(it.id)], it.id));
        oracle.list(cache, self.by_rank, (), members).await;

        let shelved = || items().filter(|it| it.shelf == 0);
        let members = shelved().map(|it| (vec![desc(it.price), asc(it.uuid)], it.uuid));
        oracle.list(cache, self.by_price, 0, members).await;

        let members = shelved().map(|it| (vec![desc(it.rank), asc(it.made), desc(it.id)], it.id));
        oracle.list(cache, self.by_rank_falling, 0, members).await;

        for label in &LABELS[..2] {
            let live = items().filter(|it| it.label == *label && it.deleted.is_none());
            let members = live.map(|it| (vec![desc(it.made), desc(it.id)], it.id));
            oracle.list(cache, self.by_time, label.to_string(), members).await;
        }

        let members = world
            .weights
            .iter()
            .filter(|(_, weight)| **weight > 0)
            .map(|(key, weight)| (vec![desc(*weight), asc(&key.0), desc(key.1)], key.clone()));
        oracle.list(cache, self.taggings, (), members).await;
    }

    async fn compare_joins(
        &self,
        world: &World,
        cache: &freshet_cache::Cache,
        oracle: &mut Oracle,
    ) {
        let joined = || {
            let weights = world.weights.iter();
            weights.filter_map(|((tag, id), weight)| Some((tag, *weight, world.items.get(id)?)))
        };

        let members = joined()
            .filter(|(tag, _, it)| *tag == TAGS[0] && it.deleted.is_none())
            .map(|(.., it)| (vec![asc(it.price), asc(it.id)], it.id));
        oracle.list(cache, self.tagged, TAGS[0].to_owned(), members).await;

        let members = joined().filter(|(.., it)| it.shelf == 0).map(|(tag, weight, it)| {
            (vec![desc(weight), asc(tag), asc(it.id)], (tag.clone(), it.id))
        });
        oracle.list(cache, self.heaviest, 0, members).await;
    }

    async fn compare_unions(
        &self,
        world: &World,
        cache: &freshet_cache::Cache,
        oracle: &mut Oracle,
    ) {
        let items = || world.items.values();

        let weeks = [21, 14, 7, 0, -7];
        let members = items().map(|it| (vec![desc(it.day), desc(it.id)], it.id)).collect();
        let chained = oracle.pages("chained".into(), members, async |args| {
            let loader = cache.loader().await;
            (loader.chained_page(self.by_day, &weeks, args).await.unwrap(), loader)
        });
        chained.await;

        let (first, others) = ((self.by_price, &0), [(self.by_price, 1), (self.by_price, 2)]);
        let members = items().map(|it| (vec![desc(it.price), asc(it.uuid)], it.uuid)).collect();
        let merged = oracle.pages("merged".into(), members, async |args| {
            let loader = cache.loader().await;
            (loader.merged_page(first, &others, args).await.unwrap(), loader)
        });
        merged.await;
    }
}
