//! Deletes an account with all that it has written and done.

mod fields;
mod rules;

pub use fields::define;
pub use rules::AccountDeletion;
