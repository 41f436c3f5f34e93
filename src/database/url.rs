//! A database's URL, which prints without its credentials.

use std::{fmt, str::FromStr};

use sea_orm::DbBackend;
use url::Url;

const POSTGRES_PARAMETERS: &str = "sslmode ssl-mode sslrootcert ssl-root-cert ssl-ca sslcert ssl-cert sslkey \
    ssl-key statement-cache-capacity host hostaddr port dbname user password application_name options";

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
        let mut url = Url::parse(&format!("{scheme}:{rest}"))
            .map_err(|error| anyhow::anyhow!("--database-url is not valid: {error}"))?;
        if backend == DbBackend::Postgres {
            translate_parameters(&mut url);
        }
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let public =
            format!("{scheme}://{}{port}{}", url.host_str().unwrap_or_default(), url.path());
        Ok(Self { backend, full: url.into(), public })
    }
}

/// SQLx would log an unknown parameter with its value, which may be a password, and would take `system`
/// for the name of a file.
fn translate_parameters(url: &mut Url) {
    let given: Vec<_> = url.query_pairs().into_owned().collect();
    let mut kept = url.query_pairs_mut();
    kept.clear();
    for (name, value) in &given {
        if name == "sslrootcert" && value == "system" {
            // The system's authorities are always trusted. As in libpq, naming them also asks for this.
            if given.iter().all(|(name, _)| name != "sslmode") {
                kept.append_pair("sslmode", "verify-full");
            }
        } else if name.starts_with("options[")
            || POSTGRES_PARAMETERS.split(' ').any(|it| it == name)
        {
            kept.append_pair(name, value);
        } else {
            tracing::warn!("ignoring the parameter {name:?} of --database-url");
        }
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
    pub fn expose(&self) -> &str {
        &self.full
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.public)
    }
}
