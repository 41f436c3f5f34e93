//! Passwords and TLS.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use url::form_urlencoded;

use crate::os::{Folder, Port};

/// It has the characters that a URL must escape.
const PASSWORD: &str = "p@ss:w/rd,1";

/// What a Redis asks of its clients. The default is nothing.
#[derive(Clone, Debug, Default)]
pub struct Security {
    pub(super) password: Option<&'static str>,
    certificates: Option<Arc<Folder>>,
}

impl Security {
    /// Requires a password, which URLs then carry.
    #[must_use]
    pub fn with_password(mut self) -> Self {
        self.password = Some(PASSWORD);
        self
    }

    /// Accepts only TLS, with a certificate from a new [`authority`](Self::authority).
    #[must_use]
    pub fn with_tls(mut self) -> Self {
        let folder = Folder::new();
        for (name, pem) in issue_certificates().expect("new certificates") {
            fs::write(folder.path().join(name), pem).expect("a certificate file");
        }
        self.certificates = Some(Arc::new(folder));
        self
    }

    /// The file that a client must trust, as through `SSL_CERT_FILE`.
    ///
    /// # Panics
    ///
    /// Without [`with_tls`](Self::with_tls).
    pub fn authority(&self) -> PathBuf {
        let folder = self.certificates.as_ref().expect("TLS is off");
        folder.path().join("authority.pem")
    }

    /// The lines of configuration that make a server listen on `port` under these terms.
    pub(super) fn configuration(&self, port: &Port) -> String {
        let mut lines = match &self.certificates {
            None => format!("port {port}\n"),
            Some(folder) => format!(
                "port 0
                 tls-port {port}
                 tls-ca-cert-file \"{folder}/authority.pem\"
                 tls-cert-file \"{folder}/server.pem\"
                 tls-key-file \"{folder}/server.key\"
                 tls-auth-clients no
                 tls-replication yes
                 tls-cluster yes\n",
                folder = folder.path().display(),
            ),
        };
        if let Some(password) = self.password {
            lines += &format!("requirepass {password}\nmasterauth {password}\n");
        }
        lines
    }

    /// A URL up to its path. `topology` follows the scheme, as `+cluster` does.
    pub(super) fn url(&self, topology: &str, addresses: &[String]) -> String {
        let scheme = match self.certificates {
            Some(_) => "rediss",
            None => "redis",
        };
        let credentials =
            self.password.map(|password| format!(":{}@", escape(password))).unwrap_or_default();
        format!("{scheme}{topology}://{credentials}{}", addresses.join(","))
    }
}

pub(super) fn escape(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

fn issue_certificates() -> Result<[(&'static str, String); 3], rcgen::Error> {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "Freshet test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;

    let key = KeyPair::generate()?;
    let server = CertificateParams::new(["127.0.0.1".to_owned()])?.signed_by(&key, &authority)?;
    Ok([
        ("authority.pem", authority.pem()),
        ("server.pem", server.pem()),
        ("server.key", key.serialize_pem()),
    ])
}
