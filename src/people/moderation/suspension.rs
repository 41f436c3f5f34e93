//! Locks a user out. Their sessions and keys are kept, and work again when they are reinstated.

use freshet_entity::user;
use sea_orm::{ActiveValue::Set, EntityTrait};

use super::{
    check_reason,
    hiding::{self, Cause},
    log, sweep,
};
use crate::{
    app::App,
    calendar::{self, Millis},
    database::{Row, Tx},
    domain::{
        accounts, permissions::Right, publication::PublicationState, relations::NO_USER,
        sessions::Caller,
    },
    error::{Error, Result},
    id::Kind,
    people::roles,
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
    app.write(Row::User(id), |tx| async move {
        sweep::request(&tx, id).await?;
        let (actor, user) = accounts::lock_both(&tx, caller, id).await?;
        let user = user.ok_or(NO_USER)?;
        roles::of(&actor).require(Right::Suspend)?;
        if roles::of(&user) >= roles::of(&actor) {
            return Err(Error::Forbidden("that user's role is not below yours"));
        }
        apply(&tx, Some(caller), &user, terms, reason).await
    })
    .await?;
    sweep::finish(app, id).await.map_err(Error::after_possible_commit)
}

/// Reinstates those whose time is up. Every instance does this, and the lock lets one succeed.
pub async fn end_due(app: &App) -> Result<()> {
    let suspensions = app.cached.people.moderation.suspensions;
    let soonest = app.cache.loader().await.ids(suspensions, &(), ENDED_AT_ONCE).await?;
    let now = calendar::now();
    for (_, id) in soonest.into_iter().take_while(|(until, _)| *until <= now) {
        app.write(Row::User(id), |tx| async move {
            sweep::request(&tx, id).await?;
            match accounts::lock(&tx, id).await? {
                Some(user) if user.suspended_until.is_some_and(|until| until <= now) => {
                    apply(&tx, None, &user, None, None).await
                }
                _ => Ok(()),
            }
        })
        .await?;
        sweep::finish(app, id).await?;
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
    if (until, hides) == (user.suspended_until, user.content_hidden) {
        return log::record_repeat(tx, by, action, Kind::User.id(user.id), reason).await;
    }
    let changes = user::ActiveModel {
        suspended_until: Set(until),
        content_hidden: Set(hides),
        ..Default::default()
    };
    accounts::update(tx, user.id, changes).await?;
    log::record(tx, by, action, Kind::User.id(user.id), reason).await
}

/// For an article that has just been published and counted, which has locked its author. Without this:
///
/// 1. An article is scheduled, or its author's mutation is admitted.
/// 2. The author is suspended, and the sweep hides all that is public.
/// 3. The article is published.
pub async fn hide_if_author_is(tx: &Tx, article: &PublicationState) -> Result<bool> {
    let author = user::Entity::find_by_id(article.author_id).one(tx).await?;
    match author.is_some_and(|it| it.content_hidden) {
        true => {
            hiding::set_articles(tx, std::slice::from_ref(article), Cause::Suspension, true).await
        }
        false => Ok(false),
    }
}
