//! Setting up PostgreSQL.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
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
const SETTINGS: [&str; 8] = [
    "--listen_addresses=127.0.0.1",
    "--unix_socket_directories=",
    "--max_connections=1000",
    "--fsync=off",
    "--wal_level=logical",
    "--wal_keep_size=256MB",
    "--full_page_writes=off",
    "--dynamic_shared_memory_type=mmap",
];

pub(super) fn tool(name: &str) -> PathBuf {
    program::find_beside(&program::find("postgres", PACKAGE), name, PACKAGE)
}

pub(super) async fn start() -> DatabaseServer {
    let folder = unprivileged_folder();
    initialise(folder.path()).await;
    run(folder, &[]).await
}

pub(super) async fn start_with_certificates_beside(authority: &Path) -> DatabaseServer {
    let folder = unprivileged_folder();
    initialise(folder.path()).await;
    let owner = folder.path().metadata().expect("the folder's owner");
    for (from, to) in [("server.pem", "data/server.crt"), ("server.key", "data/server.key")] {
        let to = folder.path().join(to);
        fs::copy(authority.with_file_name(from), &to).expect("a certificate");
        fs::set_permissions(&to, fs::Permissions::from_mode(0o600)).expect("a private file");
        chown(&to, Some(owner.uid()), None).expect("the server's own file");
    }
    run(folder, &["--ssl=on"]).await
}

pub(super) async fn start_standby_of(url: &str) -> DatabaseServer {
    let folder = unprivileged_folder();
    let mut backup = as_owner_of(folder.path(), &tool("pg_basebackup"));
    backup.args([
        "--dbname",
        url,
        "--pgdata=data",
        "--write-recovery-conf",
        "--checkpoint=fast",
        "--no-sync",
    ]);
    Process::succeed(&mut backup).await;
    run(folder, &[]).await
}

async fn run(folder: Folder, settings: &[&str]) -> DatabaseServer {
    let port = Port::reserve();
    let mut command = as_owner_of(folder.path(), &tool("postgres"));
    command.args(["-D", "data", "-p", &port.to_string()]).args(SETTINGS).args(settings);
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

async fn initialise(folder: &Path) {
    let initdb = tool("initdb");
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
pub(super) fn unprivileged_folder() -> Folder {
    let folder = Folder::new();
    if !rustix::process::geteuid().is_root() {
        return folder;
    }
    let (user, group) = ["postgres", "nobody"]
        .into_iter()
        .find_map(|name| id("-u", name).zip(id("-g", name)))
        .expect("as root, the tests need a user `postgres` or `nobody` to run PostgreSQL");
    chown(folder.path(), Some(user), Some(group)).expect("root may give a folder away");
    folder
}

fn id(kind: &str, user: &str) -> Option<u32> {
    let output = Command::new("id").args([kind, user]).output().ok()?;
    str::from_utf8(&output.stdout).ok()?.trim().parse().ok()
}

pub(super) fn as_owner_of(folder: &Path, program: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder);
    if rustix::process::geteuid().is_root() {
        let owner = folder.metadata().expect("the folder's owner");
        command.uid(owner.uid()).gid(owner.gid());
    }
    command
}
