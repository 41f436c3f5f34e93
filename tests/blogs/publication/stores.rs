//! Where images are kept, how they are backed up, and when they go.

use freshet_testkit::{Bucket, Engine, Site, eventually, on_every_database};
use image::ImageFormat;
use serde_json::json;

use super::{get, outcome, picture, try_upload, upload};
use crate::support::{mutate, publish, refusal, save, site};

/// Makes every image look unused for years, and waits until a new instance's sweep has removed `unused`.
async fn sweep_away(site: &Site, flags: &[&str], unused: &str) {
    site.database().execute("UPDATE image_files SET unused_since = 1").await;
    let server = site.serve(flags).await;
    let is_swept = || async {
        let left = "SELECT COALESCE(MAX(name), '') FROM image_files WHERE unused_since = 1";
        site.database().ask(left).await.is_empty() && outcome(&server, unused).await == "404"
    };
    eventually("the sweep", is_swept).await;
}

on_every_database!(an_image_goes_only_once_nothing_has_used_it_for_a_month);

async fn an_image_goes_only_once_nothing_has_used_it_for_a_month(engine: Engine) {
    let site = site(engine).await;
    let server = site.serve(&[]).await;
    let admin = super::with_role(&site, &server, "admin").await;
    let mut urls = Vec::new();
    for width in 201..=207 {
        urls.push(upload(&server, &admin, width).await);
    }
    let [unused, body, cover, meta, comment, avatar, logo] = &urls[..] else { unreachable!() };
    let body = format!("<img src='https://tides.example{}'>", body.replace(".png", "-160w.png"));
    publish(
        &admin,
        json!({ "body": body, "coverUrl": cover, "meta": { "image": meta }, "draft": true }),
    )
    .await;
    let id = publish(&admin, json!({})).await;
    mutate(
        &admin,
        &format!(r#"addComment(input: {{ articleId: "{id}", body: "![]({comment})" }})"#),
    )
    .await;
    mutate(&admin, &format!(r#"updateProfile(input: {{ avatarUrl: "{avatar}" }})"#)).await;
    mutate(&admin, &format!(r#"updateSite(input: {{ logoUrl: "{logo}" }})"#)).await;

    let _sweeping = site.serve(&[]).await;
    let marked = "SELECT COALESCE(MAX(name), '') FROM image_files WHERE unused_since IS NOT NULL";
    eventually("the mark", || async {
        unused.ends_with(&format!("/{}", site.database().ask(marked).await))
    })
    .await;
    assert_eq!(outcome(&server, unused).await, "200");

    sweep_away(&site, &[], unused).await;
    for url in &urls[1..] {
        assert_eq!(outcome(&server, url).await, "200", "{url}");
    }
    assert_eq!(site.stdout(&["export"]).await.matches(r#""type":"image""#).count(), 12);
    assert_eq!(upload(&server, &admin, 201).await, *unused);
    assert_eq!(outcome(&server, unused).await, "200");
}

#[tokio::test]
async fn a_folder_takes_new_images_and_a_backup_moves_the_rest() {
    let old = site(Engine::Sqlite).await;
    let before = old.serve(&[]).await;
    let ada = before.sign_up("ada").await;
    let first = upload(&before, &ada, 20).await;
    let server = old.serve(&["--media-store=pictures"]).await;
    let second = upload(&server, &ada, 21).await;
    assert!(old.folder().join(second.replace("/media", "pictures")).is_file());
    assert_eq!([outcome(&server, &first).await, outcome(&server, &second).await], ["200"; 2]);

    let incomplete = old.run(&["export"]).await;
    assert!(!incomplete.status.success());
    assert!(
        String::from_utf8_lossy(&incomplete.stderr).contains("give the servers' --media-store")
    );
    assert!(!old.run(&["export", "--media-store=mistyped"]).await.status.success());
    let (backup, new) =
        (old.stdout(&["export", "--media-store=pictures"]).await, site(Engine::Sqlite).await);

    let forged = backup.replacen(r#""data":"iVBORw0KGgo"#, r#""data":"PHNjcmlwdD4"#, 1);
    let refused = new.run(&["import", save(&new, "forged.jsonl", forged)]).await;
    assert!(
        String::from_utf8_lossy(&refused.stderr)
            .contains("`data` must be up to 10 MB of image/png")
    );
    new.stdout(&["import", save(&new, "backup.jsonl", &backup), "--media-store=moved"]).await;
    assert_eq!(std::fs::read_dir(new.folder().join("moved")).unwrap().count(), 2);
}

#[tokio::test]
async fn an_s3_bucket_keeps_images_for_every_instance() {
    let bucket = Bucket::start().await;
    let site = bucket
        .variables()
        .into_iter()
        .fold(site(Engine::Sqlite).await, |site, (name, value)| site.with_env(name, value));
    let site = site.with_env("FRESHET_MEDIA_STORE", bucket.url() + "/tides");
    let (server, other) = (site.serve(&[]).await, site.serve(&[]).await);
    let ada = server.sign_up("ada").await;
    let (kept, unused) = (upload(&server, &ada, 200).await, upload(&server, &ada, 201).await);
    publish(&ada, json!({ "coverUrl": kept })).await;
    let key = |url: &str| url.replace("/media", "tides");

    let served = get(&other, &kept).await.bytes().await.unwrap();
    assert_eq!(image::load_from_memory(&served).unwrap().width(), 200);
    assert_eq!(site.database().ask("SELECT CAST(COUNT(*) AS TEXT) FROM image_contents").await, "0");
    assert!(bucket.has(&key(&unused)).await);
    sweep_away(&site, &[], &unused).await;
    assert_eq!([bucket.has(&key(&kept)).await, bucket.has(&key(&unused)).await], [true, false]);

    let restored = crate::support::site(Engine::Sqlite).await;
    restored
        .stdout(&["import", save(&restored, "backup.jsonl", site.stdout(&["export"]).await)])
        .await;
    assert_eq!(get(&restored.serve(&[]).await, &kept).await.bytes().await.unwrap(), served);

    bucket.kill();
    let (status, answer) =
        try_upload(&server, ada.token(), picture(30, 30, ImageFormat::Png)).await;
    assert_eq!((status, refusal(&answer)[0]), (503, "UNAVAILABLE"));
    assert_eq!(answer["errors"][0]["message"], "the store of images has failed");
    assert_eq!(outcome(&other, &kept).await, "503");
    assert!(!site.run(&["export"]).await.status.success());
}
