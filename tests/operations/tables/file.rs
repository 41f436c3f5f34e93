//! What `reflect` prints, and the mistakes that people make in editing it.

use freshet_testkit::{Engine, on_every_database};

use super::{Application, FILE, SHOP};
use crate::support::{assert_complains, save};

on_every_database!(what_cannot_be_served_is_left_out_with_its_reason);

async fn what_cannot_be_served_is_left_out_with_its_reason(engine: Engine) {
    let extra = "CREATE TABLE visit (page INT);
        CREATE TABLE makers (id INT PRIMARY KEY, user_id INT, userid INT, \"user id\" INT)";
    let extra = extra.replace("\"user id\"", &super::quote(engine, "user id"));
    let application = Application::with(engine, &format!("{SHOP}; {extra}")).await;

    let file = application.file();
    for words in [
        "`visit` is left out: it has no primary key",
        "the table `makers` and the table `maker` would both be called `Maker`",
        "`makers.user id` and the column `makers.user_id` would both be called `userId`",
    ] {
        assert!(file.contains(words), "no `{words}` in:\n{file}");
    }
    assert!(application.site.stdout(&["schema"]).await.contains("type Maker2 "));
}

#[tokio::test]
async fn nothing_is_public_unless_that_is_asked_for() {
    let application = Application::with(Engine::Sqlite, SHOP).await;

    save(&application.site, FILE, application.site.stdout(&["reflect"]).await);

    assert_complains(&application.site.run(&["schema"]).await, "serves no table");
}

#[tokio::test]
async fn a_mistake_names_its_line_and_the_nearest_name() {
    let application = Application::with(Engine::Sqlite, SHOP).await;
    application.edit(r#", "licence"]"#, "]");
    let file = application.file();

    for (right, wrong, advice) in [
        ("[tables.maker]", "[tables.makr]", "has no table `makr`; did you mean `maker`?"),
        (r#""note""#, r#""Notes""#, "`item` has no column `Notes`; did you mean `note`?"),
        (r#"list = "items""#, r#"lsit = "items""#, "did you mean `list`?"),
        (r#"access = "public""#, r#"access = "pubic""#, "did you mean `public`?"),
        (r#"type = "Maker""#, r#"type = "Item""#, "would both be called `Item`"),
        (r#"type = "Maker""#, r#"type = "Ma ker""#, "is no GraphQL name"),
        (
            r#"lookups.makerByName = ["name"]"#,
            r#"lookups.makerByName = ["licence"]"#,
            "not among the `columns`",
        ),
        (r#"lookups.item = ["id"]"#, r#"lookups.item = ["title"]"#, "no primary or unique key"),
        (r#"list = "items""#, r#"list = "items"#, "string"),
        (r#"list = "items""#, "list =\u{a0}\"items\"", "column 7 has a no-break space"),
    ] {
        let line = 1 + file.lines().position(|it| it.contains(right)).expect(right);
        save(&application.site, FILE, file.replacen(right, wrong, 1));

        let output = application.site.run(&["schema"]).await;

        assert_complains(&output, &format!("{FILE}, line {line}: "));
        assert_complains(&output, advice);
    }
}

#[tokio::test]
async fn a_file_from_another_editor_gives_the_same_schema() {
    let application = Application::with(Engine::Sqlite, SHOP).await;
    let clean = application.site.stdout(&["schema"]).await;
    let windows = format!("\u{feff}{}", application.file().replace('\n', "\r\n"));

    for saved in
        [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.clone().into_bytes()]
    {
        save(&application.site, FILE, saved);
        assert_eq!(application.site.stdout(&["schema"]).await, clean);
    }
}

#[tokio::test]
async fn a_list_without_an_index_works_and_names_the_one_that_it_wants() {
    let application = Application::with(Engine::Sqlite, SHOP).await;
    application
        .edit(r#"list = "baskets""#, "list = \"baskets\"\nlists = [{ order = [\"buyer desc\"] }]");

    let server = application.site.serve(&[]).await;

    let data = super::ask(&server, "{ baskets(orderBy: BUYER_DESC) { nodes { buyer } } }").await;
    assert_eq!(super::each(&data["baskets"], "buyer"), serde_json::json!(["ben", "ada"]));
    let wanted = r#"CREATE INDEX "basket_buyer_idx" ON "basket" ("buyer" DESC);"#;
    assert!(server.logs().contains(wanted), "{}", server.logs());
}
