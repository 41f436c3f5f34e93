//! A database's URL, which prints without its credentials.

use std::{fmt, str::FromStr};

use sea_orm::DbBackend;
use url::Url;

pub struct DatabaseUrl {
    backend: DbBackend,
    full: String,
    public: String,
}

impl FromStr for DatabaseUrl {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (backend, scheme, rest) = match text.split_once(':') {
            Some(("postgres" | "postgresql", rest)) => (DbBackend::Postgres, "postgres", rest),
            Some(("mysql" | "mariadb", rest)) => (DbBackend::MySql, "mysql", rest),
            Some(("sqlite", rest)) => return Self::sqlite(rest.strip_prefix("//").unwrap_or(rest)),
            Some((_, rest)) if rest.starts_with("//") => {
                anyhow::bail!(
                    "--database-url must be a file's path, or start with sqlite://, postgres:// or mysql://"
                )
            }
            _ => return Self::sqlite(text),
        };
        let full = format!("{scheme}:{rest}");
        let url = Url::parse(&full)
            .map_err(|error| anyhow::anyhow!("--database-url is not valid: {error}"))?;
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let public =
            format!("{scheme}://{}{port}{}", url.host_str().unwrap_or_default(), url.path());
        Ok(Self { backend, full, public })
    }
}

impl DatabaseUrl {
    fn sqlite(path: &str) -> anyhow::Result<Self> {
        let in_memory =
            path.is_empty() || path.contains(":memory:") || path.contains("mode=memory");
        anyhow::ensure!(
            !in_memory,
            "--database-url must name a file, for SQLite's connections cannot share memory well"
        );
        let public = path.split('?').next().unwrap_or(path).to_owned();
        Ok(Self { backend: DbBackend::Sqlite, full: format!("sqlite://{path}"), public })
    }

    pub fn backend(&self) -> DbBackend {
        self.backend
    }

    /// False for a SQLite file that connecting would create.
    pub fn may_exist(&self) -> bool {
        self.backend != DbBackend::Sqlite || std::path::Path::new(&self.public).exists()
    }

    /// The URL with its password.
    pub(super) fn expose(&self) -> &str {
        &self.full
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.public)
    }
}
