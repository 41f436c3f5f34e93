//! Two tables with awkward names and many ties, and a copy of them in memory.

use std::{collections::BTreeMap, ops::Range};

use chrono::DateTime;
use rand::{RngExt, rngs::StdRng};
use rust_decimal::Decimal;
use sea_orm::{ActiveModelTrait, DatabaseConnection, EntityTrait, IntoActiveModel};
use uuid::Uuid;

use crate::support::{entity, site::Site};

entity!(item, #[sea_orm(table_name = "Order Items")] {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    #[sea_orm(unique)]
    pub code: String,
    #[sea_orm(unique)]
    pub uuid: Uuid,
    #[sea_orm(column_name = "group")]
    pub shelf: i64,
    #[sea_orm(column_name = "the \"label\" `it's`")]
    pub label: String,
    #[sea_orm(column_type = "Decimal(Some((10, 2)))")]
    pub price: Decimal,
    pub made: DateTimeUtc,
    pub rank: Option<i32>,
    pub day: i64,
    pub deleted: Option<DateTimeUtc>,
});

entity!(tagging, #[derive(serde::Serialize, serde::Deserialize)] #[sea_orm(table_name = "select")] {
    #[sea_orm(primary_key, auto_increment = false)]
    pub tag: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub item: i64,
    pub weight: i64,
});

/// Collations equate several of these, and order the rest unlike their bytes.
pub const LABELS: [&str; 7] = ["é", "e", "E", "e ", "", "Z", "€"];
pub const TAGS: [&str; 2] = ["café", "Tea"];

/// The unique code and UUID of an item.
pub fn keys(id: i64) -> (String, Uuid) {
    let initial = ["a", "B", "é"][id.rem_euclid(3) as usize];
    let scattered = (id as u128).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
    (format!("{initial}x{id}"), Uuid::from_u128(scattered))
}

pub struct World {
    pub items: BTreeMap<i64, item::Model>,
    pub weights: BTreeMap<(String, i64), i64>,
    random: StdRng,
}

impl World {
    pub const IDS: Range<i64> = -5..25;

    pub async fn create(site: &Site, random: StdRng) -> Self {
        site.create(item::Entity).await;
        site.create(tagging::Entity).await;
        let mut world = Self { items: BTreeMap::new(), weights: BTreeMap::new(), random };
        for id in Self::IDS {
            world.put_item(&site.db, id).await;
            world.change_tagging(&site.db, id).await;
        }
        world
    }

    pub async fn change(&mut self, db: &DatabaseConnection, writes: usize) {
        for _ in 0..writes {
            let id = self.random.random_range(Self::IDS);
            match self.random.random_range(0..6) {
                0 => {
                    item::Entity::delete_by_id(id).exec(db).await.unwrap();
                    self.items.remove(&id);
                }
                1 | 2 => self.change_tagging(db, id).await,
                _ => self.put_item(db, id).await,
            }
        }
    }

    async fn put_item(&mut self, db: &DatabaseConnection, id: i64) {
        let ((code, uuid), random) = (keys(id), &mut self.random);
        let made = DateTime::from_timestamp(1_700_000_000 + random.random_range(0..5) * 40_000, 0);
        let item = item::Model {
            id,
            code,
            uuid,
            shelf: random.random_range(0..2),
            label: LABELS[random.random_range(0..LABELS.len() + 4) % LABELS.len()].to_owned(),
            price: Decimal::new([-150, 0, 10, 999, 1000, 10_001][random.random_range(0..6)], 2),
            made: made.unwrap(),
            rank: random.random_bool(0.6).then(|| random.random_range(-1..2)),
            day: random.random_range(-7..14),
            deleted: made.filter(|_| random.random_bool(0.2)),
        };
        let row = item.clone().into_active_model().reset_all();
        match self.items.insert(id, item) {
            Some(_) => drop(row.update(db).await.unwrap()),
            None => drop(item::Entity::insert(row).exec_without_returning(db).await.unwrap()),
        }
    }

    async fn change_tagging(&mut self, db: &DatabaseConnection, item: i64) {
        let tag = TAGS[self.random.random_range(0..TAGS.len())].to_owned();
        let (key, weight) = ((tag.clone(), item), self.random.random_range(0..4));
        let row = tagging::Model { tag, item, weight }.into_active_model().reset_all();
        if self.weights.insert(key.clone(), weight).is_none() {
            tagging::Entity::insert(row).exec_without_returning(db).await.unwrap();
        } else if self.random.random() {
            row.update(db).await.unwrap();
        } else {
            row.delete(db).await.unwrap();
            self.weights.remove(&key);
        }
    }
}
