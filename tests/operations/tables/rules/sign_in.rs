//! How a token leads to the viewer, and what ends that.

use freshet_testkit::{Engine, Server, on_every_database};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    jwt::{FLAGS, token},
    socket::Socket,
    support::{code, post, save, send},
    tables::{Application, FILE, settle},
};

on_every_database!(
    a_token_signs_in_until_it_or_its_user_is_gone,
    a_hashed_token_ends_when_it_expires
);

const ADAS: &str = "9944b09199c62bcf9418ad846dd0e4bbdfc6ee4b";
const FORBIDDEN: u16 = 4403;

async fn accounts(engine: Engine, token_keys: &str) -> Application {
    let schema = format!(
        "CREATE TABLE account (id INT PRIMARY KEY, login VARCHAR(40) NOT NULL UNIQUE, is_active BOOLEAN);
         CREATE TABLE pass (secret VARCHAR(64) PRIMARY KEY, account_id INT NOT NULL, ends {} NULL, revoked INT);
         INSERT INTO account VALUES (1, 'ada', TRUE), (2, 'ben', TRUE), (3, 'cyd', NULL);
         INSERT INTO pass (secret, account_id) VALUES ('{ADAS}', 1), ('bens', 2), ('bens-other', 2), ('cyds', 3), ('nobodys', 9)",
        ["DATETIME", "TIMESTAMPTZ", "DATETIME"][engine as usize]
    );
    let application = Application::with(engine, &schema).await;
    let file = format!(
        r#"[viewer]
        table = "account"
        claim = {{ name = "sub", column = "login" }}
        token = {{ table = "pass", column = "secret", user = "account_id"{token_keys} }}
        where.is_active._eq = true

        [tables.account]
        access = "rule"
        read.id._eq = "$viewer.id"
        columns = ["login"]

        [tables.pass]
        where-null = ["revoked"]"#
    );
    save(&application.site, FILE, file);
    application
}

/// The viewer's login, or the code of the refusal.
async fn login(server: &Server, authorization: &str) -> Value {
    let request = post(server, &json!({ "query": "{ viewer { login } }" }));
    let (_, reply) = send(request.header("authorization", authorization)).await;
    code(&reply).map_or_else(|| reply["data"]["viewer"]["login"].clone(), Value::from)
}

async fn a_token_signs_in_until_it_or_its_user_is_gone(engine: Engine) {
    let application = accounts(engine, "").await;
    let server =
        application.serve_cached(&[&FLAGS[..], &["--log=info,freshet=trace"]].concat()).await;
    let jwt = |subject: &str| token(&json!({ "sub": subject }));

    for (authorization, expected) in [
        (format!("Token {ADAS}"), json!("ada")),
        (format!("bearer {ADAS}"), json!("ada")),
        (format!("Bearer {}", jwt("ben")), json!("ben")),
        (String::new(), Value::Null),
    ] {
        assert_eq!(login(&server, &authorization).await, expected, "{authorization}");
    }
    let strangers = [
        ADAS.to_uppercase(),
        "cyds".into(),
        "nobodys".into(),
        "' OR ''='".into(),
        "%".into(),
        jwt("BEN"),
        jwt("cyd"),
        jwt("eve"),
    ];
    for stranger in strangers {
        assert_eq!(
            login(&server, &format!("Token {stranger}")).await,
            "UNAUTHENTICATED",
            "{stranger}"
        );
    }

    for (write, ended) in [
        (format!("DELETE FROM pass WHERE secret = '{ADAS}'"), vec![ADAS.to_owned()]),
        ("UPDATE pass SET revoked = 1 WHERE secret = 'bens'".to_owned(), vec!["bens".to_owned()]),
        (
            "UPDATE account SET is_active = FALSE WHERE id = 2".to_owned(),
            vec!["bens-other".to_owned(), jwt("ben")],
        ),
    ] {
        let mut sockets = Vec::new();
        for token in &ended {
            sockets.push(Socket::open(&server, Some(token)).await);
        }
        application.write(&write).await;
        settle(&server).await;
        for (token, socket) in ended.iter().zip(sockets) {
            assert_eq!(
                login(&server, &format!("Token {token}")).await,
                "UNAUTHENTICATED",
                "after {write}"
            );
            assert_eq!(socket.close_code().await, FORBIDDEN, "after {write}");
        }
    }
    assert!(server.logs().contains("secret") && !server.logs().contains(ADAS));
}

async fn a_hashed_token_ends_when_it_expires(engine: Engine) {
    let application = accounts(engine, r#", hash = "sha256", expires = "ends""#).await;
    let hash = |token: &str| hex::encode(Sha256::digest(token));
    let rows =
        [("lasting", "NULL"), ("young", "'2999-01-01 00:00:00'"), ("old", "'2001-01-01 00:00:00'")];
    let rows = rows.map(|(token, ends)| format!("('{}', 1, {ends}, NULL)", hash(token)));
    application.write(&format!("INSERT INTO pass VALUES {}", rows.join(", "))).await;
    let server = application.serve_cached(&[]).await;

    for (token, expected) in [
        ("lasting", "ada"),
        ("young", "ada"),
        ("old", "UNAUTHENTICATED"),
        (&hash("young"), "UNAUTHENTICATED"),
    ] {
        assert_eq!(login(&server, &format!("Token {token}")).await, expected, "{token}");
    }

    // No write tells of the end itself.
    let soon =
        (jiff::Timestamp::now() + jiff::SignedDuration::from_secs(3)).strftime("%F %T").to_string();
    let socket = Socket::open(&server, Some("young")).await;
    let zone = application.spelling(["", "+00", ""]);
    application
        .write(&format!("UPDATE pass SET ends = '{soon}{zone}' WHERE secret = '{}'", hash("young")))
        .await;
    assert_eq!(socket.close_code().await, FORBIDDEN);
    assert_eq!(login(&server, "Token young").await, "UNAUTHENTICATED");
}

#[tokio::test]
async fn no_token_reaches_redis_or_the_change_log() {
    let application = accounts(Engine::Postgres, "").await;
    let server = application.serve_cached(&[]).await;
    assert_eq!(login(&server, &format!("Token {ADAS}")).await, "ada");
    let script = "local all = {} for at, key in ipairs(redis.call('KEYS', '*')) do all[at] = key .. (redis.call('DUMP', key) or '') end return all";
    let redis = application.site.redis();
    redis.command::<String>(&["CONFIG", "SET", "rdbcompression", "no"]).await;
    let stored: Vec<Vec<u8>> = redis.command(&["EVAL", script, "0"]).await;

    server.pause();
    application.write(&format!("UPDATE pass SET account_id = 2 WHERE secret = '{ADAS}'")).await;
    let log = application.own("changes").await;
    let logged = application
        .site
        .database()
        .ask(&format!("SELECT string_agg(CAST(entry AS TEXT), ' ') FROM {log} AS entry"))
        .await;
    server.resume();

    assert!(
        !stored.is_empty() && stored.iter().all(|it| !String::from_utf8_lossy(it).contains(ADAS))
    );
    assert!(!logged.is_empty() && !logged.contains(ADAS), "{logged}");
}
