//! Reads `--database-url`.

use std::{fmt, str::FromStr};

use sea_orm::DbBackend;
use url::Url;

use crate::{
    dialect,
    dialect::{Dialect, IN_A_FILE},
};

/// Where a database is. It prints without its credentials.
#[derive(Clone)]
pub struct DatabaseUrl {
    backend: DbBackend,
    full: String,
    public: String,
}

impl FromStr for DatabaseUrl {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (scheme, rest) = text.split_once(':').unwrap_or_default();
        let (backend, scheme) = match dialect::backend_of(scheme) {
            Some((IN_A_FILE, _)) => return Self::file(rest.strip_prefix("//").unwrap_or(rest)),
            Some(server) => server,
            None if rest.starts_with("//") => anyhow::bail!(
                "--database-url must be a file's path, or start with sqlite://, postgres:// or mysql://"
            ),
            None => return Self::file(text),
        };
        let mut url = Url::parse(&format!("{scheme}:{rest}"))
            .map_err(|error| anyhow::anyhow!("--database-url is not valid: {error}"))?;
        dialect::of(backend).translate_parameters(&mut url);
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let public =
            format!("{scheme}://{}{port}{}", url.host_str().unwrap_or_default(), url.path());
        Ok(Self { backend, full: url.into(), public })
    }
}

impl DatabaseUrl {
    fn file(path: &str) -> anyhow::Result<Self> {
        let in_memory =
            path.is_empty() || path.contains(":memory:") || path.contains("mode=memory");
        anyhow::ensure!(
            !in_memory,
            "--database-url must name a file, for SQLite's connections cannot share memory well"
        );
        let public = path.split('?').next().unwrap_or(path).to_owned();
        Ok(Self { backend: IN_A_FILE, full: format!("sqlite://{path}"), public })
    }

    pub(crate) fn dialect(&self) -> &'static dyn Dialect {
        dialect::of(self.backend)
    }

    /// Whether the database is a SQLite file, and not on a server.
    pub fn is_file(&self) -> bool {
        self.backend == IN_A_FILE
    }

    /// False for a SQLite file that connecting would create.
    pub fn may_exist(&self) -> bool {
        !self.is_file() || std::path::Path::new(&self.public).exists()
    }

    /// The URL with its password.
    pub fn expose(&self) -> &str {
        &self.full
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.public)
    }
}
