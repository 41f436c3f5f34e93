//! Makes a retried request return its first result.

use freshet_entity::idempotency_key;
use freshet_host::{Error, LockKey, Result, Tx};
use sea_orm::{EntityTrait, IntoActiveModel};
use serde::Serialize;

use crate::{
    access::digest,
    app::App,
    calendar,
    calendar::{DAY, Millis},
    validation,
};

pub const LIFETIME: Millis = DAY;
const FIELD: &str = "idempotencyKey";

/// Runs a write that returns an id, unless this user has sent this key within a day.
pub async fn create_once<F: Future<Output = Result<i64>>>(
    app: &App,
    lock: LockKey,
    user_id: i64,
    key: Option<&str>,
    input: &(impl Serialize + Sync),
    create: impl Fn(Tx) -> F,
) -> Result<i64> {
    let Some(key) = key else { return app.write(lock, create).await };
    validation::text(FIELD, key, 1..=255)?;
    let input_hash = digest(&serde_json::to_vec(input).unwrap_or_default());
    let request = &idempotency_key::Model {
        user_id,
        key_hash: digest(key.as_bytes()),
        input_hash,
        result_id: 0,
        created_at: calendar::now(),
    };

    let create = &create;
    let attempt = |tx: Tx| async move {
        if let Some(id) = earlier_result(&tx, request).await? {
            return Ok(id);
        }
        let result_id = create(tx.clone()).await?;
        let row = idempotency_key::Model { result_id, ..request.clone() };
        idempotency_key::Entity::insert(row.into_active_model())
            .exec_without_returning(&tx)
            .await?;
        Ok(result_id)
    };
    match app.write(lock, attempt).await {
        // The same request committed first, so a second attempt finds its result.
        Err(error) if error.is_duplicate() => app.write(lock, attempt).await,
        outcome => outcome,
    }
}

async fn earlier_result(tx: &Tx, request: &idempotency_key::Model) -> Result<Option<i64>> {
    let key = || (request.user_id, request.key_hash.clone());
    let Some(earlier) = idempotency_key::Entity::find_by_id(key()).one(tx).await? else {
        return Ok(None);
    };
    if earlier.created_at + LIFETIME <= request.created_at {
        idempotency_key::Entity::delete_by_id(key()).exec(tx).await?;
        return Ok(None);
    }
    if earlier.input_hash != request.input_hash {
        return Err(Error::Conflict { field: FIELD, problem: "was used with other input" });
    }
    Ok(Some(earlier.result_id))
}
