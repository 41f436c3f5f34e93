//! Reads the URL forms, and connects to the primaries that they name.

use std::time::Duration;

use redis::{
    AsyncConnectionConfig, Client, ConnectionAddr, ConnectionInfo, IntoConnectionInfo, TlsMode,
    aio::MultiplexedConnection,
    cluster::ClusterClient,
    cluster_async::ClusterConnection,
    io::tcp::TcpSettings,
    sentinel::{Sentinel, SentinelNodeConnectionInfo},
};

use crate::Error;

/// The longest wait for a reply. A request meets it at most once, for the link then stays broken.
pub(crate) const TIMEOUT: Duration = Duration::from_millis(500);

pub(crate) struct Target {
    pub address: String,
    pub database: i64,
    topology: Topology,
}

enum Topology {
    Single(ConnectionInfo),
    Sentinel {
        sentinels: Vec<ConnectionInfo>,
        service: String,
        primary: SentinelNodeConnectionInfo,
    },
    Cluster(Vec<ConnectionInfo>),
}

#[derive(Clone)]
pub(crate) enum Connection {
    Single(MultiplexedConnection),
    Cluster(ClusterConnection),
}

/// A URL in pieces. It is split by hand because no URL parser accepts a list of hosts.
struct Parts<'a> {
    scheme: &'a str,
    /// With its `@`, or empty.
    credentials: &'a str,
    hosts: &'a str,
    path: &'a str,
    query: &'a str,
}

impl<'a> Parts<'a> {
    fn split(url: &'a str) -> Result<Self, Error> {
        let (scheme, rest) =
            url.split_once("://").ok_or(Error::Url("it must start with redis://"))?;
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (credentials, hosts) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
        Ok(Self { scheme, credentials, hosts, path, query })
    }

    fn nodes(&self, credentials: &str, database: &str) -> Result<Vec<ConnectionInfo>, Error> {
        let scheme = if self.scheme.starts_with("rediss") { "rediss" } else { "redis" };
        self.hosts
            .split(',')
            .map(|host| node(&format!("{scheme}://{credentials}{host}/{database}")))
            .collect()
    }

    fn sentinel(&self) -> Result<(Topology, i64), Error> {
        let path = self.path.trim_matches('/');
        let (service, database) = path.split_once('/').unwrap_or((path, ""));
        if service.is_empty() {
            return Err(Error::Url(
                "name the service after the sentinels, as in host:26379/mymaster",
            ));
        }
        let password =
            self.query.split('&').find_map(|pair| pair.strip_prefix("sentinel_password="));
        let sentinels =
            self.nodes(&password.map(|it| format!(":{it}@")).unwrap_or_default(), "")?;

        let model = self.nodes(self.credentials, database)?.swap_remove(0);
        let mut primary = SentinelNodeConnectionInfo::default()
            .set_redis_connection_info(model.redis_settings().clone())
            .set_tcp_settings(model.tcp_settings().clone());
        if matches!(model.addr(), ConnectionAddr::TcpTls { .. }) {
            primary = primary.set_tls_mode(TlsMode::Secure);
        }
        let topology = Topology::Sentinel { sentinels, service: service.to_owned(), primary };
        Ok((topology, model.redis_settings().db()))
    }
}

fn node(url: &str) -> Result<ConnectionInfo, Error> {
    let info = url
        .into_connection_info()
        .map_err(|_| Error::Url("check its host, port and database number"))?;
    Ok(info.set_tcp_settings(TcpSettings::default().set_nodelay(true)))
}

impl Target {
    pub fn parse(url: &str) -> Result<Self, Error> {
        let parts = Parts::split(url)?;
        let (topology, database) = match parts.scheme {
            "redis" | "rediss" | "redis+unix" | "unix" => {
                let node = node(url)?;
                let database = node.redis_settings().db();
                (Topology::Single(node), database)
            }
            "redis+sentinel" | "rediss+sentinel" => parts.sentinel()?,
            "redis+cluster" | "rediss+cluster" => {
                (Topology::Cluster(parts.nodes(parts.credentials, "")?), 0)
            }
            _ => {
                return Err(Error::Url(
                    "use redis://, rediss://, redis+sentinel:// or redis+cluster://",
                ));
            }
        };
        Ok(Self {
            address: format!("{}://{}{}", parts.scheme, parts.hosts, parts.path),
            database,
            topology,
        })
    }

    pub async fn connect(&self) -> Result<Connection, Error> {
        let client = match &self.topology {
            Topology::Single(node) => Client::open(node.clone())?,
            Topology::Sentinel { sentinels, service, primary } => {
                Sentinel::build(sentinels.clone())?.async_master_for(service, Some(primary)).await?
            }
            Topology::Cluster(nodes) => {
                // A resent command could put back a fill token that a write has removed.
                let client = ClusterClient::builder(nodes.clone())
                    .retries(0)
                    .connection_timeout(TIMEOUT)
                    .response_timeout(TIMEOUT)
                    .tcp_settings(TcpSettings::default().set_nodelay(true))
                    .build()?;
                return Ok(Connection::Cluster(client.get_async_connection().await?));
            }
        };
        // The link times each round trip itself.
        let config =
            AsyncConnectionConfig::new().set_response_timeout(None).set_pipeline_buffer_size(1024);
        Ok(Connection::Single(client.get_multiplexed_async_connection_with_config(&config).await?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_never_holds_a_password() {
        for (url, address, database) in [
            ("redis://ada:hunter2@cache:6380/3", "redis://cache:6380/3", 3),
            ("redis+unix:///run/redis.sock?pass=hunter2", "redis+unix:///run/redis.sock", 0),
            ("rediss+cluster://:hunter2@a:1,b:2", "rediss+cluster://a:1,b:2", 0),
            (
                "redis+sentinel://:hunter2@a:1,b:2/main/2?sentinel_password=x",
                "redis+sentinel://a:1,b:2/main/2",
                2,
            ),
        ] {
            let target = Target::parse(url).unwrap();
            assert_eq!((target.address.as_str(), target.database), (address, database));
        }
    }

    #[test]
    fn a_bad_url_is_refused_without_being_repeated() {
        for url in [
            "hunter2",
            "http://:hunter2@a",
            "redis://:hunter2@a:port",
            "redis+sentinel://:hunter2@a:1",
        ] {
            let message = Target::parse(url).err().unwrap().to_string();
            assert!(
                message.starts_with("the Redis URL is not valid") && !message.contains("hunter2"),
                "{message}"
            );
        }
    }
}
