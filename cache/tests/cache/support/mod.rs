//! What the tests share.
//!
//! - `site` starts a database, a Redis and instances of any catalog.
//! - `tap` counts an instance's statements, and holds one until the test lets it go.
//! - `blog` is the small application that most tests use.

pub mod blog;
pub mod site;
pub mod tap;

/// Defines a module with a SeaORM entity that has no relations.
macro_rules! entity {
    ($name:ident, $(#[$attribute:meta])* { $($fields:tt)* }) => {
        pub mod $name {
            use sea_orm::entity::prelude::*;

            #[derive(Clone, Debug, DeriveEntityModel)]
            $(#[$attribute])*
            pub struct Model { $($fields)* }

            #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
            pub enum Relation {}

            impl ActiveModelBehavior for ActiveModel {}
        }
    };
}
pub(crate) use entity;
