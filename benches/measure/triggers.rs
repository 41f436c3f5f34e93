//! What being followed adds to a write on each database, for entities and for `--tables`, and what an idle
//! server of `--tables` costs the database.

use std::time::Duration;

use freshet_cache::{Catalog, List, Rows};
use freshet_entity::tag;
use freshet_testkit::{Database, Engine, Redis, Server, Site, eventually};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, ExprTrait, QueryFilter};

use crate::{binary, report, usage};

const ENGINES: [Engine; 3] = [Engine::Sqlite, Engine::Postgres, Engine::Mysql];
const ROWS: usize = 100_000;
const TABLES: &str = r#"tables.tags = { access = "public", columns = ["name", "article_count"], list = "tags", lists = [{ order = ["article_count"] }] }"#;
/// A server looks harder for a moment after tables have been made.
const CALMING: Duration = Duration::from_secs(5);
const IDLE: Duration = Duration::from_secs(20);

pub async fn run() {
    report::header(&["median µs, without waiting for the disk", "plain", "followed", "ratio"]);
    for engine in ENGINES {
        writes(engine, false).await;
        writes(engine, true).await;
    }
    println!();
    report::header(&["% of a core in the database", "no server", "3 tables", "300 tables"]);
    for engine in [Engine::Postgres, Engine::Mysql] {
        idleness(engine).await;
    }
}

/// On MySQL it has a binary log, with Freshet and without.
async fn own_site(engine: Engine) -> Site {
    Site::new(&binary(), Database::dedicated(engine).await, Redis::start().await)
}

async fn serve(site: &Site, file: &str) -> Server {
    std::fs::write(site.folder().join("tables.toml"), file).unwrap();
    let server = site.serve(&["--tables=tables.toml"]).await;
    eventually("it caches", || async { server.metric("freshet_cache_in_use").await == 1.0 }).await;
    server
}

async fn writes(engine: Engine, is_guest: bool) {
    let rows: Vec<_> = (0..ROWS).map(|row| format!("('tag-{row}', 0)")).collect();
    let sites = [own_site(engine).await, own_site(engine).await];
    let connections = [sites[0].database().connect().await, sites[1].database().connect().await];
    for db in &connections {
        let table =
            "CREATE TABLE tags (name VARCHAR(64) PRIMARY KEY, article_count INTEGER NOT NULL)";
        db.execute_unprepared(&format!("{table}; INSERT INTO tags VALUES {}", rows.join(", ")))
            .await
            .unwrap();
    }
    // Without a server, PostgreSQL's triggers would soon stop logging, and nobody would read MySQL's log.
    let mut _server = None;
    if is_guest {
        _server = Some(serve(&sites[1], TABLES).await);
    } else {
        let mut catalog = Catalog::new("bench");
        let _: Rows<String, tag::Model> = catalog.rows("tag", [tag::Column::Name]);
        let _: List<(), String> =
            catalog.list("tags").desc(tag::Column::ArticleCount).asc(tag::Column::Name).declare();
        catalog.install(&connections[1]).await.unwrap();
    }
    let name =
        format!("{}{}", sites[0].database().kind(), if is_guest { ", `--tables`" } else { "" });

    let update = || {
        tag::Entity::update_many()
            .col_expr(tag::Column::ArticleCount, tag::Column::ArticleCount.into_expr().add(1))
    };
    let one = async |side: usize, round| {
        let update = update().filter(tag::Column::Name.eq(format!("tag-{round}")));
        report::time(async { update.exec(&connections[side]).await.unwrap() }).await
    };
    report::compare(&format!("{name}: update one row"), 3000, one).await;
    let all = async |side: usize, _| {
        report::time(async { update().exec(&connections[side]).await.unwrap() }).await
    };
    report::compare(&format!("{name}: update {ROWS} rows"), 5, all).await;
}

async fn idleness(engine: Engine) {
    let (sites, mut servers) =
        ([own_site(engine).await, own_site(engine).await, own_site(engine).await], Vec::new());
    for (site, count) in sites[1..].iter().zip([3, 300]) {
        let table = |nth: usize| {
            format!(
                "CREATE TABLE t{nth} (id INT PRIMARY KEY, parent_id INT, title VARCHAR(80), body TEXT, added TIMESTAMP NULL, \
                 FOREIGN KEY (parent_id) REFERENCES t{} (id))",
                nth / 2
            )
        };
        site.database().execute(Vec::from_iter((0..count).map(table)).join("; ")).await;
        servers.push(serve(site, &site.stdout(&["reflect", "--public"]).await).await);
    }
    tokio::time::sleep(CALMING).await;

    let used =
        || sites.each_ref().map(|it| usage::cpu_microseconds(it.database().process_id().unwrap()));
    let before = used();
    tokio::time::sleep(IDLE).await;
    let shares =
        used().into_iter().zip(before).map(|(now, then)| (now - then) / IDLE.as_micros() as f64);
    let shares = Vec::from_iter(shares.map(|share| format!("{:.2}", 100.0 * share)));
    println!("| {} | {} |", sites[0].database().kind(), shares.join(" | "));
}
