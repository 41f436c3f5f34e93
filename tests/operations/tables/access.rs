//! Who may read which rows, on each path to them.

use freshet_testkit::{Client, Engine, Server, on_every_database};
use serde_json::{Value, json};

use super::{Application, SHOP, each, settle};
use crate::{
    jwt::{FLAGS, token},
    socket::Socket,
    support::{assert_complains, code},
};

on_every_database!(an_owner_never_gets_anothers_row_or_total, hidden_rows_are_on_no_path);

const OWNED: &str = "access = \"owner\"\nowner = { column = \"buyer\", claim = \"sub\" }";
const EVERY_PATH: &str = r#"{
    one: basket(rowId: 1) { rowId }
    nodes(ids: ["Basket:1", "Basket:2"]) { id }
    baskets { totalCount nodes { rowId } }
    item(rowId: 2) { baskets { totalCount nodes { rowId } } basketItems { nodes { basket { rowId } } } }
}"#;

async fn shop_with_owners(engine: Engine) -> (Application, Server) {
    let application = Application::with(engine, SHOP).await;
    application.set_access("basket", OWNED);
    let server = application.site.serve(&FLAGS).await;
    (application, server)
}

fn caller(server: &Server, subject: &str) -> Client {
    server.client(token(&json!({ "sub": subject })))
}

/// What [`EVERY_PATH`] gives to the owner of these baskets.
fn view_of(owned: &[u32]) -> Value {
    let row = |id: u32| owned.contains(&id).then(|| json!({ "rowId": id }));
    let list = json!({ "totalCount": owned.len(), "nodes": Vec::from_iter(owned.iter().map(|id| row(*id))) });
    json!({
        "one": row(1),
        "nodes": ([1, 2].map(|id| row(id).map(|_| json!({ "id": format!("Basket:{id}") })))),
        "baskets": list,
        "item": { "baskets": list, "basketItems": { "nodes": ([1, 2].map(|id| json!({ "basket": row(id) }))) } },
    })
}

async fn an_owner_never_gets_anothers_row_or_total(engine: Engine) {
    let (application, server) = shop_with_owners(engine).await;
    let see = async |subject| caller(&server, subject).data(EVERY_PATH, json!({})).await;

    for _cold_and_warm in 0..2 {
        assert_eq!([see("ada").await, see("ben").await], [view_of(&[1]), view_of(&[2])]);
        for stranger in ["ADA", "ada ", "áda", "' OR ''='"] {
            assert_eq!(see(stranger).await, view_of(&[]), "{stranger}");
        }
        let reply = server.anonymous().request(EVERY_PATH, json!({})).await;
        assert_eq!(code(&reply), Some("UNAUTHENTICATED"));
        assert!(!reply["data"].to_string().contains("rowId"), "{reply}");
    }

    application.write("UPDATE basket SET buyer = 'ben' WHERE id = 1").await;
    settle(&server).await;
    assert_eq!([see("ada").await, see("ben").await], [view_of(&[]), view_of(&[1, 2])]);
}

#[tokio::test]
async fn one_owners_cursor_is_of_no_use_to_another() {
    let (_application, server) = shop_with_owners(Engine::Sqlite).await;
    let query =
        "query($at: String) { baskets(before: $at) { nodes { rowId } pageInfo { endCursor } } }";
    let bens = caller(&server, "ben").data(query, json!({})).await;

    let at = &bens["baskets"]["pageInfo"]["endCursor"];
    let reply = caller(&server, "ada").request(query, json!({ "at": at })).await;

    assert_eq!(code(&reply), Some("BAD_USER_INPUT"), "{reply}");
}

#[tokio::test]
async fn a_live_query_follows_its_owners_rows_alone() {
    let (application, server) = shop_with_owners(Engine::Sqlite).await;
    let mut sockets = Vec::new();
    for (subject, basket) in [("ada", 1), ("ben", 2)] {
        let mut socket = Socket::open(&server, Some(caller(&server, subject).token())).await;
        let first = socket.follow("1", "{ baskets { nodes { rowId } } }").await;
        assert_eq!(each(&first["baskets"], "rowId"), json!([basket]));
        sockets.push(socket);
    }

    application.write("INSERT INTO basket VALUES (3, 'ada'), (4, 'ben')").await;

    for (socket, expected) in sockets.iter_mut().zip([[1, 3], [2, 4]]) {
        assert_eq!(each(&socket.event().await["baskets"], "rowId"), json!(expected));
    }
}

async fn hidden_rows_are_on_no_path(engine: Engine) {
    let application = Application::with(engine, SHOP).await;
    application.set_access("item", "access = \"public\"\nwhere-null = [\"retired\"]");
    let server = application.site.serve(&[]).await;
    let query = r#"{
        item(rowId: 1) { rowId } node(id: "Item:1") { id } items { totalCount }
        maker(rowId: 1) { items { totalCount } }
        basket(rowId: 1) { items { totalCount nodes { rowId } } basketItems { nodes { item { rowId } } } }
    }"#;
    assert_eq!(super::ask(&server, query).await["basket"]["items"]["totalCount"], 2);

    application.write("UPDATE item SET retired = 1 WHERE id = 1").await;
    settle(&server).await;

    let expected = json!({
        "item": null, "node": null, "items": { "totalCount": 2 }, "maker": { "items": { "totalCount": 1 } },
        "basket": {
            "items": { "totalCount": 1, "nodes": [{ "rowId": 2 }] },
            "basketItems": { "nodes": [{ "item": null }, { "item": { "rowId": 2 } }] },
        },
    });
    assert_eq!(super::ask(&server, query).await, expected);
}

#[tokio::test]
async fn only_what_the_file_opens_is_served() {
    let application = Application::with(Engine::Sqlite, SHOP).await;
    application.set_access("basket", "access = \"none\"");
    application.set_access("maker", "access = \"signed-in\"");
    application.edit(r#", "licence"]"#, "]");

    let schema = application.site.stdout(&["schema"]).await;
    assert!(
        schema.contains("type Maker ")
            && !schema.contains("type Basket ")
            && !schema.contains("licence")
    );
    assert_complains(&application.site.run(&["serve"]).await, "give --jwt-issuer");

    let server = application.site.serve(&FLAGS).await;
    let query = "{ item(rowId: 1) { title maker { name } } }";
    let signed_in = caller(&server, "anyone").data(query, json!({})).await;
    let anonymous = server.anonymous().request(query, json!({})).await;
    assert_eq!(signed_in["item"]["maker"]["name"], "Acme");
    assert_eq!(anonymous["data"]["item"], json!({ "title": "Anvil", "maker": null }));
    assert_eq!(code(&anonymous), Some("UNAUTHENTICATED"));
}
