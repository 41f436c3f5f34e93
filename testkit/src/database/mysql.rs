//! Setting up MariaDB or MySQL.
//!
//! The character set and collation stay at the server's defaults, which Freshet must not rely on.

use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::Signal;

use super::server::{DatabaseServer, Recipe};
use crate::os::{Folder, Port, Process, program};

const PACKAGE: &str = "mariadb-server";

/// A commit still reaches the kernel before it is answered, so it survives the server's crash.
const SETTINGS: [&str; 6] = [
    "--bind-address=127.0.0.1",
    "--socket=mysql.sock",
    "--max-connections=1000",
    "--performance-schema=OFF",
    "--innodb-flush-log-at-trx-commit=2",
    "--innodb-doublewrite=OFF",
];

const MARIADB_SETTINGS: [&str; 4] =
    ["--debug-no-sync", "--innodb-flush-method=nosync", "--innodb-log-file-size=32M", "--skip-ssl"];

/// Without TLS, so that a proxy can read what clients send.
const MYSQL_SETTINGS: [&str; 3] =
    ["--innodb-flush-method=nosync", "--mysqlx=OFF", "--tls-version="];

fn server() -> PathBuf {
    program::chosen_by("FRESHET_TEST_MYSQL").unwrap_or_else(|| program::find("mariadbd", PACKAGE))
}

/// The client, or with a suffix such as `dump` one of its companions.
pub(super) fn tool(suffix: &str) -> PathBuf {
    let name = if is_mariadb() { format!("mariadb-{suffix}") } else { format!("mysql{suffix}") };
    program::find_beside(&server(), name.trim_end_matches('-'), PACKAGE)
}

pub(super) async fn start() -> DatabaseServer {
    start_with(&["--skip-log-bin"]).await
}

/// The log has all that the server ever held, so a replica needs nothing else.
pub(super) async fn start_with_binary_log(settings: &[&str]) -> DatabaseServer {
    let id = format!("--server-id={}", rand::random_range(1..u32::MAX));
    let log =
        ["--log-bin=log", "--binlog-format=ROW", "--log-slave-updates", "--sync-binlog=0", &id];
    start_with(&[&log, settings].concat()).await
}

async fn start_with(settings: &[&str]) -> DatabaseServer {
    let server = server();
    let folder = Folder::new();
    let mut command = on_folder(folder.path(), &server);

    if is_mariadb() {
        let installer = program::find_beside(&server, "mariadb-install-db", PACKAGE);
        Process::succeed(
            on_folder(folder.path(), &installer)
                .args(["--auth-root-authentication-method=normal", "--skip-test-db"])
                .args(MARIADB_SETTINGS),
        )
        .await;
        command.args(MARIADB_SETTINGS);
    } else {
        Process::succeed(on_folder(folder.path(), &server).arg("--initialize-insecure")).await;
        command.args(MYSQL_SETTINGS);
    }

    let port = Port::reserve();
    command.arg(format!("--port={port}")).args(SETTINGS).args(settings);
    DatabaseServer::start(Recipe {
        command: command.into(),
        crash: Signal::KILL,
        scheme_and_user: "mysql://root",
        system_database: "mysql",
        port,
        _folder: folder,
    })
    .await
}

pub(super) fn is_mariadb() -> bool {
    let version = Command::new(server()).arg("--version").output().expect("the server's version");
    String::from_utf8_lossy(&version.stdout).contains("MariaDB")
}

fn on_folder(folder: &Path, program: &Path) -> Command {
    let mut command = Command::new(program);
    // A starting server deletes the temporary tables in its `tmpdir`, even another server's.
    command
        .arg("--no-defaults")
        .arg(format!("--datadir={}", folder.join("data").display()))
        .arg(format!("--tmpdir={}", folder.display()));
    if rustix::process::geteuid().is_root() {
        command.arg("--user=root");
    }
    command
}
