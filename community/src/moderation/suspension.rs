//! Locks a user out. Their sessions and keys are kept, and work again when they are reinstated.

use freshet_entity::user;
use freshet_host::{Error, Result, Tx};
use sea_orm::ActiveValue::Set;

use super::{cached::ModerationCache, sweep, sweep::ContentSweep};
use crate::{
    access::{Caller, Right},
    app::{App, lock_key},
    calendar,
    calendar::Millis,
    id::NodeKind,
    moderation_log::{Act, check_reason},
    users,
    users::NO_USER,
};

/// In place of an end.
pub const FOR_GOOD: Millis = Millis::MAX;
const ENDED_AT_ONCE: u32 = 100;

#[derive(Clone, Copy)]
pub struct Terms {
    pub until: Millis,
    pub hides_content: bool,
}

/// Suspends a user on new terms, or with `None` reinstates them.
pub async fn set(
    app: &App,
    caller: &Caller,
    id: i64,
    terms: Option<Terms>,
    reason: Option<&str>,
) -> Result<()> {
    caller.role.require(Right::Suspend)?;
    check_reason(reason)?;
    if terms.is_some_and(|it| it.until <= calendar::now()) {
        return Err(Error::invalid("until", "must be in the future"));
    }
    app.write(lock_key::user(id), |tx| async move {
        sweep::request(&tx, id).await?;
        let (actor, user) = users::lock_both(&tx, caller, id).await?;
        let user = user.ok_or(NO_USER)?;
        users::role_of(&actor).require(Right::Suspend)?;
        if users::role_of(&user) >= users::role_of(&actor) {
            return Err(Error::Forbidden("that user's role is not below yours"));
        }
        apply(&tx, Some(caller), &user, terms, reason).await
    })
    .await?;
    app.finish(ContentSweep { user_id: id }).await
}

/// Reinstates those whose time is up. Every instance does this, and the lock lets one succeed.
pub async fn end_due(app: &App, moderation: &ModerationCache) -> Result<()> {
    let soonest = app.cache.loader().await.ids(moderation.suspensions, &(), ENDED_AT_ONCE).await?;
    let now = calendar::now();
    for (_, id) in soonest.into_iter().take_while(|(until, _)| *until <= now) {
        app.write(lock_key::user(id), |tx| async move {
            sweep::request(&tx, id).await?;
            match users::lock(&tx, id).await? {
                Some(user) if user.suspended_until.is_some_and(|until| until <= now) => {
                    apply(&tx, None, &user, None, None).await
                }
                _ => Ok(()),
            }
        })
        .await?;
        app.finish(ContentSweep { user_id: id }).await?;
    }
    Ok(())
}

async fn apply(
    tx: &Tx,
    by: Option<&Caller>,
    user: &user::Model,
    terms: Option<Terms>,
    reason: Option<&str>,
) -> Result<()> {
    let (until, hides) = (terms.map(|it| it.until), terms.is_some_and(|it| it.hides_content));
    let action = if terms.is_some() { "suspendUser" } else { "reinstateUser" };
    let subject = NodeKind::User.id(user.id);
    let act = Act { by, action, subject, reason, until: until.filter(|it| *it != FOR_GOOD) };
    if (until, hides) == (user.suspended_until, user.content_hidden) {
        return act.record_repeat(tx).await;
    }
    let changes = user::ActiveModel {
        suspended_until: Set(until),
        content_hidden: Set(hides),
        ..Default::default()
    };
    users::update(tx, user.id, changes).await?;
    act.record(tx).await
}
