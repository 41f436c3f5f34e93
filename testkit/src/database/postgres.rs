//! Setting up PostgreSQL.

use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::process::Signal;

use super::server::{DatabaseServer, Recipe};
use crate::os::{Folder, Port, Process, program};

const PACKAGE: &str = "postgresql";

/// Best first. Under a linguistic collation, SQL that assumes byte order shows its mistake.
const LOCALES: [&[&str]; 3] = [
    &["--locale=C", "--locale-provider=icu", "--icu-locale=en-US"],
    &["--locale=en_US.UTF-8"],
    &["--locale=C"],
];

/// A commit still reaches the kernel before it is answered, so it survives the server's crash.
const SETTINGS: [&str; 6] = [
    "--listen_addresses=127.0.0.1",
    "--unix_socket_directories=",
    "--max_connections=1000",
    "--fsync=off",
    "--full_page_writes=off",
    "--dynamic_shared_memory_type=mmap",
];

pub(super) async fn start() -> DatabaseServer {
    let postgres = program::find("postgres", PACKAGE);
    let folder = Folder::new();
    if rustix::process::geteuid().is_root() {
        give_away(folder.path());
    }
    initialise(&postgres, folder.path()).await;

    let port = Port::reserve();
    let mut command = as_owner_of(folder.path(), &postgres);
    command.args(["-D", "data", "-p", &port.to_string()]).args(SETTINGS);
    DatabaseServer::start(Recipe {
        command: command.into(),
        // `SIGKILL` would leak a segment of shared memory.
        crash: Signal::QUIT,
        scheme_and_user: "postgres://postgres",
        system_database: "postgres",
        port,
        _folder: folder,
    })
    .await
}

async fn initialise(postgres: &Path, folder: &Path) {
    let initdb = program::find_beside(postgres, "initdb", PACKAGE);
    let mut complaints = String::new();
    for locale in LOCALES {
        let mut command = as_owner_of(folder, &initdb);
        command
            .args(["--pgdata=data", "--username=postgres", "--auth=trust"])
            .args(["--encoding=UTF8", "--no-sync"])
            .args(locale);
        let output = Process::run(&mut command).await;
        if output.status.success() {
            return;
        }
        complaints += &String::from_utf8_lossy(&output.stderr);
    }
    panic!("initdb failed:\n{complaints}");
}

/// PostgreSQL refuses to run as root, so root hands the folder to an ordinary user.
fn give_away(folder: &Path) {
    let (user, group) = ["postgres", "nobody"]
        .into_iter()
        .find_map(|name| id("-u", name).zip(id("-g", name)))
        .expect("as root, the tests need a user `postgres` or `nobody` to run PostgreSQL");
    chown(folder, Some(user), Some(group)).expect("root may give a folder away");
}

fn id(kind: &str, user: &str) -> Option<u32> {
    let output = Command::new("id").args([kind, user]).output().ok()?;
    str::from_utf8(&output.stdout).ok()?.trim().parse().ok()
}

fn as_owner_of(folder: &Path, program: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder);
    if rustix::process::geteuid().is_root() {
        let owner = folder.metadata().expect("the folder's owner");
        command.uid(owner.uid()).gid(owner.gid());
    }
    command
}
