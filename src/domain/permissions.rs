//! Who may do what.

use freshet_entity::user;
use sea_orm::{ConnectionTrait, EntityTrait};

use crate::error::Result;

pub async fn is_moderator(db: &impl ConnectionTrait, user_id: i64) -> Result<bool> {
    Ok(user::Entity::find_by_id(user_id).one(db).await?.is_some_and(|user| user.moderator))
}
