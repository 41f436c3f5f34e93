//! Finds, creates and links the provider's users.

use freshet_cache::Loader;
use freshet_entity::{departure, user};
use freshet_host::{Error, LockKey, Result, Tx, jwt, jwt::Claims};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter,
};

use super::cached::OutsideCache;
use crate::{
    access::{Credential, REVOKED},
    app::App,
    calendar, users, validation,
};

/// Leaves room for `_` and a number.
const LONGEST_STEM: usize = validation::LONGEST_HANDLE - 10;
/// Each has a longer number after the handle than the last.
const ATTEMPTS: u32 = 8;

/// The user whose token it is.
pub async fn find(
    outside: &OutsideCache,
    loader: &Loader,
    claims: &Claims,
) -> Result<(i64, Credential)> {
    let user = loader.load(outside.by_identity, &claims.identity).await?;
    Ok((user.ok_or(REVOKED)?.id, Credential::Outside))
}

/// Creates the user at their first request. If a request beside this one has, it waits until that shows.
pub async fn enrol(app: &App, claims: &Claims) -> Result<()> {
    // An address's domain is nobody else's business.
    let wanted = claims.text("preferred_username").and_then(|name| name.split('@').next());
    let wanted = wanted.and_then(validation::handle_like);
    for attempt in 0..ATTEMPTS {
        let handle = &match wanted.as_deref() {
            Some(wanted) if attempt == 0 && !app.policy.reserves(wanted) => wanted.to_owned(),
            stem => {
                let stem = stem.filter(|it| !app.policy.reserves(it)).unwrap_or("user");
                format!("{stem:.LONGEST_STEM$}_{}", rand::random_range(2..10_u32.pow(attempt + 2)))
            }
        };
        match app.write(LockKey::None, |tx| async move { insert(&tx, claims, handle).await }).await
        {
            // The handle is taken, or a request beside this one has made the user.
            Err(error) if error.is_duplicate() => {}
            outcome => return outcome,
        }
    }
    Err(Error::BUSY)
}

async fn insert(tx: &Tx, claims: &Claims, handle: &str) -> Result<()> {
    if holder(tx, &claims.identity).await?.is_some() {
        return Ok(());
    }
    let departure = departure::Entity::find_by_id(&claims.identity).one(tx).await?;
    if departure.is_some_and(|it| claims.issued_at <= Some(it.left_at)) {
        return Err(Error::Unauthenticated(
            "this account has been deleted; sign in again for a new one",
        ));
    }
    let name =
        claims.text("name").filter(|name| validation::name(name).is_ok() && !name.contains('@'));
    let picture =
        claims.text("picture").filter(|address| validation::web_address("", address).is_ok());
    let account = user::ActiveModel {
        handle: Set(handle.to_owned()),
        name: Set(name.unwrap_or(handle).to_owned()),
        avatar_url: Set(picture.map(str::to_owned)),
        outside_id: Set(Some(claims.identity.clone())),
        created_at: Set(calendar::now()),
        ..Default::default()
    };
    Ok(user::Entity::insert(account).exec_without_returning(tx).await.map(drop)?)
}

/// Keeps the tokens that a leaving user still holds from making a new account.
pub async fn record_departure(tx: &Tx, user: &user::Model) -> Result<()> {
    let Some(outside_id) = user.outside_id.clone() else { return Ok(()) };
    departure::Entity::delete_by_id(&outside_id).exec(tx).await?;
    let row = departure::Model { outside_id, left_at: calendar::now() };
    Ok(departure::Entity::insert(row.into_active_model())
        .exec_without_returning(tx)
        .await
        .map(drop)?)
}

/// Returns the handle of any other user whom the subject led to, as after a first sign-in.
pub async fn link(tx: &Tx, user_id: i64, issuer: &str, subject: &str) -> Result<Option<String>> {
    let identity = jwt::identity(issuer, subject);
    let set = |outside_id| user::ActiveModel { outside_id: Set(outside_id), ..Default::default() };
    let other = holder(tx, &identity).await?.filter(|other| other.id != user_id);
    if let Some(other) = &other {
        users::update(tx, other.id, set(None)).await?;
    }
    users::update(tx, user_id, set(Some(identity))).await?;
    Ok(other.map(|other| other.handle))
}

async fn holder(db: &impl ConnectionTrait, identity: &str) -> Result<Option<user::Model>> {
    Ok(user::Entity::find().filter(user::Column::OutsideId.eq(identity)).one(db).await?)
}
