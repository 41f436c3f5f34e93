//! PgBouncer.

use std::fs;
use std::process::Command;

use tokio::net::TcpStream;
use url::Url;

use super::{Database, postgres};
use crate::os::{Folder, Port, Process, program};

/// PgBouncer in front of one PostgreSQL database, with its defaults but for the mode.
#[derive(Debug)]
pub struct Pooler {
    url: String,
    version: (u32, u32),
    _running: (Process, Port, Folder),
}

impl Pooler {
    /// `mode` is `transaction` or `session`.
    pub async fn before(database: &Database, mode: &str) -> Self {
        let pgbouncer = program::chosen_by("FRESHET_TEST_PGBOUNCER")
            .unwrap_or_else(|| program::find("pgbouncer", "pgbouncer"));
        let (folder, port) = (postgres::unprivileged_folder(), Port::reserve());
        let mut url = Url::parse(&database.url()).expect("the database's URL");
        let settings = format!(
            "[databases]\n* = host=127.0.0.1 port={} user=postgres\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             auth_type = any\npool_mode = {mode}\n",
            url.port().expect("a port")
        );
        fs::write(folder.path().join("pgbouncer.ini"), settings).expect("a configuration file");
        let process =
            Process::spawn(postgres::as_owner_of(folder.path(), &pgbouncer).arg("pgbouncer.ini"));
        let connect = || async { TcpStream::connect(format!("127.0.0.1:{port}")).await.ok() };
        process.wait_for("accept connections", connect).await;

        let banner = Process::succeed(Command::new(pgbouncer).arg("--version")).await;
        let mut numbers = banner.split([' ', '.']).filter_map(|word| word.parse().ok());
        url.set_port(port.to_string().parse().ok()).expect("the URL had a port");
        Self {
            url: url.into(),
            version: numbers.next().zip(numbers.next()).expect("a version"),
            _running: (process, port, folder),
        }
    }

    /// The database's URL, through the pooler.
    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// Its major and minor version.
    pub fn version(&self) -> (u32, u32) {
        self.version
    }
}
