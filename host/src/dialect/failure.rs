//! The kinds of failure that all databases have.

/// What [`Failure::ReadOnly`] says when it was found by asking, and not by being refused.
pub const READ_ONLY: &str =
    "the database is read-only, as a replica is; give this instance the address of the primary";

/// What an error of the database means for the statement that met it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The database ended a deadlock, or an order of events that it cannot allow. Nothing was written.
    Conflict,
    /// Someone else has held a lock for too long. Nothing was written.
    Locked,
    /// The pool was replaced before the statement had a connection.
    NotSent,
    /// A unique key or a foreign key has refused a row.
    Constraint,
    /// The server takes no writes, as a replica does not.
    ReadOnly,
    /// The connection broke, went silent or could not be made, or the server is going down.
    Outage,
    /// MySQL runs a trigger as the user who made it.
    TriggerOwnerGone,
    /// A pooler gave the statement to a connection on which it was not prepared.
    PoolerLosesStatements,
    /// MySQL refuses new triggers from most users while its binary log is on.
    TriggersRefused,
    /// A table, a column or a schema does not exist.
    Missing,
    /// The user lacks a right.
    Denied,
    /// Any other refusal.
    Other,
}

impl Failure {
    /// Whether a table, a column or a schema does not exist, or this user has no right to it.
    pub fn is_missing_or_denied(self) -> bool {
        matches!(self, Self::Missing | Self::Denied)
    }

    /// Whether the same request may succeed shortly.
    pub fn is_passing(self) -> bool {
        !matches!(
            self,
            Self::Constraint | Self::Missing | Self::Denied | Self::TriggersRefused | Self::Other
        )
    }

    /// The cause and its remedy, if this keeps every write from working.
    pub fn problem(self) -> Option<&'static str> {
        Some(match self {
            Self::Conflict | Self::Locked | Self::NotSent | Self::Constraint => return None,
            Self::ReadOnly => READ_ONLY,
            Self::Outage => "the database does not answer",
            Self::TriggerOwnerGone => {
                "the MySQL user who made the triggers no longer exists (error 1449); \
                 run `freshet migrate --database-url URL` as a user who will stay"
            }
            Self::PoolerLosesStatements => {
                "the connection pooler loses prepared statements; use PgBouncer 1.24 or later, \
                 or set its max_prepared_statements, or pool by session"
            }
            Self::TriggersRefused => {
                "MySQL refuses triggers while its binary log is on (error 1419); \
                 have an administrator run SET GLOBAL log_bin_trust_function_creators = 1"
            }
            Self::Missing | Self::Denied | Self::Other => {
                "the database refuses writes; the log has its reason"
            }
        })
    }
}
