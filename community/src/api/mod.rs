//! What the fields of all features share.
//!
//! `backend` is the community as `freshet-graphql` sees it, and `flags` answers its questions about the viewer.
//! `roots` has the root types, and `mutations` and `subscriptions` what their fields begin with.

mod backend;
mod flags;
pub mod mutations;
pub mod roots;
mod scalars;
mod subscriptions;

pub use backend::{
    AccountRates, Authenticator, Community, Finder, Found, Personal, SchemaBuilder, Shared,
    Subscribing, Timed, Writing,
};
pub use flags::Flag;
pub use mutations::{SUCCESS, account_writer, admit_password_check, writer};
pub use roots::{ID_DESCRIPTION, NODE};
pub use scalars::{DateTime, JsonObject, Month};
pub use subscriptions::{EventStream, event_stream};
