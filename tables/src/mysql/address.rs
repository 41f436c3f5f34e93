//! Connects to the binary log as the pool connects to the tables.

use mysql_async::{ClientIdentity, Opts, OptsBuilder, SslOpts};
use percent_encoding::percent_decode_str;
use sqlx::mysql::{MySqlConnectOptions, MySqlSslMode};
use url::Url;

/// An event has a row's old and new values, so it may be longer than the server lets a statement be.
const LONGEST_EVENT: usize = 1 << 30;

/// When told to check no name, the library forgives only an error that has this word in it. Those of rustls no
/// longer do, but they quote the name that was expected. A certificate's chain is checked before its name.
const ANY_NAME: &str = "NotValidForName";

/// `has_tls` is what the pool's connections have come to, since the library cannot merely prefer it.
pub fn options(url: &str, has_tls: bool) -> Option<Opts> {
    let (pooled, url) = (url.parse::<MySqlConnectOptions>().ok()?, Url::parse(url).ok()?);
    let parameter = |names: [&str; 2]| {
        url.query_pairs().find(|(name, _)| names.contains(&&**name)).map(|(_, it)| it.into_owned())
    };
    let file = |names| parameter(names).map(|path| std::path::PathBuf::from(path).into());
    let mode = pooled.get_ssl_mode();
    let is_verified = matches!(mode, MySqlSslMode::VerifyCa | MySqlSslMode::VerifyIdentity);
    let tls = (has_tls || is_verified || matches!(mode, MySqlSslMode::Required)).then(|| {
        let of_system = is_verified.then(rustls_native_certs::load_native_certs).into_iter();
        let of_system = of_system.flat_map(|found| found.certs).map(|it| it.to_vec().into());
        let identity = file(["sslcert", "ssl-cert"]).zip(file(["sslkey", "ssl-key"]));
        let any_name = matches!(mode, MySqlSslMode::VerifyCa).then(|| ANY_NAME.to_owned());
        SslOpts::default()
            .with_root_certs(of_system.chain(file(["sslca", "ssl-ca"])).collect())
            .with_disable_built_in_roots(is_verified)
            .with_client_identity(identity.map(|(chain, key)| ClientIdentity::new(chain, key)))
            .with_danger_accept_invalid_certs(!is_verified)
            .with_danger_skip_domain_validation(!matches!(mode, MySqlSslMode::VerifyIdentity))
            .with_danger_tls_hostname_override(parameter(["tls-sni-servername"; 2]).or(any_name))
    });
    let password = url.password().map(|it| percent_decode_str(it).decode_utf8_lossy().into_owned());
    let options = OptsBuilder::default()
        .ip_or_hostname(pooled.get_host().trim_matches(['[', ']']))
        .tcp_port(pooled.get_port())
        .socket(pooled.get_socket().map(|path| path.display().to_string()))
        .prefer_socket(false)
        .user(Some(pooled.get_username()))
        .pass(password)
        .db_name(pooled.get_database())
        .max_allowed_packet(Some(LONGEST_EVENT))
        .ssl_opts(tls);
    Some(options.into())
}
