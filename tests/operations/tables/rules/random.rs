//! Random rules, viewers and writes. Every path to a row must give what `model` says.

use freshet_testkit::{Client, Engine, Server, on_every_database};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use sea_orm::{ConnectionTrait, DbBackend, Statement, TransactionTrait};
use serde_json::{Value, json};

use super::model::{Caller, IDS, Row, TABLES, USERS, World};
use crate::{
    jwt::{FLAGS, token},
    socket::Socket,
    support::{code, save},
    tables::{Application, FILE, each, random::seeds, settle},
};

on_every_database!(random_rules_hold_on_every_path);

const ROUNDS: usize = 4;
const LAST: usize = TABLES - 1;

async fn random_rules_hold_on_every_path(engine: Engine) {
    let (mut passed, mut refused) = (0, 0);
    for seed in seeds(engine).flat_map(|it| [2 * it, 2 * it + 1]) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut world = World::random(random);
        let application = Application::with(engine, &schema(&world)).await;
        save(&application.site, FILE, file(&world));
        eprintln!("seed {seed}:\n{}", application.file());
        if engine == Engine::Postgres {
            application.write(&policies(&world)).await;
        }
        let servers =
            [application.serve_cached(&FLAGS).await, application.serve_cached(&FLAGS).await];
        let callers = callers(random);
        let (watcher, watched) = (
            &callers[0],
            format!(
                "{{ {} }}",
                String::from_iter(
                    (0..TABLES).map(|at| format!(" rows{at} {{ nodes {{ rowId secret }} }}"))
                )
            ),
        );
        let mut socket =
            Socket::open(&servers[1], Some(client(&servers[1], watcher).token())).await;
        let mut live = socket.follow("1", &watched).await;

        for _ in 0..ROUNDS {
            for (caller, at) in callers.iter().flat_map(|it| (0..TABLES).map(move |at| (it, at))) {
                for server in &servers {
                    let seen = client(server, caller).data(&paths(&world, at), json!({})).await;
                    assert_eq!(
                        seen,
                        expected(&world, &caller.0, at),
                        "seed {seed}, table {at}, for {}",
                        caller.1
                    );
                }
                let readable = world.readable(&caller.0, at);
                (passed, refused) =
                    (passed + readable.len(), refused + world.shown(at).count() - readable.len());
                if engine == Engine::Postgres {
                    compare_with_policies(&application, &world, &caller.0, at).await;
                }
            }
            for at in 0..TABLES {
                compare_for_anonymous(&servers[0], &world, at).await;
            }
            let lists = (0..TABLES)
                .map(|at| (format!("rows{at}"), json!({ "nodes": nodes(&world, &watcher.0, at) })));
            let lists = Value::from_iter(lists);
            while live != lists {
                live = socket.event().await;
            }

            for _ in 0..4 {
                application.write(&write(&mut world, random)).await;
            }
            settle(&servers[0]).await;
        }
    }
    assert!(
        passed > refused / 10 && refused > passed / 10,
        "the rules pass {passed} rows, and refuse {refused}"
    );
}

/// Each with the claims of their token. The last two lack some, or have them with the wrong type.
fn callers(random: &mut ChaCha8Rng) -> Vec<(Caller, Value)> {
    let whole = |user: i64| {
        let (n, ns) = (
            random.random_range(1..=3),
            Vec::from_iter((1..=4).filter(|_| random.random_bool(0.5))),
        );
        let claims = json!({ "sub": user.to_string(), "app": { "n": n }, "ns": ns });
        (Caller { user: Some(user), n: Some(n), ns: Some(ns) }, claims)
    };
    let lacking = |user, claims| (Caller { user: Some(user), ..Caller::default() }, claims);
    let others = [
        lacking(1, json!({ "sub": "1" })),
        lacking(2, json!({ "sub": "2", "app": { "n": [1] }, "ns": 1 })),
    ];
    (1..=USERS).map(whole).chain(others).collect()
}

fn client(server: &Server, (_, claims): &(Caller, Value)) -> Client {
    server.client(token(claims))
}

fn literal(value: Option<i64>) -> String {
    value.map_or("NULL".to_owned(), |it| it.to_string())
}

fn insert(at: usize, row: &Row) -> String {
    let values = [row.n, row.user_id, row.parent_id, row.gone].map(literal).join(", ");
    format!("INSERT INTO t{at} VALUES ({id}, {values}, 's{id}')", id = row.id)
}

