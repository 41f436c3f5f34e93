//! Runs statements that lock tables of another application.

use std::time::Duration;

use anyhow::{Result, bail};
use freshet_host::Failure;
use sea_orm::ConnectionTrait;

const ATTEMPTS: usize = 4;
/// Lets the writes through that have queued behind an attempt.
const PAUSE: Duration = Duration::from_millis(500);

/// All that comes for a table waits behind a statement that waits for it, so each soon gives up.
/// `impatience` is the SQL that has it do so.
pub async fn impatiently(
    db: &impl ConnectionTrait,
    impatience: &str,
    script: &[String],
) -> Result<()> {
    for statement in script {
        let start = format!("{:.120}", statement.split(" FOR EACH").next().unwrap_or_default());
        for attempt in 1.. {
            match db.execute_unprepared(&format!("{impatience}{statement}")).await {
                Ok(_) => break,
                Err(error) if Failure::of(&error) != Failure::Locked => {
                    return Err(anyhow::Error::new(error).context(format!("cannot run `{start}`")));
                }
                Err(_) if attempt < ATTEMPTS => tokio::time::sleep(PAUSE).await,
                Err(_) => bail!(
                    "gave up waiting for a lock for `{start}`; end the long transaction on that table, and try again"
                ),
            }
        }
    }
    Ok(())
}
