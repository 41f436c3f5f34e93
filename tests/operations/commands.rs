//! Accounts, migrations, the private Redis, and the help of every command.

use freshet_testkit::{Engine, eventually, on_every_database};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::{net::UnixStream, time::timeout};

use crate::support::{
    ADA, BEN, PATIENCE, assert_complains, code, command, community, empty_site, run_with_input,
};

on_every_database!(only_this_releases_tables_are_served);

const VIEWER: &str = "{ viewer { user { handle role } } }";

async fn only_this_releases_tables_are_served(engine: Engine) {
    let site = empty_site(engine).await;
    for arguments in [&["serve", "--no-migrate"][..], &["seed", "--no-migrate"], &["export"]] {
        let advice = format!("run `freshet migrate --database-url {}`", site.database().url());
        assert_complains(&site.run(arguments).await, &advice);
    }

    site.stdout(&["migrate"]).await;
    site.stdout(&["migrate"]).await;
    site.serve(&["--no-migrate"]).await.sign_up("ada").await;

    let later = "INSERT INTO seaql_migrations (version, applied_at) VALUES ('m999_polls', 0)";
    site.database().execute(later).await;
    for name in ["serve", "migrate", "export"] {
        assert_complains(&site.run(&[name]).await, "a later release (migration m999_polls)");
    }
}

#[tokio::test]
async fn token_prints_one_line_for_each_user_or_nothing() {
    let site = community().await;
    let server = site.serve(&[]).await;

    let tokens = site.stdout(&["token", "mia", "Ben"]).await;
    let failure = site.run(&["token", "mia", "nobody"]).await;

    let mut handles = Vec::new();
    for token in tokens.lines() {
        let mut data = server.client(token).data(VIEWER, json!({})).await;
        handles.push(data["viewer"]["user"]["handle"].take());
    }
    assert_eq!(handles, ["mia", "ben"]);
    assert_complains(&failure, r#"no user has the handle "nobody""#);
    assert!(failure.stdout.is_empty());
}

#[tokio::test]
async fn user_changes_show_on_a_live_site_as_soon_as_the_command_ends() {
    let site = community().await;
    let server = site.serve(&[]).await;
    let viewer = async |token| server.client(token).request(VIEWER, json!({})).await;
    assert_eq!(viewer(ADA).await["data"]["viewer"]["user"]["role"], "MEMBER");
    assert_eq!(code(&viewer(BEN).await), None);

    site.stdout(&["user", "role", "ada", "moderator"]).await;
    assert_eq!(viewer(ADA).await["data"]["viewer"]["user"]["role"], "MODERATOR");

    site.stdout(&["user", "revoke", "ben"]).await;
    assert_eq!(code(&viewer(BEN).await), Some("UNAUTHENTICATED"));

    let set_password = ["user", "password", "ada"];
    assert_complains(&run_with_input(&site, &set_password, "short\n").await, "8 to 256 characters");
    assert!(run_with_input(&site, &set_password, "spring tide\r\n").await.status.success());
    assert_eq!(code(&viewer(ADA).await), Some("UNAUTHENTICATED"));
    let sign_in =
        r#"mutation { signIn(input: { handle: "ada", password: "spring tide" }) { token } }"#;
    assert!(server.anonymous().data(sign_in, json!({})).await["signIn"]["token"].is_string());
}

#[tokio::test]
async fn the_private_redis_ends_with_a_killed_server() {
    let site = empty_site(Engine::Sqlite).await;
    let mut server = command(&site, &["serve", "--listen=127.0.0.1:0"]).spawn().unwrap();
    let mut banner = BufReader::new(server.stdout.take().unwrap()).lines();
    let path = loop {
        let line = banner.next_line().await.unwrap().expect("a line about the private Redis");
        if let Some((_, path)) = line.split_once("unix://") {
            break path.to_owned();
        }
    };
    let connects = || async { UnixStream::connect(&path).await.is_ok() };
    eventually("the private Redis listens", connects).await;
    let mut redis = UnixStream::connect(&path).await.unwrap();

    server.kill().await.unwrap();

    assert!(timeout(PATIENCE, redis.read_u8()).await.expect("Redis hangs up").is_err());
    let folder = std::path::Path::new(&path).parent().unwrap();
    eventually("its folder is gone", || async { !folder.exists() }).await;
}

#[tokio::test]
async fn every_command_has_an_example_and_every_flag_a_variable() {
    let site = empty_site(Engine::Sqlite).await;
    let (mut commands, mut flags) = (vec![Vec::<String>::new()], 0);

    while let Some(path) = commands.pop() {
        let arguments: Vec<_> = path.iter().map(String::as_str).chain(["--help"]).collect();
        let help = site.stdout(&arguments).await;
        assert!(help.contains("Example:\n  freshet "), "{path:?} has no example");

        let words = help.split_whitespace().collect::<String>();
        let names =
            help.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
        for name in names {
            let is_of_old_blog = path == ["import"] && name == "site-url";
            let prefix = if is_of_old_blog { "FRESHET_OLD" } else { "FRESHET" };
            let variable = format!("[env:{prefix}_{}", name.to_uppercase().replace('-', "_"));
            assert!(words.contains(&variable), "--{name} of {path:?} has no variable");
            flags += 1;
        }
        let listings = help.split("\n\n").filter(|it| it.starts_with("Commands"));
        let names = listings
            .flat_map(str::lines)
            .filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
        let names = names.filter(|name| !["", "help"].contains(name));
        commands.extend(names.map(|name| [&path[..], &[name.to_owned()]].concat()));
    }

    assert!(flags > 80, "only {flags} flags were found");
}

#[tokio::test]
async fn help_has_the_common_flags_first_and_then_each_mode() {
    let site = empty_site(Engine::Sqlite).await;

    let [serve, reflect] =
        [site.stdout(&["serve", "--help"]).await, site.stdout(&["reflect", "--help"]).await];

    let in_order = [
        "--database-url",
        "--listen",
        "--redis-url",
        "Your own tables:",
        "--tables",
        "--max-cost",
        "The community:",
        "--publishing",
    ];
    let places = in_order.map(|words| serve.find(words).expect(words));
    assert!(places.is_sorted(), "{serve}");
    assert!(!reflect.contains("community"), "{reflect}");
}