fn schema(world: &World) -> String {
    let mut script = vec![
        "CREATE TABLE users (id INT PRIMARY KEY, level INT)".to_owned(),
        "CREATE TABLE link (a INT NOT NULL, b INT NOT NULL, PRIMARY KEY (a, b))".to_owned(),
    ];
    script.extend(
        (1..)
            .zip(&world.levels)
            .map(|(id, level)| format!("INSERT INTO users VALUES ({id}, {})", literal(*level))),
    );
    script.extend(world.links.iter().map(|(a, b)| format!("INSERT INTO link VALUES ({a}, {b})")));
    for (at, table) in world.tables.iter().enumerate() {
        script.push(format!("CREATE TABLE t{at} (id INT PRIMARY KEY, n INT, user_id INT, parent_id INT, gone INT, secret TEXT)"));
        script.extend(table.rows.values().map(|row| insert(at, row)));
    }
    script.join("; ")
}

fn file(world: &World) -> String {
    let mut file = format!(
        "viewer = {{ table = 'users', claim = {{ name = 'sub', column = 'id' }} }}
        [tables.link]
        access = 'rule'
        read.near._readable = true
        relations = {{ near = {{ by = ['a'], to = 't0' }}, far = {{ by = ['b'], to = 't{LAST}' }} }}
        through.linked = {{ from = 'near', to = 'far' }}\n"
    );
    for (at, table) in world.tables.iter().enumerate() {
        let access = table
            .rule
            .as_ref()
            .map_or("'public'".to_owned(), |it| format!("'rule'\nread = {}", it.toml()));
        file += &format!(
            "[tables.t{at}]\naccess = {access}\nreveal.secret = {}
            type = 'T{at}'
            columns = ['id', 'n', 'secret']
            queryable = ['id', 'n']
            where-null = ['gone']
            lookups.row{at} = ['id']
            list = 'rows{at}'
            relations.parent = {{ by = ['parent_id'], to = 't{}', back = 'kids{at}' }}\n",
            table.reveal.toml(),
            table.parent
        );
    }
    file
}

/// Changes the copy, and gives the same change as SQL.
fn write(world: &mut World, random: &mut ChaCha8Rng) -> String {
    let (at, id) = (random.random_range(0..TABLES), random.random_range(1..=IDS));
    let (row, rows) = (Row::random(random, id), &mut world.tables[at].rows);
    match random.random_range(0..8) {
        0 => {
            let user = random.random_range(1..=USERS);
            world.levels[user as usize - 1] = row.n;
            format!("UPDATE users SET level = {} WHERE id = {user}", literal(row.n))
        }
        1 => {
            let link = (id, random.random_range(1..=IDS));
            world.links.retain(|(a, _)| *a != id);
            world.links.push(link);
            format!("DELETE FROM link WHERE a = {id}; INSERT INTO link VALUES {link:?}")
        }
        2 => {
            rows.remove(&id);
            format!("DELETE FROM t{at} WHERE id = {id}")
        }
        _ if rows.insert(id, row).is_none() => insert(at, &row),
        _ => {
            let [n, user, parent, gone] =
                [row.n, row.user_id, row.parent_id, row.gone].map(literal);
            format!(
                "UPDATE t{at} SET n = {n}, user_id = {user}, parent_id = {parent}, gone = {gone} WHERE id = {id}"
            )
        }
    }
}

fn kids_of(world: &World, at: usize) -> impl Iterator<Item = usize> {
    (0..TABLES).filter(move |it| world.tables[*it].parent == at)
}

fn paths(world: &World, at: usize) -> String {
    let list = "{ totalCount nodes { rowId } aggregate { count } }";
    let mut below = String::from_iter(kids_of(world, at).map(|kid| format!(" kids{kid} {list}")));
    if at == 0 {
        below += &format!(" linked {list} reversed: linked(orderBy: ROW_ID_DESC) {list}");
    }
    let childless = kids_of(world, at).map(|kid| {
        format!(" without{kid}: rows{at}(where: {{ kids{kid}: {{ _none: {{}} }} }}) {list}")
    });
    format!(
        "{{ all: rows{at} {{ nodes {{ rowId secret }} }} groups: rows{at} {{ groups(by: [ROW_ID]) {{ key {{ rowId }} }} }}
            related: rows{at} {{ nodes {{ parent {{ rowId }} {below} }} }} tail: rows{at}(last: 2, skip: 1) {list}
            withParent: rows{at}(where: {{ parent: {{}} }}) {list} {} nodes(ids: {}) {{ id }} {} }}",
        String::from_iter(childless),
        json!(Vec::from_iter((1..=IDS).map(|id| format!("T{at}:{id}")))),
        String::from_iter((1..=IDS).map(|id| format!(" one{id}: row{at}(rowId: {id}) {{ rowId }}"))),
    )
}

fn nodes(world: &World, caller: &Caller, at: usize) -> Value {
    let node = |row: &Row| json!({ "rowId": row.id, "secret": world.passes(&world.tables[at].reveal, caller, at, row).then(|| format!("s{}", row.id)) });
    world.readable(caller, at).iter().map(node).collect()
}

