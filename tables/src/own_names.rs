//! The names under which Freshet keeps things of its own.

/// Prefixes the keys in Redis.
pub const APPLICATION: &str = "freshet_tables";

/// The schema, or on MySQL the database, of what instances must agree on.
pub const INTERNAL_SCHEMA: &str = "freshet_internal";
