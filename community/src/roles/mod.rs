//! Setting roles. What each may do is in `access`.

mod fields;
mod rules;

pub use fields::define;
pub use rules::{assign, ensure_an_admin_stays, set_by_command};