fn expected(world: &World, caller: &Caller, at: usize) -> Value {
    let readable = Vec::from_iter((0..TABLES).map(|it| world.readable(caller, it)));
    let (rows, named) = (&readable[at], |row: &Row| json!({ "rowId": row.id }));
    let list = |rows: Vec<&Row>| json!({ "totalCount": rows.len(), "nodes": Vec::from_iter(rows.iter().copied().map(named)), "aggregate": { "count": rows.len() } });
    let parent = |row: &Row| {
        readable[world.tables[at].parent].iter().find(|it| row.parent_id == Some(it.id))
    };
    let kids = |row: &Row, kid: usize| {
        Vec::from_iter(readable[kid].iter().filter(|it| it.parent_id == Some(row.id)))
    };
    let related = |row: &Row| {
        let mut node = json!({ "parent": parent(row).map(named) });
        kids_of(world, at).for_each(|kid| node[format!("kids{kid}")] = list(kids(row, kid)));
        if at == 0 {
            let linked = readable[LAST].iter().filter(|it| world.links.contains(&(row.id, it.id)));
            (node["linked"], node["reversed"]) =
                (list(linked.clone().collect()), list(linked.rev().collect()));
        }
        node
    };
    let (by_id, mut tail) = (|id| rows.iter().find(|it| it.id == id), list(rows.iter().collect()));
    tail["nodes"] = rows[rows.len().saturating_sub(3)..rows.len().saturating_sub(1)]
        .iter()
        .map(named)
        .collect();
    let mut data = json!({
        "all": { "nodes": nodes(world, caller, at) },
        "groups": { "groups": Vec::from_iter(rows.iter().map(|it| json!({ "key": named(it) }))) },
        "related": { "nodes": Vec::from_iter(rows.iter().map(related)) },
        "tail": tail,
        "withParent": list(rows.iter().filter(|it| parent(it).is_some()).collect()),
        "nodes": Vec::from_iter((1..=IDS).map(|id| by_id(id).map(|_| json!({ "id": format!("T{at}:{id}") })))),
    });
    for kid in kids_of(world, at) {
        data[format!("without{kid}")] =
            list(rows.iter().filter(|it| kids(it, kid).is_empty()).collect());
    }
    (1..=IDS).for_each(|id| data[format!("one{id}")] = json!(by_id(id).map(named)));
    data
}

/// They are asked for a token only where they could read nothing.
async fn compare_for_anonymous(server: &Server, world: &World, at: usize) {
    let reply = server
        .anonymous()
        .request(&format!("{{ all: rows{at} {{ nodes {{ rowId secret }} }} }}"), json!({}))
        .await;
    let seen = if code(&reply) == Some("UNAUTHENTICATED") {
        &json!([])
    } else {
        &reply["data"]["all"]["nodes"]
    };
    assert_eq!(*seen, nodes(world, &Caller::default(), at), "table {at}: {reply}");
}

fn policies(world: &World) -> String {
    let views = (0..TABLES)
        .map(|at| format!("CREATE VIEW all_t{at} AS SELECT * FROM t{at} WHERE gone IS NULL;"));
    let policy = |at: usize| {
        let rule = world.policy(&super::model::Rule::Readable, at, &format!("t{at}"));
        format!(
            "ALTER TABLE t{at} ENABLE ROW LEVEL SECURITY; CREATE POLICY reading ON t{at} USING (gone IS NULL AND {rule});"
        )
    };
    String::from_iter(views.chain((0..TABLES).map(policy)))
}

/// The server has agreed with the copy, so it is enough that the policies do too.
async fn compare_with_policies(
    application: &Application,
    world: &World,
    caller: &Caller,
    at: usize,
) {
    let Caller { user: Some(id), n: Some(n), ns: Some(ns) } = caller else { return };
    if world.levels[*id as usize - 1].is_none() {
        return;
    }
    let (transaction, ns) = (
        application.db.begin().await.unwrap(),
        Vec::from_iter(ns.iter().map(i64::to_string)).join(","),
    );
    let settings = format!(
        "SET LOCAL caller.id = {id}; SET LOCAL caller.n = {n}; SET LOCAL caller.ns = '{{{ns}}}'; SET LOCAL ROLE pg_read_all_data"
    );
    transaction.execute_unprepared(&settings).await.unwrap();
    let rows = transaction.query_all_raw(Statement::from_string(
        DbBackend::Postgres,
        format!("SELECT id FROM t{at} ORDER BY id"),
    ));
    let ids = Value::from_iter(
        rows.await.unwrap().iter().map(|row| row.try_get_by_index::<i32>(0).unwrap()),
    );
    transaction.rollback().await.unwrap();
    assert_eq!(ids, each(&json!({ "nodes": nodes(world, caller, at) }), "rowId"), "table {at}");
}
