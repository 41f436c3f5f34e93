//! What a running server gives its sources.

use std::sync::Arc;

use freshet_host::{Database, DatabaseUrl};

/// What a running server's sources need besides their plan.
#[derive(Clone)]
pub struct SourceSettings {
    pub db: Arc<Database>,
    pub url: DatabaseUrl,
    /// The command that installs what is missing.
    pub migrating_command: String,
    /// Whether triggers that a migration has outdated may be put right.
    pub may_repair: bool,
    /// The process has served no other model.
    pub is_first: bool,
}
