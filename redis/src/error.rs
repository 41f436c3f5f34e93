/// Why Redis could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The URL has none of the supported forms. The message never repeats it, as it may hold a password.
    #[error("the Redis URL is not valid: {0}")]
    Url(&'static str),
    /// The link was already broken, so the command was not sent.
    #[error("the connection to Redis is down")]
    NotSent,
    /// The command may have run, or may still run.
    #[error("Redis did not answer in time")]
    Timeout,
    /// The server was demoted, restarted or replaced.
    #[error("Redis is no longer the primary that it was")]
    Replaced,
    /// The server refuses `INFO replication`.
    #[error(
        "Redis hides INFO, so it cannot be told from its successor; allow INFO for this user, \
         or accept a second of stale reads after a failover with --trust-unidentified-redis"
    )]
    Anonymous,
    /// The server's `INFO replication` has no replication id, as with many hosted services.
    #[error(
        "Redis shows no master_replid, so it cannot be told from its successor; use one that does, \
         or accept a second of stale reads after a failover with --trust-unidentified-redis"
    )]
    Unidentified,
    /// The connection failed, or the server refused the command.
    #[error("Redis failed: {0}")]
    Failed(#[from] redis::RedisError),
}
