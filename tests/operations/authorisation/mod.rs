//! Every query field, subscription and mutation, for each kind of caller, cold and warm.

mod scene;
mod table;

use std::{collections::BTreeSet, net::TcpListener};

use argon2::{Argon2, Params, PasswordHasher};
use freshet_testkit::{Client, Engine, Server};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use self::{
    scene::Scene,
    table::{Caller, Rule},
};
use crate::{
    socket::{PROTOCOL, Socket},
    support::{code, site_with},
};

/// Mutations come last, as some of them publish drafts.
const OPERATIONS: [(&str, &[Rule]); 3] = [
    ("Query", table::QUERIES),
    ("Subscription", table::SUBSCRIPTIONS),
    ("Mutation", table::MUTATIONS),
];

const AT_ONCE: usize = 6;

/// Everything of the owner's that a refused mutation must leave alone.
const BELONGINGS: &str = "{
    article(id: ARTICLE) { version likeCount commentCount repostCount hidden commentsClosed }
    draft: article(id: DRAFT) { title version likeCount commentCount repostCount }
    hidden: article(id: HIDDEN) { version hidden }
    comment: node(id: COMMENT) { ... on Comment { body } }
    viewer { user { role followerCount } apiKeys { readOnly } }
}";

#[tokio::test]
async fn each_caller_may_do_exactly_what_the_table_says() {
    let cells = cells();
    let silent_mail_server = TcpListener::bind("127.0.0.1:0").unwrap();
    let mail = format!("--smtp-url=smtp://{}", silent_mail_server.local_addr().unwrap());
    let flags = [&mail, "--mail-from=site@example.com", "--site-url=https://example.com"];
    let server = site_with(Engine::Sqlite, &records(&cells)).await.serve(&flags).await;
    for (root, rules) in OPERATIONS {
        assert_eq!(root_fields(&server, root).await, fields_of(rules));
    }
    let untouched = cells[0].belongings(&server).await;

    let mut breaches = Vec::new();
    // A mutation spends most of its time waiting to be shown everywhere, and many can wait at once.
    for of_one_root in cells.chunk_by(|cell, next| cell.root == next.root) {
        let played = stream::iter(of_one_root).map(|cell| cell.breach(&server, &untouched));
        breaches.extend(played.buffered(AT_ONCE).collect::<Vec<_>>().await.into_iter().flatten());
    }

    assert!(breaches.is_empty(), "{}", breaches.join("\n"));
}

#[derive(Debug)]
struct Cell {
    scene: Scene,
    root: &'static str,
    field: &'static str,
    caller: Caller,
    is_warm: bool,
    expected: char,
}

fn cells() -> Vec<Cell> {
    let mut cells = Vec::new();
    for (root, rules) in OPERATIONS {
        for &(outcomes, field) in rules {
            assert_eq!(outcomes.len(), Caller::ALL.len(), "{field}");
            for is_warm in [false, true] {
                for (caller, expected) in Caller::ALL.into_iter().zip(outcomes.chars()) {
                    let scene = Scene::numbered(cells.len());
                    cells.push(Cell { scene, root, field, caller, is_warm, expected });
                }
            }
        }
    }
    cells
}

impl Cell {
    async fn breach(&self, server: &Server, untouched: &Value) -> Option<String> {
        let outcome = self.play(server).await;
        if outcome != self.expected {
            return Some(format!("{outcome} in {self:?}"));
        }
        if outcome != '.' {
            assert_eq!(self.belongings(server).await, *untouched, "{self:?}");
        }
        None
    }

    async fn play(&self, server: &Server) -> char {
        let selection = if self.root == "Mutation" { "{ __typename }" } else { "" };
        let document = format!("{} {{ it: {} {selection} }}", self.root.to_lowercase(), self.field);
        let document = self.scene.fill(&document);
        if self.is_warm {
            // Those who see most go first, to leave in every cache what only they may see.
            let read = if self.root == "Query" { &document } else { &self.scene.fill(BELONGINGS) };
            for caller in [Caller::Admin, Caller::Owner, self.caller] {
                self.client(server, caller).request(read, json!({})).await;
            }
        }
        let reply = match self.root {
            "Subscription" => self.subscribe(server, &document).await,
            _ => self.client(server, self.caller).request(&document, json!({})).await,
        };
        match code(&reply) {
            _ if reply["data"].to_string().contains(r#":"secret""#) => 'S',
            None if reply["data"]["it"].is_null() => '-',
            None => '.',
            Some("UNAUTHENTICATED") => 'U',
            Some("FORBIDDEN") => 'F',
            Some("NOT_FOUND") => 'N',
            Some("BAD_USER_INPUT") => 'B',
            Some(_) => panic!("{reply} in {self:?}"),
        }
    }

    /// What a reply over HTTP would have said.
    async fn subscribe(&self, server: &Server, document: &str) -> Value {
        let token = self.scene.token(self.caller);
        if self.caller == Caller::Suspended {
            let mut socket = Socket::connect(server, PROTOCOL).await.unwrap();
            let payload = json!({ "Authorization": token.map(|token| format!("Bearer {token}")) });
            socket.send(json!({ "type": "connection_init", "payload": payload })).await;
            assert_eq!(socket.close_code().await, 4403);
            return json!({ "errors": [{ "extensions": { "code": "UNAUTHENTICATED" } }] });
        }
        let mut socket = Socket::open(server, token.as_deref()).await;
        socket
            .send(json!({ "type": "subscribe", "id": "1", "payload": { "query": document } }))
            .await;
        // A refusal may come after the answer to a ping.
        if self.expected == '.' {
            socket.send(json!({ "type": "ping" })).await;
        }
        let mut first = socket.receive().await;
        match first["type"].as_str().unwrap() {
            "pong" => json!({ "data": { "it": "listening" } }),
            "error" => json!({ "errors": first["payload"] }),
            _ => first["payload"].take(),
        }
    }

    async fn belongings(&self, server: &Server) -> Value {
        self.client(server, Caller::Owner).data(&self.scene.fill(BELONGINGS), json!({})).await
    }

    fn client(&self, server: &Server, caller: Caller) -> Client {
        self.scene.token(caller).map_or_else(|| server.anonymous(), |token| server.client(token))
    }
}

fn records(cells: &[Cell]) -> String {
    let cheap = Argon2::from(Params::new(8, 1, 1, None).unwrap());
    let hash = cheap.hash_password_with_salt(Server::PASSWORD.as_bytes(), &[0; 16]).unwrap();
    let records = cells.iter().flat_map(|cell| cell.scene.records(&hash.to_string()));
    records.map(|record| format!("{record}\n")).collect()
}

fn fields_of(rules: &[Rule]) -> BTreeSet<String> {
    rules.iter().map(|(_, field)| field.split(['(', ' ']).next().unwrap().to_owned()).collect()
}

async fn root_fields(server: &Server, root: &str) -> BTreeSet<String> {
    let query = "query($root: String!) { __type(name: $root) { fields { name } } }";
    let data = server.anonymous().data(query, json!({ "root": root })).await;
    let fields = data["__type"]["fields"].as_array().unwrap();
    fields.iter().map(|field| field["name"].as_str().unwrap().to_owned()).collect()
}
