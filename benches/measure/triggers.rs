//! What the cache's triggers add to a write, on each database.

use freshet_cache::{Catalog, List, Rows};
use freshet_entity::tag;
use freshet_testkit::{Database, Engine};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, ExprTrait, QueryFilter};

use crate::report;

const ROWS: usize = 5000;

pub async fn run() {
    let mut catalog = Catalog::new("bench");
    let _: Rows<String, tag::Model> = catalog.rows("tag", [tag::Column::Name]);
    let _: List<(), String> =
        catalog.list("tags").desc(tag::Column::ArticleCount).asc(tag::Column::Name).declare();
    let rows: Vec<_> = (0..ROWS).map(|row| format!("('tag-{row}', 0)")).collect();

    report::header(&["median µs, without waiting for the disk", "plain", "with triggers", "ratio"]);
    for engine in [Engine::Sqlite, Engine::Postgres, Engine::Mysql] {
        let databases = [Database::start(engine).await, Database::start(engine).await];
        let connections = [databases[0].connect().await, databases[1].connect().await];
        for db in &connections {
            db.execute_unprepared(
                "CREATE TABLE tags (name VARCHAR(64) PRIMARY KEY, article_count INTEGER NOT NULL)",
            )
            .await
            .unwrap();
            db.execute_unprepared(&format!("INSERT INTO tags VALUES {}", rows.join(", ")))
                .await
                .unwrap();
        }
        catalog.install(&connections[1]).await.unwrap();

        let update = || {
            tag::Entity::update_many()
                .col_expr(tag::Column::ArticleCount, tag::Column::ArticleCount.into_expr().add(1))
        };
        let one = async |side: usize, round| {
            let update = update().filter(tag::Column::Name.eq(format!("tag-{round}")));
            report::time(async { update.exec(&connections[side]).await.unwrap() }).await
        };
        report::compare(&format!("{engine:?}: update one row"), 1000, one).await;
        let all = async |side: usize, _| {
            report::time(async { update().exec(&connections[side]).await.unwrap() }).await
        };
        report::compare(&format!("{engine:?}: update {ROWS} rows"), 5, all).await;
    }
}
