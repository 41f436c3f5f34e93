//! Users and their profiles, and `Viewer`: the one who is calling.

mod cached;
mod fields;
mod rules;

pub use cached::{UserCache, UserId, UserProfile};
pub use fields::{RoleValue, USER, USER_PAYLOAD, VIEWER, Viewer, define, user_writer};
pub use rules::{NO_USER, find_by_handle, lock, lock_both, role_of, update};
