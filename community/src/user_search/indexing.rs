//! Writes the words under which each user is found.

use std::collections::BTreeSet;

use freshet_entity::{search_settings, unindexed_user, user, user_word};
use freshet_host::{Database, LockKey, Progress, Result, Resumable, Tx};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect};

use crate::{
    app::dequeue,
    text::{stemming::loose, words::is_unspaced},
};

pub const LONGEST_PREFIX: usize = 100;

const USERS_AT_ONCE: u64 = 100;

/// The users who are new or renamed.
pub struct UnindexedUsers;

impl Resumable for UnindexedUsers {
    async fn waiting(db: &Database) -> Result<Vec<Self>> {
        Ok(Vec::from_iter(unindexed_user::Entity::find().one(db.pool()).await?.map(|_| Self)))
    }

    async fn step(&self, db: &Database) -> Result<Progress> {
        db.step(LockKey::None, |tx| async move { index_some(&tx).await }).await
    }
}

/// Instances take turns, or one could write the words of a name that another has already replaced.
async fn index_some(tx: &Tx) -> Result<Progress> {
    use unindexed_user::Column as Note;
    use user::Column as User;
    search_settings::Entity::find().lock_exclusive().all(tx).await?;
    let notes =
        unindexed_user::Entity::find().order_by_asc(Note::Id).limit(USERS_AT_ONCE).all(tx).await?;
    let ids = || notes.iter().map(|it| it.user_id);
    let users = user::Entity::find().filter(User::Id.is_in(ids())).select_only().columns([
        User::Id,
        User::Handle,
        User::Name,
    ]);
    let rows = users.into_tuple().all(tx).await?.into_iter().flat_map(
        |(user_id, handle, name): (i64, String, String)| {
            words_of(&handle, &name)
                .into_iter()
                .map(move |word| user_word::Model { word, user_id }.into_active_model())
        },
    );
    let rows: Vec<_> = rows.collect();

    user_word::Entity::delete_many()
        .filter(user_word::Column::UserId.is_in(ids()))
        .exec(tx)
        .await?;
    user_word::Entity::insert_many(rows).exec_without_returning(tx).await?;
    let keys = notes.iter().map(|it| format!("id = {}", it.id));
    dequeue(tx, "unindexed_users", "id", keys.collect()).await?;
    Ok(Progress::done_if((notes.len() as u64) < USERS_AT_ONCE))
}

/// The handle, and the name from each of its words on, so that a prefix may have several.
pub fn words_of(handle: &str, name: &str) -> BTreeSet<String> {
    let name = folded(name);
    let before = [' '].into_iter().chain(name.chars());
    let is_start =
        |c: char, before: char| c != ' ' && (is_unspaced(c) || " -'’.(\"".contains(before));
    let starts = name.char_indices().zip(before).filter(|((_, c), before)| is_start(*c, *before));
    starts.map(|((at, _), _)| name[at..].to_owned()).chain([folded(handle)]).collect()
}

pub fn folded(text: &str) -> String {
    format!("{:.LONGEST_PREFIX$}", Vec::from_iter(loose(text).split_whitespace()).join(" "))
}
