//! What is cached of users. Their counts stand apart, since they change more often.

use freshet_cache::{Catalog, Rows};
use freshet_entity::user;
use sea_orm::DerivePartialModel;
use serde::{Deserialize, Serialize};

use crate::calendar::Millis;

pub struct UserCache {
    pub profile: Rows<i64, UserProfile>,
    pub counts: Rows<i64, UserCounts>,
    pub by_handle: Rows<String, UserId>,
}

impl UserCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        Self {
            profile: catalog.rows("user", [user::Column::Id]),
            counts: catalog.rows("user_counts", [user::Column::Id]),
            by_handle: catalog.rows("handle", [user::Column::Handle]),
        }
    }
}

/// A user, without the password's hash and the email address, which never reach Redis.
#[derive(DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "user::Entity")]
pub struct UserProfile {
    pub id: i64,
    pub handle: String,
    pub name: String,
    pub bio: Option<String>,
    pub avatar_url: Option<String>,

    pub role_rank: i32,
    pub suspended_until: Option<Millis>,
    pub content_hidden: bool,
    pub created_at: Millis,
}

impl UserProfile {
    /// What the public sees of a user whose content is hidden: nothing that they wrote but their handle.
    pub fn blanked(&self) -> Self {
        let (handle, name) = (self.handle.clone(), self.handle.clone());
        Self { handle, name, bio: None, avatar_url: None, ..*self }
    }
}

#[derive(Clone, Copy, Default, DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "user::Entity")]
pub struct UserCounts {
    pub article_count: i32,
    pub follower_count: i32,
    pub following_count: i32,
}

#[derive(DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "user::Entity")]
pub struct UserId {
    pub id: i64,
}
