//! The headings under which the help has the flags of one mode.

pub const OWN_TABLES: &str = "Your own tables";

/// Other headings of the community start with it.
pub const COMMUNITY: &str = "The community";
