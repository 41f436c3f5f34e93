//! Something that was done by right of a role.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel, serde::Serialize, serde::Deserialize)]
#[sea_orm(table_name = "moderation_entries")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    /// The name of the mutation.
    pub action: String,
    /// `None` for a command, the end of a suspension, or a user who has left.
    pub moderator_id: Option<i64>,
    /// A GraphQL id.
    pub subject: String,
    pub reason: Option<String>,
    pub created_at: i64,
    /// The end of the suspension that it records, unless that is for good.
    pub ends_at: Option<i64>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
