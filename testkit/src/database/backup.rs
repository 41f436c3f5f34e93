//! Dumps, restores and copies, made with each database's own programs.

use std::fs;
use std::process::Command;

use url::Url;

use super::{Database, Engine, mysql, postgres};
use crate::os::{Folder, Process, program};

/// All that a [`Database`] held at one moment: a script, or SQLite's file.
#[derive(Clone, Debug)]
pub struct Dump(pub Vec<u8>);

impl Database {
    /// Takes a backup while it is in use.
    pub async fn dump(&self) -> Dump {
        let folder = Folder::new();
        let file = folder.path().join("dump").display().to_string();
        let mut command = match self.engine {
            Engine::Sqlite => self.shell(&[&format!(".backup {file}")]),
            Engine::Postgres => self.tool("pg_dump", &["--clean", "--if-exists", "--file", &file]),
            Engine::Mysql => self.tool("dump", &["--single-transaction", "--result-file", &file]),
        };
        Process::succeed(&mut command).await;
        Dump(fs::read(file).expect("the dump"))
    }

    /// Replaces all that it holds, while it is in use.
    pub async fn restore(&self, Dump(contents): &Dump) {
        let folder = Folder::new();
        let file = folder.path().join("dump").display().to_string();
        fs::write(&file, contents).expect("a file for the dump");
        let mut command = match self.engine {
            Engine::Sqlite => self.shell(&[&format!(".restore {file}")]),
            Engine::Postgres => self.tool("psql", &["--set", "ON_ERROR_STOP=1", "--file", &file]),
            Engine::Mysql => self.tool("", &["--execute", &format!("source {file}")]),
        };
        Process::succeed(&mut command).await;
    }

    /// A second database with the same contents, as for staging.
    pub async fn copy(&self) -> Self {
        let (dump, copy) = tokio::join!(self.dump(), Self::logged(self.engine));
        copy.restore(&dump).await;
        copy
    }

    /// SQLite's shell, to run `commands` on this database.
    pub fn shell(&self, commands: &[&str]) -> Command {
        let mut shell = Command::new(program::find("sqlite3", "sqlite3"));
        let file = self.url.trim_start_matches("sqlite://");
        shell.args(["-bail", "-cmd", ".timeout 60000", file]).args(commands);
        shell
    }

    /// One of the server's client programs, pointed at this database. MySQL's go by their suffix.
    pub fn tool(&self, name: &str, arguments: &[&str]) -> Command {
        let url = Url::parse(&self.url).expect("the database's URL");
        if self.engine == Engine::Postgres {
            let mut command = Command::new(postgres::tool(name));
            command.args(["--dbname", &self.url]).args(arguments);
            return command;
        }
        let mut command = Command::new(mysql::tool(name));
        command
            .args([
                "--no-defaults",
                "--host=127.0.0.1",
                "--user=root",
                "--default-character-set=utf8mb4",
            ])
            .arg(format!("--port={}", url.port().expect("a port")))
            .args(arguments)
            .arg(self.name());
        command
    }
}
